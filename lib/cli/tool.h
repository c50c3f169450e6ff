/* The driver of every tool. A command describes itself in a pf_tool, and the driver supplies the
 * common options, help, input, the form of the output and the exit status. */
#pragma once

#include "cli/option.h"
#include "io/sink.h"
#include "record/mark.h"
#include "stream/shard.h"
#include "table/spill.h"

enum pf_output {
    PF_FILTER,    /* puts records to `out`: a stream, or a table on a terminal */
    PF_SUMMARY,   /* the same, but TSV where a filter writes a stream */
    PF_DOCUMENT,  /* takes -o, and opens `output_path` itself */
    PF_NO_OUTPUT, /* takes no -o */
};

struct pf_run {
    struct pf_consumer input; /* private */
    const struct pf_tool *tool;
    char **operands; /* `begin` may take some off the front; the rest are the input files */
    size_t operand_count;
    struct pf_spill spill;
    const char *output_path;   /* NULL for standard output */
    const char *form;          /* what --to says, or the default */
    bool compress, standalone; /* for a tool's own options to set */

    /* For a filter or summary. In one of the tool's own forms `out` is NULL, and the tool writes to
     * `sink`; `begin` may then set `out`. The driver closes both. */
    struct pf_sink *sink;
    struct pf_consumer *out;

    /* Where `begin` sends the input's records and marks, if the tool has no `record` hook. The
     * driver closes it before `end`. If there is neither, the input goes to `out`. */
    struct pf_consumer *into;

    /* The pf_late_fact bits that would change the result. It starts as all of them; `begin` narrows
     * it, for one with pf_fields_rely_on(). */
    unsigned relies_on;

    int status; /* the driver sets PF_DAMAGED */

    /* private */
    bool has_events, is_loose, allows_partial;
    struct pf_shard_set shards;
    size_t damaged_files;
    char *first_damaged;
};

struct pf_tool {
    const char *name;
    const char *summary;  /* a phrase */
    const char *operands; /* NULL for "[FILE]..." */
    const char *about;    /* paragraphs, parted by empty lines */
    const char *example;
    const struct pf_option *options; /* ends in a zeroed row; may be NULL */

    enum pf_output output;
    const char *forms;  /* the tool's own values of --to: "folded|dot" */
    bool spills;        /* takes --mem and --tmp */
    bool needs_nesting; /* fails on events that pf-nest has not seen */
    bool copies_marks;  /* to `out`, as its `into` does not pass them on */
    bool is_source;     /* reads no records, so takes no --partial */

    /* All optional. A record is borrowed until the hook returns. */
    void (*prepare)(struct pf_run *run); /* before the output is opened */
    void (*begin)(struct pf_run *run);
    void (*read)(struct pf_run *run); /* in place of reading the operands as record streams */
    void (*record)(struct pf_run *run, const struct pf_record *record);
    void (*mark)(struct pf_run *run, const struct pf_record *mark); /* only looks: it goes on */
    void (*end)(struct pf_run *run);
};

int pf_main(const struct pf_tool *tool, int argc, char **argv);

/* For a `read` hook: passes record streams through the driver's checks to the tool. Each call reads
 * one whole run, so it must bring all of that run's shards. */
void pf_run_read_all(struct pf_run *run, char *const *paths, size_t count);

static inline void pf_run_read(struct pf_run *run, const char *path)
{
    pf_run_read_all(run, (char *[]){(char *)path}, 1);
}

/* The operands, or "-" if there are none. A misuse if that would wait on a terminal. */
char **pf_run_inputs(struct pf_run *run, size_t *count);

/* Takes the first operand. `what` names it in the message if it is missing. */
const char *pf_run_take_operand(struct pf_run *run, const char *what);

static inline bool pf_run_form_is(const struct pf_run *run, const char *form)
{
    return run->form && strcmp(run->form, form) == 0;
}
