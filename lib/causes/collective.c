#include "causes/collective.h"

#include <ctype.h>

#include "base/text.h"

/* The MPI standard fixes these names, so they need no dialect. */
#define MPI_COLLECTIVES \
    "^MPI_(allreduce|allgather|alltoall|reduce_scatter|barrier)([vw]|_block)?(_c|_)?($|[^a-z_])"

enum { REMEMBERED_NAMES = 16 * 1024 };

static const char *const collective_names[] = {"",         "allreduce",     "allgather",
                                               "alltoall", "reducescatter", "barrier"};

enum pf_collective pf_collective_named(struct pf_slice word)
{
    for (size_t i = 1; i < PF_COUNT(collective_names); i++)
        if (pf_slice_is(word, collective_names[i]))
            return (enum pf_collective)i;
    return PF_NOT_SYNCHRONISING;
}

const char *pf_collective_name(enum pf_collective collective)
{
    return collective_names[collective];
}

bool pf_is_lone_mpi_call(struct pf_slice name)
{
    return pf_starts_in_any_case(name, "MPI_") && !pf_starts_in_any_case(name, "MPI_All") &&
           !pf_starts_in_any_case(name, "MPI_Barrier") &&
           !pf_starts_in_any_case(name, "MPI_Reduce_scatter");
}

void pf_name_tests_init(struct pf_name_tests *tests, const char *pattern)
{
    *tests = (struct pf_name_tests){0};
    const char *problem = pattern ? pf_regex_compile(&tests->pattern, pattern) : NULL;
    if (problem)
        pf_misuse("--match takes a regular expression, not '%s': %s", pattern, problem);
    if (regcomp(&tests->mpi, MPI_COLLECTIVES, REG_EXTENDED | REG_NOSUB | REG_ICASE) != 0)
        pf_fail("out of memory");
}

void pf_name_tests_release(struct pf_name_tests *tests)
{
    pf_regex_free(tests->pattern);
    regfree(&tests->mpi);
    free(tests->results.slots);
}

unsigned pf_test_name(struct pf_name_tests *tests, const struct pf_text *name)
{
    uint32_t bits = 0;
    if (pf_memo_get(&tests->results, name->atom.serial, 0, &bits))
        return bits;
    if (tests->pattern && pf_regex_matches(tests->pattern, pf_text_slice(name)))
        bits |= PF_NAME_MATCHES;
    if (strncasecmp(name->bytes, "MPI_", 4) == 0 &&
        regexec(&tests->mpi, name->bytes, 0, NULL, 0) == 0)
        bits |= PF_NAME_IS_MPI_COLLECTIVE;
    if (tests->results.count == REMEMBERED_NAMES)
        pf_memo_clear(&tests->results);
    return pf_memo_set(&tests->results, name->atom.serial, 0, bits);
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
