/* Records as JSON Lines, and what the other text forms share with that. */
#pragma once

#include "base/sink.h"
#include "model/record.h"

struct pf_consumer *pf_jsonl_open(struct pf_sink *sink);

typedef bool pf_field_test(const void *context, const struct pf_text *name);

/* A JSON object of the record's own fields, but for those that are `shown_elsewhere`, which may be
 * NULL. Args lose their prefix. */
void pf_append_args(struct pf_buffer *buffer, const struct pf_record *record,
                    pf_field_test *shown_elsewhere, const void *context);

/* Whether a record is one to print. Text cannot carry marks, so this fails at one that corrects
 * events which were printed. `has_events` is its memory, and starts false. */
bool pf_admit_to_text(const struct pf_record *record, bool *has_events);
