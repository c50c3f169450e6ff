/* Any text as one of MindData's files, and on through the diagnosis. One JSON file can stand for
 * both. */
#include "fuzz.h"
#include "inputs/formats.h"
#include "minddata/bottleneck.h"
#include "minddata/page.h"

struct profile {
    struct pf_consumer consumer;
    struct pf_pipelines pipelines;
};

static void add(struct pf_consumer *self, const struct pf_record *record)
{
    pf_pipelines_add(&((struct profile *)self)->pipelines, record);
}

static void diagnose(void *input)
{
    struct profile profile = {.consumer.put = add};
    fuzz_import(&pf_minddata_format, (struct pf_import_options){0}, *(struct pf_slice *)input,
                &profile.consumer);
    pf_pipelines_finish(&profile.pipelines);
    pf_diagnose(profile.pipelines.items);
    struct pf_consumer *drain = fuzz_drain();
    pf_put_pipeline_rows(drain, profile.pipelines.items);
    pf_close(drain);
    pf_pipelines_release(&profile.pipelines);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pf_slice input = fuzz_slice(data, size);
    fuzz_reader(&pf_minddata_format, input);
    fuzz_survives(diagnose, &input);
    return 0;
}
