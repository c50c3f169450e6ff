/* Buffered output. Append to `sink->buffer`, then call pf_sink_wrote(). */
#pragma once

#include "base/buffer.h"

enum { PF_SINK_BATCH = 128 * 1024 };

struct pf_sink {
    struct pf_buffer buffer;
    uint64_t offset; /* of the buffer's first byte in the output */
    bool is_terminal;
    /* private */
    int fd;
    char *name;
    struct pf_pending_file *file;
    struct ZSTD_CCtx_s *zstd;
    struct pf_buffer packed;
};

/* NULL or "-" is standard output. A file appears only when the sink is closed. It is compressed
 * if `compress` is set or its name ends in .zst. */
struct pf_sink *pf_sink_open(const char *path, bool compress);
/* Everything stays in `buffer`. */
struct pf_sink *pf_sink_open_memory(void);
void pf_sink_close(struct pf_sink *sink);

/* A terminal, unless NO_COLOR is set. */
bool pf_sink_takes_colour(const struct pf_sink *sink);

void pf_sink_flush(struct pf_sink *sink);

/* Writes what is buffered, and then `bytes`. */
void pf_sink_write_through(struct pf_sink *sink, struct pf_slice bytes);

static inline void pf_sink_wrote(struct pf_sink *sink)
{
    if (PF_UNLIKELY(sink->buffer.size >= PF_SINK_BATCH))
        pf_sink_write_through(sink, (struct pf_slice){0});
}

static inline void pf_sink_write(struct pf_sink *sink, struct pf_slice bytes)
{
    if (sink->buffer.size + bytes.size < PF_SINK_BATCH)
        pf_append(&sink->buffer, bytes);
    else
        pf_sink_write_through(sink, bytes);
}
