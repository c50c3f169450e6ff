#include "formats/chrome/trace.h"

#include "formats/chrome/dialects/dftracer.h"

void pf_transcript_release(struct pf_transcript *transcript)
{
    pf_batch_release(transcript->batch);
    pf_hash_uses_release(&transcript->hashes);
    free(transcript->suspects.items);
    free(transcript->counters.items);
    *transcript = (struct pf_transcript){0};
}

void pf_trace_init(struct pf_trace *trace, struct pf_import *import)
{
    struct pf_spill spill = pf_spill_share(import->options->spill, 8);
    *trace = (struct pf_trace){.import = import,
                               .document = pf_document_start(import),
                               .hashes.spill = spill,
                               .copies.spill = spill,
                               .usage.import = import};
    pf_document_state_rank(&trace->document, import, pf_dftracer_rank_ahead(import->source));
}

void pf_trace_release(struct pf_trace *trace)
{
    pf_usage_flush(&trace->usage);
    pf_usage_release(&trace->usage);
    pf_hashes_release(&trace->hashes);
    pf_copies_release(&trace->copies);
    pf_rows_release(&trace->rows);
    pf_arena_release(&trace->sites);
}

void pf_trace_next_document(struct pf_trace *trace)
{
    pf_usage_flush(&trace->usage);
    trace->usage.is_off = false;
    if (trace->import->facts.records || trace->document.has_own_facts)
        pf_import_next_part(trace->import);
    trace->document = pf_document_start(trace->import);
    trace->document.has_hashes = trace->hashes.map;
}

bool pf_trace_put(struct pf_trace *trace, struct pf_transcript *transcript)
{
    struct pf_import *import = trace->import;
    struct pf_file_facts *facts = &import->facts;
    if (!pf_hashes_settle(&trace->hashes, &transcript->hashes, &transcript->batch))
        return false;
    facts->impossible_times += transcript->impossible_times;
    facts->copies +=
        (int64_t)pf_drop_copies(&trace->copies, &transcript->suspects, &transcript->batch);
    facts->first = PF_MIN(facts->first, transcript->first);
    facts->last = PF_MAX(facts->last, transcript->last);
    struct pf_batch *batch = transcript->batch;
    if (batch && trace->document.dialect == &pf_perfflow && !import->options->raw &&
        pf_usage_may_join(&trace->usage, batch, &transcript->counters)) {
        pf_usage_join(&trace->usage, batch, &transcript->counters);
    } else if (batch) {
        facts->records += (int64_t)batch->count;
        pf_put_batch(&trace->rows, batch, import->out);
    }
    return true;
}
