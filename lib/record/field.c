#include "record/field.h"

#include "base/text.h"
#include "record/link_fields.h"
#include "record/mark.h"
#include "record/short_name.h"

enum { SHORT_NAME_BUDGET = 1 << 20 };

const char *pf_builtin_name(enum pf_builtin builtin)
{
    static const char *const names[PF_FIELD_OTHER] = {
        "kind", "name",  "cat",    "file", "rank", "pid",    "tid",  "ts",
        "dur",  "depth", "parent", "path", "self", "offset", "open",
    };
    return names[builtin];
}

bool pf_builtin_is_time(enum pf_builtin builtin)
{
    return builtin == PF_FIELD_TS || builtin == PF_FIELD_DUR || builtin == PF_FIELD_SELF ||
           builtin == PF_FIELD_OFFSET;
}

static struct pf_value kind_text(enum pf_kind kind)
{
    static _Thread_local struct pf_pool *pool;
    static _Thread_local const struct pf_text *texts[PF_KINDS];
    if (!pool)
        pool = pf_pool_new();
    if (!texts[kind])
        texts[kind] = pf_pool_string(pool, pf_kind_name(kind));
    return pf_text(texts[kind]);
}

static struct pf_value nested_field(enum pf_builtin builtin, const struct pf_record *event)
{
    switch (builtin) {
    case PF_FIELD_DEPTH:
        return pf_integer(event->path->depth);
    case PF_FIELD_PARENT:
        return event->path->parent ? pf_text(event->path->parent->name) : pf_none();
    case PF_FIELD_PATH:
        return pf_path(event->path);
    case PF_FIELD_SELF:
        return event->kind == PF_SPAN ? pf_time(event->self) : pf_none();
    case PF_FIELD_OFFSET:
        return pf_time((pf_int)event->ts - event->track->origin);
    case PF_FIELD_OPEN:
        return event->kind == PF_SPAN ? pf_integer(event->is_open) : pf_none();
    default:
        return pf_none();
    }
}

struct pf_value pf_builtin_get(enum pf_builtin builtin, const struct pf_record *event)
{
    switch (builtin) {
    case PF_FIELD_KIND:
        return kind_text(event->kind);
    case PF_FIELD_NAME:
        return pf_text(event->name);
    case PF_FIELD_CAT:
        return pf_text(event->cat);
    case PF_FIELD_FILE:
        return pf_text(event->track->file);
    case PF_FIELD_RANK:
        return pf_integer(event->track->rank);
    case PF_FIELD_PID:
        return pf_id_value(event->track->pid);
    case PF_FIELD_TID:
        return pf_id_value(event->track->tid);
    case PF_FIELD_TS:
        return pf_is_timed(event) ? pf_time(event->ts) : pf_none();
    case PF_FIELD_DUR:
        return pf_has_dur(event->kind) && !pf_is_unpaired(event) ? pf_time(event->dur) : pf_none();
    default:
        return event->path ? nested_field(builtin, event) : pf_none();
    }
}

static enum pf_builtin builtin_named(struct pf_slice name)
{
    enum pf_builtin builtin = 0;
    while (builtin < PF_FIELD_OTHER && !pf_slice_is(name, pf_builtin_name(builtin)))
        builtin++;
    return builtin;
}

void pf_field_init_exact(struct pf_field *field, struct pf_slice name)
{
    *field = (struct pf_field){
        .name = pf_copy_string(name), .builtin = builtin_named(name), .is_exact = true};
    if (pf_slice_is(name, PF_SHORT_NAME))
        field->short_names = pf_pool_new();
    /* The serial of pf_no_fields is 0, so a zeroed memo would say that it has the field, in place
     * 0. */
    field->memos[0].place = -1;
}

void pf_field_init(struct pf_field *field, struct pf_slice name)
{
    static const char opening[] = "args[\"", closing[] = "\"]";
    struct pf_slice stem = pf_without_suffix(name, "_us");
    struct pf_buffer dotted = {0};
    if (name.size >= strlen(opening) + strlen(closing) && pf_slice_starts(name, opening) &&
        pf_slice_ends(name, closing)) {
        pf_append_string(&dotted, PF_ARGS);
        pf_append(&dotted, pf_slice_from(name, strlen(opening)));
        name = (struct pf_slice){dotted.bytes, dotted.size - strlen(closing)};
    }
    pf_field_init_exact(field, pf_builtin_is_time(builtin_named(stem)) ? stem : name);
    field->is_exact = false;
    free(dotted.bytes);
}

void pf_field_release(struct pf_field *field)
{
    pf_pool_free(field->short_names);
    free(field->scratch.bytes);
    free(field->name);
    free(field->nearest);
}

static size_t distance(const struct pf_field *field, struct pf_slice candidate)
{
    struct pf_slice name = pf_slice_of(field->name);
    struct pf_slice key = candidate;
    bool lacks_prefix = pf_slice_take(&key, PF_ARGS) && pf_slice_equal(key, name);
    return lacks_prefix ? 0 : pf_edit_distance(name, candidate);
}

static bool is_nearer(const struct pf_field *field, struct pf_slice candidate, const char *best)
{
    return !best || distance(field, candidate) < distance(field, pf_slice_of(best));
}

