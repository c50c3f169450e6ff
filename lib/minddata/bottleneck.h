/* What holds a MindData pipeline back, and what to change. The thresholds are those of MindSpore's
 * analyzer. */
#pragma once

#include "minddata/pipeline.h"

/* Sets the pipeline's bottleneck and verdict, and the remarks on its operators. */
void pf_diagnose(struct pf_pipeline *pipeline);
