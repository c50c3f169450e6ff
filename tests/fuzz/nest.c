/* Each three bytes are an event. They are nested as one batch; and again with so large an arg that
 * a batch holds only a few, on threads and in little memory. Both must give the same tree. */
#include "calls/nest/nest.h"

#include "fuzz.h"
#include "record/field.h"

enum { EVENT_SIZE = 3, MOST_EVENTS = 48, BALLAST = 100 * 1024 };

struct nesting {
    struct pf_consumer consumer;
    struct pf_slice input;
    size_t ballast, memory;
    struct pf_buffer tree;
};

static void append_event(struct pf_buffer *text, const uint8_t *bytes, size_t number,
                         size_t ballast)
{
    static const char *const names[] = {"a", "b", "c", ""};
    static const char *const args[] = {"", "", ",\"pf_callers\":\"p\"", ",\"pf_callers\":\"p;q\""};
    char phase = "XXXBEibe"[bytes[0] % 8];
    pf_append_format(text,
                     "{\"ph\":\"%c\",\"name\":\"%s\",\"cat\":\"%s\",\"pid\":%d,\"id\":1,\"ts\":%d,"
                     "\"dur\":%d,\"args\":{\"n\":%zu%s,\"ballast\":\"%zu",
                     phase, names[bytes[0] / 8 % 4], bytes[0] >= 224 ? "kernel" : "c",
                     bytes[1] / 128, bytes[1] % 16, bytes[2] % 16 - 1, number, args[bytes[2] / 64],
                     number);
    pf_append_repeated(text, '.', ballast);
    pf_append_string(text, "\"}}\n");
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct pf_buffer *tree = &((struct nesting *)consumer)->tree;
    for (enum pf_builtin field = 0; pf_is_event(record) && field < PF_FIELD_OTHER; field++)
        pf_append_json_value(tree, pf_builtin_get(field, record));
    for (size_t i = 0; i < record->schema->count; i++)
        if (!pf_slice_is(pf_text_slice(record->schema->names[i]), "args.ballast"))
            pf_append_json_value(tree, record->values[i]);
}

static void nest(void *context)
{
    struct nesting *nesting = context;
    const uint8_t *bytes = (const uint8_t *)nesting->input.bytes;
    struct pf_buffer text = {0};
    for (size_t i = 0; i < PF_MIN(nesting->input.size / EVENT_SIZE, MOST_EVENTS); i++)
        append_event(&text, bytes + i * EVENT_SIZE, i, nesting->ballast);
    struct pf_consumer *nester =
        pf_nester_open((struct pf_spill){nesting->memory, "/var/tmp"}, &nesting->consumer);
    fuzz_import(&pf_trace_format, (struct pf_import_options){0}, pf_buffer_slice(&text), nester);
    pf_close(nester);
    free(text.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct nesting whole = {{.put = put}, fuzz_slice(data, size), 0, 16 << 20, {0}};
    struct nesting parted = {{.put = put}, whole.input, BALLAST, 2 << 20, {0}};
    if (!fuzz_survives(nest, &whole))
        abort();
    fuzz_on_threads(nest, &parted);
    if (!pf_slice_equal(pf_buffer_slice(&whole.tree), pf_buffer_slice(&parted.tree)))
        abort();
    free(whole.tree.bytes);
    free(parted.tree.bytes);
    return 0;
}
