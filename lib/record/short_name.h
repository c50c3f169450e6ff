/* A name without the parts that make it long, or that differ between calls of one thing. */
#pragma once

#include "base/buffer.h"

/* Leaves out a return type, template arguments, a parameter list, a line number, and a final #N or
 * _N. The result may lie in `scratch`, whose content is replaced. */
struct pf_slice pf_short_name(struct pf_slice name, struct pf_buffer *scratch);
