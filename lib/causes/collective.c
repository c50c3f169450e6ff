#include "causes/collective.h"

#include <ctype.h>

#include "base/text.h"

/* The MPI standard fixes these names, so they need no dialect. */
#define MPI_COLLECTIVES \
    "^MPI_(allreduce|allgather|alltoall|reduce_scatter|barrier)([vw]|_block)?(_c|_)?($|[^a-z_])"

static const char *const operation_names[] = {"",         "allreduce",     "allgather",
                                              "alltoall", "reducescatter", "barrier"};

enum pf_operation pf_operation_of(struct pf_value word)
{
    for (size_t i = 1; word.type == PF_TEXT && i < PF_COUNT(operation_names); i++)
        if (pf_text_is(word.text, operation_names[i]))
            return (enum pf_operation)i;
    return PF_NOT_SYNCHRONISING;
}

const char *pf_operation_name(enum pf_operation operation)
{
    return operation_names[operation];
}

void pf_call_matcher_init(struct pf_call_matcher *matcher, const char *pattern)
{
    *matcher = (struct pf_call_matcher){0};
    const char *problem = pattern ? pf_pattern_compile(&matcher->pattern, pattern) : NULL;
    if (problem)
        pf_misuse("--match takes a regular expression, not '%s': %s", pattern, problem);
    if (regcomp(&matcher->mpi, MPI_COLLECTIVES, REG_EXTENDED | REG_NOSUB | REG_ICASE) != 0)
        pf_fail("out of memory");
}

void pf_call_matcher_release(struct pf_call_matcher *matcher)
{
    pf_pattern_free(matcher->pattern);
    regfree(&matcher->mpi);
}

struct pf_name_match pf_match_name(struct pf_call_matcher *matcher, const struct pf_text *name)
{
    struct pf_name_match *memo = &matcher->memos[name->atom.serial % PF_MATCHER_MEMOS];
    if (memo->serial != name->atom.serial)
        *memo = (struct pf_name_match){
            name->atom.serial,
            matcher->pattern && pf_pattern_matches(matcher->pattern, pf_text_slice(name)),
            regexec(&matcher->mpi, name->bytes, 0, NULL, 0) == 0};
    return *memo;
}

/* A word is a run of letters. A capital after a small letter starts a new one: ProfilerStep. */
static bool has_word(struct pf_slice name, const char *words)
{
    const unsigned char *text = (const unsigned char *)name.bytes;
    for (size_t start = 0, end; start < name.size; start = PF_MAX(end, start + 1)) {
        end = start;
        while (end < name.size && isalpha(text[end]) &&
               !(end > start && isupper(text[end]) && islower(text[end - 1])))
            end++;
        if (end > start && pf_is_among((struct pf_slice){name.bytes + start, end - start}, words))
            return true;
    }
    return false;
}

bool pf_is_named_like_a_step(struct pf_slice name)
{
    return has_word(name, "step timestep iter iteration epoch") &&
           !has_word(name, "barrier reduce allreduce gather allgather alltoall");
}
