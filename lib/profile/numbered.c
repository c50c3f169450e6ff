#include "profile/numbered.h"

#include "base/number.h"
#include "record/builder.h"
#include "record/entry.h"

struct pf_slice pf_unnumbered(struct pf_slice name)
{
    struct pf_slice stem = pf_without_last_digits(name);
    return pf_slice_ends(stem, "#") ? stem : name;
}

/* The entry of a label and that of a path both end with the name. */
static size_t digits_of(const struct pf_entries *entries, enum pf_column column, size_t id)
{
    struct pf_slice name = column == PF_COLUMN_LABEL ? pf_decode_label(pf_entry(entries, id)).name
                                                     : pf_decode_path(entries, id).name;
    return name.size - pf_unnumbered(name).size;
}

static struct pf_batch *unnumber(struct pf_batch *batch, enum pf_column column)
{
    const struct pf_entries *entries = &batch->dicts[column];
    size_t first = 1;
    while (first < entries->count && !digits_of(entries, column, first))
        first++;
    if (first >= entries->count)
        return batch;

    struct pf_builder *scratch = pf_scratch_builder();
    for (size_t id = 1; id < entries->count; id++) {
        struct pf_slice entry = pf_entry(entries, id);
        size_t digits = digits_of(entries, column, id);
        scratch->entry.size = 0;
        pf_append(&scratch->entry, (struct pf_slice){entry.bytes, entry.size - digits});
        pf_append_string(&scratch->entry, digits ? "N" : "");
        pf_dict_append(&scratch->dicts[column], pf_buffer_slice(&scratch->entry));
    }
    return pf_batch_with_dict(batch, column, &scratch->dicts[column]);
}

struct pf_batch *pf_batch_unnumbered(struct pf_batch *batch)
{
    return unnumber(unnumber(batch, PF_COLUMN_LABEL), PF_COLUMN_CALLER);
}
