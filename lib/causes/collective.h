/* Tells the spans in which ranks meet. */
#pragma once

#include <regex.h>

#include "expr/regex.h"
#include "record/field.h"

/* The operations that no rank leaves before all have come. A broadcast is none: its root may. */
enum pf_operation {
    PF_NOT_SYNCHRONISING, /* or not known to be */
    PF_ALLREDUCE,
    PF_ALLGATHER,
    PF_ALLTOALL,
    PF_REDUCESCATTER,
    PF_BARRIER,
};

/* To and from the words of the fields .collective and .queues. */
enum pf_operation pf_operation_of(struct pf_value word);
const char *pf_operation_name(enum pf_operation operation);

enum { PF_MATCHER_MEMOS = 1024 };

struct pf_call_matcher {
    struct pf_pattern *pattern; /* the user's, or NULL */
    regex_t mpi;
    struct pf_name_match {
        uint64_t serial;
        bool matches_pattern, is_mpi_collective;
    } memos[PF_MATCHER_MEMOS];
};

/* `pattern` may be NULL. */
void pf_call_matcher_init(struct pf_call_matcher *matcher, const char *pattern);
void pf_call_matcher_release(struct pf_call_matcher *matcher);

struct pf_name_match pf_match_name(struct pf_call_matcher *matcher, const struct pf_text *name);

/* Whether a name has a word such as step or epoch, and none such as barrier. */
bool pf_is_named_like_a_step(struct pf_slice name);
