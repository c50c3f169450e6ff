/* The text files: lines of `kind extra batch value stamp`, in early versions without the stamp. */
#include "base/lines.h"
#include "base/number.h"
#include "base/units.h"
#include "import/minddata/parts.h"

enum { KIND, EXTRA, BATCH, VALUE, STAMP, COLUMNS };
enum { KIND_TIME, KIND_QUEUE };
enum { MOST_DIGITS = 18 };

/* The count of numbers, or -1 if the line holds anything else. It ends in a CR or LF. */
static int parse_line(struct pf_slice line, int64_t numbers[static COLUMNS])
{
    const char *at = line.bytes, *end = at + line.size;
    for (int count = 0;; count++) {
        while (pf_is_blank(*at))
            at++;
        if (at == end)
            return count;
        bool is_negative = *at == '-'; /* a time, if the clock was set back */
        const char *digits = at += is_negative;
        int64_t number = 0;
        while (pf_is_digit(*at) && at - digits < MOST_DIGITS)
            number = number * 10 + (*at++ - '0');
        if (at == digits || count == COLUMNS || (at != end && !pf_is_blank(*at)))
            return -1;
        numbers[count] = is_negative ? -number : number;
    }
}

static const char *fault_of(const int64_t numbers[static COLUMNS], int count, int widest,
                            int64_t last_stamp)
{
    if (count < STAMP)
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
    const struct pf_shape *time_shape = pf_pool_columns(pool, "batch,time"),
                          *queue_shape = pf_pool_columns(pool, "batch,size,capacity");
    const struct pf_text *names[PF_MINDDATA_COUNTERS];
    for (size_t i = 0; i < PF_COUNT(names); i++)
        names[i] = pf_pool_string(pool, pf_minddata_counters[i]);
    struct pf_value values[3];
    struct pf_record counter = {.kind = PF_COUNTER,
                                .track = pf_pool_track(pool, &input->track),
                                .cat = pf_pool_string(pool, pf_minddata_files[file].stem),
                                .values = values};

    struct pf_lines lines = pf_lines_of(input->import->source);
    int widest = 0;
    int64_t last_stamp = 0;
    for (struct pf_slice line; pf_lines_next(&lines, &line);) {
        int64_t numbers[COLUMNS] = {0};
        int count = parse_line(line, numbers);
        if (!count)
            continue;
        const char *fault = fault_of(numbers, count, widest, last_stamp);
        last_stamp = numbers[STAMP];
        if (fault) {
            pf_import_skip(input->import, "line %llu: %s", (unsigned long long)lines.number, fault);
            continue;
        }
        widest = count;
        bool is_queue = numbers[KIND] == KIND_QUEUE;
        counter.name = names[is_queue ? PF_QUEUE_SIZE : numbers[EXTRA]];
        counter.shape = is_queue ? queue_shape : time_shape;
        counter.ts = numbers[STAMP] * PF_MILLISECOND;
        values[0] = pf_integer(numbers[BATCH]);
        values[1] = is_queue ? pf_integer(numbers[VALUE])
                             : pf_time((pf_int)numbers[VALUE] * PF_MILLISECOND);
        values[2] = pf_integer(numbers[EXTRA]);
        pf_import_put(input->import, &counter);
    }
    if (lines.is_too_long)
        pf_import_cut(input->import, "line %llu is longer than %d MiB",
                      (unsigned long long)lines.number + 1, PF_LINE_LIMIT >> 20);
    pf_lines_release(&lines);
}
