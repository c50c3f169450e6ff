/* yajl streams the file, and a table of places tells what each value is. A long run has millions of
 * samples, so each array is summed as it passes, and an operator is put when its object ends. */
#include "minddata/operators.h"

#include "base/number.h"
#include "formats/yajl.h"
#include "minddata/events.h"

/* The limits are stated in docs/limits.md. */
enum { DEPTH_LIMIT = 64, TOKEN_LIMIT = 1 << 20, CHUNK = 64 * 1024, NO_OPERATOR = -1 };

/* What a value is, by where it stands. */
enum place {
    ELSEWHERE,
    DOCUMENT,
    OPERATORS,
    OPERATOR,
    ID,
    TYPE,
    WORKERS,
    CHILDREN,
    CHILD,
    METRICS,
    QUEUE,
    CAPACITY,
    SIZES,
    SIZE,
    USER_SAMPLES,
    USER_SAMPLE,
    SYSTEM_SAMPLES,
    SYSTEM_SAMPLE,
    PLACES,
};

enum form { OBJECT, ARRAY, STRING, NUMBER, LITERAL };

static const struct {
    const char *key; /* NULL for the elements of an array */
    enum place within;
    enum form form;
} places[PLACES] = {
    [DOCUMENT] = {"", PLACES, OBJECT},
    [OPERATORS] = {"op_info", DOCUMENT, ARRAY},
    [OPERATOR] = {NULL, OPERATORS, OBJECT},
    [ID] = {"op_id", OPERATOR, NUMBER},
    [TYPE] = {"op_type", OPERATOR, STRING},
    [WORKERS] = {"num_workers", OPERATOR, NUMBER},
    [CHILDREN] = {"children", OPERATOR, ARRAY},
    [CHILD] = {NULL, CHILDREN, NUMBER},
    [METRICS] = {"metrics", OPERATOR, OBJECT},
    [QUEUE] = {"output_queue", METRICS, OBJECT},
    [CAPACITY] = {"length", QUEUE, NUMBER},
    [SIZES] = {"size", QUEUE, ARRAY},
    [SIZE] = {NULL, SIZES, NUMBER},
    [USER_SAMPLES] = {"user_utilization", METRICS, ARRAY},
    [USER_SAMPLE] = {NULL, USER_SAMPLES, NUMBER},
    [SYSTEM_SAMPLES] = {"sys_utilization", METRICS, ARRAY},
    [SYSTEM_SAMPLE] = {NULL, SYSTEM_SAMPLES, NUMBER},
};

/* The values that were met at one place of an operator. */
struct sum {
    int64_t count, zeros;
    double sum;
};

struct reader {
    struct pf_import *import;
    const struct pf_track *track;
    enum place open[DEPTH_LIMIT], next;
    size_t depth;
    size_t token_size; /* bytes since yajl last found a token */
    const char *refusal;
    bool has_operators;
    size_t operators;

    /* Of the current operator. */
    struct sum sums[PLACES];
    struct pf_buffer type, children;
    enum place faulty;
    struct pf_row_builder row;
};

static enum place place_of(enum place within, const struct pf_slice *key)
{
    for (enum place place = OPERATORS; place < PLACES; place++)
        if (places[place].within == within &&
            (places[place].key ? key && pf_slice_is(*key, places[place].key) : !key))
            return place;
    return ELSEWHERE;
}

static struct pf_value sum_at(const struct reader *reader, enum place place)
{
    double sum = reader->sums[place].sum;
    return sum == (double)(pf_int)sum ? pf_integer((pf_int)sum) : pf_real(sum);
}

