/* Picks the spans in which ranks meet. */
#pragma once

#include <regex.h>

#include "model/field.h"

enum { PF_MATCHER_MEMOS = 1024 };

struct pf_call_matcher {
    struct pf_pattern *pattern; /* the user's, or NULL */
    regex_t name, collective, step;
    bool is_default;
    char *near_miss; /* the first of PyTorch's nccl: names that did not match, or NULL */
    struct pf_field collective_field;
    struct pf_match_memo {
        uint64_t serial;
        bool matches;
    } memos[PF_MATCHER_MEMOS];
};

/* `pattern` is for names; NULL picks the collectives that no rank leaves before all have come. */
void pf_call_matcher_init(struct pf_call_matcher *matcher, const char *pattern);
void pf_call_matcher_release(struct pf_call_matcher *matcher);

bool pf_call_matches(struct pf_call_matcher *matcher, const struct pf_record *event);

enum pf_call_kind { PF_CALL_COLLECTIVE, PF_CALL_STEP, PF_CALL_UNKNOWN };

/* What the name of a call that matches makes it look like. */
enum pf_call_kind pf_kind_of_call(const struct pf_call_matcher *matcher, const char *name);
