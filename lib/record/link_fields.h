/* What pf-link adds to a stream. docs/gpu.md defines the visible fields. */
#pragma once

#include "record/entry.h"

/* It comes before all events. */
#define PF_MARK_LINKED "linked"
/* On that mark: the visible fields that any record got, parted by spaces. */
#define PF_LINKED_FIELDS "fields"
/* On that mark: 1 if the files are the ranks of an MPI run, on one clock. */
#define PF_LINKED_RANKS "ranks"

/* A copy of that list; NULL if it is empty. */
static inline char *pf_linked_fields(const struct pf_record *mark)
{
    const char *names = pf_record_string(mark, PF_LINKED_FIELDS);
    return *names ? pf_copy_string(pf_slice_of(names)) : NULL;
}

/* Those that tell what is around a launch. Only device work has them. */
#define PF_LAUNCH_FIELDS "launch_path operator shapes module annotation step"

#define PF_WAIT "wait"
#define PF_LINK_STEP "step"
#define PF_LAUNCH_DELAY "launch_delay"

/* On device work that has a launch: when that began, and its pf_thread_key(). */
#define PF_LAUNCHED ".launched"
#define PF_LAUNCHER ".launcher"

/* On an MPI call that another rank holds up: until when, and that rank and its pf_thread_key().
 * MPI_Init and MPI_Finalize have these too, but no `wait`, as no work is lost there. */
#define PF_WAITED_UNTIL ".waited_until"
#define PF_AWAITED_RANK ".awaited_rank"
#define PF_AWAITED_THREAD ".awaited_thread"

/* Tells the threads of a file apart. Its upper half is equal on those of one process, and not 0. */
static inline int64_t pf_thread_key(struct pf_slice thread_entry)
{
    struct pf_thread_id pid = pf_decode_thread(thread_entry).pid;
    uint64_t process = pf_hash_mix(pid.word.bytes ? pf_hash(pid.word) : 0, (uint64_t)pid.number);
    return (int64_t)((process >> 34 | 1) << 32 | (uint32_t)pf_hash(thread_entry));
}

static inline int64_t pf_process_key(int64_t thread_key)
{
    return thread_key >> 32;
}

/* Tells the files of a stream apart. */
static inline int64_t pf_file_key(struct pf_slice part_entry)
{
    return (int64_t)pf_hash(part_entry);
}
