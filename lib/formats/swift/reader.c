/* SWIFT's task dumps: one time step, with a header and then the tasks of each rank. */
#include "base/number.h"
#include "base/units.h"
#include "formats/import.h"
#include "formats/swift/labels.h"
#include "formats/swift/row.h"
#include "io/lines.h"
#include "record/step.h"

enum { THREAD_LIMIT = 4096, LINES_ABOVE_HEADER = 8 };

/* In the MPI layout, by column; NULL where a column is no arg. */
static const char *const task_args[PF_SWIFT_COLUMNS] = {
    [PF_SWIFT_SINGLE] = "single", [PF_SWIFT_GAS_I] = "gas_i",   [PF_SWIFT_GAS_J] = "gas_j",
    [PF_SWIFT_GRAV_I] = "grav_i", [PF_SWIFT_GRAV_J] = "grav_j", [PF_SWIFT_FLAGS] = "flags",
    [PF_SWIFT_SID] = "sid",
};
static const char *const step_args[PF_SWIFT_COLUMNS] = {
    [PF_SWIFT_UPDATES] = "updates",
    [PF_SWIFT_G_UPDATES] = "g_updates",
    [PF_SWIFT_S_UPDATES] = "s_updates",
};

/* The columns that --args keeps, as the last fields of a schema. */
struct args {
    const struct pf_schema *schema;
    size_t count, columns[PF_SWIFT_COLUMNS];
};

