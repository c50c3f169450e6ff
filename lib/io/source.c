#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/decompress.h"
#include "io/file.h"

enum { MAGIC_SIZE = 10, LEAST_PEEK = 8 * 1024, PACKED_READ_SIZE = 64 * 1024 };

/* Bytes that were read ahead, and how many of them have been handed on. */
struct ahead {
    struct pf_buffer buffer;
    size_t taken;
};

struct pf_source {
    char *name, *problem;
    int fd; /* -1 when reading from memory */
    struct pf_slice memory;
    bool is_file, has_ended;
    struct pf_decompressor *decompressor; /* NULL for plain bytes */
    uint64_t file_size;
    struct ahead packed, peeked;
};

static struct pf_slice unread(const struct ahead *ahead)
{
    return pf_slice_from(pf_buffer_slice(&ahead->buffer), ahead->taken);
}

static void give_up(struct pf_source *source, const char *problem)
{
    if (!source->problem)
        source->problem = pf_copy_string(pf_slice_of(problem));
    source->has_ended = true;
}

static size_t copy_from(struct pf_slice from, char *to, size_t size)
{
    size = PF_MIN(size, from.size);
    if (size)
        memcpy(to, from.bytes, size);
    return size;
}

static void count_progress(size_t size)
{
    static _Atomic uint64_t read_from_files;
    pf_progress("read", atomic_fetch_add(&read_from_files, size) + size, 0);
}

static size_t read_raw(struct pf_source *source, char *to, size_t size)
{
    if (source->has_ended)
        return 0;
    if (source->fd < 0) {
        size = copy_from(source->memory, to, size);
        source->memory = pf_slice_from(source->memory, size);
        return size;
    }
    ssize_t got = TEMP_FAILURE_RETRY(read(source->fd, to, size));
    if (got < 0) {
        give_up(source, strerror(errno));
        return 0;
    }
    source->has_ended = got == 0;
    if (source->is_file)
        count_progress((size_t)got);
    return (size_t)got;
}

static bool read_packed(struct pf_source *source, size_t size)
{
    struct pf_buffer *packed = &source->packed.buffer;
    pf_buffer_drop(packed, source->packed.taken);
    source->packed.taken = 0;
    size_t got = read_raw(source, pf_buffer_room(packed, size), size);
    packed->size += got;
    return got > 0;
}

static size_t read_unpacked(struct pf_source *source, char *to, size_t size)
{
    while (!source->problem) {
        struct pf_decompression step = {.from = unread(&source->packed), .to = to, .room = size};
        const char *problem = pf_decompress_some(source->decompressor, &step);
        source->packed.taken += step.used;
        if (problem)
            give_up(source, problem);
        if (step.made)
            return step.made;
        if (!step.used && !read_packed(source, PACKED_READ_SIZE)) {
            if (!pf_decompressor_is_whole(source->decompressor) || unread(&source->packed).size)
                give_up(source, "the compressed data is cut short");
            break;
        }
    }
    return 0;
}

static size_t read_fresh(struct pf_source *source, char *to, size_t size)
{
    return source->decompressor ? read_unpacked(source, to, size) : read_raw(source, to, size);
}

static void choose_unpacker(struct pf_source *source)
{
    const char *problem = NULL;
    while (source->packed.buffer.size < MAGIC_SIZE && read_packed(source, MAGIC_SIZE))
        continue;
    source->decompressor = pf_decompressor_open(unread(&source->packed), &problem);
    if (problem)
        give_up(source, problem);
    else if (!source->decompressor)
        pf_append(&source->peeked.buffer, unread(&source->packed));
}

static struct pf_source *new_source(const char *name, int fd)
{
    struct pf_source *source = PF_NEW(struct pf_source);
    source->name = pf_copy_string(pf_slice_of(name));
    source->fd = fd;
    return source;
}

struct pf_source *pf_source_open(const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    struct pf_source *source = new_source(is_stdin ? "standard input" : path, -1);
    struct stat status;
    source->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                          : open(path, O_RDONLY | O_CLOEXEC);
    if (source->fd < 0 || fstat(source->fd, &status) != 0) {
        give_up(source, strerror(errno));
        return source;
    }
    source->is_file = S_ISREG(status.st_mode);
    source->file_size = (uint64_t)status.st_size;
    choose_unpacker(source);
    return source;
}

