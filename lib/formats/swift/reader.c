/* SWIFT's task dumps. A file is one time step, in lines of whole numbers: for each rank a header
 * with its clock, and then a line for each task. */
#include <stdatomic.h>

#include "base/units.h"
#include "formats/integers.h"
#include "formats/swift/labels.h"
#include "record/step.h"

enum { THREAD_LIMIT = 4096, LINES_ABOVE_HEADER = 8 };

/* The columns of an MPI dump. A serial dump has neither the rank nor the flags. */
enum column {
    RANK,
    THREAD,
    TYPE,
    SUBTYPE,
    SINGLE,
    TIC,
    TOC,
    GAS_I,
    GAS_J,
    GRAV_I,
    GRAV_J,
    FLAGS,
    SID,
    COLUMNS,

    /* What a header has in their place. */
    UPDATES = GAS_I,
    G_UPDATES,
    S_UPDATES,
    HZ = SID,
};

enum { SERIAL_COLUMNS = COLUMNS - 2 };

struct row {
    size_t count;             /* of the numbers in the line; 0 if it holds anything else */
    int64_t columns[COLUMNS]; /* for either layout; those that it lacks are 0 */
};

/* In the MPI layout, by column; NULL where a column is no arg. */
static const char *const task_args[COLUMNS] = {
    [SINGLE] = "single", [GAS_I] = "gas_i", [GAS_J] = "gas_j", [GRAV_I] = "grav_i",
    [GRAV_J] = "grav_j", [FLAGS] = "flags", [SID] = "sid",
};
static const char *const step_args[COLUMNS] = {
    [UPDATES] = "updates",
    [G_UPDATES] = "g_updates",
    [S_UPDATES] = "s_updates",
};

/* The columns that --args keeps, as the last fields of a schema. */
struct args {
    const struct pf_schema *schema;
    size_t count, columns[COLUMNS];
};

struct rank {
    struct row header;
    int64_t length; /* of its step */
};

struct dump {
    struct pf_import *import;
    struct pf_lines lines;
    struct pf_pool *pool;
    size_t width; /* 0 until the first header */
    struct args task_args;
    PF_LIST(struct rank) ranks;
    size_t thread_count;                         /* the most on any rank */
    const struct pf_track *tracks[THREAD_LIMIT]; /* of the last rank */
    struct pf_swift_labels labels;
    bool lacks_label;
    const struct pf_text **names[PF_SWIFT_TYPE_LIMIT]; /* by type and subtype, once they are met */
};

/* A serial line is moved to the columns of an MPI one. */
static void read_row(struct row *row, struct pf_slice line)
{
    int64_t *columns = row->columns;
    row->count = pf_read_integers(columns, COLUMNS, line);
    if (row->count != SERIAL_COLUMNS)
        return;
    columns[SID] = columns[SERIAL_COLUMNS - 1];
    memmove(columns + THREAD, columns, GRAV_J * sizeof *columns);
    columns[RANK] = columns[FLAGS] = 0;
}

/* Whether the row starts a rank, with its step's bounds and its clock rate. */
static bool is_header(const struct row *row)
{
    static const int64_t serial[] = {-2, -1, -1, 1}, mpi[] = {0, 0, 0, 0};
    const int64_t *start = row->columns + THREAD;
    if (row->count == SERIAL_COLUMNS)
        return memcmp(start, serial, sizeof serial) == 0;
    /* A task that never ran may be zeros too, up to its ticks. */
    return row->count == COLUMNS && memcmp(start, mpi, sizeof mpi) == 0 && row->columns[TOC];
}

static struct args choose_args(struct dump *dump, const char *first_fields,
                               const char *const *names)
{
    struct args args = {0};
    struct pf_buffer fields = {0};
    pf_append_string(&fields, first_fields);
    for (size_t i = 0; i < COLUMNS; i++) {
        if (!names[i] || (i == FLAGS && dump->width == SERIAL_COLUMNS) ||
            !pf_import_keeps_arg(dump->import->options, pf_slice_of(names[i])))
            continue;
        pf_append_format(&fields, "%s" PF_ARGS "%s", fields.size ? "," : "", names[i]);
        args.columns[args.count++] = i;
    }
    args.schema =
        fields.size ? pf_pool_columns(dump->pool, pf_buffer_string(&fields)) : &pf_no_fields;
    free(fields.bytes);
    return args;
}

static void fill_args(struct pf_value *values, const struct args *args, const struct row *row)
{
    for (size_t i = 0; i < args->count; i++) {
        values[i].type = PF_INTEGER;
        values[i].integer = row->columns[args->columns[i]];
    }
}

