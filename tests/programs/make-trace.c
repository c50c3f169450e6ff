/* Writes the trace of an imaginary program, byte for byte in the style of a real producer. Each
 * thread runs steps of nested calls inside main. Equal options give equal bytes. */
#include <inttypes.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/units.h"
#include "cli/tool.h"

enum { CALLEES = 3, LEAVES = 6, STEP_SPANS = 100 };
enum { FIRST_PID = 108799, DATA_FILES = 168, TRANSFER = 40 * PF_MICROSECOND };
/* Thousandths of the time that the quickest rank needs. */
enum { QUICKEST = 1000, LAGGING = 1050, SLOW = 1500 };
#define EPOCH (INT64_C(1744611912981173) * PF_MICROSECOND)

enum role { MAIN, STEP, CALL, LEAF, COLLECTIVE };

/* The start or the end of a span. */
struct edge {
    int64_t ts, dur, id, parent;
    int thread, depth;
    unsigned function; /* or the number of the step */
    enum role role;
    bool is_end;
};

struct thread {
    int64_t clock, spans_left;
    unsigned steps;
    uint64_t random;
    PF_LIST(struct edge) edges; /* of the current step */
    size_t written;
};

struct producer {
    const char *name, *extension, *separator;
    bool is_parents_first, has_both_edges;
    int passes;
    void (*head)(void), (*event)(const struct edge *edge), (*tail)(void);
};

/* How regular the program is. A regular one flatters branch predictors and caches. */
struct variety {
    int depths;
    unsigned functions_per_depth;
    unsigned leaf_scales; /* a leaf lasts up to 2^N microseconds, for any N below this */
    unsigned burst;       /* the most edges that a thread passes before another has its turn */
};
static const struct variety regular = {8, 15, 9, 16}, varied = {7, 103, 18, 1}, *variety;

static const char *shape = "x", *folder;
static size_t spans = 1000, threads = 1, ranks = 1;
static int64_t seed = 1, slow_rank = -1;
static bool as_lines, is_shuffled, is_flat, is_distinct, is_varied, has_dynamic_shapes, compress;

static const struct producer *producer;
static struct pf_sink *sink;
static int rank, pid, pass;
static int64_t last_id;

#define PRINT(...) pf_append_format(&sink->buffer, __VA_ARGS__)
#define PICK(words, number) (words)[(number) % PF_COUNT(words)]

static unsigned scramble(int64_t a, int64_t b)
{
    return (unsigned)pf_hash_mix(pf_hash_mix((uint64_t)a, (uint64_t)seed), (uint64_t)b);
}

static unsigned draw(uint64_t *random, size_t below)
{
    return (unsigned)(scramble((int64_t)++ * random, 0) % below);
}

static void end_event(void)
{
    pf_append_string(&sink->buffer, as_lines ? "\n" : producer->separator);
    pf_sink_wrote(sink);
}

/* Tells apart the hundreds of functions that share a producer's few words. */
static void print_ending(unsigned function)
{
    static const char *const objects[] = {"",      "_ghost", "_x", "_faces",           "2d",
                                          "_halo", "_rhs",   "_v", "_boundary_layers", "_tile"};
    static const char *const variants[] = {"",
                                           "_impl",
                                           "_",
                                           "_async",
                                           "<3>",
                                           "_fused",
                                           "_backward",
                                           "_out",
                                           "64",
                                           "_batched",
                                           "<double>",
                                           "(int) const",
                                           "<std::complex<double>, Kokkos::LayoutRight, 4ul>"};
    pf_append_string(&sink->buffer, PICK(objects, function / 5));
    pf_append_string(&sink->buffer, PICK(variants, function / 5));
}

static void print_name(const struct edge *edge, const char *prefix, const char *name)
{
    pf_append_string(&sink->buffer, prefix);
    pf_append_string(&sink->buffer, name);
    if (is_varied && (edge->role == CALL || edge->role == LEAF))
        print_ending(edge->function);
    if (is_distinct)
        PRINT("_%" PRId64, edge->id);
}

static void open_array(void)
{
    PRINT("%s", as_lines ? "" : "[\n");
}

static void leave_open(void)
{
}

/* ---- PerfFlowAspect ---- */

