/* What a fuzz target needs. libFuzzer drives it under `make fuzz`, and replay.c in the tests. */
#pragma once

#include "formats/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* False if `work` ended in pf_fail() or pf_misuse(), which is no finding. What it held is lost. */
bool fuzz_survives(void (*work)(void *context), void *context);

/* Does work that has survived once more, on three threads. No jump could leave those, and a refusal
 * that hangs on their count is a finding, so this aborts at one. */
void fuzz_on_threads(void (*work)(void *context), void *context);

/* Reads `input` as one file of that format, and puts its mark. */
void fuzz_import(const struct pf_format *format, struct pf_import_options options,
                 struct pf_slice input, struct pf_consumer *out);

/* A whole target: the reader must refuse `input`, or give a stream that reads back. */
void fuzz_reader(const struct pf_format *format, struct pf_slice input);

/* Takes records, and writes each as text so that all of it is touched. Release with pf_close(). */
struct pf_consumer *fuzz_drain(void);

static inline struct pf_slice fuzz_slice(const uint8_t *data, size_t size)
{
    return (struct pf_slice){(const char *)data, size};
}
