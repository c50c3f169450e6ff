/* What the reader and the writer of Trace Event JSON agree on. */
#pragma once

#include "record/record.h"

/* The first bytes of pf's own export, by which a folder's listing leaves it out. */
#define PF_EXPORT_SIGNATURE "{\"exportedBy\":\"pf\""

/* Metadata that stands for a member beside traceEvents, and so describes the whole file. */
static inline bool pf_is_file_metadata(const struct pf_record *record)
{
    return record->kind == PF_META && (pf_text_is(record->name, "deviceProperties") ||
                                       pf_text_is(record->name, "distributedInfo"));
}