static void perfflow_event(const struct edge *edge)
{
    static const char *const classes[] = {
        "Hydro::",        "Mesh::",       "mfem::Operator::", "Eos::",
        "Halo<double>::", "amg::Level::", "Remap::",          "ams::Surrogate::"};
    static const char *const files[] = {"hydro.cpp",     "src/mesh.cpp", "operator.cpp",
                                        "src/eos.cpp",   "halo.hpp",     "amg/level.cpp",
                                        "src/remap.cpp", "surrogate.hpp"};
    static const char *const methods[] = {
        "Mult",        "UpdateQuadrature", "assemble",      "pack_buffers",   "unpack_buffers",
        "evaluate",    "ComputeFluxes",    "apply_limiter", "restrict_level", "interpolate",
        "SetupBounds", "smooth",           "residual_norm", "GatherValues",   "ScatterValues"};
    static const char *const plain[] = {
        [MAIN] = "main", [STEP] = "step", [COLLECTIVE] = "MPI_Allreduce"};
    bool is_plain = edge->role != CALL && edge->role != LEAF;

    pf_append_string(&sink->buffer, "{\"name\": \"");
    print_name(edge, is_plain ? "" : PICK(classes, edge->function),
               is_plain ? plain[edge->role] : PICK(methods, edge->function));
    int64_t ts = edge->ts / PF_MICROSECOND, end = (edge->ts + edge->dur) / PF_MICROSECOND;
    PRINT("\", \"cat\": \"%s\", \"pid\": %d, \"tid\": %d, \"ts\": %" PRId64 ".0, \"ph\": ",
          is_plain ? "driver.cpp" : PICK(files, edge->function), pid, pid + edge->thread,
          producer->has_both_edges && edge->is_end ? end : ts);
    if (producer->has_both_edges)
        pf_append_string(&sink->buffer, edge->is_end ? "\"E\"}" : "\"B\"}");
    else
        PRINT("\"X\", \"dur\": %" PRId64 ".0}", end - ts);
    end_event();
}

/* ---- DFTracer ---- */

#define HOST_HASH "9509357668201227806"

static uint64_t file_hash(int64_t file)
{
    return pf_hash_mix((uint64_t)file % DATA_FILES, 0);
}

static void dftracer_metadata(const char *kind)
{
    PRINT("{\"id\":%" PRId64 ",\"name\":\"%s\",\"cat\":\"dftracer\",\"pid\":%d,\"tid\":%d,"
          "\"ph\":\"M\",\"args\":{\"hhash\":" HOST_HASH ",\"name\":",
          ++last_id, kind, pid, pid);
}

static void dftracer_head(void)
{
    open_array();
    dftracer_metadata("HH");
    PRINT("\"node%d\",\"value\":" HOST_HASH "}}\n", rank / 4);
    for (int file = 0; file < DATA_FILES; file++) {
        dftracer_metadata("FH");
        PRINT("\"/scratch/train/img_%03d.hdf5\",\"value\":%" PRIu64 "}}\n", file, file_hash(file));
    }
}

static void dftracer_event(const struct edge *edge)
{
    static const char *const classes[] = {"Dataset.", "Reader.", "Storage.", "Loader."};
    static const char *const cats[] = {"data_loader", "reader", "storage", "loader"};
    static const char *const methods[] = {"next",  "open",    "sample", "close",
                                          "index", "get_uri", "decode"};
    static const char *const calls[LEAVES] = {"pread", "pread", "pread",
                                              "open",  "close", "__fxstat"};
    static const char *const plain[] = {
        [MAIN] = "main", [STEP] = "loop.iter", [COLLECTIVE] = "MPI_Allreduce"};
    const char *cat = "benchmark";

    PRINT("{\"id\":%" PRId64 ",\"name\":\"", edge->id);
    if (edge->role == LEAF) {
        print_name(edge, "", PICK(calls, edge->function));
        cat = "POSIX";
    } else if (edge->role == CALL) {
        print_name(edge, PICK(classes, edge->function), PICK(methods, edge->function));
        cat = PICK(cats, edge->function);
    } else {
        print_name(edge, "", plain[edge->role]);
    }
    int64_t ts = edge->ts / PF_MICROSECOND, end = (edge->ts + edge->dur) / PF_MICROSECOND;
    PRINT("\",\"cat\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRId64 ",\"dur\":%" PRId64
          ",\"ph\":\"X\",\"args\":{\"hhash\":" HOST_HASH ",\"p_idx\":%" PRId64 ",\"level\":%d",
          cat, pid, pid + edge->thread, ts, end - ts, edge->parent, edge->depth + 1);

    unsigned size = 8U << scramble(edge->id, 1) % 12;
    if (edge->role == LEAF)
        PRINT(",\"fhash\":%" PRIu64 ",\"fd\":%u", file_hash(edge->parent), 16 + edge->function % 8);
    if (edge->role == LEAF && edge->function % LEAVES < 3)
        PRINT(",\"ret\":%u,\"count\":%u,\"offset\":%u", size, size, scramble(edge->id, 2) % 99999);
    if (edge->role == CALL && edge->function % 4 == 0)
        PRINT(",\"image_idx\":\"%" PRId64 "\"", edge->parent % DATA_FILES);
    PRINT("}}");
    end_event();
}

