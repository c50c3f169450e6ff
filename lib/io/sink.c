#include "io/sink.h"

#include <errno.h>
#include <unistd.h>
#include <zstd.h>

#include "io/file.h"

static struct pf_sink *new_sink(int fd, const char *name)
{
    struct pf_sink *sink = PF_NEW(struct pf_sink);
    sink->fd = fd;
    sink->name = pf_copy_string(pf_slice_of(name));
    sink->is_terminal = fd >= 0 && isatty(fd);
    return sink;
}

struct pf_sink *pf_sink_open_memory(void)
{
    return new_sink(-1, "memory");
}

static size_t checked(size_t zstd_result)
{
    if (ZSTD_isError(zstd_result))
        pf_fail("cannot compress: %s", ZSTD_getErrorName(zstd_result));
    return zstd_result;
}

static void start_compressing(struct pf_sink *sink)
{
    if (sink->is_terminal)
        pf_misuse("compressed data is not for a terminal; add -o FILE");
    sink->zstd = ZSTD_createCCtx();
    if (!sink->zstd)
        pf_fail("out of memory");
    checked(ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_checksumFlag, 1));
}

struct pf_sink *pf_sink_open(const char *path, bool compress)
{
    struct pf_sink *sink;
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        sink = new_sink(STDOUT_FILENO, "standard output");
    } else {
        if (pf_slice_ends(pf_slice_of(path), ".gz"))
            pf_misuse("%s: pf compresses with zstd; end the name in .zst", path);
        struct pf_pending_file *file = pf_pending_open(path);
        sink = new_sink(file->fd, path);
        sink->file = file;
        compress |= pf_slice_ends(pf_slice_of(path), ".zst");
    }
    if (compress)
        start_compressing(sink);
    return sink;
}

bool pf_sink_takes_colour(const struct pf_sink *sink)
{
    const char *refusal = getenv("NO_COLOR");
    return sink->is_terminal && !(refusal && *refusal);
}

static void write_raw(const struct pf_sink *sink, struct pf_slice bytes)
{
    if (!pf_write_all(sink->fd, bytes))
        pf_fail("cannot write %s: %s", sink->name, strerror(errno));
}

static void write_packed(struct pf_sink *sink, struct pf_slice bytes, ZSTD_EndDirective how)
{
    ZSTD_inBuffer in = {bytes.bytes, bytes.size, 0};
    for (bool done = false; !done;) {
        size_t room = ZSTD_CStreamOutSize();
        ZSTD_outBuffer out = {pf_buffer_room(&sink->packed, room), room, 0};
        size_t held = checked(ZSTD_compressStream2(sink->zstd, &out, &in, how));
        write_raw(sink, (struct pf_slice){out.dst, out.pos});
        done = how == ZSTD_e_continue ? in.pos == in.size : held == 0;
    }
}

static void write_out(struct pf_sink *sink, struct pf_slice bytes, ZSTD_EndDirective how)
{
    if (sink->zstd)
        write_packed(sink, bytes, how);
    else
        write_raw(sink, bytes);
    pf_widen_pipe_if_due(sink->fd, sink->offset, sink->offset + bytes.size);
    sink->offset += bytes.size;
}

static void write_buffer(struct pf_sink *sink, ZSTD_EndDirective how)
{
    if (sink->fd < 0)
        return;
    write_out(sink, pf_buffer_slice(&sink->buffer), how);
    sink->buffer.size = 0;
}

void pf_sink_flush(struct pf_sink *sink)
{
    write_buffer(sink, ZSTD_e_flush);
}

void pf_sink_write_through(struct pf_sink *sink, struct pf_slice bytes)
{
    write_buffer(sink, ZSTD_e_continue);
    if (sink->fd < 0)
        pf_append(&sink->buffer, bytes);
    else
        write_out(sink, bytes, ZSTD_e_continue);
}

void pf_sink_close(struct pf_sink *sink)
{
    write_buffer(sink, ZSTD_e_end);
    if (sink->file)
        pf_pending_commit(sink->file);
    ZSTD_freeCCtx(sink->zstd);
    free(sink->packed.bytes);
    free(sink->buffer.bytes);
    free(sink->name);
    free(sink);
}
