/* Events to records. It takes a file's events in order, whichever way they were scanned. */
#pragma once

#include "formats/chrome/args.h"
#include "formats/chrome/clock.h"
#include "formats/chrome/copies.h"
#include "formats/chrome/dialects/perfflow.h"
#include "formats/chrome/interpreter.h"

struct pf_builder {
    bool is_in_object;  /* the events are an object's traceEvents */
    bool has_own_facts; /* this document has stated its rank or clock */
    /* private */
    struct pf_import *import;
    struct pf_clock clock;
    struct pf_args args;
    struct pf_copies copies;
    struct pf_usage_joiner usage;
    struct pf_own_fields own;
    int64_t stated_rank;
    const char *text;
    uint64_t offset; /* of that text in the file, for messages */
    struct pf_labels labels;
    struct pf_interpreter interpreter;
};

struct pf_builder *pf_builder_new(struct pf_import *import);
/* Also puts the records that it held back. */
void pf_builder_free(struct pf_builder *builder);

/* Each event has a ph. They lie in one text, and the first at `offset` in the file. */
void pf_build(struct pf_builder *builder, const struct pf_event *events, size_t count,
              uint64_t offset);

/* Takes the rank or clock base that a member of the object around the events may state. The member
 * has the form of a metadata event. */
void pf_build_fact(struct pf_builder *builder, const struct pf_event *member);

/* Another document starts, as where files were joined. It has its own rank, clock and dialect. */
void pf_build_document(struct pf_builder *builder);

/* Whether a header among the events may be this document's own: each forked worker of
 * PerfFlowAspect writes it again. */
bool pf_build_may_repeat_header(const struct pf_builder *builder);
