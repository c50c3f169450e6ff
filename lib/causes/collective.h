/* Knows the collectives, and the names of spans in which ranks meet. */
#pragma once

#include <regex.h>

#include "base/memo.h"
#include "expr/regex.h"
#include "record/value.h"

/* Those that no rank leaves before all have come. A broadcast is none: its root may. */
enum pf_collective {
    PF_NOT_SYNCHRONISING, /* or not known to be */
    PF_ALLREDUCE,
    PF_ALLGATHER,
    PF_ALLTOALL,
    PF_REDUCESCATTER,
    PF_BARRIER,
};

/* To and from the words of the fields .collective and .queues. */
enum pf_collective pf_collective_named(struct pf_slice word);
const char *pf_collective_name(enum pf_collective collective);

static inline enum pf_collective pf_collective_of(struct pf_value word)
{
    return word.type == PF_TEXT ? pf_collective_named(pf_text_slice(word.text))
                                : PF_NOT_SYNCHRONISING;
}

/* Whether this is the name of a call of MPI's in which ranks are not known to meet. */
bool pf_is_lone_mpi_call(struct pf_slice name);

struct pf_name_tests {
    struct pf_regex *pattern; /* the user's, or NULL */
    regex_t mpi;
    struct pf_memo results; /* by the name's serial */
};

/* `pattern` may be NULL. */
void pf_name_tests_init(struct pf_name_tests *tests, const char *pattern);
void pf_name_tests_release(struct pf_name_tests *tests);

enum { PF_NAME_MATCHES = 1, PF_NAME_IS_MPI_COLLECTIVE = 2 };

/* Returns those bits. */
unsigned pf_test_name(struct pf_name_tests *tests, const struct pf_text *name);

/* Whether a name has a word such as step or epoch, and none such as barrier. */
bool pf_is_named_like_a_step(struct pf_slice name);
