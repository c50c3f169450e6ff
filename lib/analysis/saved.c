#include "analysis/saved.h"

static size_t find_end(const struct pf_shape *shape)
{
    struct pf_slice rest = pf_slice_of(PF_SAVED_FIGURES "," PF_SAVED_LABELS), name;
    pf_slice_split(&rest, ',', &name);
    size_t end = (size_t)(pf_shape_find(shape, name) + 1);
    while (end && pf_slice_split(&rest, ',', &name))
        if (end == shape->count || !pf_slice_equal(pf_text_slice(shape->names[end++]), name))
            return 0;
    return end;
}

bool pf_read_saved_row(struct pf_saved_layout *layout, const struct pf_record *row,
                       struct pf_saved_row *saved)
{
    if (layout->shape != row->shape->atom.serial)
        *layout = (struct pf_saved_layout){row->shape->atom.serial, find_end(row->shape), {0}};
    if (!layout->end)
        return false;
    const struct pf_value *labels = row->values + layout->end - PF_SAVED_LABEL_COUNT;
    if (labels[-1].type != PF_TEXT)
        return false;
    saved->figures = pf_text_slice(labels[-1].text);
    saved->is_like_last = true;
    for (size_t i = 0; i < PF_SAVED_LABEL_COUNT; i++) {
        if (labels[i].type != PF_TEXT)
            return false;
        saved->labels[i] = labels[i].text->bytes;
        saved->is_like_last &= layout->labels[i] == labels[i].text->atom.serial;
        layout->labels[i] = labels[i].text->atom.serial;
    }
    return true;
}
