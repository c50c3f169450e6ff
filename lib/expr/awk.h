/* The system's awk over records. It gets a line for each, of the fields that the program names. */
#pragma once

#include "record/record.h"

struct pf_awk_options {
    const char *command; /* which awk */
    const char *program;
    const char *const *variables; /* each NAME=VALUE */
    size_t variable_count;
    int output;
};

struct pf_awk;

/* `options` must outlive it. awk starts at the first record, which shows what the fields are. */
struct pf_awk *pf_awk_new(const struct pf_awk_options *options);

/* False once awk has stopped reading, as after `exit`. */
bool pf_awk_put(struct pf_awk *awk, const struct pf_record *record);

/* The pf_late_fact bits that would change what awk was given. */
unsigned pf_awk_relies_on(const struct pf_awk *awk);

/* Lets awk run its END, and returns its status. Also releases `awk`. */
int pf_awk_finish(struct pf_awk *awk);
