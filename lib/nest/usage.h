/* PerfFlowAspect writes two counter events for a call, under its name: what it used, dated at its
 * start, and zeros at its end, which only bring a viewer's graph down again. */
#pragma once

#include "model/draft.h"

bool pf_is_usage(const struct pf_record *record);
bool pf_is_closing_usage(const struct pf_record *usage);

enum { PF_SAMPLE_LIMIT = 256 };

/* The usage of one track and time that no span has taken yet. Zeroed is empty. */
struct pf_samples {
    PF_LIST(struct pf_sample {
        struct pf_record record;
        struct pf_value values[2];
    })
    list;
    struct pf_draft draft;
};

void pf_samples_release(struct pf_samples *samples);

/* The atoms stay borrowed. */
void pf_samples_add(struct pf_samples *samples, const struct pf_record *usage);

/* Adds the sample of the span's name, if there is one, to its fields. */
void pf_samples_give(struct pf_samples *samples, struct pf_record *span);

/* Takes out a sample that is left, to be put as the counter that it is. False if there is none. */
bool pf_samples_take(struct pf_samples *samples, struct pf_record *counter);
