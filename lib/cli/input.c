#include "cli/input.h"

#include "cli/terminal.h"
#include "io/file.h"
#include "record/entry.h"
#include "record/field.h"
#include "record/rows.h"
#include "stream/reader.h"

static void check_mark(struct pf_run *run, const struct pf_record *mark)
{
    struct pf_file_facts facts;
    if (pf_read_file_mark(mark, &facts)) {
        pf_protect_input(facts.file); /* even if an earlier stage read it */
        /* After a sort or shuffle, a file's mark may come before its events. */
        pf_refuse_late_facts(&facts, run->has_events || run->is_loose ? run->relies_on : 0);
        run->has_events = false;
        if (pf_file_is_damaged(&facts) && run->damaged_files++ == 0)
            run->first_damaged = pf_copy_string(pf_slice_of(facts.file));
    }
    run->is_loose |= pf_is_mark(mark, PF_MARK_LOOSE);
    if (run->tool->mark)
        run->tool->mark(run, mark);
    if (run->tool->copies_marks && run->out)
        pf_put(run->out, mark);
}

PF_INLINE void pass_on(struct pf_run *run, const struct pf_record *record)
{
    if (run->into)
        pf_put(run->into, record);
    else if (run->out)
        pf_put(run->out, record);
}

PF_NOINLINE void take_mark(struct pf_run *run, const struct pf_record *mark)
{
    if (pf_shard_set_enter(&run->shards, mark))
        return;
    check_mark(run, mark);
    pass_on(run, mark);
}

/* Every record of every tool comes by here, so each way out is a tail call. */
static void take_record(struct pf_consumer *input, const struct pf_record *record)
{
    struct pf_run *run = (struct pf_run *)input;
    if (PF_LIKELY(pf_is_event(record))) {
        run->has_events = true;
        if (PF_UNLIKELY(run->tool->needs_nesting && !record->track->is_nested))
            pf_fail_unnested("this tool");
    } else if (record->kind == PF_MARK) {
        take_mark(run, record);
        return;
    }
    if (run->tool->record)
        run->tool->record(run, record);
    else
        pass_on(run, record);
}

/* Where batches can go whole; else NULL. */
static struct pf_consumer *taker_of_batches(const struct pf_run *run)
{
    struct pf_consumer *next = run->into ? run->into : run->out;
    return !run->tool->record && next && next->put_batch ? next : NULL;
}

static void take_batch(struct pf_consumer *input, struct pf_batch *batch)
{
    struct pf_run *run = (struct pf_run *)input;
    struct pf_consumer *next = taker_of_batches(run);
    const struct pf_entries *parts = &batch->dicts[PF_COLUMN_PART];
    run->has_events |= parts->count > 1;
    for (size_t id = 1; run->tool->needs_nesting && id < parts->count; id++)
        if (!pf_decode_part(pf_entry(parts, id)).is_nested)
            pf_fail_unnested("this tool");
    next->put_batch(next, batch);
}

static void prepare_batch(const struct pf_consumer *input, struct pf_batch *batch)
{
    pf_prepare_batch(taker_of_batches((const struct pf_run *)input), batch);
}

void pf_connect_input(struct pf_run *run)
{
    bool takes_batches = taker_of_batches(run);
    run->input = (struct pf_consumer){.put = take_record,
                                      .put_batch = takes_batches ? take_batch : NULL,
                                      .prepare = takes_batches ? prepare_batch : NULL};
}

/* Whether this is what a task that died has left of `> FILE`. */
static bool is_unfinished(const char *path)
{
    if (!pf_is_file_of_type(path, S_IFREG))
        return false;
    struct pf_source *source = pf_source_open(path);
    struct pf_slice start = pf_source_peek(source, 8);
    bool may_be_stream = !start.size || pf_is_stream(start);
    char chunk[16 * 1024], last = 0;
    for (size_t got; may_be_stream && (got = pf_source_read(source, chunk, sizeof chunk));)
        last = chunk[got - 1];
    bool is_cut = last != '\n' || pf_source_problem(source);
    pf_source_close(source);
    return may_be_stream && is_cut;
}

/* Records carry their shard marks on to a later check, so one shard may be made into records, and a
 * filter may join any. A filter may also list one shard. All else needs the whole run. */
static void check_shards(struct pf_run *run)
{
    struct pf_buffer faults = {0};
    bool is_merge = pf_shard_set_audit(&run->shards, &faults) > 1;
    bool is_filter = run->tool->output == PF_FILTER, is_text = !pf_run_form_is(run, "records");
    bool is_wrong = is_filter ? is_text && is_merge : is_text || is_merge;
    if (faults.size && is_wrong && !run->allows_partial)
        pf_fail("%s; name each task's finished output once, or add --partial",
                pf_buffer_string(&faults));
    if (faults.size && (is_wrong || is_text))
        pf_note("the result is partial: %s", pf_buffer_string(&faults));
    free(faults.bytes);
}

void pf_run_read_all(struct pf_run *run, char *const *paths, size_t count)
{
    size_t left_out = 0;
    pf_connect_input(run);
    for (size_t i = 0; i < count; i++) {
        pf_protect_input(paths[i]);
        if (pf_is_file_of_type(paths[i], S_IFDIR))
            pf_fail("%s is a folder; put pf-parse in front, or name the saved records in it",
                    paths[i]);
        if (run->allows_partial && is_unfinished(paths[i])) {
            pf_note("left out %s, which is unfinished", paths[i]);
            left_out++;
            continue;
        }
        struct pf_source *source = pf_source_open(paths[i]);
        pf_read_stream(source, &run->input);
        pf_source_close(source);
    }
    if (left_out == count)
        pf_fail("no input is finished");
    pf_terminal_tell_every_note();
    check_shards(run);
}
