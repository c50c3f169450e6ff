/* The processes and threads of an exported trace. Hosts reuse pids and a viewer knows nothing of
 * files or ranks, so each gets a pid of its own, and a name that tells where it came from. */
#pragma once

#include "base/memo.h"
#include "record/mark.h"

struct pf_process {
    const struct pf_track *key;
    const struct pf_text *name; /* NULL if the trace gave none */
    int64_t pid;                /* -1 until it has an event */
    int64_t rank;
    bool rank_is_place, is_of_first_file;
};

/* A thread that gets a spare tid, as a viewer would confuse its own with another's. */
struct pf_renumbered_thread {
    const struct pf_track *key; /* has the exported pid, and the true tid */
    const struct pf_text *name; /* NULL if the trace gave none */
    uint32_t tid;
};

/* Zeroed is empty. */
struct pf_processes {
    PF_LIST(struct pf_process) list;
    PF_LIST(struct pf_renumbered_thread) threads;
    size_t files_ended;
    bool has_many_sources; /* files or ranks */
    /* private */
    struct pf_pool *pool, *thread_pool;
    struct pf_index pids;
    struct pf_memo by_track; /* from a track's serial to its process's place in `list` */
    size_t first_of_file;
    int64_t spare_pids_taken;
    const struct pf_track *first;
};

void pf_processes_release(struct pf_processes *processes);

/* Adds it if it is new. It lasts until a process is added. */
struct pf_process *pf_process_of(struct pf_processes *processes, const struct pf_track *track);
bool pf_process_has_events(struct pf_processes *processes, const struct pf_track *track);

/* NULL if the track keeps its own tid. It lasts until a thread is added. */
struct pf_renumbered_thread *pf_renumbered_thread_of(struct pf_processes *processes,
                                                     const struct pf_track *track);

/* Keeps the name that a process_name or thread_name gives, for the label. False for any other
 * metadata, and for a thread that keeps its tid. */
bool pf_processes_take_name(struct pf_processes *processes, const struct pf_record *meta);

/* What comes after this is of another file, even if that has the same name. */
void pf_processes_end_file(struct pf_processes *processes, const struct pf_file_facts *facts);

/* What a viewer should call it; nothing, if its pid says all. Call once all are known. */
void pf_append_process_label(struct pf_buffer *buffer, const struct pf_processes *processes,
                             const struct pf_process *process);
void pf_append_thread_label(struct pf_buffer *buffer, const struct pf_renumbered_thread *thread);
