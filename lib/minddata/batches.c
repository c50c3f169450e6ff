/* The text files: lines of `kind extra batch value stamp`, in early versions without the stamp. */
#include "base/units.h"
#include "formats/integers.h"
#include "io/lines.h"
#include "minddata/parts.h"

enum { KIND, EXTRA, BATCH, VALUE, STAMP, COLUMNS };
enum { KIND_TIME, KIND_QUEUE };

static const char *fault_of(const int64_t numbers[static COLUMNS], size_t count, size_t widest,
                            int64_t last_stamp)
{
    if (count < STAMP || count > COLUMNS)
        return "it should be four or five whole numbers, parted by spaces";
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

void pf_read_minddata_batches(const struct pf_minddata_input *input, enum pf_minddata_file file)
{
    struct pf_pool *pool = input->pool;
    const struct pf_schema *time_schema = pf_pool_columns(pool, "batch,time"),
                           *queue_schema = pf_pool_columns(pool, "batch,size,capacity");
    const struct pf_text *names[PF_MINDDATA_COUNTERS];
    for (size_t i = 0; i < PF_COUNT(names); i++)
        names[i] = pf_pool_string(pool, pf_minddata_counters[i]);
    struct pf_value values[3];
    struct pf_record counter = {.kind = PF_COUNTER,
                                .track = pf_pool_track(pool, &input->track),
                                .cat = pf_pool_string(pool, pf_minddata_files[file].stem),
                                .values = values};

    struct pf_lines lines = pf_lines_of(input->import->source);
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
            pf_import_skip(input->import, "line %llu: %s", (unsigned long long)lines.number, fault);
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
        pf_import_put(input->import, &counter);
    }
    pf_import_check_lines(input->import, &lines);
    pf_lines_release(&lines);
}
