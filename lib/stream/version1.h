/* Reads version 1 of the stream, which pf 0.1.0 wrote. docs/stream.md specifies it. */
#pragma once

#include "stream/sequence.h"

/* Starts at a block header, and puts records until a line comes that is not of this version. */
void pf_read_version_1(struct pf_sequence *sequence);
