/* What holds a MindData pipeline back, and what to change. The thresholds are those of MindSpore's
 * analyzer. */
#pragma once

#include "minddata/pipeline.h"

/* Sentences about one operator; NULL where there is nothing to say. */
struct pf_remarks {
    char *cpu, *queue;
};

struct pf_diagnosis {
    struct pf_remarks *remarks; /* one for each of the pipeline's `operators` */
    size_t count;
    const struct pf_operator *bottleneck; /* NULL if there is none, or no telling */
    char *verdict;                        /* what to change, or why nothing is blamed */
};

struct pf_diagnosis pf_diagnose(const struct pf_pipeline *pipeline);
void pf_diagnosis_release(struct pf_diagnosis *diagnosis);
