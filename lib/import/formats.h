/* The formats that pf-parse reads, and the reading of a list of files. */
#pragma once

#include "import/inputs.h"

#define PF_FORMAT_NAMES "trace|table|swift|minddata|timers"

extern const struct pf_format pf_trace_format, pf_table_format, pf_swift_format, pf_minddata_format,
    pf_timers_format;

/* Whether some format leaves this file of a folder out. */
bool pf_is_passed_over(const char *path, const struct pf_import_options *options);

/* Puts each file's records, and then its mark. Fails if no file could be read. */
void pf_import_all(const struct pf_inputs *inputs, const struct pf_import_options *options,
                   struct pf_consumer *out);