static void dftracer_tail(void)
{
    PRINT("%s", as_lines ? "" : "]");
}

/* ---- Kineto, which writes all operators, and in a second pass all CUDA calls and kernels ---- */

static void kineto_head(void)
{
    PRINT("\n{\n  \"schemaVersion\": 1,\n  \"distributedInfo\": {\"backend\": \"nccl\", "
          "\"rank\": %d, \"world_size\": %zu},\n  \"traceEvents\": [\n",
          rank, ranks);
}

static void kineto_span(const struct edge *edge, const char *cat, const char *prefix,
                        const char *name, int stream)
{
    PRINT("  {\n    \"ph\": \"X\", \"cat\": \"%s\", \"name\": \"", cat);
    print_name(edge, prefix, name);
    if (edge->role == STEP &&
        !is_varied) /* a number in its name gives each step paths of its own */
        PRINT("#%u", edge->function);
    PRINT("\", \"pid\": %d, \"tid\": %d,\n    \"ts\": %" PRId64 ".%03" PRId64 ", \"dur\": %" PRId64
          ".%03" PRId64 ",\n    \"args\": {\n      \"External id\": %" PRId64 ",",
          stream ? 0 : pid, stream ? stream : pid + edge->thread, edge->ts / 1000, edge->ts % 1000,
          edge->dur / 1000, edge->dur % 1000, edge->id);
}

static void kineto_flow(const struct edge *edge, int stream)
{
    PRINT("  {\n    \"ph\": \"%s\", \"id\": %" PRId64 ", \"pid\": %d, \"tid\": %d, \"ts\": %" PRId64
          ".%03" PRId64 ",\n    \"cat\": \"ac2g\", \"name\": \"ac2g\"%s\n  },\n",
          stream ? "f" : "s", edge->id, stream ? 0 : pid, stream ? stream : pid + edge->thread,
          edge->ts / 1000, edge->ts % 1000, stream ? ", \"bp\": \"e\"" : "");
}

/* Some leaves run on the GPU, and some are the calls that launch them. */
static void kineto_cuda(const struct edge *edge)
{
    static const char *const kernels[] = {
        "vectorized_elementwise_kernel<4, at::native::FillFunctor<float>, at::detail::Array<char*, "
        "1> >(int)",
        "reduce_kernel<512, 1, at::native::ReduceOp<float, at::native::MeanOps<float, float> > "
        ">(int)",
        "batch_norm_backward_kernel<float, float, int>(at::GenericPackedTensorAccessor<float, "
        "3ul>)",
        "(anonymous namespace)::CatArrayBatchedCopy<float, unsigned int, 2, 128, 1>(float*, int)",
        "max_pool_forward_nchw<float, float>(int, float const*, long, long, float*, long*)"};
    int stream = edge->function % LEAVES ? 0 : 7 + 2 * edge->thread;
    if (stream) {
        kineto_span(edge, "kernel", "void at::native::", PICK(kernels, edge->function), stream);
        PRINT("      \"queued\": 0, \"device\": 0, \"context\": 1,      \"stream\": %d, "
              "\"correlation\": %" PRId64 ",      \"registers per thread\": 30,      "
              "\"blocks per SM\": %u.300000,      \"grid\": [%u, 106, 1],      \"block\": [128, 1, "
              "1]",
              stream, edge->id, edge->function % 9, 1 + scramble(edge->id, 1) % 64);
    } else {
        kineto_span(edge, "cuda_runtime", "", "cudaLaunchKernel", 0);
        PRINT("      \"cbid\": 211, \"correlation\": %" PRId64, edge->id);
    }
    end_event();
    kineto_flow(edge, stream);
}

