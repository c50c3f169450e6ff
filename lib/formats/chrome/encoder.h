/* Writes one event as Trace Event JSON, in three parts: head, body and phase. The phase comes last,
 * so that a caller can choose it after seeing the next record. */
#pragma once

#include "formats/chrome/processes.h"
#include "formats/text/jsonl.h"

#define PF_ID_KEY ",\"id\":"

struct pf_event_encoder {
    struct pf_sink *sink;
    struct pf_buffer *out; /* where text goes: the sink's buffer, or one that holds it back */
    struct pf_json_writer json;
    struct pf_processes processes;
    int64_t base; /* taken off every time */
    bool has_events, is_before_base;
    struct pf_track_text ids; /* its pid and tid; forget it at the end of a file */
    struct pf_buffer scratch;
};

/* What separates an event from the one before. */
void pf_start_event(struct pf_event_encoder *encoder);

/* What an event shares with its end: its pid, tid, name, category and async id. */
void pf_encode_head(struct pf_event_encoder *encoder, const struct pf_record *event);
/* Its time and args. */
void pf_encode_body(struct pf_event_encoder *encoder, const struct pf_record *event);
void pf_encode_ts(struct pf_event_encoder *encoder, int64_t ts);

/* Each of these writes a phase and closes the event: an X, a begin or end, and any other. */
void pf_encode_duration(struct pf_event_encoder *encoder, int64_t dur);
void pf_encode_edge(struct pf_buffer *out, enum pf_kind kind, bool is_async, bool is_open);
void pf_encode_phase(struct pf_event_encoder *encoder, const struct pf_record *event);

/* A viewer matches ids across all processes, so one that is valid only in a scope, such as its
 * file, is hashed with that. */
void pf_encode_scoped_id(struct pf_event_encoder *encoder, uint64_t scope, struct pf_slice id);
uint64_t pf_file_scope(const struct pf_event_encoder *encoder, const struct pf_track *track);

/* A file's metadata as a member of the document, after a comma. */
void pf_encode_member(struct pf_event_encoder *encoder, const struct pf_record *meta);

/* The events that name processes and renumbered threads. Call it after all others. */
void pf_encode_names(struct pf_event_encoder *encoder);
