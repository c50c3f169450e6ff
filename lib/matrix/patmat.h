/* On-node shares in the layout of patmat, the tool of pattools. */
#pragma once

#include "io/sink.h"
#include "record/record.h"

/* Takes the rows of pf_ratio_open(). A node whose ranks are all silent has nan for each figure. */
struct pf_consumer *pf_patmat_open(struct pf_sink *sink);
