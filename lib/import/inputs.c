#include "import/inputs.h"

#include <errno.h>
#include <fts.h>
#include <regex.h>

#include "base/number.h"
#include "import/formats.h"

static void add_file(struct pf_inputs *inputs, const char *path, bool was_named)
{
    PF_PUSH(*inputs) =
        (struct pf_input){.path = pf_copy_string(pf_slice_of(path)), .was_named = was_named};
}

void pf_inputs_add(struct pf_inputs *inputs, const char *path,
                   const struct pf_import_options *options)
{
    if (strcmp(path, "-") == 0) {
        add_file(inputs, path, true);
        return;
    }
    size_t before = inputs->count;
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, NULL);
    if (!walk)
        pf_fail("%s: %s", path, strerror(errno));
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR ||
                 entry->fts_info == FTS_ERR)
            pf_fail("%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (!entry->fts_level && entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            add_file(inputs, path, true);
        else if (entry->fts_info == FTS_F && !pf_is_passed_over(entry->fts_path, options))
            add_file(inputs, entry->fts_path, false);
    }
    fts_close(walk);
    if (inputs->count == before)
        pf_fail("%s: the folder holds no files to read", path);
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(((const struct pf_input *)a)->path, ((const struct pf_input *)b)->path);
}

static bool captures_rank(const regex_t *pattern, size_t group, const char *name, int64_t *rank)
{
    regmatch_t groups[4];
    if (regexec(pattern, name, PF_COUNT(groups), groups, 0) != 0 || groups[group].rm_so < 0)
        return false;
    struct pf_slice digits = {name + groups[group].rm_so,
                              (size_t)(groups[group].rm_eo - groups[group].rm_so)};
    return pf_parse_integer(digits, rank) && *rank >= 0 && *rank <= PF_RANK_LIMIT;
}

void pf_inputs_rank(struct pf_inputs *inputs, const char *rank_from)
{
    regex_t pattern;
    if (regcomp(&pattern,
                rank_from ? rank_from : "(^|[^a-z])(rank[-_.]?|r|trace-)([0-9]+)([^0-9a-z]|$)",
                REG_EXTENDED | (rank_from ? 0 : REG_ICASE)))
        pf_misuse("--rank-from takes a regular expression, not '%s'", rank_from);
    qsort(inputs->items, inputs->count, sizeof *inputs->items, compare_names);
    for (size_t place = 0; place < inputs->count; place++) {
        struct pf_input *input = &inputs->items[place];
        input->rank_origin = rank_from ? PF_RANK_BY_USER : PF_RANK_BY_NAME;
        if (captures_rank(&pattern, rank_from ? pattern.re_nsub > 0 : 3,
                          rank_from ? input->path : basename(input->path), &input->rank))
            continue;
        if (rank_from)
            pf_misuse("%s: --rank-from captures no rank from this name", input->path);
        input->rank = (int64_t)place;
        input->rank_origin = PF_RANK_BY_PLACE;
    }
    inputs->total = inputs->count;
    regfree(&pattern);
}

void pf_inputs_release(struct pf_inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        free(inputs->items[i].path);
    free(inputs->items);
}
