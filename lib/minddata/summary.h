/* The summary files of MindSpore's MindData analyzer, for the programs that read those. */
#pragma once

#include "minddata/pipeline.h"

/* Makes `folder` if need be. Fails if two of the pipelines would have the same files in it. */
void pf_prepare_minddata_summaries(const char *folder, const struct pf_pipelines *pipelines);

/* Writes minddata_pipeline_summary_DEVICE.json and .csv. */
void pf_write_minddata_summary(const char *folder, const struct pf_pipeline *pipeline);
