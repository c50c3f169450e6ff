/* The databases of Nsight Systems and rocprofv3, and the files that lie beside them. */
#include "base/text.h"
#include "formats/sqlite/reader.h"
#include "io/file.h"

static bool is_database(struct pf_slice start)
{
    static const char magic[] = "SQLite format 3";
    return start.size >= sizeof magic && memcmp(start.bytes, magic, sizeof magic) == 0;
}

/* Nsight Systems' own format, which is closed. */
static size_t report_ending(const char *path)
{
    struct pf_slice name = pf_slice_of(path);
    return pf_slice_ends(name, ".nsys-rep") ? strlen(".nsys-rep")
           : pf_slice_ends(name, ".qdrep")  ? strlen(".qdrep")
                                            : 0;
}

static bool is_report(const char *path, struct pf_slice start)
{
    return !is_database(start) &&
           (report_ending(path) || pf_slice_starts(start, "NVIDIA Tegra Profiler Report"));
}

static bool recognises(const char *path, struct pf_slice start)
{
    return is_database(start) || is_report(path, start);
}

/* A report that has been exported, and SQLite's own files. */
static bool passes_over(const char *path, const struct pf_import_options *options)
{
    (void)options;
    size_t cut = report_ending(path);
    if (cut)
        return pf_has_sibling(path, cut, ".sqlite") || pf_has_sibling(path, cut, ".sqlite.zst") ||
               pf_has_sibling(path, cut, ".sqlite.gz");
    const char *dash = strrchr(path, '-');
    return dash && pf_is_among(pf_slice_of(dash), "-wal -shm -journal") &&
           pf_has_sibling(path, strlen(dash), "");
}

static void read_file(struct pf_import *import)
{
    const char *path = import->input->path;
    struct pf_slice start = pf_source_peek(import->source, PF_FORMAT_PEEK);
    if (is_report(path, start))
        pf_import_give_up(import,
                          "only Nsight Systems can read its reports; run nsys export -t sqlite %s, "
                          "and name the .sqlite file",
                          report_ending(path) ? path : "FILE.nsys-rep");
    else if (!is_database(start))
        pf_import_give_up(import, "it is no SQLite database");
    else
#ifdef PF_HAVE_SQLITE
        pf_read_database(import);
#else
        pf_import_give_up(import,
                          "it is an SQLite database, and pf was built without libsqlite3-dev");
#endif
}

#ifdef PF_HAVE_SQLITE
/* Only a plain file is opened: any other would have to be copied for it. */
static void survey_file(struct pf_import *import, struct pf_survey *survey)
{
    if (pf_import_path(import) && is_database(pf_source_peek(import->source, PF_FORMAT_PEEK)))
        pf_survey_database(import, survey);
}
#endif

const struct pf_format pf_sqlite_format = {
    .name = "sqlite",
    .holds = PF_HOLDS_CALLS,
    .recognises = recognises,
    .read = read_file,
    .is_reentrant = true,
    .passes_over = passes_over,
#ifdef PF_HAVE_SQLITE
    .survey = survey_file,
#endif
};
