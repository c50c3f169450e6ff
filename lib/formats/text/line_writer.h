/* What the writers of a line for each record share. Once a line no longer depends on those before
 * it, batches are written to memory on the workers, each by a copy of the writer. */
#pragma once

#include "io/sink.h"
#include "record/rows.h"

struct pf_line_writer;

typedef struct pf_line_writer *pf_writer_copier(const struct pf_line_writer *writer,
                                                struct pf_sink *sink);

/* Make this the first member of a writer. */
struct pf_line_writer {
    struct pf_consumer consumer; /* the writer sets `put` and `close` */
    struct pf_sink *sink;
    pf_writer_copier *_Atomic copy; /* the writer sets it once copies would write as it does */
    /* private */
    bool has_events; /* since the last file ended */
    struct pf_rows rows;
    struct pf_line_writer **copies; /* by thread */
};

void pf_line_writer_init(struct pf_line_writer *writer, struct pf_sink *sink);
void pf_line_writer_release(struct pf_line_writer *writer);

/* Whether a record is one to print. Text cannot carry marks, so this fails at one that corrects
 * events which were printed. */
bool pf_admit_to_text(struct pf_line_writer *writer, const struct pf_record *record);
