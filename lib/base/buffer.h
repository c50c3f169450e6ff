/* Growing bytes. Zeroed is empty; release with free(buffer.bytes). */
#pragma once

#include "base/error.h"
#include "base/memory.h"

struct pf_buffer {
    char *bytes;
    size_t size, capacity;
};

void pf_buffer_grow(struct pf_buffer *buffer, size_t room);

/* The end of the content, with room for `room` more bytes. Fill it, then add to `size`. */
static inline char *pf_buffer_room(struct pf_buffer *buffer, size_t room)
{
    if (PF_UNLIKELY(buffer->size + room + PF_SLACK > buffer->capacity))
        pf_buffer_grow(buffer, room);
    return buffer->bytes + buffer->size;
}

static inline void pf_append(struct pf_buffer *buffer, struct pf_slice more)
{
    char *end = pf_buffer_room(buffer, more.size);
    if (more.size)
        memcpy(end, more.bytes, more.size);
    buffer->size += more.size;
}

static inline void pf_append_string(struct pf_buffer *buffer, const char *string)
{
    pf_append(buffer, pf_slice_of(string));
}

static inline void pf_append_byte(struct pf_buffer *buffer, char byte)
{
    *pf_buffer_room(buffer, 1) = byte;
    buffer->size++;
}

/* Quicker than memcpy() for a few bytes. Both sides have slack. */
static inline void pf_copy_with_slack(char *to, struct pf_slice from)
{
    if (PF_LIKELY(from.size <= PF_SLACK / 2))
        memcpy(to, from.bytes, PF_SLACK / 2);
    else
        memcpy(to, from.bytes, from.size);
}

void pf_append_repeated(struct pf_buffer *buffer, char byte, size_t count);
PF_PRINTF(2, 3) void pf_append_format(struct pf_buffer *buffer, const char *format, ...);

/* Removes the first `count` bytes. */
void pf_buffer_drop(struct pf_buffer *buffer, size_t count);

/* The content, terminated. Both views last until the buffer changes. */
const char *pf_buffer_string(struct pf_buffer *buffer);

static inline struct pf_slice pf_buffer_slice(const struct pf_buffer *buffer)
{
    return (struct pf_slice){buffer->bytes ? buffer->bytes : "", buffer->size};
}

/* The content, with zeros in the slack, where a scan for the end of something will stop. */
struct pf_slice pf_buffer_padded(struct pf_buffer *buffer);

/* A copy with a zero after it. */
struct pf_slice pf_arena_copy(struct pf_arena *arena, struct pf_slice text);
