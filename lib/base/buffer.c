#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void pf_buffer_grow(struct pf_buffer *buffer, size_t room)
{
    size_t wanted = buffer->size + room + PF_SLACK;
    buffer->bytes = pf_list_grow(buffer->bytes, &buffer->capacity, wanted, 1);
}

void pf_append_repeated(struct pf_buffer *buffer, char byte, size_t count)
{
    memset(pf_buffer_room(buffer, count), byte, count);
    buffer->size += count;
}

void pf_append_format(struct pf_buffer *buffer, const char *format, ...)
{
    for (size_t room = 128;;) {
        va_list arguments;
        va_start(arguments, format);
        int size = vsnprintf(pf_buffer_room(buffer, room), room, format, arguments);
        va_end(arguments);
        if (size < 0)
            pf_fail("out of memory");
        if ((size_t)size < room) {
            buffer->size += (size_t)size;
            return;
        }
        room = (size_t)size + 1;
    }
}

void pf_buffer_drop(struct pf_buffer *buffer, size_t count)
{
    buffer->size -= count;
    if (count)
        memmove(buffer->bytes, buffer->bytes + count, buffer->size);
}

const char *pf_buffer_string(struct pf_buffer *buffer)
{
    *pf_buffer_room(buffer, 1) = '\0';
    return buffer->bytes;
}

struct pf_slice pf_buffer_padded(struct pf_buffer *buffer)
{
    memset(pf_buffer_room(buffer, 0), 0, PF_SLACK);
    return pf_buffer_slice(buffer);
}

struct pf_slice pf_arena_copy(struct pf_arena *arena, struct pf_slice text)
{
    char *copy = pf_arena_take(arena, text.size + 1);
    *(char *)mempcpy(copy, text.bytes, text.size) = '\0';
    return (struct pf_slice){copy, text.size};
}
