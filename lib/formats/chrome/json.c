#include "formats/chrome/json.h"

#include "base/text.h"
#include "formats/yajl.h"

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

static struct pf_token copy_token(const struct pf_json *json, struct pf_slice text,
                                  enum pf_token_type type)
{
    return (struct pf_token){pf_arena_copy(json->arena, text).bytes, (uint32_t)text.size,
                             (uint16_t)type, 0};
}

/* The member's value, which has just been read, as the file spells it. */
static struct pf_slice raw_value(const struct reading *reading)
{
    const char *start = reading->key_end;
    while (*start == ':' || pf_is_json_space(*start))
        start++;
    return (struct pf_slice){start, (size_t)(position(reading) - start)};
}

static int add_member(struct reading *reading, struct pf_token token)
{
    if (reading->awaits_args) /* they are no object */
        pf_append_key(&reading->json->keys, pf_slice_of("value"), true);
    reading->awaits_args = false;
    PF_PUSH(reading->json->members) = (struct pf_member){token, raw_value(reading)};
    return true;
}

static bool is_nested(const struct reading *reading)
{
    return reading->depth > reading->member_depth;
}

/* Drops the space between tokens. A byte that is not UTF-8, which only a string can hold, becomes
 * the text \xNN. */
static struct pf_slice compacted(struct pf_buffer *compact, struct pf_slice raw)
{
    bool in_string = false, is_escaped = false;
    for (compact->size = 0; raw.size;) {
        size_t valid = pf_utf8_prefix(raw);
        char *to = pf_buffer_room(compact, valid);
        for (const char *at = raw.bytes; at < raw.bytes + valid; at++) {
            *to = *at;
            to += in_string | ((unsigned char)*at > ' ');
            in_string ^= (*at == '"') & !is_escaped;
            is_escaped = (*at == '\\') & !is_escaped;
        }
        compact->size = (size_t)(to - compact->bytes);
        if (valid < raw.size)
            pf_append_format(compact, "\\\\x%02x", (unsigned char)raw.bytes[valid++]);
        raw = pf_slice_from(raw, valid);
    }
    return pf_buffer_slice(compact);
}

struct pf_token pf_json_token(struct pf_json *json, struct pf_slice text)
{
    return copy_token(json, compacted(&json->compact, text), PF_TOKEN_JSON);
}

static int add_json(struct reading *reading)
{
    return add_member(reading, pf_json_token(reading->json, raw_value(reading)));
}

static int on_null(void *context)
{
    struct reading *reading = context;
    if (is_nested(reading))
        return true;
    if (!reading->awaits_args)
        return add_json(reading);
    reading->awaits_args = false;
    return true;
}

static int on_boolean(void *reading, int value)
{
    (void)value;
    return is_nested(reading) || add_json(reading);
}

static int on_number(void *reading, const char *bytes, size_t size)
{
    if (is_nested(reading))
        return true;
    struct pf_token token = pf_number_token(bytes);
    return token.size == size ? add_member(reading, token) : stop(reading, PF_REFUSED);
}

static int on_string(void *context, const unsigned char *bytes, size_t size)
{
    struct reading *reading = context;
    struct pf_slice string = {(const char *)bytes, size};
    if (is_nested(reading))
        return true;
    if (string.bytes + size + 1 !=
        position(reading)) /* yajl has undone escapes, in its own buffer */
        return add_member(reading, copy_token(reading->json, string, PF_TOKEN_STRING));
    return add_member(reading, (struct pf_token){string.bytes, (uint32_t)size, PF_TOKEN_STRING, 0});
}

static int on_key(void *context, const unsigned char *bytes, size_t size)
{
    struct reading *reading = context;
    struct pf_slice key = {(const char *)bytes, size};
    if (is_nested(reading))
        return true;
    bool is_arg = reading->depth == ARG_DEPTH;
    if (!is_arg && pf_slice_is(key, "traceEvents"))
        return stop(reading, PF_HEADER);
    reading->key_end = position(reading);
    reading->awaits_args = !is_arg && pf_slice_is(key, "args");
    if (!reading->awaits_args)
        pf_append_key(&reading->json->keys, key, is_arg);
    return true;
}

static int on_start(void *context)
{
    struct reading *reading = context;
    return ++reading->depth <= PF_JSON_DEPTH_LIMIT || stop(reading, PF_TOO_DEEP);
}

static int on_end(void *context)
{
    struct reading *reading = context;
    if (reading->depth-- > reading->member_depth)
        return is_nested(reading) || add_json(reading);
    reading->member_depth = 1;
    return true;
}

static int on_object(void *context)
{
    struct reading *reading = context;
    if (reading->awaits_args && !is_nested(reading)) {
        reading->member_depth = ARG_DEPTH;
        reading->awaits_args = false;
    }
    return on_start(reading);
}

static bool parse(struct reading *reading)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_end,
                                             .yajl_start_array = on_start,
                                             .yajl_end_array = on_end};
    struct pf_json *json = reading->json;
    json->members.count = json->keys.size = 0;
    reading->yajl = pf_yajl_new(&callbacks, reading);
    yajl_config(reading->yajl, yajl_allow_trailing_garbage, true);
    yajl_status status =
        yajl_parse(reading->yajl, (const unsigned char *)reading->text.bytes, reading->text.size);
    json->size = yajl_get_bytes_consumed(reading->yajl);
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
