/* Picks the spans in which ranks meet. */
#pragma once

#include <regex.h>

#include "model/field.h"

enum { PF_MATCHER_MEMOS = 1024 };

struct pf_call_matcher {
    regex_t name, collective, step;
    bool is_default;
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

/* Whether a name is like that of a step of work, and not of a collective. */
bool pf_is_step_name(const struct pf_call_matcher *matcher, const char *name);
