/* One trace file, on the thread that reads it. It takes transcripts in their order, and does to
 * them what takes knowledge of all earlier events. */
#pragma once

#include "formats/chrome/dialects/copies.h"
#include "formats/chrome/dialects/hashes.h"
#include "formats/chrome/dialects/perfflow.h"
#include "formats/chrome/document.h"

/* The rows that were made from a stretch of events, and what is left to do with them in turn. */
struct pf_transcript {
    struct pf_batch *batch; /* NULL if there are no rows */
    int64_t first, last, impossible_times;
    struct pf_hash_uses hashes;
    struct pf_copy_suspects suspects;
    struct pf_usage_counters counters;
};

/* Leaves it zeroed. */
void pf_transcript_release(struct pf_transcript *transcript);

struct pf_trace {
    struct pf_import *import;
    struct pf_document document;
    struct pf_arena sites;
    struct pf_hashes hashes;
    struct pf_copies copies;
    struct pf_usage_joiner usage;
    struct pf_rows rows;
};

void pf_trace_init(struct pf_trace *trace, struct pf_import *import);
/* Also puts the records that it held back. */
void pf_trace_release(struct pf_trace *trace);

/* Another document starts, as where files were joined. */
void pf_trace_next_document(struct pf_trace *trace);

/* Puts the records. False, having done nothing, if a worker guessed wrongly at a hash. */
bool pf_trace_put(struct pf_trace *trace, struct pf_transcript *transcript);
