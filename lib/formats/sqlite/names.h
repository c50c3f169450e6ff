/* What the names in a profiler's database mean, by Kineto's rules. */
#pragma once

#include "formats/chrome/dialects/dialect.h"

/* PyTorch's emit_nvtx() names a range "aten::mm, seq = 5, op_id = 9, sizes = [[2, 3], [3]]". Takes
 * all but the name off such a label, and gives an operator Kineto's category. Returns the sizes. */
struct pf_slice pf_split_torch_range(struct pf_label *label);

struct pf_meaning pf_sql_meaning(struct pf_label label);
