/* Reads a list of files, several at a time, and puts their records in the order of the list. */
#pragma once

#include "inputs/formats.h"
#include "inputs/inputs.h"

/* Puts each file's records, and then its mark. Fails if no file could be read. */
struct pf_remarks pf_import_all(const struct pf_inputs *inputs,
                                const struct pf_import_options *options, struct pf_consumer *out);
