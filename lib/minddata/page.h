/* A MindData pipeline and its diagnosis, for people and for programs. */
#pragma once

#include "io/sink.h"
#include "minddata/pipeline.h"

/* A row for each operator, in the order of the tree. */
void pf_put_pipeline_rows(struct pf_consumer *out, const struct pf_pipeline *pipeline);

/* The indented tree, and below it the findings as sentences. */
void pf_write_pipeline_page(struct pf_sink *sink, const struct pf_pipeline *pipeline);