static ptrdiff_t find(struct pf_field *field, const struct pf_schema *schema)
{
    struct pf_slice name = pf_slice_of(field->name);
    ptrdiff_t place = pf_schema_find(schema, name);
    if (place < 0 && !field->is_exact)
        place = pf_schema_find(schema, pf_without_suffix(name, "_us"));
    for (size_t i = 0; i < schema->count && place < 0 && !field->was_found; i++) {
        struct pf_slice candidate = pf_text_slice(schema->names[i]);
        if (!pf_is_hidden(candidate) && is_nearer(field, candidate, field->nearest)) {
            free(field->nearest);
            field->nearest = pf_copy_string(candidate);
        }
    }
    return place;
}

static struct pf_value short_name(struct pf_field *field, const struct pf_text *name)
{
    if (pf_pool_size(field->short_names) > SHORT_NAME_BUDGET)
        pf_pool_clear(field->short_names);
    field->was_found = true;
    return pf_text(
        pf_pool_text(field->short_names, pf_short_name(pf_text_slice(name), &field->scratch)));
}

static struct pf_value own_field(struct pf_field *field, const struct pf_record *record)
{
    uint64_t serial = record->schema->atom.serial;
    struct pf_field_memo *memo = &field->memos[serial % PF_FIELD_MEMOS];
    if (memo->schema != serial)
        *memo = (struct pf_field_memo){serial, find(field, record->schema)};
    field->saw_event |= pf_is_event(record);
    field->saw_row |= record->kind == PF_ROW;
    if (memo->place < 0)
        return field->short_names && pf_is_event(record) ? short_name(field, record->name)
                                                         : pf_none();
    field->was_found = true;
    return record->values[memo->place];
}

struct pf_value pf_field_search(struct pf_field *field, const struct pf_record *record)
{
    if (field->builtin == PF_FIELD_OTHER || !pf_is_event(record))
        return own_field(field, record);
    field->was_found = true;
    if (field->builtin >= PF_FIELD_DEPTH && !record->track->is_nested)
        pf_fail_unnested(field->name);
    if (field->builtin == PF_FIELD_DUR && pf_is_unpaired(record))
        pf_fail_unnested("the dur of a begin or end event, or of an unfinished span,");
    return pf_builtin_get(field->builtin, record);
}

void pf_field_require(const struct pf_field *field)
{
    if (field->was_found || !(field->saw_event || field->saw_row))
        return;
    if (field->saw_event && pf_is_among(pf_slice_of(field->name), PF_LAUNCH_FIELDS))
        pf_misuse("no record has the field '%s'; pf-link gives it to the work of a GPU",
                  field->name);
    const char *nearest = field->nearest;
    for (enum pf_builtin builtin = 0; field->saw_event && builtin < PF_FIELD_OTHER; builtin++)
        if (is_nearer(field, pf_slice_of(pf_builtin_name(builtin)), nearest))
            nearest = pf_builtin_name(builtin);
    if (!nearest)
        pf_misuse("no record has the field '%s'", field->name);
    pf_misuse("no record has the field '%s'; the nearest is '%s'", field->name, nearest);
}

unsigned pf_field_relies_on(const struct pf_field *field)
{
    switch (field->builtin) {
    case PF_FIELD_RANK:
        return PF_LATE_RANK;
    case PF_FIELD_TS:
        return PF_LATE_CLOCK | PF_LATE_UNIT;
    case PF_FIELD_DUR:
        return PF_LATE_UNIT;
    case PF_FIELD_OTHER:
        /* Of the own fields that pf-parse sets, only a tally's are times. */
        return pf_is_listed(pf_slice_of(field->name), "sum min max sum_us min_us max_us", ' ')
                   ? PF_LATE_UNIT
                   : 0;
    default:
        return 0;
    }
}

struct pf_fields pf_fields_parse(const char *names)
{
    struct pf_fields fields = {0};
    for (struct pf_slice rest = pf_slice_of(names), name; pf_slice_split(&rest, ',', &name);) {
        while (pf_slice_starts(name, " "))
            name = pf_slice_from(name, 1);
        if (!name.size)
            pf_misuse("the list of fields '%s' has an empty name", names);
        pf_field_init(&PF_PUSH(fields), name);
    }
    return fields;
}

void pf_fields_release(struct pf_fields *fields)
{
    for (size_t i = 0; i < fields->count; i++)
        pf_field_release(&fields->items[i]);
    free(fields->items);
}

void pf_fields_require(const struct pf_fields *fields)
{
    for (size_t i = 0; i < fields->count; i++)
        pf_field_require(&fields->items[i]);
}

unsigned pf_fields_rely_on(const struct pf_fields *fields)
{
    unsigned facts = 0;
    for (size_t i = 0; i < fields->count; i++)
        facts |= pf_field_relies_on(&fields->items[i]);
    return facts;
}

void pf_fail_unnested(const char *what)
{
    pf_fail("%s needs nested spans; put pf-nest in front", what);
}

bool pf_has_key(const struct pf_fields *keys, const char *name)
{
    for (size_t i = 0; i < keys->count; i++)
        if (strcmp(keys->items[i].name, name) == 0)
            return true;
    return false;
}
