#include "record/atom.h"

#include <stdatomic.h>

const struct pf_schema pf_no_fields;

uint64_t pf_new_atom_base(void)
{
    static _Atomic uint64_t count;
    return (atomic_fetch_add(&count, 1) + 1) * PF_ATOMS_PER_BASE;
}

void pf_append_path(struct pf_buffer *buffer, const struct pf_path *path)
{
    size_t size = path->depth;
    for (const struct pf_path *step = path; step; step = step->parent)
        size += step->name->size;
    char *end = pf_buffer_room(buffer, size) + size;
    for (const struct pf_path *step = path; step; step = step->parent) {
        end -= step->name->size;
        memcpy(end, step->name->bytes, step->name->size);
        if (step->parent)
            *--end = ';';
    }
    buffer->size += size;
}

void pf_fail_too_deep(void)
{
    pf_fail("calls nest deeper than the limit of %d", PF_DEPTH_LIMIT);
}

void pf_limit_fields(size_t count)
{
    if (count > PF_FIELD_LIMIT)
        pf_fail("a record has more fields than the limit of %d", PF_FIELD_LIMIT);
}

ptrdiff_t pf_schema_find(const struct pf_schema *schema, struct pf_slice name)
{
    for (size_t i = 0; i < schema->count; i++)
        if (pf_slice_equal(pf_text_slice(schema->names[i]), name))
            return (ptrdiff_t)i;
    return -1;
}
