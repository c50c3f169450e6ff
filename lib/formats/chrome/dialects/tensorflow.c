/* TensorFlow's timeline, where each stream is a process: /device:GPU:0/stream:12 Compute. */
#include "formats/chrome/dialects/dialect.h"

static struct pf_site locate_process(struct pf_slice name)
{
    const char *gpu = memmem(name.bytes, name.size, "GPU:", 4);
    gpu = gpu ? gpu : memmem(name.bytes, name.size, "gpu:", 4);
    struct pf_slice rest, number;
    int64_t device;
    if (!gpu)
        return (struct pf_site){0};
    rest = pf_slice_from(name, (size_t)(gpu - name.bytes) + 4);
    pf_slice_split(&rest, '/', &number);
    if (!rest.bytes || !pf_parse_integer(number, &device) || device < 0)
        return (struct pf_site){0};
    /* Each kernel and copy is written a second time in one of these. */
    if (pf_starts_with_any(rest, PF_WORDS("stream:all", "memcpy")))
        return (struct pf_site){.lane = PF_LANE_DERIVED};
    return (struct pf_site){pf_slice_starts(rest, "stream:") ? PF_LANE_DEVICE : PF_LANE_HOST,
                            device};
}

static bool recognises(const struct pf_event *event)
{
    return locate_process(pf_stated_process_name(event)).lane != PF_LANE_HOST;
}

static struct pf_meaning interpret(struct pf_label label, enum pf_lane_kind lane)
{
    if (lane != PF_LANE_DEVICE)
        return (struct pf_meaning){.is_range = lane == PF_LANE_DERIVED};
    if (pf_holds_any(label.name, PF_WORDS("MEMCPY", "Memcpy", "MEMSET", "Memset")))
        return (struct pf_meaning){.class = "memory"};
    if (pf_starts_with_any(label.name, PF_WORDS("Nccl", "nccl")))
        return (struct pf_meaning){.class = "comm", .collective = pf_collective_in(label.name)};
    return (struct pf_meaning){.class = "compute"};
}

const struct pf_dialect pf_tensorflow = {
    .recognises = recognises, .interpret = interpret, .locate_process = locate_process};
