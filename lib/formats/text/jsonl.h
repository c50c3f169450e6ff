/* Records as JSON Lines, and what the other text forms share with that. */
#pragma once

#include "io/sink.h"
#include "record/escape_cache.h"
#include "record/record.h"

struct pf_consumer *pf_jsonl_open(struct pf_sink *sink);

/* Writes values and args as JSON. */
struct pf_json_writer {
    struct pf_escape_cache values, arg_keys;
};

/* `json` is zeroed. */
void pf_json_writer_init(struct pf_json_writer *json);
void pf_json_writer_release(struct pf_json_writer *json);

/* As pf_append_json_value(). */
PF_INLINE void pf_write_json(struct pf_json_writer *json, struct pf_buffer *out,
                             const struct pf_value *value)
{
    if (value->type == PF_NONE || value->type == PF_REAL || value->type == PF_JSON)
        pf_append_json_value(out, *value);
    else
        pf_escape_value(&json->values, out, value);
}

static inline bool pf_is_arg(const struct pf_text *field_name)
{
    return pf_slice_starts(pf_text_slice(field_name), PF_ARGS);
}

typedef bool pf_field_test(const void *context, const struct pf_text *name);

/* `lead`, and then a JSON object of the record's own fields, but for those that are
 * `shown_elsewhere`. Args lose their prefix. If no field is left, this appends nothing. */
void pf_append_args(struct pf_json_writer *json, struct pf_buffer *out, const char *lead,
                    const struct pf_record *record, pf_field_test *shown_elsewhere,
                    const void *context);