struct pf_source *pf_source_open_protected(const char *path)
{
    pf_protect_input(path);
    return pf_source_open(path);
}

struct pf_source *pf_source_open_memory(const char *name, struct pf_slice bytes)
{
    struct pf_source *source = new_source(name, -1);
    source->memory = bytes;
    choose_unpacker(source);
    return source;
}

void pf_source_close(struct pf_source *source)
{
    if (source->fd >= 0)
        close(source->fd);
    if (source->decompressor)
        pf_decompressor_close(source->decompressor);
    free(source->packed.buffer.bytes);
    free(source->peeked.buffer.bytes);
    free(source->problem);
    free(source->name);
    free(source);
}

const char *pf_source_name(const struct pf_source *source)
{
    return source->name;
}

const char *pf_source_problem(const struct pf_source *source)
{
    return source->problem;
}

size_t pf_source_read(struct pf_source *source, char *to, size_t size)
{
    size_t got = copy_from(unread(&source->peeked), to, size);
    source->peeked.taken += got;
    return got ? got : read_fresh(source, to, size);
}

size_t pf_source_fill(struct pf_source *source, char *to, size_t size)
{
    size_t total = 0;
    for (size_t got = 1; got && total < size; total += got)
        got = pf_source_read(source, to + total, size - total);
    return total;
}

size_t pf_source_append(struct pf_source *source, struct pf_buffer *buffer, size_t size)
{
    size = pf_source_fill(source, pf_buffer_room(buffer, size), size);
    buffer->size += size;
    return size;
}

struct pf_slice pf_source_peek(struct pf_source *source, size_t size)
{
    struct pf_buffer *buffer = &source->peeked.buffer;
    for (size_t got = 1; got && unread(&source->peeked).size < size; buffer->size += got) {
        pf_buffer_drop(buffer, source->peeked.taken);
        source->peeked.taken = 0;
        size_t missing = PF_MAX(size, LEAST_PEEK) - buffer->size;
        got = read_fresh(source, pf_buffer_room(buffer, missing), missing);
    }
    return unread(&source->peeked);
}

void pf_source_skip(struct pf_source *source, size_t size)
{
    source->peeked.taken += size;
}

void pf_source_unread(struct pf_source *source, struct pf_slice bytes)
{
    struct pf_buffer joined = {0};
    pf_append(&joined, bytes);
    pf_append(&joined, unread(&source->peeked));
    free(source->peeked.buffer.bytes);
    source->peeked = (struct ahead){joined, 0};
}

uint64_t pf_source_plain_size(const struct pf_source *source)
{
    return source->is_file && !source->decompressor ? source->file_size : 0;
}

bool pf_source_take_extent(struct pf_source *source, size_t size, size_t overlap,
                           struct pf_extent *extent)
{
    if (source->has_ended || pf_source_plain_size(source) < size + overlap)
        return false;
    off_t offset = lseek(source->fd, 0, SEEK_CUR) - (off_t)unread(&source->peeked).size;
    if (offset < 0 || (uint64_t)offset + size + overlap > source->file_size ||
        lseek(source->fd, offset + (off_t)size, SEEK_SET) < 0)
        return false;
    source->peeked.buffer.size = source->peeked.taken = 0;
    *extent = (struct pf_extent){source->fd, (uint64_t)offset, size + overlap, 0};
    count_progress(size);
    return true;
}

void pf_extent_read(struct pf_extent *extent, struct pf_buffer *buffer)
{
    for (size_t done = 0; done < extent->size && !extent->error;) {
        size_t left = extent->size - done;
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(extent->fd, pf_buffer_room(buffer, left), left, (off_t)(extent->offset + done)));
        extent->error = got < 0 ? errno : got ? 0 : ENODATA; /* the file has shrunk */
        done += (size_t)PF_MAX(got, 0);
        buffer->size += (size_t)PF_MAX(got, 0);
    }
}

void pf_source_check_extent(struct pf_source *source, const struct pf_extent *extent)
{
    if (extent->error)
        give_up(source, strerror(extent->error));
}
