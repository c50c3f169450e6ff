/* PyTorch's profiler, on CUDA, ROCm and MTIA. The capitalised categories are those of 2021. */
#include "formats/chrome/dialects/dialect.h"
#include "record/short_name.h"

static bool recognises(const struct pf_event *event)
{
    return pf_is_any(pf_member_text(event, PF_ROLE_CAT),
                     PF_WORDS("cpu_op", "user_annotation", "python_function", "cuda_runtime",
                              "cuda_driver", "cuda_sync", "kernel", "gpu_memcpy", "gpu_memset",
                              "gpu_user_annotation", "mtia_runtime", "mtia_ccp_events", "ac2g")) ||
           pf_has_any_arg(event, PF_WORDS("External id", "external id", "Op count")) ||
           (pf_has_any_arg(event, PF_WORDS("correlation")) &&
            pf_has_any_arg(event, PF_WORDS("stream"))) ||
           pf_is_any(pf_member_text(event, PF_ROLE_NAME),
                     PF_WORDS("deviceProperties", "distributedInfo"));
}

/* A device is a process, whose pid is its number. */
static void derive_device(const struct pf_event *event, struct pf_own_fields *own)
{
    uint64_t pid = 0;
    (void)pf_token_count(pf_event_member(event, PF_ROLE_PID), &pid);
    if (pf_own_get(own, PF_OWN_DEVICE).type == PF_NONE)
        pf_own_set(own, PF_OWN_DEVICE, pf_integer(pid));
}

static void derive_stream(const struct pf_event *event, struct pf_own_fields *own)
{
    if (pf_slice_starts(pf_token_slice(pf_event_arg(event, "name")), "stream "))
        derive_device(event, own);
}

/* By the names of c10::ScalarType; 0 for any other. */
static unsigned element_size(struct pf_slice type)
{
    if (pf_is_any(type, PF_WORDS("Byte", "Char", "Bool")) || pf_slice_starts(type, "Float8_"))
        return 1;
    if (pf_is_any(type, PF_WORDS("Short", "UInt16", "Half", "BFloat16")))
        return 2;
    if (pf_is_any(type, PF_WORDS("Int", "UInt32", "Float", "ComplexHalf")))
        return 4;
    if (pf_is_any(type, PF_WORDS("Long", "UInt64", "Double", "ComplexFloat")))
        return 8;
    return pf_slice_is(type, "ComplexDouble") ? 16 : 0;
}

static void derive_kernel(const struct pf_event *event, struct pf_own_fields *own)
{
    derive_device(event, own);
    if (pf_own_get(own, PF_OWN_COLLECTIVE).type == PF_NONE)
        return;
    bool gathers = pf_slice_is(pf_token_slice(&own->tokens[PF_OWN_COLLECTIVE]), "allgather");
    const char *key = gathers ? "Out msg nelems" : "In msg nelems";
    unsigned size = element_size(pf_token_slice(pf_event_arg(event, "dtype")));
    uint64_t count;
    if (size && pf_token_count(pf_event_arg(event, key), &count))
        pf_own_set(own, PF_OWN_BYTES, pf_integer((pf_int)count * size));
}

static struct pf_meaning copy(void)
{
    static const struct pf_feed feeds[] = {{"device", PF_OWN_DEVICE},
                                           {"correlation", PF_OWN_CORRELATION},
                                           {"bytes", PF_OWN_BYTES},
                                           {"size", PF_OWN_BYTES}, /* MTIA's */
                                           {0}};
    return (struct pf_meaning){
        .may_be_untimed = true, .class = "memory", .feeds = feeds, .derive = derive_device};
}

static struct pf_meaning kernel(struct pf_slice full_name)
{
    static const struct pf_feed feeds[] = {{"device", PF_OWN_DEVICE},
                                           {"correlation", PF_OWN_CORRELATION},
                                           {"Collective name", PF_OWN_COLLECTIVE},
                                           {"Process Group Name", PF_OWN_GROUP},
                                           {"Seq", PF_OWN_SEQUENCE},
                                           {"Group size", PF_OWN_GROUP_SIZE},
                                           {0}};
    if (pf_starts_with_any(
            full_name, PF_WORDS("dma_", "__amd_rocclr_copy", "__amd_rocclr_fill", "MEMORY_COPY_")))
        return copy();
    struct pf_meaning meaning = {
        .may_be_untimed = true, .class = "compute", .feeds = feeds, .derive = derive_kernel};
    struct pf_buffer scratch = {0};
    /* Template arguments and parameters may name anything. */
    struct pf_slice name = pf_short_name(full_name, &scratch);
    if (pf_holds_any(name, PF_WORDS("cross_device_reduce"))) { /* vLLM's */
        meaning.class = "comm";
        meaning.collective = "allreduce";
    } else if (pf_holds_any(name, PF_WORDS("nccl", "rccl", "hccl", "msccl", "hcom_", "multimem_",
                                           "_shot_all_reduce"))) {
        meaning.class = "comm";
        meaning.collective = pf_collective_in(name);
    }
    free(scratch.bytes);
    return meaning;
}

/* In <built-in method item of Tensor object at 0x7f00a0>, it differs by rank and run. */
static struct pf_slice address_in(struct pf_slice name)
{
    static const char lead[] = " at 0x";
    const char *start = memmem(name.bytes, name.size, lead, strlen(lead));
    size_t size = start ? strlen(lead) + strspn(start + strlen(lead), "0123456789abcdefABCDEF") : 0;
    return (struct pf_slice){start, size && start[size] == '>' ? size : 0};
}

