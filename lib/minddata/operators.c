/* The JSON files. An operator's id follows its samples, and a long run has millions of them, so
 * each array is folded as it passes. */
#include "base/number.h"
#include "formats/yajl.h"
#include "minddata/parts.h"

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
struct fold {
    int64_t count, zeros;
    double sum;
};

struct reader {
    const struct pf_minddata_input *input;
    enum place open[DEPTH_LIMIT], next;
    size_t depth;
    size_t unheard; /* bytes since yajl last found a token */
    const char *refusal;
    bool has_operators;
    size_t operators;

    /* Of the operator in hand. */
    struct fold folds[PLACES];
    struct pf_buffer type, children;
    enum place faulty;
    struct pf_row_builder row_builder;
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
    double sum = reader->folds[place].sum;
    return sum == (double)(pf_int)sum ? pf_integer((pf_int)sum) : pf_real(sum);
}

static enum pf_minddata_file row_builder_operator(struct reader *reader, struct pf_record *record)
{
    const struct fold *folds = reader->folds;
    struct pf_row_builder *row_builder = &reader->row_builder;
    pf_row_builder_start(row_builder);
    pf_row_builder_set(row_builder, "op_id", sum_at(reader, ID));
    if (!folds[TYPE].count) {
        record->name = pf_pool_string(row_builder->pool, "cpu");
        pf_row_builder_set(row_builder, "samples", pf_integer(folds[USER_SAMPLE].count));
        pf_row_builder_set(row_builder, "user_sum", sum_at(reader, USER_SAMPLE));
        pf_row_builder_set(row_builder, "sys_sum", sum_at(reader, SYSTEM_SAMPLE));
        return PF_MINDDATA_CPU;
    }
    record->name = pf_pool_text(row_builder->pool, pf_buffer_slice(&reader->type));
    pf_append_string(&reader->children, reader->children.size ? "]" : "[]");
    const struct pf_text *children =
        pf_pool_text(row_builder->pool, pf_buffer_slice(&reader->children));
    pf_row_builder_set(row_builder, "workers", sum_at(reader, WORKERS));
    pf_row_builder_set(row_builder, "children",
                       (struct pf_value){.type = PF_JSON, .text = children});
    if (folds[QUEUE].count) {
        pf_row_builder_set(row_builder, "capacity", sum_at(reader, CAPACITY));
        pf_row_builder_set(row_builder, "samples", pf_integer(folds[SIZE].count));
        pf_row_builder_set(row_builder, "size_sum", sum_at(reader, SIZE));
        pf_row_builder_set(row_builder, "empty", pf_integer(folds[SIZE].zeros));
    }
    return PF_MINDDATA_PIPELINE;
}

static bool is_sound(const struct reader *reader)
{
    const struct fold *folds = reader->folds;
    const char *key = places[reader->faulty].key, *fault = "is not as MindData writes it";
    if (reader->faulty)
        key = key ? key : places[places[reader->faulty].within].key;
    else if (!folds[ID].count)
        key = places[ID].key, fault = "is missing";
    else if (!folds[TYPE].count && !folds[USER_SAMPLES].count)
        key = "op_type or user_utilization", fault = "is missing";
    else if (folds[USER_SAMPLE].count != folds[SYSTEM_SAMPLE].count)
        key = places[SYSTEM_SAMPLES].key, fault = "is not as long as user_utilization";
    if (key)
        pf_import_skip(reader->input->import, "entry %zu of op_info: %s %s", reader->operators, key,
                       fault);
    return !key;
}

static void end_operator(struct reader *reader)
{
    const struct pf_minddata_input *input = reader->input;
    reader->operators++;
    if (is_sound(reader) && reader->folds[ID].sum != NO_OPERATOR) {
        struct pf_record record = {.kind = PF_META,
                                   .track = pf_pool_track(input->pool, &input->track)};
        enum pf_minddata_file file = row_builder_operator(reader, &record);
        record.cat = pf_pool_string(input->pool, pf_minddata_files[file].stem);
        pf_row_builder_finish(&reader->row_builder, &record);
        pf_import_put(input->import, &record);
    }
    memset(reader->folds, 0, sizeof reader->folds);
    reader->type.size = reader->children.size = 0;
    reader->faulty = ELSEWHERE;
}

