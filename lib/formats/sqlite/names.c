#include "formats/sqlite/names.h"

#include <ctype.h>

#include "base/number.h"

static struct pf_slice up_to(struct pf_slice text, const char *mark)
{
    const char *found = pf_slice_find(text, mark);
    return found ? pf_slice_between(text.bytes, found) : text;
}

struct pf_slice pf_split_torch_range(struct pf_label *label)
{
    static const char sizes[] = ", sizes = ";
    struct pf_slice whole = label->name, notes = whole;
    bool has_sequence = false;
    for (const char *comma; (comma = memchr(notes.bytes, ',', notes.size));) {
        notes = pf_slice_from(notes, (size_t)(comma - notes.bytes));
        has_sequence = pf_slice_starts(notes, ", seq = ");
        if (has_sequence || pf_slice_starts(notes, ", op_id = ") || pf_slice_starts(notes, sizes)) {
            label->name.size -= notes.size;
            break;
        }
        notes = pf_slice_from(notes, 1);
    }
    if (label->name.size == whole.size)
        return pf_slice_of("");
    /* The ranges of record_function(), such as FSDP::pre_forward, carry the same notes. */
    if (has_sequence || (islower((unsigned char)*whole.bytes) && pf_slice_find(label->name, "::")))
        label->cat = pf_slice_of("cpu_op");
    notes = pf_slice_from(notes, up_to(notes, sizes).size);
    return pf_slice_take(&notes, sizes) ? up_to(notes, ", input_op_ids = ") : notes;
}

/* Nsight Systems ends a call's name in the version that brought it: cudaFree_v3020. */
static struct pf_slice without_version(struct pf_slice name)
{
    struct pf_slice stem = pf_without_last_digits(name);
    return pf_slice_ends(stem, "_v") ? (struct pf_slice){stem.bytes, stem.size - 2} : name;
}

/* Nsight Systems has these in one table with locks, sleeps and polls. */
static bool is_file_call(struct pf_slice name)
{
    return pf_starts_with_any(name, PF_WORDS("read", "write", "pread", "pwrite", "open", "fopen",
                                             "fread", "fwrite", "fget", "fput", "fflush", "fclose",
                                             "fsync", "fdatasync", "lseek", "fseek", "stat",
                                             "fstat", "lstat", "ftruncate", "close", "creat"));
}

struct pf_meaning pf_sql_meaning(struct pf_label label)
{
    if (pf_slice_is(label.cat, "os_runtime"))
        return (struct pf_meaning){.class = is_file_call(label.name) ? "io" : NULL};
    if (pf_slice_is(label.cat, "cuda_graph"))
        label.cat = pf_slice_of("kernel");
    if (pf_slice_is(label.cat, "cuda_runtime"))
        label.name = without_version(label.name);
    struct pf_meaning meaning = pf_interpret(&pf_kineto, label, PF_LANE_HOST);
    if (pf_slice_starts(label.name, "MPI_")) /* older versions trace MPI through NVTX */
        meaning.region = PF_NO_REGION;
    return meaning;
}
