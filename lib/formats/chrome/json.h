/* Reads one event, or one value, with yajl: the only judge of what is sound JSON. */
#pragma once

#include "formats/chrome/event.h"

enum { PF_JSON_DEPTH_LIMIT = 512 };

enum pf_verdict {
    PF_SOUND,
    PF_UNFINISHED, /* the text ends first */
    PF_REFUSED,
    PF_TOO_DEEP,
    PF_HEADER, /* the object has a member traceEvents, so it is no event */
};

struct pf_member {
    struct pf_token token;
    struct pf_slice raw; /* as the file spells the value */
};

struct pf_json {
    struct pf_arena *arena; /* for the tokens that the text does not hold as they are */
    /* What the last call read. */
    PF_LIST(struct pf_member) members;
    struct pf_buffer keys;
    size_t size;
    /* private */
    struct pf_buffer compact;
};

/* `text` starts with a brace, and may go on past the event. */
enum pf_verdict pf_json_event(struct pf_json *json, struct pf_slice text);

/* Whether `text` is just one string, array or object. */
bool pf_json_value(struct pf_json *json, struct pf_slice text, struct pf_token *token);

/* The token of a value that is known to be sound, and is neither a string nor a number. */
struct pf_token pf_json_token(struct pf_json *json, struct pf_slice text);

static inline bool pf_is_json_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r'); /* as yajl has it */
}
