/* Reads the values that have brackets or escapes, and spares yajl nearly all of them. One that has
 * come before is found by its bytes. One that differs from such a value only in its numbers, as the
 * shapes of tensors do, is sound too. */
#pragma once

#include "formats/chrome/json.h"
#include "record/dict.h"

/* Zeroed is empty. */
struct pf_nested_values {
    struct pf_dict spellings;        /* the values as the file has them, */
    PF_LIST(struct pf_token) tokens; /* and their tokens, by id less 1 */
    struct pf_dict patterns;         /* sound values, with a digit or two for each number */
    struct pf_buffer pattern;
};

/* Call when the arena of the tokens was cleared. */
void pf_nested_values_forget(struct pf_nested_values *values);

/* Reads the string, array or object at the start of `text`. Returns its end, or NULL. */
const char *pf_read_nested(struct pf_nested_values *values, struct pf_json *json,
                           struct pf_slice text, struct pf_token *token);
