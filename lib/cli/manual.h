/* A tool's description of itself, in three forms. `options` is its whole table. */
#pragma once

#include "base/buffer.h"
#include "cli/tool.h"

void pf_append_help(struct pf_buffer *out, const struct pf_tool *tool,
                    const struct pf_option *options);
void pf_append_man_page(struct pf_buffer *out, const struct pf_tool *tool,
                        const struct pf_option *options);
void pf_append_completion(struct pf_buffer *out, const struct pf_tool *tool,
                          const struct pf_option *options);
