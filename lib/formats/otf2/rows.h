/* Writes one rank's events straight into the columns of batches. */
#pragma once

#include "formats/import.h"
#include "record/entry.h"
#include "record/rows.h"

/* The fields that follow a row's args: see record/message_fields.h. */
enum pf_otf2_field {
    PF_OTF2_DEVICE,
    PF_OTF2_CLASS,
    PF_OTF2_BYTES,
    PF_OTF2_SRC,
    PF_OTF2_DST,
    PF_OTF2_TAG,
    PF_OTF2_ROOT,
    PF_OTF2_COMM_NAME,
    PF_OTF2_MESSAGE,
    PF_OTF2_POSTED,
    PF_OTF2_COMPLETES,
    PF_OTF2_ENDS,
    PF_OTF2_COLLECTIVE,
    PF_OTF2_GROUP_NAME,
    PF_OTF2_SEQUENCE,
    PF_OTF2_GROUP_SIZE,
    PF_OTF2_RECEIVES_NOTHING,
    PF_OTF2_CORRELATION,
    PF_OTF2_FIELDS,
};

/* Names and texts are remembered by their address, so all but PF_OTF2_COMPLETES must last. */
struct pf_otf2_fields {
    unsigned present; /* a bit for each; the other values need not be set */
    union {
        int64_t number;
        struct pf_slice text;
    } values[PF_OTF2_FIELDS];
};

PF_INLINE void pf_otf2_set(struct pf_otf2_fields *fields, enum pf_otf2_field field, int64_t number)
{
    fields->present |= 1U << field;
    fields->values[field].number = number;
}

PF_INLINE void pf_otf2_set_text(struct pf_otf2_fields *fields, enum pf_otf2_field field,
                                struct pf_slice text)
{
    fields->present |= 1U << field;
    fields->values[field].text = text;
}

struct pf_otf2_arg {
    struct pf_slice key, text;
    struct pf_value value; /* of a text, only the type */
};

struct pf_otf2_row {
    unsigned kind; /* with its flags */
    struct pf_label label;
    int64_t ts, dur;
    const struct pf_otf2_fields *fields; /* may be NULL */
    const struct pf_otf2_arg *args;      /* no two of one key */
    size_t arg_count;
};

/* Set `import`; the rest starts zeroed. */
struct pf_otf2_rows {
    struct pf_import *import;
    /* private */
    struct pf_builder builder;
    struct pf_rows decoder;
    int64_t tid;
};

void pf_otf2_rows_start_thread(struct pf_otf2_rows *rows, int64_t tid);
void pf_otf2_rows_add(struct pf_otf2_rows *rows, const struct pf_otf2_row *row);

/* Puts the last batch, and releases `rows`. */
void pf_otf2_rows_finish(struct pf_otf2_rows *rows);