/* The place of the value that has come, or ELSEWHERE if it is of no use. */
static enum place meet(struct reader *reader, enum form form)
{
    enum place place = reader->next;
    reader->unheard = 0;
    if (place == ELSEWHERE)
        return place;
    bool is_repeated = reader->folds[place].count++ && places[place].key && place > OPERATOR;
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
    enum place place = meet(reader, NUMBER);
    if (place == ELSEWHERE)
        return true;
    bool is_sample = place == SIZE || place == USER_SAMPLE || place == SYSTEM_SAMPLE;
    double number;
    if (!pf_parse_real((struct pf_slice){bytes, size}, &number) || number > INT32_MAX ||
        number < (place == ID ? NO_OPERATOR : 0) || (!is_sample && number != (int32_t)number)) {
        reader->faulty = place;
        return true;
    }
    reader->folds[place].sum += number;
    reader->folds[place].zeros += number == 0;
    if (place == CHILD && reader->folds[CHILD].count > PF_OPERATOR_LIMIT)
        reader->faulty = place;
    else if (place == CHILD)
        pf_append_format(&reader->children, "%c%d", reader->children.size ? ',' : '[', (int)number);
    return true;
}

static int on_string(void *context, const unsigned char *bytes, size_t size)
{
    struct reader *reader = context;
    if (places[reader->next].form == NUMBER)
        return on_number(context, (const char *)bytes, size);
    if (meet(reader, STRING) == TYPE)
        pf_append(&reader->type, (struct pf_slice){(const char *)bytes, size});
    return true;
}

static int on_boolean(void *context, int value)
{
    (void)value;
    meet(context, LITERAL);
    return true;
}

/* A member that is null is absent, but an element that is null is a hole in the data. */
static int on_null(void *context)
{
    struct reader *reader = context;
    if (places[reader->next].key)
        reader->next = ELSEWHERE;
    meet(reader, LITERAL);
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
    enum place place = reader->open[reader->depth++] = meet(reader, form);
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

static void tell_error(const struct reader *reader, yajl_handle parser, uint64_t offset)
{
    char *error = (char *)yajl_get_error(parser, false, NULL, 0);
    const char *cause = reader->refusal ? reader->refusal : error;
    pf_import_cut(reader->input->import, "byte %llu: %.*s", (unsigned long long)offset,
                  (int)strcspn(cause, "\n"), cause);
    yajl_free_error(parser, (unsigned char *)error);
}

static void parse(struct reader *reader, yajl_handle parser)
{
    struct pf_import *import = reader->input->import;
    uint64_t offset = 0;
    char chunk[CHUNK];
    for (size_t size; (size = pf_source_read(import->source, chunk, sizeof chunk));
         offset += size) {
        yajl_status status = yajl_parse(parser, (const unsigned char *)chunk, size);
        if ((reader->unheard += size) > TOKEN_LIMIT + CHUNK)
            reader->refusal = "a value is longer than 1 MiB";
        if (reader->operators > PF_OPERATOR_LIMIT + 1)
            pf_fail("%s: it has more than %d operators", import->facts.file, PF_OPERATOR_LIMIT);
        if (status != yajl_status_ok || reader->refusal) {
            tell_error(reader, parser, offset + yajl_get_bytes_consumed(parser));
            return;
        }
    }
    if (yajl_complete_parse(parser) != yajl_status_ok)
        pf_import_cut(import, "byte %llu: the JSON is cut short", (unsigned long long)offset);
    else if (!reader->has_operators)
        pf_import_cut(import, "it has no list op_info, so it is no MindData profile");
}

void pf_read_minddata_operators(const struct pf_minddata_input *input)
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
    struct reader reader = {.input = input, .next = DOCUMENT};
    yajl_handle parser = pf_yajl_new(&callbacks, &reader);
    parse(&reader, parser);
    yajl_free(parser);
    pf_row_builder_release(&reader.row_builder);
    free(reader.type.bytes);
    free(reader.children.bytes);
}
