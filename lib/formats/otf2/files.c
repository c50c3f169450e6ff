#include "formats/otf2/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/otf2/format.h"

static _Thread_local OTF2_ErrorCode first_error;

static OTF2_ErrorCode keep_error(void *unused, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode code, const char *format,
                                 va_list arguments)
{
    (void)unused, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code == OTF2_ABORT)
        pf_fail("an OTF2 archive is so damaged that libotf2 cannot go on");
    if (code > OTF2_SUCCESS && !first_error)
        first_error = code;
    return code;
}

static void silence_library(void)
{
    OTF2_Error_RegisterCallback(keep_error, NULL);
}

const char *pf_otf2_take_error(void)
{
    OTF2_ErrorCode code = first_error ? first_error : OTF2_ERROR_INVALID_DATA;
    first_error = OTF2_SUCCESS;
    return OTF2_Error_GetDescription(code);
}

OTF2_Reader *pf_otf2_open_handle(const char *anchor)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_library);
    first_error = OTF2_SUCCESS;
    OTF2_Reader *handle = OTF2_Reader_Open(anchor);
    if (handle && OTF2_Reader_SetSerialCollectiveCallbacks(handle) != OTF2_SUCCESS) {
        OTF2_Reader_Close(handle);
        return NULL;
    }
    return handle;
}

static void start_path(struct pf_buffer *path, const char *anchor)
{
    path->size = 0;
    pf_append(path, (struct pf_slice){anchor, strlen(anchor) - strlen(PF_OTF2_EXTENSION)});
}

const char *pf_otf2_global_path(struct pf_buffer *path, const char *anchor)
{
    start_path(path, anchor);
    pf_append_string(path, ".def");
    return pf_buffer_string(path);
}

const char *pf_otf2_local_path(struct pf_buffer *path, const char *anchor,
                               OTF2_LocationRef location, const char *extension)
{
    start_path(path, anchor);
    pf_append_format(path, "/%" PRIu64 ".%s", location, extension);
    return pf_buffer_string(path);
}

/* A file is chunks of one size, the last of them shorter. A chunk is a header and then records: a
 * byte for the type, and with few exceptions a length and that many bytes. */
enum { END_OF_CHUNK, END_OF_FILE = 2, CHUNK_HEADER, TIMESTAMP = 5, ATTRIBUTES };
enum { BYTE_ORDER_AT = 1, FIRST_EVENT_AT = 2, LAST_EVENT_AT = 10, HEADER_SIZE = 18 };
enum { LOWEST_FIRST = 'B', LONG_LENGTH = 0xff };

static uint64_t number_at(struct pf_slice chunk, size_t at)
{
    uint64_t number = pf_load64(chunk.bytes + at);
    return chunk.bytes[BYTE_ORDER_AT] == LOWEST_FIRST ? number : __builtin_bswap64(number);
}

/* These events are one number, whose size stands in for the length: Enter, Leave, and those that
 * hold only the id of a request or task, or a count of threads. 0xff is then no bytes. */
static bool is_one_number(unsigned type)
{
    return type < 32 && (3U << 12 | 3U << 16 | 3U << 20 | 1U << 24 | 7U << 28) >> type & 1;
}

/* The chunk has a buffer's slack. */
static struct pf_otf2_extent walk_chunk(struct pf_slice chunk, bool has_events)
{
    struct pf_otf2_extent extent = {"is cut short", 0};
    const unsigned char *bytes = (const unsigned char *)chunk.bytes;
    if (chunk.size < HEADER_SIZE || bytes[0] != CHUNK_HEADER)
        return extent;
    extent.events = number_at(chunk, FIRST_EVENT_AT) - 1;
    for (size_t at = HEADER_SIZE; at < chunk.size && bytes[at] != END_OF_CHUNK;) {
        unsigned type = bytes[at++];
        if (type == END_OF_FILE) /* one more byte follows it */
            return (struct pf_otf2_extent){at + 1 < chunk.size ? "is damaged" : NULL,
                                           extent.events};
        uint64_t length = has_events && type == TIMESTAMP ? sizeof(uint64_t) : bytes[at++];
        if (length == LONG_LENGTH && has_events && is_one_number(type)) {
            length = 0;
        } else if (length == LONG_LENGTH) {
            length = number_at(chunk, at);
            at += sizeof length;
        }
        if (at > chunk.size || length > chunk.size - at)
            break;
        at += length;
        extent.events += type > ATTRIBUTES;
    }
    return extent;
}

static struct pf_slice read_chunk(struct pf_buffer *chunk, int file, uint64_t start, size_t size)
{
    chunk->size = 0;
    ssize_t got = pread(file, pf_buffer_room(chunk, size), size, (off_t)start);
    chunk->size = (size_t)PF_MAX(got, 0);
    return pf_buffer_padded(chunk);
}

struct pf_otf2_extent pf_otf2_measure(OTF2_Reader *handle, const char *path)
{
    bool has_events = pf_slice_ends(pf_slice_of(path), ".evt");
    uint64_t event_chunk = 0, definition_chunk = 0;
    OTF2_Reader_GetChunkSize(handle, &event_chunk, &definition_chunk);
    uint64_t chunk_size = PF_MAX(has_events ? event_chunk : definition_chunk, OTF2_CHUNK_SIZE_MIN);

    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return (struct pf_otf2_extent){errno == ENOENT ? "is missing" : "cannot be opened", 0};
    struct stat status;
    struct pf_otf2_extent extent = {"is empty", 0};
    struct pf_buffer chunk = {0};
    if (fstat(file, &status) == 0 && status.st_size) {
        uint64_t size = (uint64_t)status.st_size, start = (size - 1) / chunk_size * chunk_size;
        extent = walk_chunk(read_chunk(&chunk, file, start, size - start), has_events);
        /* The last chunk is cut within its header, so go by that of the chunk before. */
        if (!extent.events && start &&
            read_chunk(&chunk, file, start - chunk_size, HEADER_SIZE).size == HEADER_SIZE)
            extent.events = number_at(pf_buffer_slice(&chunk), LAST_EVENT_AT);
        /* A damaged header may give any number. */
        extent.events = extent.problem ? PF_MIN(extent.events, size) : size;
    }
    free(chunk.bytes);
    close(file);
    return extent;
}

bool pf_otf2_overstates_properties(const char *anchor)
{
    enum { VERSION_AT = 7, TEXTS_AT = 46, TEXTS = 3 }; /* the count follows those texts */
    int file = open(anchor, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct pf_buffer buffer = {0};
    struct pf_slice chunk = read_chunk(&buffer, file, 0, OTF2_CHUNK_SIZE_MIN);
    size_t at = TEXTS_AT;
    for (int i = 0; i < TEXTS && at < chunk.size; i++)
        at += strnlen(chunk.bytes + at, chunk.size - at) + 1;
    bool has_count = at < chunk.size && chunk.bytes[VERSION_AT] >= 3;
    bool overstates =
        has_count && (uint32_t)(number_at(chunk, at) >>
                                (chunk.bytes[BYTE_ORDER_AT] == LOWEST_FIRST ? 0 : 32)) > chunk.size;
    free(buffer.bytes);
    close(file);
    return overstates;
}
