/* Lets a join carry a text or a whole call path as a term: a hash of eight bytes. Workers make
 * terms of what a batch has, and write down their definitions. The glossary keeps those, in fixed
 * memory, until the terms go into another batch. The term 0 stands for nothing. */
#pragma once

#include "record/batch_paths.h"
#include "table/disk_map.h"

/* Makes the terms of one batch, on any thread. */
struct pf_terms {
    const struct pf_batch *batch;
    struct pf_buffer definitions;
    /* private */
    uint64_t *of_labels, *of_texts, *of_paths;
    struct pf_batch_paths paths;
    PF_LIST(uint32_t) steps;
};

struct pf_terms pf_terms_of(const struct pf_batch *batch);
void pf_terms_release(struct pf_terms *terms);

uint64_t pf_term_of_name(struct pf_terms *terms, size_t row);
uint64_t pf_term_of_text(struct pf_terms *terms, uint32_t id);
uint64_t pf_term_of_path(struct pf_terms *terms, size_t row);

struct pf_glossary {
    struct pf_disk_map *map;
    struct pf_memo known; /* some of its terms */
    /* The steps of a path that is being spelled, the last first. */
    PF_LIST(struct pf_missing_path {
        uint64_t term;
        size_t name; /* where it starts in `names` */
    })
    missing;
    struct pf_buffer names;
};

void pf_glossary_release(struct pf_glossary *glossary);
void pf_glossary_learn(struct pf_glossary *glossary, struct pf_slice definitions);

/* These two learn a term directly. */
uint64_t pf_glossary_text(struct pf_glossary *glossary, const char *text);
uint64_t pf_glossary_root(struct pf_glossary *glossary, const char *name);

/* These put what a term stands for among the builder's texts or paths, and return its id. They use
 * the builder's memo, so it must take no records. */
uint32_t pf_spell_text(struct pf_glossary *glossary, uint64_t term, struct pf_builder *builder);
uint32_t pf_spell_path(struct pf_glossary *glossary, uint64_t term, struct pf_builder *builder);
