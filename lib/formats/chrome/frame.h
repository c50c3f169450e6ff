/* Finds the events in a trace: in an array, closed or not; in an object's traceEvents; one a line;
 * or any of these end to end. After damage it finds the next event. */
#pragma once

#include "formats/chrome/skip.h"
#include "formats/chrome/transcribe.h"

enum { PF_EVENT_LIMIT = 64 << 20 };

/* Initialise `trace`; the rest starts zeroed. */
struct pf_framer {
    struct pf_trace trace;
    struct pf_transcriber *transcriber; /* during a call */

    enum { PF_AMONG_EVENTS, PF_AMONG_MEMBERS, PF_SKIPPING_MEMBER } state;
    bool is_trace; /* an event or a traceEvents has come */
    bool in_array;
    bool lacks_events;       /* the current object has had no traceEvents */
    bool has_other_json;     /* one such object ended before anything told of a trace */
    bool is_lost;            /* since damage, no event has come */
    bool document_has_ended; /* so the next event is another's */
    char last_byte;          /* that is no space */
    struct pf_skipper skipper;
    size_t wrappers; /* objects around the current one, each with it as its traceEvents */

    /* Members wait here, as metadata events, since a later one may state their rank. */
    struct pf_buffer members;
    bool members_are_new; /* one is not of the kind that a repeated header has */

    struct pf_buffer pending; /* what could not be read yet */
    uint64_t offset;          /* of that in the file */
    size_t size_to_retry;
    bool is_at_end;
    struct pf_buffer rewritten;
};

/* Takes the next part of the file, which has a buffer's slack, zeroed. */
void pf_frame(struct pf_framer *framer, struct pf_slice text);

/* Whether more events of the current document may follow as they are. */
bool pf_framer_is_between_events(const struct pf_framer *framer);
/* Goes past so many bytes of those, which were transcribed elsewhere. */
void pf_framer_pass_events(struct pf_framer *framer, size_t size);

/* Call at the end of the file. Releases the framer. */
void pf_frame_finish(struct pf_framer *framer);