/* An operator's shapes are its own, but for the length of the batch in every third event. */
static void kineto_shapes(const struct edge *edge)
{
    unsigned width = 64U << edge->function % 6;
    PRINT("\"Input type\": [\"float\", \"float\", \"Scalar\"], "
          "\"Input Dims\": [[%u, %u], [%u, 768], []], ",
          edge->id % 3 ? 32 : 1 + scramble(edge->id, 3) % 50000, width, width);
}

static void kineto_event(const struct edge *edge)
{
    static const char *const kinds[] = {"aten::", "aten::_", "aten::native_", "autograd::engine::"};
    static const char *const operators[] = {
        "empty", "conv2d", "batch_norm", "add_",    "as_strided", "copy_",
        "mm",    "view",   "relu_",      "to_copy", "transpose",  "mul",
        "cat",   "linear", "sum",        "select",  "fill_"};
    bool is_cuda = edge->role == LEAF && edge->function % LEAVES < 3;
    if (pass != (is_cuda || edge->role == COLLECTIVE))
        return;
    if (is_cuda) {
        kineto_cuda(edge);
        return;
    }
    if (edge->role == COLLECTIVE) {
        kineto_span(edge, "kernel", "", "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*)", 6);
        PRINT(" \"Collective name\": \"allreduce\", \"In msg nelems\": 2049000, "
              "\"Process Group Name\": \"0\", \"Seq\": %u",
              edge->function);
    } else {
        if (edge->role == MAIN || edge->role == STEP)
            kineto_span(edge, "user_annotation", "", edge->role == MAIN ? "main" : "ProfilerStep",
                        0);
        else
            kineto_span(edge, "cpu_op", PICK(kinds, edge->function),
                        PICK(operators, edge->function), 0);
        if (edge->function % 5 == 0)
            PRINT("\"Sequence number\": %" PRId64 ", \"Fwd thread id\": 0, ", edge->id / 5);
        if (has_dynamic_shapes)
            kineto_shapes(edge);
        PRINT("\"Ev Idx\": %" PRId64, edge->id - 1);
    }
    end_event();
}

static void kineto_tail(void)
{
    PRINT("  {\n    \"name\": \"process_name\", \"ph\": \"M\", \"pid\": %d, \"tid\": 0,\n    "
          "\"args\": "
          "{\n      \"name\": \"python\"\n    }\n  }\n  ],\n  \"displayTimeUnit\": \"ms\"\n}",
          pid);
}

static const struct producer producers[] = {
    {"x", "pfw", ",\n", false, false, 1, open_array, perfflow_event, leave_open},
    {"be", "pfw", ",\n", true, true, 1, open_array, perfflow_event, leave_open},
    {"dftracer", "pfw", "\n", false, false, 1, dftracer_head, dftracer_event, dftracer_tail},
    {"kineto", "json", "\n    }\n  },\n", true, false, 2, kineto_head, kineto_event, kineto_tail},
};

/* ---- The program ---- */

/* Mostly a few microseconds, with a long tail. Never under one, so that no two edges tie. */
static void work(struct thread *thread, size_t scales)
{
    size_t scale = (size_t)PF_MICROSECOND << draw(&thread->random, scales);
    thread->clock += PF_MICROSECOND + draw(&thread->random, scale);
}

static size_t enter(struct thread *thread, struct edge span)
{
    work(thread, 2);
    span.ts = thread->clock;
    span.id = ++last_id;
    thread->spans_left--;
    PF_PUSH(thread->edges) = span;
    return thread->edges.count - 1;
}

static void leave(struct thread *thread, size_t start)
{
    thread->edges.items[start].dur = thread->clock - thread->edges.items[start].ts;
    struct edge end = thread->edges.items[start];
    end.is_end = true;
    PF_PUSH(thread->edges) = end;
}

