#include <ctype.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "formats/import.h"
#include "io/decompress.h"
#include "minddata/parts.h"

/* Whether the file is STEM_DEVICE.EXTENSION, compressed or not. NULL takes any extension. */
static bool is_named(const char *path, const char *stem, const char *extension, int64_t *device)
{
    const char *name = basename(path);
    if (strncasecmp(name, stem, strlen(stem)) != 0 || name[strlen(stem)] != '_')
        return false;
    const char *digits = name + strlen(stem) + 1, *rest = digits + strspn(digits, "0123456789");
    return *rest == '.' && (!extension || pf_is_among(pf_decompressed_name(rest + 1), extension)) &&
           pf_parse_integer((struct pf_slice){digits, (size_t)(rest - digits)}, device);
}

/* PF_MINDDATA_FILES if the name is none of them. */
static enum pf_minddata_file file_named(const char *path, int64_t *device)
{
    enum pf_minddata_file file = 0;
    while (file < PF_MINDDATA_FILES &&
           !is_named(path, pf_minddata_files[file].stem, pf_minddata_files[file].extension, device))
        file++;
    return file;
}

static struct pf_slice after_space(struct pf_slice text)
{
    while (text.size && isspace((unsigned char)*text.bytes))
        text = pf_slice_from(text, 1);
    return text;
}

/* For a JSON file that was renamed, or comes through a pipe. */
static bool has_first_key(struct pf_slice start)
{
    start = after_space(start);
    if (!pf_slice_starts(start, "{"))
        return false;
    start = after_space(pf_slice_from(start, 1));
    return pf_slice_starts(start, "\"op_info\"") ||
           pf_slice_starts(start, "\"cpu_processor_num\"") ||
           (pf_slice_starts(start, "\"sampling_interval\"") &&
            memmem(start.bytes, start.size, "\"op_info\"", strlen("\"op_info\"")));
}

static bool recognises(const char *path, struct pf_slice start)
{
    int64_t device;
    return file_named(path, &device) < PF_MINDDATA_FILES || has_first_key(start);
}

static bool is_other_device(const char *path, const struct pf_import_options *options)
{
    int64_t device;
    return options->device >= 0 && file_named(path, &device) < PF_MINDDATA_FILES &&
           device != options->device;
}

/* Results are kept beside the files that they were made from. */
static bool passes_over(const char *path, const struct pf_import_options *options)
{
    int64_t device;
    return is_other_device(path, options) ||
           is_named(path, PF_MINDDATA_SUMMARY_STEM, NULL, &device) ||
           is_named(path, "minddata_pipeline_raw", NULL, &device);
}

static void read_file(struct pf_import *import)
{
    if (is_other_device(import->input->path, import->options))
        return;
    int64_t device = PF_MAX(import->options->device, 0);
    enum pf_minddata_file file = file_named(import->input->path, &device);
    if (file < PF_MINDDATA_FILES)
        pf_import_state_rank(import, device);
    struct pf_minddata_input input = {import, pf_pool_new(), {.file = NULL}};
    input.track = pf_import_track(import, input.pool);
    input.track.pid.number = input.track.tid.number = device;

    if (file == PF_MINDDATA_DEVICE_QUEUE || file == PF_MINDDATA_ITERATOR)
        pf_read_minddata_batches(&input, file);
    else if (file < PF_MINDDATA_FILES ||
             pf_slice_starts(after_space(pf_source_peek(import->source, PF_FORMAT_PEEK)), "{"))
        pf_read_minddata_operators(&input);
    else
        pf_read_minddata_batches(&input, PF_MINDDATA_ITERATOR);
    pf_pool_free(input.pool);
}

const struct pf_format pf_minddata_format = {.name = "minddata",
                                             .holds = PF_HOLDS_PIPELINE,
                                             .recognises = recognises,
                                             .read = read_file,
                                             .passes_over = passes_over};
