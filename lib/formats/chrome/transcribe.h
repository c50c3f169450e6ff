/* Events to the rows of a batch.
 *
 * The thread that reads a file transcribes in turn: it knows all earlier events, and acts on what
 * an event states about later ones. A worker transcribes ahead of its turn, on a copy of the
 * document, and gives up at such an event. Where it does not give up, both come to the same bytes.
 */
#pragma once

#include "formats/chrome/scan.h"
#include "formats/chrome/trace.h"

struct pf_transcriber;

/* Each thread has one, which this empties. */
struct pf_transcriber *pf_transcriber_begin(struct pf_trace *trace);
/* Puts the rows so far. */
void pf_transcriber_flush(struct pf_transcriber *transcriber);

struct pf_scanner *pf_transcriber_scanner(struct pf_transcriber *transcriber);

/* The event has a ph, and lies at `offset` in the file. */
void pf_transcribe_event(struct pf_transcriber *transcriber, const struct pf_event *event,
                         uint64_t offset);

/* Takes sound events from the start of `text` for as long as only commas and space lie between
 * them. Returns the size up to the end of the last. */
size_t pf_transcribe_series(struct pf_transcriber *transcriber, struct pf_slice text,
                            uint64_t offset);

/* False unless all of `text` is such a series, and states nothing. It may set what the document's
 * clock has seen. `last` is the file's last time so far. */
bool pf_transcribe_ahead(const struct pf_import_options *options, struct pf_document *document,
                         int64_t last, struct pf_slice text, struct pf_transcript *transcript);
