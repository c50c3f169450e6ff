/* A tool's options. One table gives their parsing, --help, the man page and shell completion. */
#pragma once

#include "base/memory.h"

struct pf_option {
    char letter; /* 0 if it has only the long name */
    const char *name;
    /* NULL for a flag. A word in capitals, or the choices themselves: "tsv|csv". One in brackets
     * may be left out: see pf_take_word_if(). */
    const char *argument;
    void (*set)(const struct pf_option *option, const char *text);
    void *target;
    const char *help; /* a phrase, with any default in parentheses */
};

typedef PF_LIST(const char *) pf_strings;

/* The usual setters, each with the type of its target. */
void pf_set_flag(const struct pf_option *option, const char *text);    /* bool */
void pf_set_string(const struct pf_option *option, const char *text);  /* const char * */
void pf_add_to_list(const struct pf_option *option, const char *text); /* const char *: "a,b" */
void pf_add_string(const struct pf_option *option, const char *text);  /* pf_strings */
void pf_set_integer(const struct pf_option *option, const char *text); /* int64_t, from 0 */
void pf_set_count(const struct pf_option *option, const char *text);   /* size_t, from 1 */
void pf_set_real(const struct pf_option *option, const char *text);    /* double, above 0 */
void pf_set_percent(const struct pf_option *option, const char *text); /* double: 5% is 0.05 */
void pf_set_duration(const struct pf_option *option,
                     const char *text);                             /* int64_t ns; needs a unit */
void pf_set_size(const struct pf_option *option, const char *text); /* size_t bytes */

/* As pf_set_string(), but refuses a repeat, from which a user would expect several results. */
void pf_set_string_once(const struct pf_option *option, const char *text);

/* For a setter of your own. `wanted` completes "--name takes". */
_Noreturn void pf_reject(const struct pf_option *option, const char *text, const char *wanted);

/* For the setter of an argument that may be left out, whose `text` is NULL unless it came after
 * "=". Takes the next word if `is_argument` accepts it, and else gives NULL. */
const char *pf_take_word_if(bool is_argument(const char *word));

/* Applies the options in `argv`, and returns the place of the first operand. `options` ends in a
 * zeroed row. */
int pf_parse_options(const struct pf_option *options, int argc, char **argv);
