/* Numbers in expressions. A time counts as its microseconds, but stays exact, and stays a time
 * where that makes sense. What has no answer, such as a division by zero, is PF_NONE. */
#pragma once

#include "record/value.h"

/* `operation` is one of + - * / % ^. A text such as "12" counts as its number. */
struct pf_value pf_calculate(char operation, struct pf_value a, struct pf_value b);

/* As memcmp() does. Both are numbers. */
int pf_compare_numbers(struct pf_value a, struct pf_value b);

/* A time in microseconds. */
double pf_plain_real(struct pf_value number);

/* PF_NONE unless it is finite. */
struct pf_value pf_finite_real(double real);

/* Without its fraction; of a time, the whole microseconds. */
struct pf_value pf_whole_part(struct pf_value number);
