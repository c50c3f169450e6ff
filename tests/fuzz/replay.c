/* Usage: TARGET FILE...
 * Runs a fuzz target without libFuzzer: on each file, and on seeded changes of it. */
#include "../unit/check.h"
#include "fuzz.h"

enum { VARIANTS = 400, MOST_CHANGES = 4, LONGEST_CHANGE = 12 };

/* Replaces a few bytes with as many or few from elsewhere in the text, or with noise. */
static void change(struct pf_buffer *text, uint64_t *seed)
{
    struct pf_slice old = pf_buffer_slice(text);
    size_t at = random_below(seed, old.size + 1), from = random_below(seed, old.size + 1);
    size_t dropped = random_below(seed, PF_MIN(old.size - at, LONGEST_CHANGE) + 1);
    size_t copied = random_below(seed, PF_MIN(old.size - from, LONGEST_CHANGE) + 1);
    struct pf_buffer changed = {0};
    pf_append(&changed, (struct pf_slice){old.bytes, at});
    if (random_below(seed, 4))
        pf_append(&changed, (struct pf_slice){old.bytes + from, copied});
    else
        pf_append_byte(&changed, (char)random_below(seed, 256));
    pf_append(&changed, pf_slice_from(old, at + dropped));
    free(text->bytes);
    *text = changed;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct pf_buffer original = {0}, text = {0};
        struct pf_source *source = pf_source_open(argv[i]);
        while (pf_source_append(source, &original, 4096))
            continue;
        CHECK(!pf_source_problem(source));
        for (uint64_t variant = 0, seed = 0; variant < VARIANTS; variant++) {
            text.size = 0;
            pf_append(&text, pf_buffer_slice(&original));
            for (uint64_t changes = variant ? 1 + variant % MOST_CHANGES : 0; changes; changes--)
                change(&text, &seed);
            LLVMFuzzerTestOneInput((const uint8_t *)text.bytes, text.size);
        }
        pf_source_close(source);
        free(original.bytes);
        free(text.bytes);
    }
    return argc < 2;
}
