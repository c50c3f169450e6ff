#include "import/ranks.h"

#include <regex.h>

#include "base/number.h"
#include "import/formats.h"
#include "query/pattern.h"

/* The surest first. The second group of each is the rank. */
static const struct naming {
    const char *pattern;
    bool is_of_folder;
    bool must_vary; /* as r2 may be the second run, and not a rank */
} namings[] = {
    {"(^|[^a-z0-9])rank[-_.= ]?([0-9]+)", false, false},
    {"(^|[^a-z0-9])([0-9]+)[-_]of[-_][0-9]+", false, false},
    {"(^|[^a-z0-9])r([0-9]+)([^a-z0-9]|$)", false, true},
    {"^(.*/)?rank[-_.= ]?([0-9]+)/", true, false},
};

static bool captures(const regex_t *pattern, size_t group, const char *name, int64_t *rank)
{
    regmatch_t groups[3];
    if (regexec(pattern, name, PF_COUNT(groups), groups, 0) != 0 || groups[group].rm_so < 0)
        return false;
    struct pf_slice digits = {name + groups[group].rm_so,
                              (size_t)(groups[group].rm_eo - groups[group].rm_so)};
    return pf_parse_integer(digits, rank) && *rank >= 0 && *rank <= PF_RANK_LIMIT;
}

static void rank_by_user(struct pf_inputs *inputs, const char *rank_from)
{
    struct pf_pattern *pattern;
    struct pf_buffer digits = {0};
    const char *problem = pf_pattern_compile(&pattern, rank_from);
    if (problem)
        pf_misuse("--rank-from takes a regular expression, not '%s': %s", rank_from, problem);
    for (size_t i = 0; i < inputs->count; i++) {
        struct pf_input *input = &inputs->items[i].input;
        const char *names[] = {basename(input->path), input->path};
        for (size_t j = 0; j < PF_COUNT(names) && input->rank_origin != PF_RANK_BY_USER; j++)
            if (pf_pattern_capture(pattern, pf_slice_of(names[j]), &digits) &&
                pf_parse_integer(pf_buffer_slice(&digits), &input->rank) && input->rank >= 0 &&
                input->rank <= PF_RANK_LIMIT)
                input->rank_origin = PF_RANK_BY_USER;
    }
    pf_pattern_free(pattern);
    free(digits.bytes);
}

static void rank_by_name(struct pf_inputs *inputs, const struct naming *naming)
{
    regex_t pattern;
    PF_LIST(struct pf_input *) matched = {0};
    bool varies = false;
    if (regcomp(&pattern, naming->pattern, REG_EXTENDED | REG_ICASE) != 0)
        pf_fail("out of memory");
    for (size_t i = 0; i < inputs->count; i++) {
        struct pf_input *input = &inputs->items[i].input;
        const char *name = naming->is_of_folder ? input->path : basename(input->path);
        if (input->rank_origin != PF_RANK_BY_PLACE || !captures(&pattern, 2, name, &input->rank))
            continue;
        PF_PUSH(matched) = input;
        varies |= input->rank != matched.items[0]->rank;
    }
    if (varies || !naming->must_vary || matched.count == 1)
        for (size_t i = 0; i < matched.count; i++)
            matched.items[i]->rank_origin = PF_RANK_BY_NAME;
    free(matched.items);
    regfree(&pattern);
}

static bool differ_only_in_digits(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* A README must not take rank 0. Every shard does this for the whole list, so of a family of names
 * only the first file is opened. A wrong guess loses nothing: reading judges the file again. */
static void find_strangers(struct pf_inputs *inputs, const struct pf_import_options *options)
{
    const struct pf_listed_input *previous = NULL;
    for (size_t i = 0; i < inputs->count; i++) {
        struct pf_listed_input *item = &inputs->items[i];
        if (item->input.was_named || item->input.rank_origin != PF_RANK_BY_PLACE)
            continue;
        item->is_stranger =
            previous && differ_only_in_digits(previous->input.path, item->input.path)
                ? previous->is_stranger
                : pf_seems_stranger(&item->input, options);
        previous = item;
    }
}

static void rank_by_place(struct pf_inputs *inputs)
{
    bool *is_taken = pf_allocate(inputs->count, sizeof *is_taken);
    int64_t place = 0, spare = 0, places = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct pf_input *input = &inputs->items[i].input;
        places += !inputs->items[i].is_stranger;
        if (input->rank_origin == PF_RANK_BY_PLACE)
            continue;
        spare = PF_MAX(spare, input->rank + 1);
        if (input->rank < (int64_t)inputs->count)
            is_taken[input->rank] = true;
    }
    spare = PF_MAX(spare, places);
    for (size_t i = 0; i < inputs->count; i++) {
        struct pf_listed_input *item = &inputs->items[i];
        if (item->input.rank_origin == PF_RANK_BY_PLACE)
            item->input.rank = item->is_stranger || is_taken[place] ? spare++ : place;
        if (item->input.rank > PF_RANK_LIMIT)
            pf_fail("%s: no rank up to %d is left for it", item->input.path, PF_RANK_LIMIT);
        place += !item->is_stranger;
    }
    free(is_taken);
}

void pf_rank_inputs(struct pf_inputs *inputs, const char *rank_from,
                    const struct pf_import_options *options)
{
    if (rank_from)
        rank_by_user(inputs, rank_from);
    for (size_t i = 0; i < PF_COUNT(namings) && !rank_from; i++)
        rank_by_name(inputs, &namings[i]);
    find_strangers(inputs, options);
    for (size_t i = 0; i < inputs->count && rank_from; i++)
        if (inputs->items[i].input.rank_origin == PF_RANK_BY_PLACE && !inputs->items[i].is_stranger)
            pf_misuse("%s: --rank-from captures no number from 0 to %d in this name",
                      inputs->items[i].input.path, PF_RANK_LIMIT);
    rank_by_place(inputs);
}
