/* A filter that drops metadata, such as a thread's name or step, passes it on inside a mark. No
 * tool counts or lists a mark, yet a picture or an export can still label the spans that remain. */
#pragma once

#include "record/mark.h"

/* Metadata that stands for a member beside traceEvents, and so describes the whole file. */
static inline bool pf_is_file_metadata(const struct pf_record *record)
{
    return record->kind == PF_META && (pf_text_is(record->name, "deviceProperties") ||
                                       pf_text_is(record->name, "distributedInfo"));
}

/* Puts a mark in place of `dropped`, if that is metadata such as thread_name, or a step. */
void pf_put_hidden_meta(struct pf_consumer *out, const struct pf_record *dropped);

/* Unpacks such a mark into the PF_META record, with its track in `pool` and its fields borrowed
 * from the mark. For any other record it returns false, and leaves `meta` as it is. */
bool pf_read_hidden_meta(const struct pf_record *mark, struct pf_pool *pool,
                         struct pf_record *meta);