/* Nanoseconds since the rank's step began. False if no time can be that far off. */
static bool to_time(const struct row *header, int64_t tick, int64_t *time)
{
    pf_int ticks = (pf_int)tick - header->columns[TIC];
    pf_int ns = pf_divide_rounded(ticks * PF_SECOND, header->columns[HZ]);
    *time = (int64_t)ns;
    return pf_times_fit(ns, 0);
}

static const struct pf_track *track_of(struct dump *dump, const struct rank *rank, size_t thread)
{
    struct pf_track track = pf_import_track(dump->import, dump->pool);
    track.pid.number = rank->header.columns[RANK];
    track.tid.number = thread;
    if (dump->import->input->rank_origin != PF_RANK_BY_USER)
        track.rank = rank->header.columns[RANK];
    return pf_pool_track(dump->pool, &track);
}

static const struct pf_text *label_of(struct dump *dump, const struct pf_text **labels,
                                      size_t number)
{
    if (!labels[number]) {
        labels[number] = pf_pool_format(dump->pool, "%zu", number);
        dump->lacks_label = true;
    }
    return labels[number];
}

static const struct pf_text *name_of(struct dump *dump, size_t type, size_t subtype)
{
    if (PF_UNLIKELY(!dump->names[type]))
        dump->names[type] = pf_allocate(PF_SWIFT_TYPE_LIMIT, sizeof(const struct pf_text *));
    const struct pf_text **known = &dump->names[type][subtype];
    if (PF_LIKELY(*known))
        return *known;
    const struct pf_text *name = label_of(dump, dump->labels.types, type);
    const struct pf_text *detail = label_of(dump, dump->labels.subtypes, subtype);
    if (!pf_text_is(detail, "none"))
        name = pf_pool_format(dump->pool, "%s/%s", name->bytes, detail->bytes);
    return *known = name;
}

/* These two return what is wrong with the row, or NULL. */

static const char *start_rank(struct dump *dump, const struct row *header)
{
    int64_t number = header->columns[RANK];
    struct rank rank = {.header = *header};
    if (number < 0 || number > PF_RANK_LIMIT)
        return "a header with an impossible rank";
    if (dump->ranks.count && number <= PF_LAST(dump->ranks).header.columns[RANK])
        return "the ranks start over, as if two dumps were joined; give each step as its own file";
    if (header->columns[HZ] <= 0)
        return "a header with no clock rate in its last column";
    if (!to_time(header, header->columns[TOC], &rank.length) || rank.length < 0)
        return "a header whose step has an impossible length";
    if (!dump->width) {
        dump->width = header->count;
        dump->task_args = choose_args(dump, "", task_args);
        pf_import_state_rank(dump->import, number);
    }
    PF_PUSH(dump->ranks) = rank;
    memset(dump->tracks, 0, dump->thread_count * sizeof *dump->tracks);
    return NULL;
}

static const char *put_task(struct dump *dump, const struct row *row)
{
    const int64_t *columns = row->columns;
    const struct rank *rank = &PF_LAST(dump->ranks);
    size_t thread = (size_t)columns[THREAD];
    size_t type = (size_t)columns[TYPE], subtype = (size_t)columns[SUBTYPE];
    if (columns[RANK] != rank->header.columns[RANK])
        return "a task that does not follow its rank's header";
    if (thread < THREAD_LIMIT)
        dump->thread_count = PF_MAX(dump->thread_count, thread + 1);
    if (!columns[TIC] || !columns[TOC])
        return NULL; /* it never ran */
    if (thread >= THREAD_LIMIT)
        return "a thread number outside the limits of 0 and 4095";
    if (type >= PF_SWIFT_TYPE_LIMIT || subtype >= PF_SWIFT_TYPE_LIMIT)
        return "a type or subtype outside the limits of 0 and 255";
    int64_t start, end;
    if (columns[TOC] < columns[TIC])
        return "a task that ends before it starts";
    if (!to_time(&rank->header, columns[TIC], &start) ||
        !to_time(&rank->header, columns[TOC], &end))
        return "a task with an impossible time";

    if (PF_UNLIKELY(!dump->tracks[thread]))
        dump->tracks[thread] = track_of(dump, rank, thread);
    struct pf_value values[COLUMNS];
    fill_args(values, &dump->task_args, row);
    const struct pf_text *name = name_of(dump, type, subtype);
    pf_import_put(dump->import, &(struct pf_record){.kind = PF_SPAN,
                                                    .track = dump->tracks[thread],
                                                    .name = name,
                                                    .cat = dump->labels.types[type],
                                                    .ts = start,
                                                    .dur = end - start,
                                                    .schema = dump->task_args.schema,
                                                    .values = values});
    return NULL;
}

