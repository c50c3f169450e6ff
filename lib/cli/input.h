/* The driver's checks on a tool's input. */
#pragma once

#include "cli/tool.h"

/* Makes `run->input` lead to the tool, as that is set up now. */
void pf_connect_input(struct pf_run *run);
