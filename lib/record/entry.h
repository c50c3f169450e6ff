/* What the entries of a batch's dictionaries hold, and how a row's values are encoded. An entry
 * refers to no other, except that a path names its parent, so it can be copied from batch to batch
 * as bytes. Reading never goes past the end: what is missing reads as zeros. */
#pragma once

#include "base/varint.h"
#include "record/batch.h"

/* Reads bytes that have a buffer's slack. */
struct pf_cursor {
    const char *at, *end;
    bool is_broken; /* it has met the end too soon */
};

PF_INLINE struct pf_cursor pf_cursor_on(struct pf_slice bytes)
{
    return (struct pf_cursor){bytes.bytes, bytes.bytes + bytes.size, false};
}

PF_INLINE bool pf_cursor_move(struct pf_cursor *cursor, const char *to)
{
    bool fits = PF_LIKELY(to <= cursor->end);
    cursor->is_broken |= !fits;
    cursor->at = fits ? to : cursor->end;
    return fits;
}

PF_INLINE uint64_t pf_read_number(struct pf_cursor *cursor)
{
    const char *at = cursor->at;
    uint64_t number = pf_get_varint(&at);
    return pf_cursor_move(cursor, at) ? number : 0;
}

PF_INLINE pf_uint pf_read_wide_number(struct pf_cursor *cursor)
{
    pf_uint number;
    return pf_cursor_move(cursor, pf_get_wide_varint(cursor->at, &number)) ? number : 0;
}

PF_INLINE struct pf_slice pf_read_bytes(struct pf_cursor *cursor, size_t size)
{
    bool fits = size <= (size_t)(cursor->end - cursor->at);
    struct pf_slice bytes = {cursor->at, fits ? size : 0};
    cursor->is_broken |= !fits;
    cursor->at += bytes.size;
    return bytes;
}

PF_INLINE struct pf_slice pf_read_sized(struct pf_cursor *cursor)
{
    return pf_read_bytes(cursor, pf_read_number(cursor));
}

PF_INLINE struct pf_slice pf_read_rest(struct pf_cursor *cursor)
{
    return pf_read_bytes(cursor, (size_t)(cursor->end - cursor->at));
}

static inline void pf_append_sized(struct pf_buffer *out, struct pf_slice bytes)
{
    pf_append_varint(out, bytes.size);
    pf_append(out, bytes);
}

/* Each of the functions that encode replaces the content of `out`, and returns it. */

/* An event's name and category. */
struct pf_label {
    struct pf_slice name, cat;
};

struct pf_slice pf_encode_label(struct pf_buffer *out, struct pf_label label);

PF_INLINE struct pf_label pf_decode_label(struct pf_slice entry)
{
    struct pf_cursor cursor = pf_cursor_on(entry);
    struct pf_slice cat = pf_read_sized(&cursor);
    return (struct pf_label){pf_read_rest(&cursor), cat};
}

/* A path is the id of its parent, which is smaller than its own, and then its last name. */
struct pf_slice pf_encode_path(struct pf_buffer *out, uint32_t parent, struct pf_slice name);

struct pf_path_step {
    uint32_t parent;
    struct pf_slice name;
};

struct pf_path_step pf_decode_path(const struct pf_entries *paths, size_t id);

/* The half of a track that all tracks of a file share. */
struct pf_part {
    struct pf_slice file;
    int64_t rank, origin;
    bool is_nested, rank_is_place;
};

struct pf_slice pf_encode_part(struct pf_buffer *out, struct pf_part part);
struct pf_part pf_decode_part(struct pf_slice entry);

/* The other half. */
struct pf_thread {
    struct pf_thread_id {
        struct pf_slice word; /* its bytes are NULL if the id is a number */
        pf_int number;
    } pid, tid;
    bool is_async, is_local;
};

struct pf_slice pf_encode_thread(struct pf_buffer *out, struct pf_thread thread);
struct pf_thread pf_decode_thread(struct pf_slice entry);

struct pf_part pf_part_of(const struct pf_track *track);
struct pf_thread pf_thread_of(const struct pf_track *track);
const struct pf_track *pf_track_of(struct pf_pool *pool, struct pf_part part,
                                   struct pf_thread thread);

/* A schema is the count of a record's own fields, and then the name of each, with its size. */
struct pf_slice pf_encode_schema(struct pf_buffer *out, const struct pf_schema *schema);
const struct pf_schema *pf_decode_schema(struct pf_slice entry, struct pf_pool *pool);

PF_INLINE size_t pf_schema_entry_count(struct pf_slice entry)
{
    struct pf_cursor cursor = pf_cursor_on(entry);
    uint64_t count = pf_read_number(&cursor);
    return PF_MIN(count, entry.size);
}

/* A value is a varint, with its type in the low bits. Above them is a signed number, the reversed
 * bytes of a double, or an id among the batch's texts or paths. */
enum { PF_TYPE_BITS = 3, PF_TYPE_MASK = 7 };

PF_INLINE char *pf_put_value(char *to, enum pf_type type, uint64_t payload)
{
    return PF_LIKELY(payload >> 61 == 0)
               ? pf_put_varint(to, payload << PF_TYPE_BITS | type)
               : pf_put_wide_varint(to, (pf_uint)payload << PF_TYPE_BITS | type);
}

/* For a value that is neither a text nor a path. */
char *pf_put_any_number(char *to, const struct pf_value *value);

PF_INLINE char *pf_put_number(char *to, const struct pf_value *value)
{
    bool is_whole = value->type == PF_INTEGER || value->type == PF_TIME;
    return is_whole && value->integer == (int64_t)value->integer
               ? pf_put_value(to, value->type, pf_zigzag((uint64_t)value->integer))
               : pf_put_any_number(to, value);
}

PF_INLINE struct pf_cursor pf_values_of(const struct pf_batch *batch, size_t row)
{
    return pf_cursor_on(
        pf_slice_from(batch->values, (size_t)pf_batch_cell(batch, PF_COLUMN_VALUES, row)));
}

/* Reads the type, and a number whole. For a text or a path it returns the id instead. */
PF_INLINE uint64_t pf_read_value(struct pf_cursor *cursor, struct pf_value *value)
{
    uint64_t item, payload;
    if (PF_LIKELY(*cursor->at)) {
        payload = (item = pf_read_number(cursor)) >> PF_TYPE_BITS;
        value->integer = (int64_t)pf_unzigzag(payload);
    } else {
        pf_uint wide = pf_read_wide_number(cursor);
        item = (uint64_t)wide;
        payload = (uint64_t)(wide >> PF_TYPE_BITS);
        value->integer = pf_wide_unzigzag(wide >> PF_TYPE_BITS);
    }
    value->type = (enum pf_type)(item & PF_TYPE_MASK);
    if (value->type == PF_REAL)
        value->real = pf_real_of_bits(__builtin_bswap64(payload));
    return payload;
}
