/* Times and sizes as people write and read them. */
#pragma once

#include "base/buffer.h"

#define PF_MICROSECOND INT64_C(1000)
#define PF_MILLISECOND INT64_C(1000000)
#define PF_SECOND INT64_C(1000000000)
#define PF_MEBIBYTE ((size_t)1 << 20)

/* Nanoseconds in the unit ns, us, µs, ms, s, sec, min or h, in either case; 0 for any other. */
int64_t pf_time_unit(struct pf_slice name);

/* Reads "5ms" or "1.5 s". A bare number counts in `bare_unit`, or is refused if that is 0. */
bool pf_parse_duration(struct pf_slice text, int64_t bare_unit, int64_t *ns);

/* Reads "256M": bytes, or K, M, G or T, powers of 1024, with an optional "B" or "iB". */
bool pf_parse_size(struct pf_slice text, size_t *bytes);

/* Three significant digits in a fitting unit: "12.3 ms". */
void pf_append_duration(struct pf_buffer *buffer, pf_int ns);
