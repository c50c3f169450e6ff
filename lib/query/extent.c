#include "query/extent.h"

#include <stdlib.h>

static size_t capped(size_t ways)
{
    return PF_MIN(ways, PF_EMPTY_WAYS_LIMIT + 1);
}

static void start_branch(struct pf_extent *extent)
{
    struct pf_extent_group *group = &extent->groups[extent->depth];
    group->branch_ways = 1;
    extent->stretch = group->stretch_before;
    extent->last = (struct pf_extent_item){.ways = 1};
}

/* Returns the ways of the branch in hand. */
static size_t settle_last(struct pf_extent *extent)
{
    size_t *ways = &extent->groups[extent->depth].branch_ways;
    return *ways = capped(*ways * extent->last.ways);
}

static const char *repeat(struct pf_extent *extent, const char *at)
{
    struct pf_extent_item *last = &extent->last;
    size_t least = *at == '+', copies = 2;
    if (*at == '{') {
        char *end;
        least = strtoul(at + 1, &end, 10);
        size_t most = *end == ',' ? strtoul(end + 1, NULL, 10) : 0;
        copies = PF_MIN(PF_MAX(least, most), PF_PATTERN_LIMIT) + 1;
    }
    if (*at != '?' && last->size && (last->is_repeat || last->ways))
        return "it repeats a repeat, or what can be empty; leave one of the repeats out";
    extent->size += last->size * (copies - 1);
    last->size *= copies;
    last->ways = capped(last->ways + !least);
    last->is_repeat = true;
    return NULL;
}

/* Anchors count for more than one way, as regcomp() copies what follows each. */
static size_t ways_of_atom(const char *at)
{
    if (at[0] == '\\' && at[1] && strchr("bB<>`", at[1]))
        return 4;
    return *at == '^' || *at == '$' ? 2 : 0;
}

const char *pf_extend(struct pf_extent *extent, const char *at)
{
    static const char too_much[] = "it is too long, or nests or repeats too much";
    struct pf_extent_group *group = &extent->groups[extent->depth];
    const char *problem = NULL;
    if (!extent->size) {
        group->stretch_before = 1;
        start_branch(extent);
    }
    if (*at == '(') {
        if (extent->depth == PF_PATTERN_DEPTH_LIMIT)
            return too_much;
        settle_last(extent);
        extent->groups[++extent->depth] =
            (struct pf_extent_group){.start = extent->size++, .stretch_before = extent->stretch};
        start_branch(extent);
    } else if (*at == '|') {
        group->ways = capped(group->ways + settle_last(extent));
        extent->size++;
        start_branch(extent);
    } else if (*at == ')' && extent->depth) {
        size_t ways = capped(group->ways + settle_last(extent));
        extent->last = (struct pf_extent_item){extent->size - group->start, group->stretch_before,
                                               ways, false};
        extent->depth--;
    } else if (strchr("{+*?", *at)) {
        problem = repeat(extent, at);
    } else {
        settle_last(extent);
        extent->size++;
        extent->last = (struct pf_extent_item){1, extent->stretch, ways_of_atom(at), false};
        extent->stretch = 1;
    }
    extent->stretch = PF_MAX(extent->stretch, extent->last.stretch_before * extent->last.ways);
    bool is_over = extent->size > PF_PATTERN_LIMIT || extent->stretch > PF_EMPTY_WAYS_LIMIT;
    return problem ? problem : is_over ? too_much : NULL;
}