/* An operator of the backward pass names the thread that ran its forward one. */
static void derive_operator(const struct pf_event *event, struct pf_own_fields *own)
{
    uint64_t forward_thread;
    struct pf_value number = pf_own_get(own, PF_OWN_FORWARD);
    if (number.type != PF_NONE &&
        pf_token_count(pf_event_arg(event, "Fwd thread id"), &forward_thread) && forward_thread) {
        own->present &= ~(1U << PF_OWN_FORWARD);
        pf_own_set(own, PF_OWN_BACKWARD, number);
    }
}

static enum pf_region region_of(struct pf_label label)
{
    if (pf_slice_is(label.cat, "python_function"))
        return pf_slice_starts(label.name, "nn.Module: ") ? PF_REGION_MODULE : PF_NO_REGION;
    if (!pf_is_any(label.cat, PF_WORDS("cpu_op", "user_annotation", "Operator")))
        return PF_NO_REGION;
    if (pf_slice_starts(label.name, "ProfilerStep#"))
        return PF_REGION_STEP;
    return pf_slice_is(label.cat, "user_annotation") ? PF_REGION_ANNOTATION : PF_REGION_OPERATOR;
}

static struct pf_meaning host_call(struct pf_label label)
{
    static const struct pf_feed of_collective[] = {{"Process Group Name", PF_OWN_GROUP},
                                                   {"Seq", PF_OWN_SEQUENCE},
                                                   {"Input Dims", PF_OWN_SHAPES},
                                                   {0}};
    static const struct pf_feed of_operator[] = {
        {"Input Dims", PF_OWN_SHAPES}, {"Sequence number", PF_OWN_FORWARD}, {0}};
    struct pf_slice name = label.name;
    struct pf_meaning meaning = {.region = region_of(label), .cut = address_in(name)};
    if (pf_starts_with_any(name, PF_WORDS("nccl:", "rccl:", "hccl:", "xccl:"))) {
        meaning.queues = pf_collective_in(name);
        meaning.feeds = of_collective;
    } else if (pf_slice_starts(name, "gloo:")) { /* it runs on the host */
        meaning.class = "comm";
        meaning.collective = pf_collective_in(name);
        meaning.feeds = of_collective;
    } else if (pf_slice_is(name, "record_param_comms")) {
        meaning.feeds = of_collective;
    } else if (meaning.region == PF_REGION_OPERATOR) {
        meaning.feeds = of_operator;
        meaning.derive = derive_operator;
    } else if (pf_slice_is(name, "thread_name")) {
        meaning.derive = derive_stream;
    }
    return meaning;
}

/* Sets nothing for the -1 that stands for "none", which some versions write unsigned. */
static void set_id(struct pf_own_fields *own, enum pf_own_field field, const struct pf_token *arg)
{
    uint64_t id;
    if (pf_token_count(arg, &id) && id != UINT32_MAX)
        pf_own_set(own, field, pf_integer(id));
}

static void derive_wait(const struct pf_event *event, struct pf_own_fields *own)
{
    struct pf_slice kind = pf_member_text(event, PF_ROLE_NAME);
    const char *stream = pf_slice_is(kind, "Stream Sync") ? "stream" : "wait_on_stream";
    set_id(own, PF_OWN_CORRELATION, pf_event_arg(event, "correlation"));
    set_id(own, PF_OWN_AWAITED_STREAM, pf_event_arg(event, stream));
    set_id(own, PF_OWN_AWAITED_EVENT, pf_event_arg(event, "wait_on_cuda_event_record_corr_id"));
    /* An event that was recorded before the trace began has no stream, and so tells nothing. */
    if (pf_slice_is(kind, "Context Sync") || pf_own_get(own, PF_OWN_AWAITED_STREAM).type != PF_NONE)
        pf_own_set_string(own, PF_OWN_WAITER,
                          pf_slice_is(kind, "Stream Wait Event") ? "stream" : "host");
}

/* A copy blocks even as MemcpyAsync, if the host's memory is pageable. */
static struct pf_meaning runtime_call(struct pf_slice name)
{
    static const struct pf_feed feeds[] = {{"correlation", PF_OWN_CORRELATION}, {0}};
    bool may_block = pf_holds_any(name, PF_WORDS("Synchronize", "Memcpy")) ||
                     pf_is_any(name, PF_WORDS("cudaFree", "hipFree"));
    return (struct pf_meaning){
        .may_be_untimed = true, .class = may_block ? "sync" : NULL, .feeds = feeds};
}

static struct pf_meaning interpret(struct pf_label label, enum pf_lane_kind lane)
{
    (void)lane;
    struct pf_slice cat = label.cat;
    if (pf_slice_is(cat, "cuda_sync"))
        return (struct pf_meaning){.is_range = true, .derive = derive_wait};
    /* A cuda_profiler_range has a kernel's name and counters, but not its times. */
    if (pf_is_any(cat,
                  PF_WORDS("gpu_user_annotation", "Trace", "overhead", "cuda_profiler_range")) ||
        (pf_slice_is(cat, "mtia_ccp_events") && pf_slice_is(label.name, "event_wait")))
        return (struct pf_meaning){.is_range = true};
    if (pf_is_any(cat, PF_WORDS("kernel", "Kernel", "mtia_ccp_events")))
        return kernel(label.name);
    if (pf_is_any(cat, PF_WORDS("gpu_memcpy", "gpu_memset", "Memcpy", "Memset")))
        return copy();
    if (pf_is_any(
            cat, PF_WORDS("cuda_runtime", "cuda_driver", "mtia_runtime", "xpu_runtime", "Runtime")))
        return runtime_call(label.name);
    if (pf_is_any(cat, PF_WORDS("ac2g", "fwdbwd", "async", "async_gpu", "async_cpu_to_gpu",
                                "forward_backward")))
        return (struct pf_meaning){.has_file_ids = true};
    return host_call(label);
}

const struct pf_dialect pf_kineto = {.recognises = recognises, .interpret = interpret};
