/* The trace_view.json of Ascend's profilers. Its host events are PyTorch's. Device work has no
 * category, and the names of processes may come last, so it is known by its args and names. */
#include "formats/chrome/dialects/dialect.h"

enum { DEVICE_BITS = 5 }; /* the low ones of a pid; the host's pid and the lane lie above */

static bool is_task(const struct pf_event *event)
{
    return pf_has_any_arg(event, PF_WORDS("Task Type")) &&
           pf_has_any_arg(event, PF_WORDS("Physic Stream Id", "Stream Id"));
}

static bool is_collective(const struct pf_event *event)
{
    return pf_slice_starts(pf_member_text(event, PF_ROLE_NAME), "hcom_") &&
           !pf_member_text(event, PF_ROLE_CAT).size;
}

static bool recognises(const struct pf_event *event)
{
    return is_task(event) || is_collective(event) ||
           pf_is_any(pf_member_text(event, PF_ROLE_CAT), PF_WORDS("async_npu", "HostToDevice")) ||
           pf_is_any(pf_stated_process_name(event),
                     PF_WORDS("Ascend Hardware", "CANN", "Overlap Analysis"));
}

static struct pf_site locate_event(const struct pf_event *event)
{
    uint64_t pid = 0;
    if (!is_task(event) && !is_collective(event))
        return (struct pf_site){0};
    (void)pf_token_count(pf_event_member(event, PF_ROLE_PID), &pid);
    return (struct pf_site){PF_LANE_DEVICE, (int64_t)(pid % (1 << DEVICE_BITS))};
}

/* The 503 of hcom_allReduce__503_98_1. */
static struct pf_slice group_in(struct pf_slice name)
{
    const char *start = memmem(name.bytes, name.size, "__", 2);
    return start ? (struct pf_slice){start + 2, strcspn(start + 2, "_")} : (struct pf_slice){0};
}

static struct pf_meaning device_work(struct pf_slice name)
{
    if (pf_slice_starts(name, "hcom_"))
        return (struct pf_meaning){
            .class = "comm", .collective = pf_collective_in(name), .group = group_in(name)};
    if (pf_is_any(name, PF_WORDS("EVENT_WAIT", "NOTIFY_WAIT", "NOTIFY_WAIT_SQE", "Notify Wait")))
        return (struct pf_meaning){.is_range = true};
    bool copies = pf_starts_with_any(name, PF_WORDS("MEMCPY", "MEMSET", "SDMA", "PCIE_DMA"));
    return (struct pf_meaning){.class = copies ? "memory" : "compute"};
}

static struct pf_meaning interpret(struct pf_label label, enum pf_lane_kind lane)
{
    if (lane == PF_LANE_DEVICE)
        return device_work(label.name);
    /* The process Overlap Analysis sums up the device's work under these names. */
    if (!label.cat.size && pf_is_any(label.name, PF_WORDS("Computing", "Communication", "Free",
                                                          "Communication(Not Overlapped)")))
        return (struct pf_meaning){.is_range = true};
    if (pf_is_any(label.cat, PF_WORDS("async_npu", "async_task_queue", "HostToDevice")))
        return (struct pf_meaning){.has_file_ids = true};
    return pf_kineto.interpret(label, lane);
}

const struct pf_dialect pf_ascend = {.extends = &pf_kineto,
                                     .recognises = recognises,
                                     .interpret = interpret,
                                     .locate_event = locate_event};
