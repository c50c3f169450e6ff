/* Writes a record stream. */
#pragma once

#include "io/sink.h"
#include "record/record.h"

/* Until it is closed, what it has written ends in an unfinished line, which is how the next stage
 * learns of a failure here. With `standalone`, every line is a block of its own. */
struct pf_consumer *pf_writer_open(struct pf_sink *sink, bool standalone);
