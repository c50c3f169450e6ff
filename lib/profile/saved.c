#include "profile/saved.h"

/* The place after the last of the hidden fields, or 0 unless it has them all in a row. */
static size_t find_end(const struct pf_schema *schema)
{
    struct pf_slice rest = pf_slice_of(PF_SAVED_FIGURES "," PF_SAVED_LABELS), name;
    pf_slice_split(&rest, ',', &name);
    size_t end = (size_t)(pf_schema_find(schema, name) + 1);
    while (end && pf_slice_split(&rest, ',', &name))
        if (end == schema->count || !pf_slice_equal(pf_text_slice(schema->names[end++]), name))
            return 0;
    return end;
}

static bool has_some(const struct pf_schema *schema)
{
    for (struct pf_slice rest = pf_slice_of(PF_SAVED_FIGURES "," PF_SAVED_LABELS), name;
         pf_slice_split(&rest, ',', &name);)
        if (pf_schema_find(schema, name) >= 0)
            return true;
    return false;
}

void pf_fail_altered(void)
{
    pf_fail("a row of a saved profile was altered, so it cannot be merged; save it anew with "
            "pf-reduce -b, and change rows only after the last merge");
}

static const struct pf_text *text_of(struct pf_value value)
{
    if (value.type != PF_TEXT)
        pf_fail_altered();
    return value.text;
}

bool pf_read_saved_row(struct pf_saved_layout *layout, const struct pf_record *row,
                       struct pf_saved_row *saved)
{
    if (layout->schema != row->schema->atom.serial) {
        *layout = (struct pf_saved_layout){row->schema->atom.serial, find_end(row->schema), {0}};
        if (!layout->end && has_some(row->schema))
            pf_fail_altered();
    }
    if (!layout->end)
        return false;
    const struct pf_value *labels = row->values + layout->end - PF_SAVED_LABEL_COUNT;
    saved->figures = pf_text_slice(text_of(labels[-1]));
    saved->is_like_last = true;
    for (size_t i = 0; i < PF_SAVED_LABEL_COUNT; i++) {
        const struct pf_text *label = text_of(labels[i]);
        saved->labels[i] = label->bytes;
        saved->is_like_last &= layout->labels[i] == label->atom.serial;
        layout->labels[i] = label->atom.serial;
    }
    return true;
}
