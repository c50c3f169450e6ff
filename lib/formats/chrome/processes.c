#include "formats/chrome/processes.h"

#include "base/number.h"

enum { MOST_MEMOS = 4000 };
enum { FIRST_SPARE_PID = 5000000 }; /* above any that Linux gives */

/* Perfetto holds a tid in 32 bits, and takes 0 for the main thread. */
#define FIRST_SPARE_TID UINT32_C(4000000000)

void pf_processes_release(struct pf_processes *processes)
{
    pf_pool_free(processes->pool);
    pf_pool_free(processes->thread_pool);
    free(processes->list.items);
    free(processes->threads.items);
    free(processes->pids.slots);
    free(processes->by_track.slots);
}

static bool claim(struct pf_processes *processes, struct pf_process *process, int64_t pid)
{
    uint64_t hash = pf_hash_mix((uint64_t)pid, 0);
    for (struct pf_probe probe = pf_probe(&processes->pids, hash); pf_probe_next(&probe);)
        if (processes->list.items[probe.item].pid == pid)
            return false;
    pf_index_add(&processes->pids, hash, (size_t)(process - processes->list.items));
    process->pid = pid;
    return true;
}

static void choose_pid(struct pf_processes *processes, struct pf_process *process)
{
    struct pf_id own = process->key->pid;
    bool is_claimed = !own.word && own.number >= 0 && own.number <= INT32_MAX &&
                      claim(processes, process, (int64_t)own.number);
    while (!is_claimed)
        is_claimed = claim(processes, process, FIRST_SPARE_PID + processes->spare_pids_taken++);
}

/* A process is in the list at the number of its key. It has a pid once it has an event. */
static struct pf_process *entry_of(struct pf_processes *processes, const struct pf_track *track)
{
    if (!processes->pool)
        processes->pool = pf_pool_new();
    struct pf_track wanted = {.file = track->file,
                              .rank = track->rank,
                              .pid = track->pid,
                              .tid.number = processes->files_ended};
    const struct pf_track *key = pf_pool_track(processes->pool, &wanted);
    size_t number = pf_pool_number(processes->pool, &key->atom);
    if (number == processes->list.count)
        PF_PUSH(processes->list) = (struct pf_process){.key = key, .pid = -1, .rank = track->rank};
    return &processes->list.items[number];
}

PF_NOINLINE uint32_t add_track(struct pf_processes *processes, const struct pf_track *track)
{
    struct pf_process *process = entry_of(processes, track);
    if (process->pid < 0) {
        process->rank_is_place = track->rank_is_place;
        choose_pid(processes, process);
    }
    if (!processes->first)
        processes->first = process->key;
    process->is_of_first_file = process->key->file == processes->first->file &&
                                pf_id_same(process->key->tid, processes->first->tid);
    processes->has_many_sources |=
        !process->is_of_first_file || track->rank != processes->first->rank;
    if (processes->by_track.count == MOST_MEMOS)
        pf_memo_clear(&processes->by_track);
    return pf_memo_set(&processes->by_track, track->atom.serial, 0,
                       (uint32_t)(process - processes->list.items));
}

struct pf_process *pf_process_of(struct pf_processes *processes, const struct pf_track *track)
{
    uint32_t number;
    if (PF_UNLIKELY(!pf_memo_get(&processes->by_track, track->atom.serial, 0, &number)))
        number = add_track(processes, track);
    return &processes->list.items[number];
}

bool pf_process_has_events(struct pf_processes *processes, const struct pf_track *track)
{
    return entry_of(processes, track)->pid >= 0;
}

struct pf_renumbered_thread *pf_renumbered_thread_of(struct pf_processes *processes,
                                                     const struct pf_track *track)
{
    if (!track->tid.word && track->tid.number > 0 && track->tid.number < FIRST_SPARE_TID)
        return NULL;
    if (!processes->thread_pool)
        processes->thread_pool = pf_pool_new();
    struct pf_track wanted = {
        .file = track->file, .pid.number = pf_process_of(processes, track)->pid, .tid = track->tid};
    const struct pf_track *key = pf_pool_track(processes->thread_pool, &wanted);
    size_t number = pf_pool_number(processes->thread_pool, &key->atom);
    if (number == processes->threads.count)
        PF_PUSH(processes->threads) =
            (struct pf_renumbered_thread){.key = key, .tid = FIRST_SPARE_TID + (uint32_t)number};
    return &processes->threads.items[number];
}

bool pf_processes_take_name(struct pf_processes *processes, const struct pf_record *meta)
{
    struct pf_value name = pf_record_get(meta, PF_ARGS "name");
    if (name.type != PF_TEXT)
        return false;
    if (pf_text_is(meta->name, "process_name")) {
        struct pf_process *process = pf_process_of(processes, meta->track);
        process->name = pf_adopt_text(processes->pool, name.text);
        return true;
    }
    struct pf_renumbered_thread *thread = pf_text_is(meta->name, "thread_name")
                                              ? pf_renumbered_thread_of(processes, meta->track)
                                              : NULL;
    if (thread)
        thread->name = pf_adopt_text(processes->pool, name.text);
    return thread;
}

void pf_processes_end_file(struct pf_processes *processes, const struct pf_file_facts *facts)
{
    for (; processes->first_of_file < processes->list.count; processes->first_of_file++) {
        struct pf_process *process = &processes->list.items[processes->first_of_file];
        if (facts->late & PF_LATE_RANK) {
            process->rank = facts->rank;
            process->rank_is_place = false;
        }
    }
    processes->files_ended++;
    pf_memo_clear(&processes->by_track);
}

void pf_append_process_label(struct pf_buffer *buffer, const struct pf_processes *processes,
                             const struct pf_process *process)
{
    const struct pf_track *key = process->key;
    const struct pf_text *name = process->name ? process->name : key->pid.word;
    bool tells_source = processes->has_many_sources || process->rank;
    if (tells_source && process->rank_is_place)
        pf_append(buffer, pf_text_slice(key->file));
    else if (tells_source)
        pf_append_format(buffer, "rank %lld", (long long)process->rank);
    if (name) {
        pf_append_string(buffer, tells_source ? ": " : "");
        pf_append(buffer, pf_text_slice(name));
    }
    if (!key->pid.word && key->pid.number != process->pid) {
        pf_append_string(buffer, tells_source || name ? ", pid " : "pid ");
        pf_append_integer(buffer, key->pid.number);
    }
}

void pf_append_thread_label(struct pf_buffer *buffer, const struct pf_renumbered_thread *thread)
{
    if (thread->name) {
        pf_append(buffer, pf_text_slice(thread->name));
        pf_append_string(buffer, ", ");
    }
    pf_append_string(buffer, thread->name || !thread->key->tid.word ? "tid " : "");
    pf_append_value(buffer, pf_id_value(thread->key->tid));
}
