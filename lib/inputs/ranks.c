#include "inputs/ranks.h"

#include <regex.h>

#include "expr/regex.h"
#include "formats/chrome/survey.h"
#include "formats/integers.h"
#include "inputs/formats.h"

/* The ways in which a path names its rank, the surest first. The second group is the rank. */
static const struct naming {
    const char *pattern;
    bool is_of_folder;
    bool needs_several; /* files, as one folder lora_rank8/ may be named for a setting */
} namings[] = {
    {"(^|[^a-z0-9])rank[-_.= ]?([0-9]+)", false, false},
    {"(^|[^a-z0-9])([0-9]+)[-_]of[-_][0-9]+", false, false},
    {"(^|[^a-z0-9])r([0-9]+)([^a-z0-9]|$)", false, false},
    {"^(.*/)?rank[-_.= ]?([0-9]+)/", true, false},
    {"^(.*[^a-z0-9])?rank[-_.= ]?([0-9]+)[^/]*/", true, true},
};

static bool captures(const regex_t *pattern, const char *name, int64_t *rank)
{
    regmatch_t groups[3];
    return regexec(pattern, name, PF_COUNT(groups), groups, 0) == 0 &&
           pf_parse_rank(pf_slice_between(name + groups[2].rm_so, name + groups[2].rm_eo), rank);
}

static void rank_by_user(struct pf_inputs *inputs, const char *rank_from)
{
    struct pf_regex *pattern;
    struct pf_buffer digits = {0};
    const char *problem = pf_regex_compile(&pattern, rank_from);
    if (problem)
        pf_misuse("--rank-from takes a regular expression, not '%s': %s", rank_from, problem);
    for (size_t i = 0; i < inputs->count; i++) {
        struct pf_input *input = &inputs->items[i].input;
        const char *names[] = {basename(input->path), input->path};
        for (size_t j = 0; j < PF_COUNT(names) && input->rank_origin != PF_RANK_BY_USER; j++)
            if (pf_regex_capture(pattern, pf_slice_of(names[j]), &digits) &&
                pf_parse_rank(pf_buffer_slice(&digits), &input->rank))
                input->rank_origin = PF_RANK_BY_USER;
    }
    pf_regex_free(pattern);
    free(digits.bytes);
}

static bool are_of_one_process(const struct pf_input *a, const struct pf_input *b)
{
    return pf_slice_equal(pf_process_stem(a->path), pf_process_stem(b->path));
}

static int by_rank(const void *left, const void *right)
{
    const struct pf_input *a = *(void *const *)left, *b = *(void *const *)right;
    return PF_COMPARE(a->rank, b->rank);
}

/* Takes the numbers that the naming finds in files of one kind, if no two processes share one. */
static void try_naming(struct pf_inputs *inputs, enum pf_contents kind, const struct naming *naming,
                       const regex_t *pattern)
{
    PF_LIST(struct pf_input *) named = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        struct pf_input *input = &inputs->items[i].input;
        const char *name = naming->is_of_folder ? input->path : basename(input->path);
        if (inputs->items[i].survey.holds == kind &&
            (input->rank_origin == PF_RANK_BY_NAME || captures(pattern, name, &input->rank)))
            PF_PUSH(named) = input;
    }
    if (named.count > naming->needs_several) {
        bool clashes = false;
        qsort(named.items, named.count, sizeof *named.items, by_rank);
        for (struct pf_input **at = named.items + 1; at < named.items + named.count; at++)
            clashes |= at[-1]->rank == at[0]->rank && !are_of_one_process(at[-1], at[0]);
        for (size_t i = 0; i < named.count; i++) {
            if (clashes)
                named.items[i]->has_clashing_name =
                    kind == PF_HOLDS_CALLS || kind == PF_HOLDS_TALLIES;
            else
                named.items[i]->rank_origin = PF_RANK_BY_NAME;
        }
    }
    free(named.items);
}

static void rank_by_name(struct pf_inputs *inputs)
{
    for (const struct naming *naming = namings; naming < namings + PF_COUNT(namings); naming++) {
        regex_t pattern;
        if (regcomp(&pattern, naming->pattern, REG_EXTENDED | REG_ICASE) != 0)
            pf_fail("out of memory");
        for (enum pf_contents kind = PF_HOLDS_UNKNOWN; kind <= PF_HOLDS_PIPELINE; kind++)
            try_naming(inputs, kind, naming, &pattern);
        regfree(&pattern);
    }
}

/* The kind of file whose place in the list becomes its rank: traces, or else timer logs. */
static enum pf_contents placed_kind(const struct pf_inputs *inputs)
{
    enum pf_contents kind = PF_HOLDS_CALLS;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct pf_survey *survey = &inputs->items[i].survey;
        if (survey->holds == PF_HOLDS_CALLS && !survey->is_unreadable)
            return PF_HOLDS_CALLS;
        if (survey->holds == PF_HOLDS_TALLIES)
            kind = PF_HOLDS_TALLIES;
    }
    return kind;
}

/* Each file's place among the processes of the placed kind; -1 for the other files. */
static int64_t *places_of(const struct pf_inputs *inputs)
{
    enum pf_contents kind = placed_kind(inputs);
    int64_t *places = pf_allocate(inputs->count, sizeof *places), place = -1;
    const struct pf_input *previous = NULL;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct pf_input *input = &inputs->items[i].input;
        places[i] = -1;
        if (inputs->items[i].survey.holds != kind)
            continue;
        place += !previous || !are_of_one_process(previous, input);
        places[i] = place;
        previous = input;
    }
    return places;
}

static void rank_by_place(struct pf_inputs *inputs)
{
    bool *is_taken = pf_allocate(inputs->count, sizeof *is_taken);
    int64_t *places = places_of(inputs), spare = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct pf_listed_input *item = &inputs->items[i];
        int64_t rank = item->survey.states_rank ? item->survey.rank : item->input.rank;
        spare = PF_MAX(spare, places[i] + 1);
        if (item->input.rank_origin == PF_RANK_BY_PLACE && !item->survey.states_rank)
            continue;
        spare = PF_MAX(spare, rank + 1);
        if (places[i] >= 0 && rank < (int64_t)inputs->count)
            is_taken[rank] = true;
    }
    for (size_t i = 0; i < inputs->count; i++) {
        struct pf_input *input = &inputs->items[i].input;
        if (input->rank_origin != PF_RANK_BY_PLACE)
            continue;
        if (i && places[i] >= 0 && places[i] == places[i - 1])
            input->rank = inputs->items[i - 1].input.rank;
        else if (places[i] < 0 || (is_taken[places[i]] && !inputs->items[i].survey.states_rank))
            input->rank = spare++;
        else
            input->rank = places[i];
        if (input->rank > PF_RANK_LIMIT)
            pf_fail("%s: no rank up to %d is left for it", input->path, PF_RANK_LIMIT);
    }
    free(places);
    free(is_taken);
}

void pf_rank_inputs(struct pf_inputs *inputs, const char *rank_from)
{
    if (rank_from)
        rank_by_user(inputs, rank_from);
    else
        rank_by_name(inputs);
    for (size_t i = 0; i < inputs->count && rank_from; i++) {
        const struct pf_listed_input *item = &inputs->items[i];
        bool needs_rank = item->survey.holds && item->survey.holds != PF_HOLDS_ROWS;
        if (needs_rank && item->input.rank_origin == PF_RANK_BY_PLACE)
            pf_misuse("%s: --rank-from captures no number from 0 to %d in this name",
                      item->input.path, PF_RANK_LIMIT);
    }
    rank_by_place(inputs);
}