struct rank {
    struct pf_swift_row header;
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

static struct args choose_args(struct dump *dump, const char *first_fields,
                               const char *const *names)
{
    struct args args = {0};
    struct pf_buffer fields = {0};
    pf_append_string(&fields, first_fields);
    for (size_t i = 0; i < PF_SWIFT_COLUMNS; i++) {
        if (!names[i] || (i == PF_SWIFT_FLAGS && dump->width == PF_SWIFT_SERIAL_COLUMNS) ||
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

static void fill_args(struct pf_value *values, const struct args *args,
                      const struct pf_swift_row *row)
{
    for (size_t i = 0; i < args->count; i++) {
        values[i].type = PF_INTEGER;
        values[i].integer = row->columns[args->columns[i]];
    }
}

/* Nanoseconds since the rank's step began. False if no time can be that far off. */
static bool to_time(const struct pf_swift_row *header, int64_t tick, int64_t *time)
{
    pf_int ticks = (pf_int)tick - header->columns[PF_SWIFT_TIC];
    pf_int ns = pf_divide_rounded(ticks * PF_SECOND, header->columns[PF_SWIFT_HZ]);
    *time = (int64_t)ns;
    return pf_times_fit(ns, 0);
}

static const struct pf_track *track_of(struct dump *dump, const struct rank *rank, size_t thread)
{
    struct pf_track track = pf_import_track(dump->import, dump->pool);
    track.pid.number = rank->header.columns[PF_SWIFT_RANK];
    track.tid.number = thread;
    if (dump->import->input->rank_origin != PF_RANK_BY_USER)
        track.rank = rank->header.columns[PF_SWIFT_RANK];
    return pf_pool_track(dump->pool, &track);
}

static const struct pf_text *label_of(struct dump *dump, const struct pf_text **labels,
                                      size_t number)
{
    if (!labels[number]) {
        struct pf_buffer digits = {0};
        pf_append_integer(&digits, number);
        labels[number] = pf_pool_text(dump->pool, pf_buffer_slice(&digits));
        dump->lacks_label = true;
        free(digits.bytes);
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
    struct pf_buffer name = {0};
    const struct pf_text *detail = label_of(dump, dump->labels.subtypes, subtype);
    pf_append(&name, pf_text_slice(label_of(dump, dump->labels.types, type)));
    if (!pf_text_is(detail, "none"))
        pf_append_format(&name, "/%s", detail->bytes);
    *known = pf_pool_text(dump->pool, pf_buffer_slice(&name));
    free(name.bytes);
    return *known;
}

/* These two return what is wrong with the row, or NULL. */

static const char *start_rank(struct dump *dump, const struct pf_swift_row *header)
{
    int64_t number = header->columns[PF_SWIFT_RANK];
    struct rank rank = {.header = *header};
    if (number < 0 || number > PF_RANK_LIMIT)
        return "a header with an impossible rank";
    if (dump->ranks.count && number <= PF_LAST(dump->ranks).header.columns[PF_SWIFT_RANK])
        return "the ranks start over, as if two dumps were joined; give each step as its own file";
    if (header->columns[PF_SWIFT_HZ] <= 0)
        return "a header with no clock rate in its last column";
    if (!to_time(header, header->columns[PF_SWIFT_TOC], &rank.length) || rank.length < 0)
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

static const char *put_task(struct dump *dump, const struct pf_swift_row *row)
{
    const int64_t *columns = row->columns;
    const struct rank *rank = &PF_LAST(dump->ranks);
    size_t thread = (size_t)columns[PF_SWIFT_THREAD];
    size_t type = (size_t)columns[PF_SWIFT_TYPE], subtype = (size_t)columns[PF_SWIFT_SUBTYPE];
    if (columns[PF_SWIFT_RANK] != rank->header.columns[PF_SWIFT_RANK])
        return "a task that does not follow its rank's header";
    if (thread < THREAD_LIMIT)
        dump->thread_count = PF_MAX(dump->thread_count, thread + 1);
    if (!columns[PF_SWIFT_TIC] || !columns[PF_SWIFT_TOC])
        return NULL; /* it never ran */
    if (thread >= THREAD_LIMIT)
        return "a thread number outside the limits of 0 and 4095";
    if (type >= PF_SWIFT_TYPE_LIMIT || subtype >= PF_SWIFT_TYPE_LIMIT)
        return "a type or subtype outside the limits of 0 and 255";
    int64_t start, end;
    if (columns[PF_SWIFT_TOC] < columns[PF_SWIFT_TIC])
        return "a task that ends before it starts";
    if (!to_time(&rank->header, columns[PF_SWIFT_TIC], &start) ||
        !to_time(&rank->header, columns[PF_SWIFT_TOC], &end))
        return "a task with an impossible time";

    if (PF_UNLIKELY(!dump->tracks[thread]))
        dump->tracks[thread] = track_of(dump, rank, thread);
    struct pf_value values[PF_SWIFT_COLUMNS];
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
    struct pf_swift_row row;
    const char *fault = NULL;
    pf_read_swift_row(&row, line);
    if (!row.count && (!dump->width || is_remark(line)))
        return true;
    if (dump->width && row.count != dump->width) {
        pf_import_skip(import, "line %llu: not the %zu whole numbers of a task", number,
                       dump->width);
    } else if (PF_UNLIKELY(pf_is_swift_header(&row))) {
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

/* They come last, as it takes the whole file to know how many threads a rank has. */
static void put_steps(struct dump *dump)
{
    struct args args = choose_args(dump, PF_STEP_FIELDS, step_args);
    struct pf_value values[PF_SWIFT_COLUMNS] = {pf_time(0)};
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

static void tell_of_numbers(const struct dump *dump)
{
    static bool was_told; /* a run has thousands of dumps */
    if (was_told || !dump->lacks_label)
        return;
    was_told = true;
    pf_note("%s: %s; for names, add --labels DIR with the run's task_labels_task_types.txt and "
            "task_labels_task_subtypes.txt, or --labels 2017 for a run of that year",
            dump->import->facts.file,
            dump->labels.were_found
                ? "some tasks go by their numbers, which the labels lack"
                : "tasks go by their numbers, as no labels are beside the dump");
}

static void read_dump(struct dump *dump)
{
    struct pf_import *import = dump->import;
    pf_load_swift_labels(&dump->labels, import, dump->pool);
    for (struct pf_slice line; pf_lines_next(&dump->lines, &line) && take_line(dump, line);)
        continue;
    pf_import_check_lines(import, &dump->lines);
    if (!dump->width)
        pf_import_cut(import, "it does not start with the header of a SWIFT task dump");
    put_steps(dump);
    tell_of_numbers(dump);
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
    read_dump(dump);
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
    struct pf_swift_row row = {0};
    for (struct pf_slice line;
         !row.count && lines.number <= LINES_ABOVE_HEADER && pf_lines_next(&lines, &line);)
        pf_read_swift_row(&row, line);
    pf_lines_release(&lines);
    pf_source_close(source);
    return pf_is_swift_header(&row) || pf_is_swift_label_file(path);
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
