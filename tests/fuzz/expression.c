/* Any text as pf-where's condition and as a --set, on a span, a begin event and a row. */
#include "expr/where.h"
#include "fuzz.h"

static void put_samples(struct pf_pool *pool, struct pf_consumer *out)
{
    const struct pf_text *name = pf_pool_string(pool, "größe_12");
    struct pf_track track = {.file = name, .tid.word = name, .is_nested = true};
    const struct pf_value values[] = {pf_integer(UINT64_MAX), pf_real(-0.5), pf_time(INT64_MAX),
                                      pf_text(pf_pool_string(pool, "7"))};
    struct pf_record event = {.track = pf_pool_track(pool, &track),
                              .name = name,
                              .cat = pf_pool_string(pool, ""),
                              .path = pf_pool_path(pool, pf_pool_path(pool, NULL, name), name),
                              .ts = PF_TIME_LIMIT - 1500,
                              .dur = 1500,
                              .schema = pf_pool_columns(pool, "args.n,r,t,s"),
                              .values = values};
    struct pf_record row = pf_row(event.schema, values);
    pf_put(out, &event);
    pf_put(out, &event); /* now from the answers that it remembers */
    pf_put(out, &row);
    event.kind = PF_BEGIN;
    pf_put(out, &event);
}

static void run(void *options)
{
    unsigned relies_on;
    struct pf_pool *pool = pf_pool_new();
    struct pf_consumer *drain = fuzz_drain(), *where = pf_where_open(options, drain, &relies_on);
    put_samples(pool, where);
    pf_close(where);
    pf_close(drain);
    pf_pool_free(pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pf_buffer text = {0};
    pf_append_string(&text, "v=");
    pf_append(&text, fuzz_slice(data, size));
    const char *setting = pf_buffer_string(&text);
    if (fuzz_survives(run, &(struct pf_where_options){.settings = &setting, .setting_count = 1}))
        fuzz_survives(run, &(struct pf_where_options){.condition = setting + strlen("v=")});
    free(text.bytes);
    return 0;
}
