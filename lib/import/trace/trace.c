#include "import/formats.h"

static bool recognises(const char *path, struct pf_slice start)
{
    (void)path;
    (void)start;
    return false;
}

static void read_file(struct pf_import *import)
{
    pf_fail("%s: the trace reader is not written yet", import->facts.file);
}

const struct pf_format pf_trace_format = {
    .name = "trace", .recognises = recognises, .read = read_file};