static bool is_remark(struct pf_slice line)
{
    line = pf_without_blanks(line);
    return !line.size || line.bytes[0] == '#';
}

/* False if the rest of the file cannot be read. */
static bool take_line(struct dump *dump, struct pf_slice line)
{
    struct pf_import *import = dump->import;
    unsigned long long number = dump->lines.number;
    struct row row;
    const char *fault = NULL;
    read_row(&row, line);
    if (!row.count && (!dump->width || is_remark(line)))
        return true;
    if (dump->width && row.count != dump->width) {
        pf_import_skip(import, "line %llu: not the %zu whole numbers of a task", number,
                       dump->width);
    } else if (PF_UNLIKELY(is_header(&row))) {
        if ((fault = start_rank(dump, &row)))
            pf_import_cut(import, "line %llu: %s", number, fault);
        return !fault;
    } else if (!dump->width) {
        return false;
    } else if ((fault = put_task(dump, &row))) {
        pf_import_skip(import, "line %llu: %s", number, fault);
    }
    return true;
}

/* Each thread gets a record of its step. These come last, as it takes the whole file to know how
 * many threads a rank has. */
static void put_steps(struct dump *dump)
{
    struct args args = choose_args(dump, PF_STEP_FIELDS, step_args);
    struct pf_value values[COLUMNS] = {pf_time(0)};
    struct pf_record step = {.kind = PF_META,
                             .name = pf_pool_string(dump->pool, PF_STEP),
                             .cat = pf_pool_string(dump->pool, ""),
                             .schema = args.schema,
                             .values = values};
    for (size_t i = 0; i < dump->ranks.count; i++) {
        const struct rank *rank = &dump->ranks.items[i];
        values[1] = pf_time(rank->length);
        fill_args(values + 2, &args, &rank->header);
        for (size_t thread = 0; thread < dump->thread_count; thread++) {
            step.track = track_of(dump, rank, thread);
            pf_import_put(dump->import, &step);
        }
    }
}

static void note_missing_labels(const struct dump *dump)
{
    static atomic_bool was_noted; /* a run has thousands of dumps */
    if (!dump->lacks_label || atomic_exchange(&was_noted, true))
        return;
    pf_note("%s: %s; for names, add --labels DIR with the run's task_labels_task_types.txt and "
            "task_labels_task_subtypes.txt, or --labels 2017 for a run of that year",
            dump->import->facts.file,
            dump->labels.were_found
                ? "some tasks go by their numbers, which the labels lack"
                : "tasks go by their numbers, as no labels are beside the dump");
}

static void read_file(struct pf_import *import)
{
    if (pf_is_swift_label_file(import->input->path))
        return; /* named by a wildcard, and read along with the dumps */
    struct dump *dump = PF_NEW(struct dump);
    dump->import = import;
    dump->lines = pf_lines_of(import->source);
    dump->pool = pf_pool_new();
    dump->thread_count = 1;
    pf_load_swift_labels(&dump->labels, import, dump->pool);
    for (struct pf_slice line; pf_lines_next(&dump->lines, &line) && take_line(dump, line);)
        continue;
    pf_import_check_lines(import, &dump->lines);
    if (!dump->width)
        pf_import_cut(import, "it does not start with the header of a SWIFT task dump");
    put_steps(dump);
    note_missing_labels(dump);

    for (size_t type = 0; type < PF_SWIFT_TYPE_LIMIT; type++)
        free(dump->names[type]);
    free(dump->ranks.items);
    pf_pool_free(dump->pool);
    pf_lines_release(&dump->lines);
    free(dump);
}

static bool recognises(const char *path, struct pf_slice start)
{
    struct pf_source *source = pf_source_open_memory(path, start);
    struct pf_lines lines = pf_lines_of(source);
    struct row row = {0};
    for (struct pf_slice line;
         !row.count && lines.number <= LINES_ABOVE_HEADER && pf_lines_next(&lines, &line);)
        read_row(&row, line);
    pf_lines_release(&lines);
    pf_source_close(source);
    return is_header(&row) || pf_is_swift_label_file(path);
}

static bool passes_over(const char *path, const struct pf_import_options *options)
{
    (void)options;
    return pf_is_swift_label_file(path);
}

const struct pf_format pf_swift_format = {.name = "swift",
                                          .holds = PF_HOLDS_TASKS,
                                          .recognises = recognises,
                                          .read = read_file,
                                          .passes_over = passes_over};
