/* Reads a record stream. */
#pragma once

#include "io/source.h"
#include "record/record.h"

bool pf_is_stream(struct pf_slice start);

/* Puts every record and mark of `source`, which may be several streams end to end. Fails on
 * anything that could make an answer wrong: no input, an unfinished line, a missing line. */
void pf_read_stream(struct pf_source *source, struct pf_consumer *out);
