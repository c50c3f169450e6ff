#include "formats/chrome/skip.h"

#include "base/vector.h"

static unsigned landmarks(const char *at, size_t left)
{
    pf_vector bytes = pf_load_vector(at), folded = bytes | 0x20; /* [ and ] become { and } */
    unsigned found = pf_mask((bytes == '"') | (bytes == '\\') | (bytes == '\n') | (folded == '{') |
                             (folded == '}'));
    return left < PF_VECTOR_SIZE ? found & ((1U << left) - 1) : found;
}

const char *pf_skip(struct pf_skipper *skipper, struct pf_slice text)
{
    size_t depth = skipper->depth, escaped = skipper->is_escaped ? 0 : SIZE_MAX;
    bool in_string = skipper->in_string;
    for (size_t block = 0; block < text.size; block += PF_VECTOR_SIZE) {
        for (unsigned found = landmarks(text.bytes + block, text.size - block); found;
             found &= found - 1) {
            size_t at = block + (size_t)__builtin_ctz(found);
            char byte = text.bytes[at];
            if (at == escaped)
                continue;
            if (byte == '\\')
                escaped = at + 1;
            /* No sound string holds a newline, so one ends the harm of a stray quote. */
            in_string = (in_string ^ (byte == '"')) & (byte != '\n');
            depth += (size_t)(!in_string * (((byte | 0x20) == '{') - ((byte | 0x20) == '}')));
            if (!depth & !in_string)
                return text.bytes + at + 1;
        }
    }
    *skipper = (struct pf_skipper){depth, in_string, escaped == text.size};
    return NULL;
}