static void put_operator(struct reader *reader)
{
    const struct sum *sums = reader->sums;
    struct pf_row_builder *row = &reader->row;
    struct pf_record record = {.kind = PF_META, .track = reader->track};
    enum pf_minddata_file file = sums[TYPE].count ? PF_MINDDATA_PIPELINE : PF_MINDDATA_CPU;
    pf_row_builder_start(row);
    record.cat = pf_pool_string(row->pool, pf_minddata_files[file].stem);
    pf_row_builder_set(row, "op_id", sum_at(reader, ID));
    if (file == PF_MINDDATA_CPU) {
        record.name = pf_pool_string(row->pool, "cpu");
        pf_row_builder_set(row, "samples", pf_integer(sums[USER_SAMPLE].count));
        pf_row_builder_set(row, "user_sum", sum_at(reader, USER_SAMPLE));
        pf_row_builder_set(row, "sys_sum", sum_at(reader, SYSTEM_SAMPLE));
    } else {
        const struct pf_text *ids =
            pf_pool_format(row->pool, "[%s]", pf_buffer_string(&reader->children));
        record.name = pf_pool_text(row->pool, pf_buffer_slice(&reader->type));
        pf_row_builder_set(row, "workers", sum_at(reader, WORKERS));
        pf_row_builder_set(row, "children", (struct pf_value){.type = PF_JSON, .text = ids});
    }
    if (file == PF_MINDDATA_PIPELINE && sums[QUEUE].count) {
        pf_row_builder_set(row, "capacity", sum_at(reader, CAPACITY));
        pf_row_builder_set(row, "samples", pf_integer(sums[SIZE].count));
        pf_row_builder_set(row, "size_sum", sum_at(reader, SIZE));
        pf_row_builder_set(row, "empty", pf_integer(sums[SIZE].zeros));
    }
    pf_row_builder_finish(row, &record);
    pf_import_put(reader->import, &record);
}

static bool is_sound(const struct reader *reader)
{
    const struct sum *sums = reader->sums;
    const char *key = places[reader->faulty].key, *fault = "is not as MindData writes it";
    if (reader->faulty)
        key = key ? key : places[places[reader->faulty].within].key;
    else if (!sums[ID].count)
        key = places[ID].key, fault = "is missing";
    else if (!sums[TYPE].count && !sums[USER_SAMPLES].count)
        key = "op_type or user_utilization", fault = "is missing";
    else if (sums[USER_SAMPLE].count != sums[SYSTEM_SAMPLE].count)
        key = places[SYSTEM_SAMPLES].key, fault = "is not as long as user_utilization";
    if (key)
        pf_import_skip(reader->import, "entry %zu of op_info: %s %s", reader->operators, key,
                       fault);
    return !key;
}

static void end_operator(struct reader *reader)
{
    reader->operators++;
    if (is_sound(reader) && reader->sums[ID].sum != NO_OPERATOR)
        put_operator(reader);
    memset(reader->sums, 0, sizeof reader->sums);
    reader->type.size = reader->children.size = 0;
    reader->faulty = ELSEWHERE;
}

/* Counts a value of this form. Returns its place, or ELSEWHERE if it is to be ignored. */
static enum place begin_value(struct reader *reader, enum form form)
{
    enum place place = reader->next;
    reader->token_size = 0;
    if (place == ELSEWHERE)
        return place;
    bool is_repeated = reader->sums[place].count++ && places[place].key && place > OPERATOR;
    if (places[place].form == form && !is_repeated)
        return place;
    if (place >= OPERATOR)
        reader->faulty = place;
    if (place == OPERATOR)
        end_operator(reader);
    return ELSEWHERE;
}

static int on_number(void *context, const char *bytes, size_t size)
{
    struct reader *reader = context;
    enum place place = begin_value(reader, NUMBER);
    if (place == ELSEWHERE)
        return true;
    bool is_sample = place == SIZE || place == USER_SAMPLE || place == SYSTEM_SAMPLE;
    double number;
    if (!pf_parse_real((struct pf_slice){bytes, size}, &number) || number > INT32_MAX ||
        number < (place == ID ? NO_OPERATOR : 0) || (!is_sample && number != (int32_t)number)) {
        reader->faulty = place;
        return true;
    }
    reader->sums[place].sum += number;
    reader->sums[place].zeros += number == 0;
    if (place == CHILD && reader->sums[CHILD].count > PF_OPERATOR_LIMIT)
        reader->faulty = place;
    else if (place == CHILD)
        pf_append_format(&reader->children, "%s%d", reader->children.size ? "," : "", (int)number);
    return true;
}

