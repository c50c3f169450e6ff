#include "calls/nest/stretch.h"

#include "record/entry.h"

static const enum pf_column copied_columns[] = {PF_COLUMN_PART, PF_COLUMN_THREAD, PF_COLUMN_LABEL,
                                                PF_COLUMN_SCHEMA, PF_COLUMN_VALUES};

static void reverse(int64_t *cells, struct pf_reversal rows)
{
    for (; rows.first < rows.last; rows.first++, rows.last--) {
        int64_t cell = cells[rows.first];
        cells[rows.first] = cells[rows.last];
        cells[rows.last] = cell;
    }
}

void pf_stretch_list_names(const struct pf_stretch *stretch, const uint32_t *rows, size_t count,
                           struct pf_slice *names)
{
    const struct pf_selected *piece = stretch->rows.pieces.items;
    size_t piece_start = 0, next = 0;
    for (size_t i = 0; i < count; i++) {
        size_t row = rows[i];
        while (next < stretch->reversals.count && stretch->reversals.items[next].last < row)
            next++;
        if (next < stretch->reversals.count && stretch->reversals.items[next].first <= row)
            row =
                stretch->reversals.items[next].first + (stretch->reversals.items[next].last - row);
        while (row < piece_start)
            piece_start -= (--piece)->count;
        while (row >= piece_start + piece->count)
            piece_start += piece++->count;
        names[i] =
            pf_decode_label(pf_batch_entry(stretch->rows.sources.items[piece->source].batch,
                                           PF_COLUMN_LABEL, piece->first + row - piece_start))
                .name;
    }
}

/* Each part is nested now, and has the rank that the file stated in the end. */
static void restate_parts(const struct pf_stretches *stretches, struct pf_builder *builder)
{
    const struct pf_file_facts *facts = &stretches->held->facts;
    struct pf_dict old = builder->dicts[PF_COLUMN_PART];
    struct pf_entries parts = pf_dict_entries(&old);
    builder->dicts[PF_COLUMN_PART] = (struct pf_dict){0};
    for (size_t id = 1; id < parts.count; id++) {
        struct pf_part part = pf_decode_part(pf_entry(&parts, id));
        part.is_nested = true;
        part.origin = stretches->origin;
        if (facts->late & PF_LATE_RANK)
            part.rank = facts->rank;
        if (facts->format && part.rank == facts->rank) /* there is a format if the mark came */
            part.rank_is_place = facts->rank_is_place;
        pf_dict_append(&builder->dicts[PF_COLUMN_PART], pf_encode_part(&builder->entry, part));
    }
    pf_dict_release(&old);
}

static void add_clock_base(const struct pf_file_facts *facts, struct pf_builder *builder)
{
    int64_t *starts = pf_builder_column(builder, PF_COLUMN_TS),
            *durs = pf_builder_column(builder, PF_COLUMN_DUR);
    for (size_t row = 0; row < builder->count; row++) {
        if (!pf_times_fit((pf_int)starts[row] + facts->clock_base, durs[row]))
            pf_fail("%s: its times are impossible on the clock base that it states", facts->file);
        starts[row] += facts->clock_base;
    }
}

static void seal(struct pf_job *job)
{
    struct pf_stretch *stretch = (struct pf_stretch *)job;
    struct pf_builder *builder = &stretch->builder;
    unsigned columns = 0;
    for (size_t i = 0; i < PF_COUNT(copied_columns); i++)
        columns |= PF_COLUMN_BIT(copied_columns[i]);
    pf_gather(builder, &stretch->rows, columns);
    for (size_t i = 0; i < PF_COUNT(copied_columns); i++)
        for (size_t j = 0;
             j < stretch->reversals.count && pf_builder_uses(builder, copied_columns[i]); j++)
            reverse(pf_builder_column(builder, copied_columns[i]), stretch->reversals.items[j]);
    restate_parts(stretch->all, builder);
    if (stretch->all->held->facts.clock_base)
        add_clock_base(&stretch->all->held->facts, builder);
    stretch->batch = pf_builder_seal(builder);
    pf_builder_release(builder);
    free(stretch->reversals.items);
}

static void complete(struct pf_job *job)
{
    struct pf_stretch *stretch = (struct pf_stretch *)job;
    if (!stretch->batch)
        stretch->batch = pf_store_take(stretch->all->held->store, &stretch->page);
    for (size_t i = 0; i < stretch->late_selves.count; i++)
        pf_batch_patch(stretch->batch, PF_COLUMN_SELF, stretch->late_selves.items[i].row,
                       stretch->late_selves.items[i].self);
    pf_prepare_batch(stretch->all->out, stretch->batch);
}

static void put(struct pf_job *job)
{
    struct pf_stretch *stretch = (struct pf_stretch *)job;
    pf_put_batch(&stretch->all->decoder, stretch->batch, stretch->all->out);
    pf_batch_release(stretch->batch);
    free(stretch->late_selves.items);
    free(stretch);
}

static void put_completed(struct pf_stretches *stretches)
{
    for (struct pf_stretch *first;
         (first = stretches->first) && first->is_sealed && !first->open_spans;) {
        stretches->first = first->next;
        first->job = (struct pf_job){.run = complete, .finish = put};
        pf_queue_submit(&stretches->putting, &first->job);
    }
}

static void wait_or_put(struct pf_job *job)
{
    struct pf_stretch *stretch = (struct pf_stretch *)job;
    struct pf_stretches *stretches = stretch->all;
    pf_selection_release(&stretch->rows);
    put_completed(stretches);
    if (stretch != stretches->first || stretch->open_spans) {
        stretch->page = pf_store_put(stretches->held->store, stretch->batch);
        stretch->batch = NULL;
    }
    stretch->is_sealed = true;
    put_completed(stretches);
}

struct pf_stretch *pf_stretch_new(struct pf_stretches *stretches)
{
    struct pf_stretch *stretch = PF_NEW(struct pf_stretch);
    stretch->job = (struct pf_job){.run = seal, .finish = wait_or_put};
    stretch->all = stretches;
    *(stretches->first ? &stretches->last->next : &stretches->first) = stretch;
    return stretches->last = stretch;
}

void pf_stretch_leave_open(struct pf_stretch *stretch, int64_t dur)
{
    stretch->open_spans++;
    pf_builder_leave_room(&stretch->builder, PF_COLUMN_SELF, dur);
}

void pf_stretch_close_span(struct pf_stretch *stretch, size_t row, int64_t self)
{
    stretch->open_spans--;
    PF_PUSH(stretch->late_selves) = (struct pf_late_self){row, self};
}

void pf_stretch_submit(struct pf_stretch *stretch)
{
    pf_queue_submit(&stretch->all->sealing, &stretch->job);
}

void pf_stretches_finish(struct pf_stretches *stretches)
{
    pf_queue_drain(&stretches->sealing);
    put_completed(stretches);
    pf_queue_drain(&stretches->putting);
    pf_rows_release(&stretches->decoder);
}
