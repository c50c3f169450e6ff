/* What names a thread or process or bounds its step, on its way past a filter that dropped it. As a
 * mark it is not counted, listed or summed, yet a picture or an export can still label what is
 * left. */
#pragma once

#include "record/mark.h"

/* Puts a mark in place of `dropped`, if that is metadata such as thread_name, or a step. */
void pf_put_hidden_meta(struct pf_consumer *out, const struct pf_record *dropped);

/* Gives back the PF_META record, or false for any other than such a mark. Its track is in `pool`,
 * and its own fields, among which are the args, are borrowed from the mark. */
bool pf_read_hidden_meta(const struct pf_record *mark, struct pf_pool *pool,
                         struct pf_record *meta);
