#include "formats/import.h"

#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_SIZE = 1024 };

const char *pf_import_path(const struct pf_import *import)
{
    const char *path = import->input->path;
    return strcmp(path, "-") != 0 && pf_source_plain_size(import->source) ? path : NULL;
}

void pf_import_state_rank(struct pf_import *import, int64_t rank)
{
    if (import->input->rank_origin == PF_RANK_BY_USER)
        return;
    if (rank < 0 || rank > PF_RANK_LIMIT)
        pf_fail("%s: it states the rank %lld, outside the limits of 0 and %d; use --rank-from",
                import->facts.file, (long long)rank, PF_RANK_LIMIT);
    import->facts.rank = rank;
    import->facts.rank_is_place = false;
}

struct pf_track pf_import_track(const struct pf_import *import, struct pf_pool *pool)
{
    return (struct pf_track){.file = pf_pool_string(pool, import->facts.file),
                             .rank = import->facts.rank,
                             .rank_is_place = import->facts.rank_is_place};
}

bool pf_import_keeps_arg(const struct pf_import_options *options, struct pf_slice key)
{
    if (!options->args)
        return true;
    if (strcmp(options->args, "none") == 0)
        return false;
    for (struct pf_slice rest = pf_slice_of(options->args), kept;
         pf_slice_split(&rest, ',', &kept);) {
        pf_slice_take(&kept, PF_ARGS);
        if (pf_slice_equal(kept, key))
            return true;
    }
    return false;
}

PF_PRINTF(2, 0)
static void tell(const struct pf_import *import, const char *format, va_list arguments)
{
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    pf_note("%s: %s", import->facts.file, message);
}

void pf_import_skip(struct pf_import *import, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (import->facts.skipped++ + import->earlier.skipped == 0)
        tell(import, format, arguments);
    va_end(arguments);
}

void pf_import_cut(struct pf_import *import, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    /* A problem of the source is the cause of whatever a reader then finds, and is told instead. */
    if (!import->facts.is_cut && !pf_source_problem(import->source))
        tell(import, format, arguments);
    import->facts.is_cut = true;
    va_end(arguments);
}

void pf_import_give_up(struct pf_import *import, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!import->problem)
        import->problem = pf_copy_string(pf_slice_of(message));
}

void pf_import_check_lines(struct pf_import *import, const struct pf_lines *lines)
{
    if (lines->is_too_long)
        pf_import_cut(import, "line %llu is longer than the limit of %d MiB",
                      (unsigned long long)lines->number + 1, PF_LINE_LIMIT >> 20);
}

struct pf_file_facts pf_import_first_facts(const struct pf_import *import)
{
    const char *name =
        import->input->member.archive ? import->input->path : pf_source_name(import->source);
    return (struct pf_file_facts){.file = name,
                                  .format = import->facts.format ? import->facts.format : "unknown",
                                  .holds = import->facts.holds,
                                  .rank = import->input->rank,
                                  .rank_is_place = import->input->rank_origin == PF_RANK_BY_PLACE,
                                  .first = INT64_MAX,
                                  .last = INT64_MIN};
}

void pf_import_next_part(struct pf_import *import)
{
    struct pf_file_facts *sums = &import->earlier;
    sums->records += import->facts.records;
    sums->skipped += import->facts.skipped;
    sums->mended += import->facts.mended;
    sums->copies += import->facts.copies;
    sums->impossible_times += import->facts.impossible_times;
    pf_put_file_mark(import->out, &import->facts);
    import->facts = pf_import_first_facts(import);
}
