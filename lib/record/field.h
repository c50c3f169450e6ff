/* A field that the user named, read from records of any kind. */
#pragma once

#include "record/record.h"

/* The fields that every event has, in the order in which tables show them. */
enum pf_builtin {
    PF_FIELD_KIND,
    PF_FIELD_NAME,
    PF_FIELD_CAT,
    PF_FIELD_FILE,
    PF_FIELD_RANK,
    PF_FIELD_PID,
    PF_FIELD_TID,
    PF_FIELD_TS,
    PF_FIELD_DUR,
    /* These take pf-nest. */
    PF_FIELD_DEPTH,
    PF_FIELD_PARENT,
    PF_FIELD_PATH,
    PF_FIELD_SELF,
    PF_FIELD_OFFSET,
    PF_FIELD_OPEN,
    PF_FIELD_OTHER, /* none of them */
};

const char *pf_builtin_name(enum pf_builtin builtin);
bool pf_builtin_is_time(enum pf_builtin builtin);
struct pf_value pf_builtin_get(enum pf_builtin builtin, const struct pf_record *event);

/* Every event answers to this field, though text shows it only when asked: see short_name.h. */
#define PF_SHORT_NAME "short_name"

enum { PF_FIELD_MEMOS = 32 };

struct pf_field {
    char *name;
    enum pf_builtin builtin;
    bool was_found;
    /* private */
    bool is_exact, saw_event, saw_row;
    struct pf_field_memo {
        uint64_t schema;
        ptrdiff_t place;
    } memos[PF_FIELD_MEMOS];
    char *nearest;
    struct pf_pool *short_names; /* of that field only; one lasts until the next record is read */
    struct pf_buffer scratch;
};

/* A time answers to its column's name too, so dur_us is dur; and args["KEY"] is args.KEY. */
void pf_field_init(struct pf_field *field, struct pf_slice name);
void pf_field_init_exact(struct pf_field *field, struct pf_slice name);
void pf_field_release(struct pf_field *field);

struct pf_value pf_field_search(struct pf_field *field, const struct pf_record *record);

/* PF_NONE if the record lacks the field. Fails, with "put pf-nest in front", on an event that
 * would have it after pf-nest. */
PF_INLINE struct pf_value pf_field_get(struct pf_field *field, const struct pf_record *record)
{
    if (field->builtin == PF_FIELD_NAME && pf_is_event(record)) {
        field->was_found = true;
        return pf_text(record->name);
    }
    return pf_field_search(field, record);
}

/* Call after the last record. If there were records and none had the field, it is a misuse that
 * suggests the nearest name. */
void pf_field_require(const struct pf_field *field);

/* The pf_late_fact bits that would change the field's value. */
unsigned pf_field_relies_on(const struct pf_field *field);

/* Whether the field is the same on all events of a track. */
static inline bool pf_is_of_track(const struct pf_field *field)
{
    return field->builtin >= PF_FIELD_FILE && field->builtin <= PF_FIELD_TID;
}

/* Whether a span's path decides the field. */
static inline bool pf_is_of_path(const struct pf_field *field)
{
    return field->builtin == PF_FIELD_NAME ||
           (field->builtin >= PF_FIELD_DEPTH && field->builtin <= PF_FIELD_PATH);
}

/* The fields of "rank,name". */
struct pf_fields {
    struct pf_field *items;
    size_t count, capacity;
};

struct pf_fields pf_fields_parse(const char *names);
void pf_fields_release(struct pf_fields *fields);
void pf_fields_require(const struct pf_fields *fields);
unsigned pf_fields_rely_on(const struct pf_fields *fields);
bool pf_has_key(const struct pf_fields *keys, const char *name);

/* Fails with "put pf-nest in front". `what` is the thing that needs it. */
_Noreturn void pf_fail_unnested(const char *what);
