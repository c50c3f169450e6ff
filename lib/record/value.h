/* The value of a field. */
#pragma once

#include "record/pool.h"

/* The numbers are those of the stream format. */
enum pf_type {
    PF_NONE, /* the field is missing */
    PF_INTEGER,
    PF_TIME, /* nanoseconds, in `integer` */
    PF_REAL,
    PF_TEXT,
    PF_JSON, /* a text that is compact JSON: an array, an object, true, false or null */
    PF_PATH,
};

struct pf_value {
    enum pf_type type;
    union {
        pf_int integer;
        double real;
        const struct pf_text *text;
        const struct pf_path *path;
    };
};

static inline struct pf_value pf_none(void)
{
    return (struct pf_value){.type = PF_NONE};
}

static inline struct pf_value pf_integer(pf_int integer)
{
    return (struct pf_value){.type = PF_INTEGER, .integer = integer};
}

static inline struct pf_value pf_time(pf_int ns)
{
    return (struct pf_value){.type = PF_TIME, .integer = ns};
}

static inline struct pf_value pf_real(double real)
{
    return (struct pf_value){.type = PF_REAL, .real = real};
}

static inline struct pf_value pf_text(const struct pf_text *text)
{
    return (struct pf_value){.type = PF_TEXT, .text = text};
}

static inline struct pf_value pf_path(const struct pf_path *path)
{
    return (struct pf_value){.type = PF_PATH, .path = path};
}

static inline struct pf_value pf_id_value(struct pf_id id)
{
    return id.word ? pf_text(id.word) : pf_integer(id.number);
}

static inline bool pf_is_number(struct pf_value value)
{
    return value.type >= PF_INTEGER && value.type <= PF_REAL;
}

static inline bool pf_is_text(struct pf_value value)
{
    return value.type == PF_TEXT || value.type == PF_JSON;
}

/* An integer or a finite real, if all of `text` is one. */
bool pf_parse_number(struct pf_slice text, struct pf_value *number);

/* A number as it is, and a text that spells one as that number: producers quote their numbers. */
bool pf_to_number(struct pf_value value, struct pf_value *number);

/* A number as a double; a time in nanoseconds. */
static inline double pf_to_real(struct pf_value number)
{
    return number.type == PF_REAL ? number.real : (double)number.integer;
}

/* Plain text, unescaped. A time is exact microseconds, and a missing value is nothing. */
void pf_append_value(struct pf_buffer *buffer, struct pf_value value);

/* The same text, borrowed from the value or else built in `scratch`, whose content it replaces. */
struct pf_slice pf_value_slice(struct pf_value value, struct pf_buffer *scratch);

/* As JSON. A time is a number of microseconds; a missing or infinite value is null. */
void pf_append_json_value(struct pf_buffer *buffer, struct pf_value value);

static inline struct pf_value pf_adopt_value(struct pf_pool *pool, struct pf_value value)
{
    if (pf_is_text(value))
        value.text = pf_adopt_text(pool, value.text);
    else if (value.type == PF_PATH)
        value.path = pf_adopt_path(pool, value.path);
    return value;
}

/* Equal for equal values in any pool. A number is its own hash, so mix it before use. */
static inline uint64_t pf_value_hash(struct pf_value value)
{
    if (value.type >= PF_TEXT)
        return value.type == PF_PATH ? value.path->atom.hash : value.text->atom.hash;
    if (value.type == PF_REAL)
        return pf_real_bits(value.real);
    return value.type == PF_NONE ? 0 : (uint64_t)value.integer;
}

/* Whether two values of one pool have the same type and content. */
static inline bool pf_value_same(struct pf_value a, struct pf_value b)
{
    if (a.type != b.type)
        return false;
    if (a.type >= PF_TEXT)
        return a.type == PF_PATH ? a.path == b.path : a.text == b.text;
    if (a.type == PF_REAL)
        return pf_value_hash(a) == pf_value_hash(b);
    return a.type == PF_NONE || a.integer == b.integer;
}
