#include "import/trace/json.h"

#include "base/text.h"
#include "import/yajl.h"

enum { ARG_DEPTH = 2 };

struct reading {
    struct pf_json *json;
    yajl_handle yajl;
    struct pf_slice text;
    enum pf_verdict verdict;
    size_t depth;
    size_t member_depth; /* 1, or ARG_DEPTH within args. What lies deeper is kept as JSON. */
    bool awaits_args;    /* the last key was the event's "args" */
    const char *key_end;
};

static const char *position(const struct reading *reading)
{
    return reading->text.bytes + yajl_get_bytes_consumed(reading->yajl);
}

static int stop(struct reading *reading, enum pf_verdict verdict)
{
    reading->verdict = verdict;
    return false;
}

static struct pf_token copy_token(const struct reading *reading, struct pf_slice text,
                                  enum pf_token_type type)
{
    return (struct pf_token){pf_arena_copy(reading->json->arena, text).bytes, (uint32_t)text.size,
                             (uint16_t)type, 0};
}

static int add_member(struct reading *reading, struct pf_token token)
{
    const char *start = reading->key_end;
    while (*start == ':' || pf_is_json_space(*start))
        start++;
    if (reading->awaits_args) /* they are no object */
        pf_append_key(&reading->json->keys, pf_slice_of("value"), true);
    reading->awaits_args = false;
    PF_PUSH(reading->json->members) =
        (struct pf_member){token, {start, (size_t)(position(reading) - start)}};
    return true;
}

static bool is_nested(const struct reading *reading)
{
    return reading->depth > reading->member_depth;
}

static int append_item(struct reading *reading, struct pf_slice item)
{
    struct pf_buffer *compact = &reading->json->compact;
    if (compact->size && !strchr("[{:", compact->bytes[compact->size - 1]))
        pf_append_byte(compact, ',');
    pf_append(compact, item);
    return true;
}

static int append_string(struct reading *reading, struct pf_slice string)
{
    struct pf_json *json = reading->json;
    json->valid.size = 0;
    pf_append_utf8(&json->valid, string);
    append_item(reading, pf_slice_of(""));
    pf_append_json(&json->compact, pf_buffer_slice(&json->valid));
    return true;
}

static int on_word(struct reading *reading, const char *word)
{
    if (is_nested(reading))
        return append_item(reading, pf_slice_of(word));
    return add_member(reading, (struct pf_token){position(reading) - strlen(word),
                                                 (uint32_t)strlen(word), PF_TOKEN_JSON, 0});
}

static int on_null(void *context)
{
    struct reading *reading = context;
    if (!reading->awaits_args || is_nested(reading))
        return on_word(reading, "null");
    reading->awaits_args = false;
    return true;
}

static int on_boolean(void *reading, int value)
{
    return on_word(reading, value ? "true" : "false");
}

static int on_number(void *reading, const char *bytes, size_t size)
{
    if (is_nested(reading))
        return append_item(reading, (struct pf_slice){bytes, size});
    struct pf_token token = pf_number_token(bytes);
    return token.size == size ? add_member(reading, token) : stop(reading, PF_REFUSED);
}

static int on_string(void *reading, const unsigned char *bytes, size_t size)
{
    struct pf_slice string = {(const char *)bytes, size};
    if (is_nested(reading))
        return append_string(reading, string);
    if (string.bytes + size + 1 !=
        position(reading)) /* yajl has undone escapes, in its own buffer */
        return add_member(reading, copy_token(reading, string, PF_TOKEN_STRING));
    return add_member(reading, (struct pf_token){string.bytes, (uint32_t)size, PF_TOKEN_STRING, 0});
}

static int on_key(void *context, const unsigned char *bytes, size_t size)
{
    struct reading *reading = context;
    struct pf_slice key = {(const char *)bytes, size};
    if (is_nested(reading)) {
        append_string(reading, key);
        pf_append_byte(&reading->json->compact, ':');
        return true;
    }
    bool is_arg = reading->depth == ARG_DEPTH;
    if (!is_arg && pf_slice_is(key, "traceEvents"))
        return stop(reading, PF_HEADER);
    reading->key_end = position(reading);
    reading->awaits_args = !is_arg && pf_slice_is(key, "args");
    if (!reading->awaits_args)
        pf_append_key(&reading->json->keys, key, is_arg);
    return true;
}

static int enter(struct reading *reading, const char *bracket)
{
    if (++reading->depth > PF_JSON_DEPTH_LIMIT)
        return stop(reading, PF_TOO_DEEP);
    return !is_nested(reading) || append_item(reading, pf_slice_of(bracket));
}

static int leave(struct reading *reading, char bracket)
{
    struct pf_buffer *compact = &reading->json->compact;
    if (reading->depth-- == reading->member_depth) {
        reading->member_depth = 1;
        return true;
    }
    pf_append_byte(compact, bracket);
    if (!is_nested(reading)) {
        add_member(reading, copy_token(reading, pf_buffer_slice(compact), PF_TOKEN_JSON));
        compact->size = 0;
    }
    return true;
}

static int on_object(void *context)
{
    struct reading *reading = context;
    if (reading->awaits_args && !is_nested(reading)) {
        reading->member_depth = ARG_DEPTH;
        reading->awaits_args = false;
    }
    return enter(reading, "{");
}

static int on_object_end(void *reading)
{
    return leave(reading, '}');
}

static int on_array(void *reading)
{
    return enter(reading, "[");
}

static int on_array_end(void *reading)
{
    return leave(reading, ']');
}

static bool parse(struct reading *reading)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_object_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_array_end};
    struct pf_json *json = reading->json;
    json->members.count = json->keys.size = json->compact.size = 0;
    reading->yajl = pf_yajl_new(&callbacks, reading);
    yajl_config(reading->yajl, yajl_allow_trailing_garbage, true);
    yajl_status status =
        yajl_parse(reading->yajl, (const unsigned char *)reading->text.bytes, reading->text.size);
    json->size = yajl_get_bytes_consumed(reading->yajl);
    json->bytes_read += json->size;
    yajl_free(reading->yajl);
    return status == yajl_status_ok;
}

enum pf_verdict pf_json_event(struct pf_json *json, struct pf_slice text)
{
    struct reading reading = {.json = json, .text = text, .verdict = PF_REFUSED, .member_depth = 1};
    if (!parse(&reading))
        return reading.verdict;
    return reading.depth ? PF_UNFINISHED : PF_SOUND;
}

bool pf_json_value(struct pf_json *json, struct pf_slice text, struct pf_token *token)
{
    struct reading reading = {.json = json,
                              .text = text,
                              .depth = ARG_DEPTH,
                              .member_depth = ARG_DEPTH,
                              .key_end = text.bytes};
    if (!parse(&reading) || json->members.count != 1 || json->size != text.size)
        return false;
    *token = json->members.items[0].token;
    return true;
}

void pf_json_release(struct pf_json *json)
{
    free(json->members.items);
    free(json->keys.bytes);
    free(json->compact.bytes);
    free(json->valid.bytes);
}