static int on_string(void *context, const unsigned char *bytes, size_t size)
{
    struct reader *reader = context;
    if (places[reader->next].form == NUMBER)
        return on_number(context, (const char *)bytes, size);
    if (begin_value(reader, STRING) == TYPE)
        pf_append(&reader->type, (struct pf_slice){(const char *)bytes, size});
    return true;
}

static int on_boolean(void *context, int value)
{
    (void)value;
    begin_value(context, LITERAL);
    return true;
}

/* A member that is null is absent, but an element that is null is a hole in the data. */
static int on_null(void *context)
{
    struct reader *reader = context;
    if (places[reader->next].key)
        reader->next = ELSEWHERE;
    begin_value(reader, LITERAL);
    return true;
}

static int on_key(void *context, const unsigned char *bytes, size_t size)
{
    struct reader *reader = context;
    reader->next =
        place_of(reader->open[reader->depth - 1], &(struct pf_slice){(const char *)bytes, size});
    return true;
}

static int enter(struct reader *reader, enum form form)
{
    if (reader->depth == DEPTH_LIMIT) {
        reader->refusal = "values are nested more than 64 deep";
        return false;
    }
    enum place place = reader->open[reader->depth++] = begin_value(reader, form);
    reader->has_operators |= place == OPERATORS;
    reader->next = place_of(place, NULL);
    return true;
}

static int on_object(void *context)
{
    return enter(context, OBJECT);
}

static int on_array(void *context)
{
    return enter(context, ARRAY);
}

static int on_end(void *context)
{
    struct reader *reader = context;
    if (reader->open[--reader->depth] == OPERATOR)
        end_operator(reader);
    reader->next = reader->depth ? place_of(reader->open[reader->depth - 1], NULL) : ELSEWHERE;
    return true;
}

static void report_error(const struct reader *reader, yajl_handle parser, uint64_t offset)
{
    char *error = (char *)yajl_get_error(parser, false, NULL, 0);
    const char *cause = reader->refusal ? reader->refusal : error;
    pf_import_cut(reader->import, "byte %llu: %.*s", (unsigned long long)offset,
                  (int)strcspn(cause, "\n"), cause);
    yajl_free_error(parser, (unsigned char *)error);
}

static void parse(struct reader *reader, yajl_handle parser)
{
    struct pf_import *import = reader->import;
    uint64_t offset = 0;
    char chunk[CHUNK];
    for (size_t size; (size = pf_source_read(import->source, chunk, sizeof chunk));
         offset += size) {
        yajl_status status = yajl_parse(parser, (const unsigned char *)chunk, size);
        if ((reader->token_size += size) > TOKEN_LIMIT + CHUNK)
            reader->refusal = "a value is longer than 1 MiB";
        if (reader->operators > PF_OPERATOR_LIMIT + 1)
            pf_fail("%s: it has more than %d operators", import->facts.file, PF_OPERATOR_LIMIT);
        if (status != yajl_status_ok || reader->refusal) {
            report_error(reader, parser, offset + yajl_get_bytes_consumed(parser));
            return;
        }
    }
    if (yajl_complete_parse(parser) != yajl_status_ok)
        pf_import_cut(import, "byte %llu: the JSON is cut short", (unsigned long long)offset);
    else if (!reader->has_operators)
        pf_import_cut(import, "it has no list op_info, so it is no MindData profile");
}

void pf_read_minddata_operators(struct pf_import *import, const struct pf_track *track)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_end};
    struct reader reader = {.import = import, .track = track, .next = DOCUMENT};
    yajl_handle parser = pf_yajl_new(&callbacks, &reader);
    parse(&reader, parser);
    yajl_free(parser);
    pf_row_builder_release(&reader.row);
    free(reader.type.bytes);
    free(reader.children.bytes);
}
