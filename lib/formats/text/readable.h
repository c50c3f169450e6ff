/* Values and users' text for people to read, in a table, a picture or a page. */
#pragma once

#include "record/value.h"

enum { PF_LABEL_LIMIT = 1000 }; /* bytes, past which a label ends in an ellipsis */

#define PF_ELLIPSIS "…"
#define PF_NO_VALUE "(none)" /* the label of a missing value */

/* Valid UTF-8, with no control characters and none of the noncharacters that cairo and XML
 * refuse. */
void pf_append_label(struct pf_buffer *buffer, struct pf_slice text);

/* A label for the content or a quoted attribute of an SVG or HTML element. */
void pf_append_markup(struct pf_buffer *buffer, struct pf_slice text);

/* The longest start, or end, of valid UTF-8 that has at most `size` bytes. */
struct pf_slice pf_text_start(struct pf_slice text, size_t size);
struct pf_slice pf_text_end(struct pf_slice text, size_t size);

/* "B" or "B/s" if the name of a field tells that it counts those; else NULL. */
const char *pf_unit_of_field(struct pf_slice name);

/* Three significant digits and a prefix of the unit, in powers of 1000: "432 MB/s". */
void pf_append_with_unit(struct pf_buffer *buffer, double number, const char *unit);

/* The prefix for a power of 1000, from 0 to PF_PREFIXES - 1. */
enum { PF_PREFIXES = 7 };
const char *pf_unit_prefix(int power);

/* A value as people read it: a time in its fitting unit, a real to six digits. Not yet a label. */
void pf_append_readable(struct pf_buffer *buffer, struct pf_value value);
