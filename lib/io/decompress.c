#include "io/decompress.h"

#include <zstd.h>
#include <zstd_errors.h>
#ifdef PF_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

#include "base/error.h"
#include "base/memory.h"

struct pf_decompressor {
    const char *(*unpack)(struct pf_decompressor *, struct pf_decompression *);
    ZSTD_DCtx *zstd;
    struct gzip *gzip;
    bool is_whole;
};

static const char *unpack_zstd(struct pf_decompressor *decompressor, struct pf_decompression *step)
{
    ZSTD_inBuffer in = {step->from.bytes, step->from.size, 0};
    ZSTD_outBuffer out = {step->to, step->room, 0};
    size_t result = ZSTD_decompressStream(decompressor->zstd, &out, &in);
    step->used = in.pos;
    step->made = out.pos;
    if (in.pos || out.pos)
        decompressor->is_whole = result == 0;
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return NULL;
    case ZSTD_error_memory_allocation:
        pf_fail("out of memory");
    case ZSTD_error_frameParameter_windowTooLarge:
        /* The library's default limit, which is what `zstd --long` writes. */
        return "a zstd frame asks for a window of over 128 MiB; pipe it through zstd -dc --long=31";
    default:
        return "the zstd data is corrupt";
    }
}

#ifdef PF_HAVE_ISAL
/* isal_inflate() forgets a header's flags between calls, so the header is read apart. */
struct gzip {
    struct inflate_state state;
    struct isal_gzip_header header;
    bool is_past_header;
};

static void start_member(struct gzip *gzip)
{
    isal_inflate_init(&gzip->state);
    isal_gzip_header_init(&gzip->header);
    gzip->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    gzip->is_past_header = false;
}

static const char *unpack_gzip(struct pf_decompressor *decompressor, struct pf_decompression *step)
{
    struct gzip *gzip = decompressor->gzip;
    struct inflate_state *state = &gzip->state;
    if (decompressor->is_whole) {
        /* Like gzip, pass over zeros that pad a member. */
        while (step->used < step->from.size && !step->from.bytes[step->used])
            step->used++;
        if (step->used || !step->from.size)
            return NULL;
        start_member(gzip);
    }
    uint32_t size = (uint32_t)PF_MIN(step->from.size, INT32_MAX);
    uint32_t room = (uint32_t)PF_MIN(step->room, INT32_MAX);
    state->next_in = (uint8_t *)step->from.bytes;
    state->avail_in = size;
    state->next_out = (uint8_t *)step->to;
    state->avail_out = room;
    int result =
        gzip->is_past_header ? isal_inflate(state) : isal_read_gzip_header(state, &gzip->header);
    gzip->is_past_header |= result == ISAL_DECOMP_OK;
    step->used = size - state->avail_in;
    step->made = room - state->avail_out;
    decompressor->is_whole = state->block_state == ISAL_BLOCK_FINISH;
    return result < 0 ? "the gzip data is corrupt" : NULL;
}
#endif

static struct pf_decompressor *open_gzip(const char **problem)
{
#ifdef PF_HAVE_ISAL
    struct pf_decompressor *decompressor = PF_NEW(struct pf_decompressor);
    decompressor->unpack = unpack_gzip;
    decompressor->gzip = PF_NEW(struct gzip);
    start_member(decompressor->gzip);
    *problem = NULL;
    return decompressor;
#else
    *problem = "this is gzip, and pf was built without ISA-L; pipe it through gzip -dc";
    return NULL;
#endif
}

static struct pf_decompressor *open_zstd(void)
{
    struct pf_decompressor *decompressor = PF_NEW(struct pf_decompressor);
    decompressor->unpack = unpack_zstd;
    decompressor->zstd = ZSTD_createDCtx();
    if (!decompressor->zstd)
        pf_fail("out of memory");
    return decompressor;
}

static const char *foreign_compression(struct pf_slice start)
{
    static const struct {
        const char *magic, *problem;
    } foreign[] = {
        {"\xfd"
         "7zXZ",
         "this is xz, and pf reads zstd and gzip; pipe it through xz -dc"},
        {"\x04\x22\x4d\x18", "this is lz4, and pf reads zstd and gzip; pipe it through lz4 -dc"},
        {"PK\x03\x04", "this is a zip archive, and pf reads zstd and gzip; unzip it first"},
        {"7z\xbc\xaf", "this is a 7z archive, and pf reads zstd and gzip; unpack it first"},
    };
    for (size_t i = 0; i < PF_COUNT(foreign); i++)
        if (pf_slice_starts(start, foreign[i].magic))
            return foreign[i].problem;
    if (pf_slice_starts(start, "BZh") && start.size > 4 &&
        pf_slice_starts(pf_slice_from(start, 4), "1AY&SY"))
        return "this is bzip2, and pf reads zstd and gzip; pipe it through bzip2 -dc";
    return NULL;
}

struct pf_decompressor *pf_decompressor_open(struct pf_slice start, const char **problem)
{
    /* pzstd starts a file with a skippable frame. */
    bool is_skippable = start.size && (start.bytes[0] & 0xf0) == 0x50 &&
                        pf_slice_starts(pf_slice_from(start, 1), "\x2a\x4d\x18");
    *problem = foreign_compression(start);
    if (is_skippable || pf_slice_starts(start, "\x28\xb5\x2f\xfd"))
        return open_zstd();
    return pf_slice_starts(start, "\x1f\x8b") ? open_gzip(problem) : NULL;
}

void pf_decompressor_close(struct pf_decompressor *decompressor)
{
    ZSTD_freeDCtx(decompressor->zstd);
    free(decompressor->gzip);
    free(decompressor);
}

const char *pf_decompress_some(struct pf_decompressor *decompressor, struct pf_decompression *step)
{
    return decompressor->unpack(decompressor, step);
}

bool pf_decompressor_is_whole(const struct pf_decompressor *decompressor)
{
    return decompressor->is_whole;
}

struct pf_slice pf_decompressed_name(const char *path)
{
    struct pf_slice name = pf_slice_of(path);
    if (pf_slice_ends(name, ".gz") || pf_slice_ends(name, ".zst"))
        name.size = (size_t)(strrchr(path, '.') - path);
    return name;
}