/* Each function has a few callees of its own, one level down. */
static void call_from(struct thread *thread, struct edge caller, int64_t spans_to_spare)
{
    unsigned functions = variety->functions_per_depth;
    unsigned choice = caller.role == STEP
                          ? draw(&thread->random, functions)
                          : scramble(caller.function, draw(&thread->random, CALLEES));
    struct edge span = {.thread = caller.thread, .depth = caller.depth + 1, .parent = caller.id};
    span.function = (unsigned)(span.depth - 2) * functions + choice % functions;
    bool is_leaf = span.depth > variety->depths || (span.depth > 2 && span.function % 5 < 2);
    span.role = is_leaf ? LEAF : CALL;

    size_t start = enter(thread, span);
    unsigned calls = is_leaf ? 0 : 1 + draw(&thread->random, 3);
    while (calls-- && thread->spans_left > spans_to_spare)
        call_from(thread, thread->edges.items[start], spans_to_spare);
    work(thread, is_leaf ? variety->leaf_scales : 3);
    leave(thread, start);
}

static int64_t pace(int of_rank, unsigned step)
{
    if (of_rank == slow_rank)
        return SLOW;
    if ((size_t)of_rank == scramble(step, -1) % ranks)
        return LAGGING;
    return QUICKEST + scramble(step, of_rank) % (LAGGING - QUICKEST);
}

/* All ranks make the same calls, each at its own pace, and then wait for the last. */
static void synchronise(struct thread *thread, struct edge step)
{
    struct edge collective = {
        .role = COLLECTIVE, .depth = 2, .parent = step.id, .function = step.function};
    size_t start = enter(thread, collective);
    int64_t own = pace(rank, step.function), slowest = slow_rank < 0 ? LAGGING : SLOW;
    for (struct edge *edge = thread->edges.items; edge <= &PF_LAST(thread->edges); edge++) {
        int64_t end = step.ts + (edge->ts + edge->dur - step.ts) * own / QUICKEST;
        edge->ts = step.ts + (edge->ts - step.ts) * own / QUICKEST;
        edge->dur = end - edge->ts;
    }
    thread->clock = step.ts + (thread->clock - step.ts) * slowest / QUICKEST + TRANSFER;
    leave(thread, start);
}

static void run_step(struct thread *thread, struct edge main_span)
{
    bool has_collective = ranks > 1 && main_span.thread == 0 && thread->spans_left > 1;
    int64_t spans_to_spare = PF_MAX(thread->spans_left - STEP_SPANS, 0) + has_collective;
    thread->edges.count = thread->written = 0;
    enter(thread, (struct edge){.role = STEP,
                                .thread = main_span.thread,
                                .depth = 1,
                                .parent = main_span.id,
                                .function = thread->steps++});
    while (thread->spans_left > spans_to_spare)
        call_from(thread, thread->edges.items[0], spans_to_spare);
    if (has_collective)
        synchronise(thread, thread->edges.items[0]);
    work(thread, 2);
    leave(thread, 0);
}

static PF_LIST(struct edge) held;

static void put(struct edge edge)
{
    /* Nobody knows how long main lasts until it ends. */
    bool at_end = !producer->is_parents_first || edge.role == MAIN;
    if (!producer->has_both_edges && edge.is_end != at_end)
        return;
    if (is_shuffled)
        PF_PUSH(held) = edge;
    else
        producer->event(&edge);
}

static void put_held_shuffled(void)
{
    for (uint64_t random = 0; held.count; held.count--) {
        struct edge *chosen = &held.items[draw(&random, held.count)];
        producer->event(chosen);
        *chosen = PF_LAST(held);
    }
}

/* Writes a few more of a thread's events. False once it has ended. */
static bool advance(struct thread *thread, struct edge main_span, unsigned events)
{
    for (; events; events--) {
        if (thread->written == thread->edges.count && thread->spans_left <= 0) {
            work(thread, 2);
            main_span.dur = thread->clock - main_span.ts;
            main_span.is_end = true;
            put(main_span);
            free(thread->edges.items);
            return false;
        }
        if (thread->written == thread->edges.count)
            run_step(thread, main_span);
        put(thread->edges.items[thread->written++]);
    }
    return true;
}

