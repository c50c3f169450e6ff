#include "import/formats.h"

static bool recognises(const char *path, struct pf_slice start)
{
    (void)path;
    (void)start;
    return false;
}

static void read_file(struct pf_import *import)
{
    pf_fail("%s: the table reader is not written yet", import->facts.file);
}

const struct pf_format pf_table_format = {
    .name = "table", .recognises = recognises, .read = read_file};
