/* One input file on its way to records: what the reader of every format is given. */
#pragma once

#include "base/units.h"
#include "io/lines.h"
#include "record/mark.h"
#include "table/spill.h"

struct pf_import_options {
    const char *format;  /* NULL to tell by the content */
    const char *args;    /* NULL for all, "none", or "KEY,KEY" */
    int64_t unit;        /* nanoseconds in a trace's time unit; 0 to go by the file */
    bool raw;            /* applies no dialect's fields: every event is as it was written */
    bool no_cache;       /* sends every byte of a trace through yajl */
    const char *labels;  /* of SWIFT's tasks: a folder, "2017" or NULL */
    const char *reports; /* of a timer log, where they may overlap: "add", "last" or NULL */
    int64_t device;      /* the one MindData device to read; -1 for all */
    struct pf_spill spill;
    size_t chunk_size; /* for tests of the trace reader; 0 for the usual */
};

enum pf_rank_origin { PF_RANK_BY_PLACE, PF_RANK_BY_NAME, PF_RANK_BY_USER, PF_RANK_BY_ARCHIVE };

/* One rank of an archive. */
struct pf_archive_member {
    void *archive; /* as its format opened it; NULL for a plain file */
    char *path;    /* of the archive */
    size_t number;
};

struct pf_input {
    char *path; /* or the name of a member */
    struct pf_archive_member member;
    int64_t rank;
    enum pf_rank_origin rank_origin;
    bool was_named;         /* as opposed to found in a folder */
    bool has_clashing_name; /* the number in it is another file's too, and so is no rank */
};

struct pf_import {
    const struct pf_import_options *options;
    const struct pf_input *input;
    struct pf_source *source; /* at its start; the caller checks its problem afterwards */
    struct pf_consumer *out;
    struct pf_file_facts facts;   /* for the mark that follows the file's records */
    struct pf_file_facts earlier; /* the counts of the parts before, if files were joined */
    char *problem;                /* see pf_import_give_up() */
};

/* What a first look at a file shows. */
struct pf_survey {
    const struct pf_archiver *archiver; /* of its format */
    enum pf_contents holds;
    bool is_unreadable; /* such as a file that a crash left empty; `holds` goes by its name */
    bool is_export;     /* pf wrote it */
    bool states_rank;   /* near its start */
    int64_t rank, world_size;
    bool is_inherited; /* from a file whose name differs only in its digits */
};

/* For a format whose one file stands for many ranks that can be read apart. Each becomes an input
 * of its own, with the archive's file as its source. */
struct pf_archiver {
    void *(*open)(const char *path, size_t *ranks); /* NULL on failure */
    uint64_t (*size_of)(const void *archive, size_t rank);
    void (*close)(void *archive);
};

struct pf_format {
    const char *name;
    enum pf_contents holds;
    /* `start` is the first PF_FORMAT_PEEK bytes, or the whole of a shorter file. */
    bool (*recognises)(const char *path, struct pf_slice start);
    void (*read)(struct pf_import *import);
    bool is_reentrant; /* several files may be read at once, on any threads */
    /* Optional. True for a file in a folder that belongs to this format but is no input: it is
     * left out in silence, before ranks are given. */
    bool (*passes_over)(const char *path, const struct pf_import_options *options);
    /* Optional. Adds to a survey what takes more than a peek. `import` has no `out`. */
    void (*survey)(struct pf_import *import, struct pf_survey *survey);
    const struct pf_archiver *archiver; /* optional */
};

enum { PF_FORMAT_PEEK = 64 * 1024 };

/* A longer span comes of a fault in its producer, and is skipped. */
#define PF_TEN_YEARS (INT64_C(3653) * 24 * 3600 * PF_SECOND)

extern const struct pf_format pf_trace_format, pf_csv_format, pf_swift_format, pf_minddata_format,
    pf_open_mpi_format, pf_timers_format, pf_sqlite_format;

/* For a library that opens the file itself. NULL if the input is compressed, a pipe or standard
 * input, whose bytes only `source` can give. */
const char *pf_import_path(const struct pf_import *import);

/* Takes the rank that the file states, unless --rank-from gave one. */
void pf_import_state_rank(struct pf_import *import, int64_t rank);

/* A track of this file and its rank, with the ids 0, to complete and give to pf_pool_track(). */
struct pf_track pf_import_track(const struct pf_import *import, struct pf_pool *pool);

/* Whether --args keeps this key, given without its prefix. */
bool pf_import_keeps_arg(const struct pf_import_options *options, struct pf_slice key);

static inline void pf_import_put(struct pf_import *import, const struct pf_record *record)
{
    import->facts.records++;
    pf_file_cover(&import->facts, record);
    pf_put(import->out, record);
}

/* Damage, which makes the status 3. The first in a file is told, and the rest are counted. The
 * message follows the file's name: "line 7: 3 cells, where the header has 4". */
PF_PRINTF(2, 3) void pf_import_skip(struct pf_import *import, const char *format, ...);

/* The file ends early, or the rest of it cannot be read. */
PF_PRINTF(2, 3) void pf_import_cut(struct pf_import *import, const char *format, ...);

/* Says why the file, or the rest of it, cannot be read; the reader then returns. If it is the only
 * input and gave no record, the program fails. Otherwise it counts as cut. The first reason holds.
 */
PF_PRINTF(2, 3) void pf_import_give_up(struct pf_import *import, const char *format, ...);

/* Cuts the file, if the reading of its lines has ended at one that is too long. */
void pf_import_check_lines(struct pf_import *import, const struct pf_lines *lines);

/* The facts of a file of which nothing has been read. */
struct pf_file_facts pf_import_first_facts(const struct pf_import *import);

/* Ends the file, or one of several that were joined into this input, by putting its mark. */
void pf_import_next_part(struct pf_import *import);
