/* MindData's four files, told apart by name, or else by content. The two text files are read here.
 */
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/integers.h"
#include "io/decompress.h"
#include "minddata/events.h"
#include "minddata/operators.h"

/* Whether the file is STEM_DEVICE.EXTENSION, compressed or not. NULL takes any extension. */
static bool is_named(const char *path, const char *stem, const char *extension, int64_t *device)
{
    const char *name = basename(path);
    if (strncasecmp(name, stem, strlen(stem)) != 0 || name[strlen(stem)] != '_')
        return false;
    const char *digits = name + strlen(stem) + 1, *rest = digits + strspn(digits, "0123456789");
    return *rest == '.' && (!extension || pf_is_among(pf_decompressed_name(rest + 1), extension)) &&
           pf_parse_integer(pf_slice_between(digits, rest), device);
}

/* PF_MINDDATA_FILES if the name is none of them. */
static enum pf_minddata_file file_named(const char *path, int64_t *device)
{
    enum pf_minddata_file file = 0;
    while (file < PF_MINDDATA_FILES &&
           !is_named(path, pf_minddata_files[file].stem, pf_minddata_files[file].extension, device))
        file++;
    return file;
}

/* For a JSON file that was renamed, or comes through a pipe. */
static bool has_first_key(struct pf_slice start)
{
    start = pf_after_space(start);
    if (!pf_slice_take(&start, "{"))
        return false;
    start = pf_after_space(start);
    return pf_slice_starts(start, "\"op_info\"") ||
           pf_slice_starts(start, "\"cpu_processor_num\"") ||
           (pf_slice_starts(start, "\"sampling_interval\"") && pf_slice_find(start, "\"op_info\""));
}

static bool recognises(const char *path, struct pf_slice start)
{
    int64_t device;
    return file_named(path, &device) < PF_MINDDATA_FILES || has_first_key(start);
}

static bool is_other_device(const char *path, const struct pf_import_options *options)
{
    int64_t device;
    return options->device >= 0 && file_named(path, &device) < PF_MINDDATA_FILES &&
           device != options->device;
}

/* MindSpore's analyzer writes its results into the profile's folder. */
static bool passes_over(const char *path, const struct pf_import_options *options)
{
    int64_t device;
    return is_other_device(path, options) ||
           is_named(path, PF_MINDDATA_SUMMARY_STEM, NULL, &device) ||
           is_named(path, "minddata_pipeline_raw", NULL, &device);
}

/* The columns of a text file. Early versions write no stamp. */
enum { KIND, EXTRA, BATCH, VALUE, STAMP, COLUMNS };
enum { KIND_TIME, KIND_QUEUE };

static const char *fault_of(const int64_t numbers[static COLUMNS], size_t count, size_t widest,
                            int64_t last_stamp)
{
    if (count < STAMP || count > COLUMNS)
        return "it should be four or five whole numbers, separated by spaces";
    if (count < widest)
        return "it lacks the time stamp that the lines before it have";
    if (numbers[KIND] != KIND_QUEUE &&
        (numbers[KIND] != KIND_TIME || numbers[EXTRA] < 0 || numbers[EXTRA] > PF_BATCH_TIME))
        return "it should start with 0 0, 0 1, 0 2 or 1";
    if (!pf_times_fit((pf_int)numbers[STAMP] * PF_MILLISECOND, 0))
        return "its time stamp is too large for milliseconds";
    if (numbers[STAMP] < last_stamp / 2) /* no clock is set back so far */
        return "its time stamp is cut short";
    return NULL;
}

static void read_batches(struct pf_import *import, struct pf_pool *pool,
                         const struct pf_track *track, enum pf_minddata_file file)
{
    const struct pf_schema *time_schema = pf_pool_columns(pool, "batch,time"),
                           *queue_schema = pf_pool_columns(pool, "batch,size,capacity");
    const struct pf_text *names[PF_MINDDATA_COUNTERS];
    for (size_t i = 0; i < PF_COUNT(names); i++)
        names[i] = pf_pool_string(pool, pf_minddata_counters[i]);
    struct pf_value values[3];
    struct pf_record counter = {.kind = PF_COUNTER,
                                .track = track,
                                .cat = pf_pool_string(pool, pf_minddata_files[file].stem),
                                .values = values};

    struct pf_lines lines = pf_lines_of(import->source);
    size_t widest = 0;
    int64_t last_stamp = 0;
    for (struct pf_slice line; pf_lines_next(&lines, &line);) {
        if (!pf_without_blanks(line).size)
            continue;
        int64_t numbers[COLUMNS] = {0};
        size_t count = pf_read_integers(numbers, COLUMNS, line);
        const char *fault = fault_of(numbers, count, widest, last_stamp);
        last_stamp = numbers[STAMP];
        if (fault) {
            pf_import_skip(import, "line %llu: %s", (unsigned long long)lines.number, fault);
            continue;
        }
        widest = count;
        bool is_queue = numbers[KIND] == KIND_QUEUE;
        counter.name = names[is_queue ? PF_QUEUE_SIZE : numbers[EXTRA]];
        counter.schema = is_queue ? queue_schema : time_schema;
        counter.ts = numbers[STAMP] * PF_MILLISECOND;
        values[0] = pf_integer(numbers[BATCH]);
        values[1] = is_queue ? pf_integer(numbers[VALUE])
                             : pf_time((pf_int)numbers[VALUE] * PF_MILLISECOND);
        values[2] = pf_integer(numbers[EXTRA]);
        pf_import_put(import, &counter);
    }
    pf_import_check_lines(import, &lines);
    pf_lines_release(&lines);
}

static void read_file(struct pf_import *import)
{
    if (is_other_device(import->input->path, import->options))
        return;
    int64_t device = PF_MAX(import->options->device, 0);
    enum pf_minddata_file file = file_named(import->input->path, &device);
    if (file < PF_MINDDATA_FILES)
        pf_import_state_rank(import, device);
    else if (pf_slice_starts(pf_after_space(pf_source_peek(import->source, PF_FORMAT_PEEK)), "{"))
        file = PF_MINDDATA_PIPELINE;
    else
        file = PF_MINDDATA_ITERATOR;

    struct pf_pool *pool = pf_pool_new();
    struct pf_track track = pf_import_track(import, pool);
    track.pid.number = track.tid.number = device;
    if (file < PF_MINDDATA_DEVICE_QUEUE)
        pf_read_minddata_operators(import, pf_pool_track(pool, &track));
    else
        read_batches(import, pool, pf_pool_track(pool, &track), file);
    pf_pool_free(pool);
}

const struct pf_format pf_minddata_format = {.name = "minddata",
                                             .holds = PF_HOLDS_PIPELINE,
                                             .recognises = recognises,
                                             .read = read_file,
                                             .passes_over = passes_over};
