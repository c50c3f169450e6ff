/* What a trace has stated so far about how to read its events. Files that were joined end to end
 * are a document each. It is small and plain, so that a worker can take a copy. */
#pragma once

#include "formats/chrome/clock.h"
#include "formats/chrome/dialects/dialect.h"
#include "record/entry.h"

enum { PF_SITE_LIMIT = 4096 };

struct pf_document {
    uint64_t version; /* differs after any change, and from that of any other document */
    struct pf_clock clock;
    struct pf_part part;
    const struct pf_dialect *dialect;
    /* The processes that are no host's, latest first. */
    const struct pf_process_site {
        const struct pf_process_site *earlier;
        size_t count;
        uint64_t pid; /* the hash of its token */
        struct pf_site site;
    } * sites;
    int64_t stated_rank;
    bool is_in_object;  /* the events are an object's traceEvents */
    bool has_own_facts; /* it has stated its rank or clock */
    bool has_hashes;    /* see hashes.h */
};

struct pf_document pf_document_start(const struct pf_import *import);

/* Call before any change. */
void pf_document_revise(struct pf_document *document);

/* A rank below 0 is none. Call when the records so far are put. */
void pf_document_state_rank(struct pf_document *document, struct pf_import *import, int64_t rank);

/* Takes the rank or clock base that a member of the object around the events may state. The member
 * has the form of a metadata event. */
void pf_document_read_member(struct pf_document *document, struct pf_import *import,
                             const struct pf_event *member);

/* Takes where the process of a metadata event lies. The note of it lives in `arena`. */
void pf_document_add_site(struct pf_document *document, const struct pf_event *event,
                          struct pf_site site, struct pf_arena *arena);

struct pf_site pf_document_locate(const struct pf_document *document, const struct pf_event *event);
