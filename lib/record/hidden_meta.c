/* The mark has the record's args and bounds under their own names, so that its fields can serve as
 * the record's again. The name and the track go in hidden fields. */
#include "record/hidden_meta.h"

#include "record/step.h"

#define TOPIC "aside"

static bool is_label(const struct pf_record *record)
{
    return record->kind == PF_META && (pf_slice_starts(pf_text_slice(record->name), "thread_") ||
                                       pf_slice_starts(pf_text_slice(record->name), "process_"));
}

void pf_put_hidden_meta(struct pf_consumer *out, const struct pf_record *dropped)
{
    struct pf_step step;
    bool is_step = pf_read_step(dropped, &step);
    if (!is_step && !is_label(dropped) && !pf_is_file_metadata(dropped))
        return;
    struct pf_row_builder mark = {0};
    pf_mark_start(&mark, TOPIC);
    pf_row_builder_set(&mark, ".name", pf_text(dropped->name));
    pf_row_builder_set(&mark, ".file", pf_text(dropped->track->file));
    pf_row_builder_set(&mark, ".rank", pf_integer(dropped->track->rank));
    pf_row_builder_set(&mark, ".pid", pf_id_value(dropped->track->pid));
    pf_row_builder_set(&mark, ".tid", pf_id_value(dropped->track->tid));
    if (dropped->track->is_nested)
        pf_row_builder_set(&mark, ".origin", pf_time(dropped->track->origin));
    if (is_step) {
        pf_row_builder_set(&mark, "start", pf_time(step.start));
        pf_row_builder_set(&mark, "end", pf_time(step.end));
    }
    for (size_t i = 0; i < dropped->schema->count; i++)
        if (pf_slice_starts(pf_text_slice(dropped->schema->names[i]), PF_ARGS))
            pf_row_builder_put(&mark, dropped->schema->names[i], dropped->values[i]);
    pf_mark_put(&mark, out);
    pf_row_builder_release(&mark);
}

static struct pf_id id_of(struct pf_value value)
{
    return value.type == PF_INTEGER ? (struct pf_id){.number = value.integer}
                                    : (struct pf_id){.word = pf_is_text(value) ? value.text : NULL};
}

bool pf_read_hidden_meta(const struct pf_record *mark, struct pf_pool *pool, struct pf_record *meta)
{
    if (!pf_is_mark(mark, TOPIC))
        return false;
    struct pf_value name = pf_record_get(mark, ".name"), file = pf_record_get(mark, ".file"),
                    rank = pf_record_get(mark, ".rank");
    if (name.type != PF_TEXT || file.type != PF_TEXT || rank.type != PF_INTEGER ||
        rank.integer < 0 || rank.integer > PF_RANK_LIMIT)
        return false;
    struct pf_track track = {.file = file.text,
                             .rank = (int64_t)rank.integer,
                             .pid = id_of(pf_record_get(mark, ".pid")),
                             .tid = id_of(pf_record_get(mark, ".tid"))};
    struct pf_value origin = pf_record_get(mark, ".origin");
    track.is_nested = origin.type == PF_TIME && pf_times_fit(origin.integer, 0);
    track.origin = track.is_nested ? (int64_t)origin.integer : 0;
    *meta = (struct pf_record){.kind = PF_META,
                               .track = pf_pool_track(pool, &track),
                               .name = name.text,
                               .cat = pf_pool_string(pool, ""),
                               .schema = mark->schema,
                               .values = mark->values};
    return true;
}
