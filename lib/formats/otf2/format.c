#include "formats/otf2/format.h"

#include "base/text.h"
#include "io/file.h"

#ifdef PF_HAVE_OTF2
#include "formats/otf2/files.h"
#include "formats/otf2/rank.h"
#endif

/* A chunk's header, which is a 3 and the byte order, comes before the format's name. */
static bool recognises(const char *path, struct pf_slice start)
{
    (void)path;
    return start.size > 2 && start.bytes[0] == 3 &&
           pf_slice_starts(pf_slice_from(start, 2), "OTF2");
}

static char *anchor_of_stem(struct pf_slice stem, const char *name)
{
    struct pf_buffer anchor = {0};
    pf_append(&anchor, stem);
    pf_append_format(&anchor, "%s" PF_OTF2_EXTENSION, name);
    if (pf_is_file_of_type(pf_buffer_string(&anchor), S_IFREG))
        return anchor.bytes;
    free(anchor.bytes);
    return NULL;
}

char *pf_otf2_anchor_of_folder(const char *folder)
{
    struct pf_slice stem = pf_slice_of(folder);
    while (pf_slice_ends(stem, "/"))
        stem.size--;
    return anchor_of_stem(stem, "");
}

/* The archive's other files, and what Score-P writes beside them. */
static bool passes_over(const char *path, const struct pf_import_options *options)
{
    (void)options;
    const char *name = basename(path), *dot = strrchr(name, '.');
    char *anchor = NULL;
    if (dot && pf_is_among(pf_slice_of(dot), ".def .marker"))
        anchor = anchor_of_stem(pf_slice_between(path, dot), "");
    else if (pf_is_among(pf_slice_of(name), "MANIFEST.md scorep.cfg scorep.filter profile.cubex"))
        anchor = anchor_of_stem(pf_slice_between(path, name), "traces");
    bool has_anchor = anchor;
    free(anchor);
    return has_anchor;
}

#ifdef PF_HAVE_OTF2

static void *open_archive(const char *path, size_t *ranks)
{
    struct pf_buffer problem = {0};
    struct pf_otf2_archive *archive = pf_slice_ends(pf_slice_of(path), PF_OTF2_EXTENSION)
                                          ? pf_otf2_archive_open(path, &problem)
                                          : NULL;
    *ranks = archive ? archive->ranks : 0;
    free(problem.bytes);
    return archive;
}

static uint64_t size_of_rank(const void *opened, size_t rank)
{
    const struct pf_otf2_archive *archive = opened;
    struct pf_buffer path = {0};
    struct stat status;
    uint64_t size = 0;
    for (size_t i = archive->first_locations[rank]; i < archive->first_locations[rank + 1]; i++)
        if (stat(pf_otf2_local_path(&path, archive->anchor, archive->locations.items[i].id, "evt"),
                 &status) == 0)
            size += (uint64_t)status.st_size;
    free(path.bytes);
    return size;
}

static void close_archive(void *archive)
{
    pf_otf2_archive_free(archive);
}

static const struct pf_archiver archiver = {open_archive, size_of_rank, close_archive};

/* For an anchor that could not be divided into ranks. */
static void explain(struct pf_import *import)
{
    const char *path = pf_import_path(import);
    struct pf_buffer problem = {0};
    struct pf_otf2_archive *archive = NULL;
    if (path && pf_slice_ends(pf_slice_of(path), PF_OTF2_EXTENSION))
        archive = pf_otf2_archive_open(path, &problem);
    pf_import_give_up(import, "%s",
                      problem.size ? pf_buffer_string(&problem)
                                   : "it is the anchor of an OTF2 archive, which is read only as a "
                                     "plain file X.otf2, beside X.def and the folder X");
    if (archive)
        pf_otf2_archive_free(archive);
    free(problem.bytes);
}

static void read_rank(struct pf_import *import)
{
    const struct pf_archive_member *member = &import->input->member;
    if (member->archive)
        pf_otf2_read_rank(member->archive, member->number, import);
    else
        explain(import);
}

#else

static void read_rank(struct pf_import *import)
{
    pf_import_give_up(import, "it is an OTF2 archive, but pf was built without "
                              "libopen-trace-format2-dev");
}

#endif

const struct pf_format pf_otf2_format = {
    .name = "otf2",
    .holds = PF_HOLDS_CALLS,
    .recognises = recognises,
    .read = read_rank,
    .is_reentrant = true,
    .passes_over = passes_over,
#ifdef PF_HAVE_OTF2
    .archiver = &archiver,
#endif
};
