/* Events to records. It takes a file's events in order, whichever way they were scanned. */
#pragma once

#include "import/trace/args.h"
#include "import/trace/clock.h"
#include "import/trace/copies.h"
#include "import/trace/interpreter.h"
#include "import/trace/perfflow.h"

struct pf_builder {
    bool is_in_object; /* the events are an object's traceEvents */
    /* private */
    struct pf_import *import;
    struct pf_clock clock;
    struct pf_args args;
    struct pf_copies copies;
    struct pf_usage_joiner usage;
    struct pf_own_fields own;
    bool has_own_facts; /* this document has stated its rank or clock */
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

/* A member of the object around the events, in the form of a metadata event. */
void pf_build_member(struct pf_builder *builder, const struct pf_event *event, uint64_t offset);

/* Another such object starts, as where files were joined. */
void pf_build_document(struct pf_builder *builder);
