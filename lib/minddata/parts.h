/* The readers of MindData's two kinds of file. */
#pragma once

#include "formats/import.h"
#include "minddata/events.h"

struct pf_minddata_input {
    struct pf_import *import;
    struct pf_pool *pool;
    struct pf_track track;
};

/* Either JSON file: an operator's members tell which it is. */
void pf_read_minddata_operators(const struct pf_minddata_input *input);

void pf_read_minddata_batches(const struct pf_minddata_input *input, enum pf_minddata_file file);
