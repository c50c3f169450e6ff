#include "inputs/inputs.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

#include "inputs/formats.h"
#include "io/decompress.h"

static void add_file(struct pf_inputs *inputs, const char *path, bool was_named,
                     const struct stat *status)
{
    PF_PUSH(*inputs) = (struct pf_listed_input){
        .input = {.path = pf_copy_string(pf_slice_of(path)), .was_named = was_named},
        .size = S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0,
        .folder = was_named ? 0 : inputs->folders,
        .is_pipe = was_named && !S_ISREG(status->st_mode),
        .device = status->st_dev,
        .inode = status->st_ino,
        .has_hard_links = status->st_nlink > 1,
    };
}

/* pf's own results are often saved beside the traces, even while other shards list the folder. */
static bool is_wanted(const FTSENT *entry, const struct pf_import_options *options)
{
    return (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE) &&
           !pf_slice_ends(pf_decompressed_name(entry->fts_name), ".pf") &&
           !pf_is_passed_over(entry->fts_path, options);
}

/* The folder of an archive's files stands for the archive if it is named, and is otherwise passed
 * over. False for any other folder. */
static bool add_archive_folder(struct pf_inputs *inputs, const FTSENT *folder)
{
    char *anchor = pf_archive_of_folder(folder->fts_path);
    struct stat status;
    if (!anchor)
        return false;
    if (folder->fts_level == FTS_ROOTLEVEL && stat(anchor, &status) == 0)
        add_file(inputs, anchor, true, &status);
    free(anchor);
    return true;
}

void pf_inputs_add(struct pf_inputs *inputs, const char *path,
                   const struct pf_import_options *options)
{
    if (strcmp(path, "-") == 0) {
        add_file(inputs, path, true, &(struct stat){0});
        return;
    }
    size_t before = inputs->count;
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, NULL);
    if (!walk)
        pf_fail("%s: %s", path, strerror(errno));
    inputs->folders++;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        bool was_named = entry->fts_level == FTS_ROOTLEVEL;
        int kind = entry->fts_info;
        if ((!was_named && entry->fts_name[0] == '.') ||
            (kind == FTS_D && add_archive_folder(inputs, entry)))
            fts_set(walk, entry, FTS_SKIP);
        else if (kind == FTS_NS || kind == FTS_DNR || kind == FTS_ERR)
            pf_fail("%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (was_named ? kind != FTS_D && kind != FTS_DP : is_wanted(entry, options))
            add_file(inputs, entry->fts_path, was_named, entry->fts_statp);
    }
    fts_close(walk);
    if (inputs->count == before && options->device >= 0)
        pf_fail("%s: the folder holds no files of device %lld", path, (long long)options->device);
    if (inputs->count == before)
        pf_fail("%s: the folder holds no files to read", path);
}

void pf_inputs_add_listed(struct pf_inputs *inputs, const char *list,
                          const struct pf_import_options *options)
{
    struct pf_source *source = pf_source_open_protected(list);
    struct pf_buffer names = {0};
    size_t before = inputs->count;
    pf_peek_past_bom(source);
    while (pf_source_append(source, &names, PF_FORMAT_PEEK))
        continue;
    if (pf_source_problem(source))
        pf_fail("%s: %s", pf_source_name(source), pf_source_problem(source));

    char separator = memchr(names.bytes, 0, names.size) ? 0 : '\n';
    for (struct pf_slice rest = pf_buffer_slice(&names), name;
         pf_slice_split(&rest, separator, &name);) {
        name.size -= separator && pf_slice_ends(name, "\r");
        char *path = pf_copy_string(name);
        if (name.size)
            pf_inputs_add(inputs, path, options);
        free(path);
    }
    if (inputs->count == before)
        pf_fail("%s: the list names no files", pf_source_name(source));
    free(names.bytes);
    pf_source_close(source);
}

static int by_name(const void *left, const void *right)
{
    const struct pf_input *a = left, *b = right;
    int order = strverscmp(a->path, b->path);
    return order ? order : b->was_named - a->was_named;
}

/* Hard links under different names are different files: archives store equal files so. */
static int by_identity(const struct pf_listed_input *a, const struct pf_listed_input *b)
{
    if (a->device != b->device)
        return PF_COMPARE(a->device, b->device);
    if (a->inode != b->inode)
        return PF_COMPARE(a->inode, b->inode);
    return a->has_hard_links ? strcmp(basename(a->input.path), basename(b->input.path)) : 0;
}

static int by_identity_then_name(const void *a, const void *b)
{
    int order = by_identity(a, b);
    return order ? order : by_name(a, b);
}

static bool start_alike(const char *path, const char *other_path)
{
    struct pf_source *one = pf_source_open(path), *other = pf_source_open(other_path);
    bool are_alike =
        pf_slice_equal(pf_source_peek(one, PF_FORMAT_PEEK), pf_source_peek(other, PF_FORMAT_PEEK));
    pf_source_close(one);
    pf_source_close(other);
    return are_alike;
}

static int name_to_input(const void *name, const void *input)
{
    return strverscmp(name, ((const struct pf_input *)input)->path);
}

/* zstd leaves the original beside its copy, as does gzip -k. */
static bool is_packed_copy(const struct pf_inputs *inputs, const struct pf_input *input)
{
    char *plain = pf_copy_string(pf_decompressed_name(input->path));
    bool is_copy =
        !input->was_named && strcmp(plain, input->path) != 0 &&
        bsearch(plain, inputs->items, inputs->count, sizeof *inputs->items, name_to_input) &&
        start_alike(plain, input->path);
    free(plain);
    return is_copy;
}

void pf_inputs_leave_out(struct pf_inputs *inputs, const char *why)
{
    size_t kept = 0, count = 0;
    for (size_t i = 0; i < inputs->count; i++)
        count += inputs->items[i].is_left_out;
    for (size_t i = 0; i < inputs->count; i++) {
        struct pf_listed_input item = inputs->items[i];
        if (item.is_left_out && kept == i && why)
            pf_note("left out %zu file%s %s, starting with %s", count, pf_plural((int64_t)count),
                    why, item.input.path);
        if (item.is_left_out)
            free(item.input.path);
        else
            inputs->items[kept++] = item;
    }
    inputs->total = inputs->count = kept;
}

void pf_inputs_settle(struct pf_inputs *inputs)
{
    struct pf_listed_input *items = inputs->items;
    qsort(items, inputs->count, sizeof *items, by_identity_then_name);
    for (size_t i = 1; i < inputs->count; i++)
        items[i].is_left_out = by_identity(&items[i - 1], &items[i]) == 0;
    pf_inputs_leave_out(inputs, "named a second time");

    qsort(items, inputs->count, sizeof *items, by_name);
    for (size_t i = 0; i < inputs->count; i++)
        items[i].is_left_out = is_packed_copy(inputs, &items[i].input);
    pf_inputs_leave_out(inputs, "compressed from another in the folder");
}

void pf_inputs_release(struct pf_inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        free(inputs->items[i].input.path);
    free(inputs->items);
    for (size_t i = 0; i < inputs->archives.count; i++) {
        const struct pf_listed_input *whole = &inputs->archives.items[i];
        whole->survey.archiver->close(whole->input.member.archive);
        free(whole->input.path);
    }
    free(inputs->archives.items);
}