static void run_threads(void)
{
    struct running {
        struct thread thread;
        struct edge main_span;
    } *all = pf_allocate(threads, sizeof *all);
    for (size_t i = 0; i < threads; i++) {
        size_t share = spans / threads + (i < spans % threads);
        all[i].thread =
            (struct thread){.clock = EPOCH, .spans_left = (int64_t)share - 1, .random = i << 40};
        all[i].main_span =
            (struct edge){.ts = EPOCH, .id = ++last_id, .parent = -1, .thread = (int)i};
        put(all[i].main_span);
    }
    uint64_t random = 0;
    for (size_t count = threads; count;) {
        struct running *next = &all[draw(&random, count)];
        if (!advance(&next->thread, next->main_span, 1 + draw(&random, variety->burst)))
            *next = all[--count];
    }
    free(all);
    put_held_shuffled();
}

static void write_flat(void)
{
    PRINT("[");
    for (size_t i = 0; i < spans; i++) {
        PRINT("{\"name\":\"child\",\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":%zu,\"dur\":1},", 2 * i);
        pf_sink_wrote(sink);
    }
    PRINT("{\"name\":\"root\",\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":%zu}]", 2 * spans);
}

static void write_rank(const char *path)
{
    sink = pf_sink_open(path, compress);
    pid = FIRST_PID + rank % 64 * (int)threads;
    last_id = 0;
    if (is_flat) {
        write_flat();
    } else {
        producer->head();
        int64_t first_id = last_id;
        for (pass = 0; pass < producer->passes; pass++) {
            last_id = first_id;
            run_threads();
        }
        producer->tail();
    }
    pf_sink_close(sink);
}

static void generate(struct pf_run *run)
{
    for (size_t i = 0; i < PF_COUNT(producers); i++)
        if (strcmp(shape, producers[i].name) == 0)
            producer = &producers[i];
    variety = is_varied ? &varied : &regular;
    if (threads > spans || (as_lines && producer->passes > 1) || (ranks > 1 && !folder))
        pf_misuse("each thread needs a span, --lines is not for kineto, and --ranks needs --dir");

    if (folder) {
        mkdir(folder, 0777);
        struct pf_buffer path = {0};
        for (rank = 0; (size_t)rank < ranks; rank++) {
            path.size = 0;
            pf_append_format(&path, "%s/rank-%d.%s%s", folder, rank, producer->extension,
                             compress ? ".zst" : "");
            write_rank(pf_buffer_string(&path));
        }
        free(path.bytes);
    } else {
        write_rank(run->output_path);
    }
    free(held.items);
}

static const struct pf_option options[] = {
    {0, "shape", "x|be|kineto|dftracer", pf_set_string, &shape,
     "the producer; x and be are PerfFlowAspect's compact and verbose modes (x)"},
    {'n', "spans", "N", pf_set_count, &spans, "the spans in each file (1000)"},
    {0, "seed", "N", pf_set_integer, &seed, "another program, with other timings (1)"},
    {0, "threads", "N", pf_set_count, &threads, "share the spans among N threads (1)"},
    {0, "lines", NULL, pf_set_flag, &as_lines, "write JSON Lines"},
    {0, "shuffle", NULL, pf_set_flag, &is_shuffled, "write the events in random order"},
    {0, "distinct", NULL, pf_set_flag, &is_distinct, "give every span a name of its own"},
    {0, "varied", NULL, pf_set_flag, &is_varied,
     "600 names, 12,000 paths, durations of 1 to 7 digits, finely interleaved threads"},
    {0, "dynamic-shapes", NULL, pf_set_flag, &has_dynamic_shapes,
     "kineto: Input Dims, with a random number in every third event"},
    {0, "flat", NULL, pf_set_flag, &is_flat,
     "one line: N of `child` (ts 2i, dur 1), then `root` (0, 2N)"},
    {0, "dir", "DIR", pf_set_string, &folder, "write DIR/rank-0.pfw and so on"},
    {0, "ranks", "N", pf_set_count, &ranks, "N files, whose steps end in an all-reduce (1)"},
    {0, "slow", "RANK", pf_set_integer, &slow_rank, "this rank takes half as long again"},
    {0, "zstd", NULL, pf_set_flag, &compress, "compress"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "make-trace",
        .summary = "generate a trace",
        .operands = "",
        .about = "Each thread runs main, and in it steps of 100 spans.",
        .example = "make-trace --ranks 64 --slow 17 --zstd --dir run",
        .options = options,
        .output = PF_DOCUMENT,
        .is_source = true,
        .read = generate,
    };
    return pf_main(&tool, argc, argv);
}
