/* The processes of an exported trace. Hosts reuse pids and a viewer knows nothing of files or
 * ranks, so each gets a pid of its own, and a name that tells where it came from. */
#pragma once

#include "model/mark.h"

struct pf_process {
    const struct pf_track *key;
    const struct pf_text *name; /* NULL if the trace gave none */
    int64_t pid;                /* -1 for one that was only asked about */
    int64_t rank;
    bool rank_is_place, is_of_first_file;
};

/* Zeroed is empty. */
struct pf_processes {
    PF_LIST(struct pf_process) list;
    /* private */
    struct pf_pool *pool;
    struct pf_index pids;
    size_t files_ended, first_of_file;
    int64_t spare_pids_taken;
    const struct pf_track *first;
    bool has_many_sources;
};

void pf_processes_release(struct pf_processes *processes);

/* These last until a process is added. The first adds one if need be; the second gives NULL. */
struct pf_process *pf_process_of(struct pf_processes *processes, const struct pf_track *track);
struct pf_process *pf_known_process(struct pf_processes *processes, const struct pf_track *track);

void pf_process_name(struct pf_processes *processes, struct pf_process *process,
                     const struct pf_text *name);

/* What comes after this is of another file, even if that has the same name. */
void pf_processes_end_file(struct pf_processes *processes, const struct pf_file_facts *facts);

/* What a viewer should call it; nothing, if its pid says all. Call once all are known. */
void pf_append_process_label(struct pf_buffer *buffer, const struct pf_processes *processes,
                             const struct pf_process *process);
