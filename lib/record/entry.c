#include "record/entry.h"

enum { IS_NESTED = 1, RANK_IS_PLACE = 2 };
enum { IS_ASYNC = 1, IS_LOCAL = 2 };

struct pf_slice pf_encode_label(struct pf_buffer *out, struct pf_label label)
{
    out->size = 0;
    pf_append_sized(out, label.cat);
    pf_append(out, label.name);
    return pf_buffer_slice(out);
}

struct pf_slice pf_encode_path(struct pf_buffer *out, uint32_t parent, struct pf_slice name)
{
    out->size = 0;
    pf_append_varint(out, parent);
    pf_append(out, name);
    return pf_buffer_slice(out);
}

struct pf_path_step pf_decode_path(const struct pf_entries *paths, size_t id)
{
    struct pf_cursor cursor = pf_cursor_on(pf_entry(paths, id));
    uint64_t parent = pf_read_number(&cursor);
    if (parent >= id)
        pf_fail_corrupt_record();
    return (struct pf_path_step){(uint32_t)parent, pf_read_rest(&cursor)};
}

struct pf_slice pf_encode_part(struct pf_buffer *out, struct pf_part part)
{
    out->size = 0;
    pf_append_varint(out,
                     (unsigned)(part.is_nested * IS_NESTED | part.rank_is_place * RANK_IS_PLACE));
    pf_append_varint(out, (uint64_t)part.rank);
    pf_append_varint(out, pf_zigzag((uint64_t)part.origin));
    pf_append(out, part.file);
    return pf_buffer_slice(out);
}

struct pf_part pf_decode_part(struct pf_slice entry)
{
    struct pf_cursor cursor = pf_cursor_on(entry);
    uint64_t flags = pf_read_number(&cursor), rank = pf_read_number(&cursor);
    int64_t origin = (int64_t)pf_unzigzag(pf_read_number(&cursor));
    if (rank > PF_RANK_LIMIT || !pf_span_fits(origin, 0))
        pf_fail_corrupt_record();
    return (struct pf_part){pf_read_rest(&cursor), (int64_t)rank, origin, flags & IS_NESTED,
                            flags & RANK_IS_PLACE};
}

static void append_id(struct pf_buffer *out, struct pf_thread_id id)
{
    pf_append_varint(out, id.word.bytes ? id.word.size << 1 | 1 : pf_wide_zigzag(id.number) << 1);
    if (id.word.bytes)
        pf_append(out, id.word);
}

static struct pf_thread_id read_id(struct pf_cursor *cursor)
{
    pf_uint number = pf_read_wide_number(cursor);
    return number & 1 ? (struct pf_thread_id){.word = pf_read_bytes(cursor, (size_t)(number >> 1))}
                      : (struct pf_thread_id){.number = pf_wide_unzigzag(number >> 1)};
}

struct pf_slice pf_encode_thread(struct pf_buffer *out, struct pf_thread thread)
{
    out->size = 0;
    pf_append_varint(out, (unsigned)(thread.is_async * IS_ASYNC | thread.is_local * IS_LOCAL));
    append_id(out, thread.pid);
    append_id(out, thread.tid);
    return pf_buffer_slice(out);
}

struct pf_thread pf_decode_thread(struct pf_slice entry)
{
    struct pf_cursor cursor = pf_cursor_on(entry);
    uint64_t flags = pf_read_number(&cursor);
    struct pf_thread_id pid = read_id(&cursor);
    return (struct pf_thread){pid, read_id(&cursor), flags & IS_ASYNC, flags & IS_LOCAL};
}

struct pf_part pf_part_of(const struct pf_track *track)
{
    return (struct pf_part){pf_text_slice(track->file), track->rank, track->origin,
                            track->is_nested, track->rank_is_place};
}

static struct pf_thread_id id_as_bytes(struct pf_id id)
{
    return id.word ? (struct pf_thread_id){.word = pf_text_slice(id.word)}
                   : (struct pf_thread_id){.number = id.number};
}

struct pf_thread pf_thread_of(const struct pf_track *track)
{
    return (struct pf_thread){id_as_bytes(track->pid), id_as_bytes(track->tid), track->is_async,
                              track->is_local};
}

static struct pf_id id_in(struct pf_pool *pool, struct pf_thread_id id)
{
    return (struct pf_id){id.word.bytes ? pf_pool_text(pool, id.word) : NULL, id.number};
}

const struct pf_track *pf_track_of(struct pf_pool *pool, struct pf_part part,
                                   struct pf_thread thread)
{
    return pf_pool_track(pool, &(struct pf_track){.file = pf_pool_text(pool, part.file),
                                                  .rank = part.rank,
                                                  .pid = id_in(pool, thread.pid),
                                                  .tid = id_in(pool, thread.tid),
                                                  .origin = part.origin,
                                                  .is_nested = part.is_nested,
                                                  .is_async = thread.is_async,
                                                  .is_local = thread.is_local,
                                                  .rank_is_place = part.rank_is_place});
}

struct pf_slice pf_encode_schema(struct pf_buffer *out, const struct pf_schema *schema)
{
    out->size = 0;
    if (schema->count)
        pf_append_varint(out, schema->count);
    for (size_t i = 0; i < schema->count; i++)
        pf_append_sized(out, pf_text_slice(schema->names[i]));
    return pf_buffer_slice(out);
}

const struct pf_schema *pf_decode_schema(struct pf_slice entry, struct pf_pool *pool)
{
    struct pf_cursor cursor = pf_cursor_on(entry);
    uint64_t count = pf_read_number(&cursor);
    if (count > PF_MIN(entry.size, PF_FIELD_LIMIT))
        pf_fail_corrupt_record();
    const struct pf_text **names = pf_allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = pf_pool_text(pool, pf_read_sized(&cursor));
    const struct pf_schema *schema = pf_pool_schema(pool, names, count);
    free(names);
    return schema;
}

char *pf_put_any_number(char *to, const struct pf_value *value)
{
    if (value->type == PF_REAL) /* reversed, as round numbers end in zeros */
        return pf_put_value(to, PF_REAL, __builtin_bswap64(pf_real_bits(value->real)));
    if (value->type == PF_NONE)
        return pf_put_value(to, PF_NONE, 0);
    return pf_put_wide_varint(to, pf_wide_zigzag(value->integer) << PF_TYPE_BITS | value->type);
}
