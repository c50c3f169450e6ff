/* Events as Trace Event JSON, for Perfetto and chrome://tracing, or to read back with pf-parse. */
#pragma once

#include "io/sink.h"
#include "record/record.h"
#include "table/spill.h"

/* It copes with a rank or a clock base that came late, but not with a unit. */
struct pf_consumer *pf_chrome_open(struct pf_sink *sink, struct pf_spill spill);
