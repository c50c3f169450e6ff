/* Writes one rank's trace of an imaginary data-parallel training run, in the style of PyTorch's
 * profiler. All ranks are simulated, so that their collectives end together. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/units.h"
#include "cli/tool.h"

enum { PID = 4100, MAIN = PID, AUTOGRAD = PID + 7, COMPUTE = 7, COMM = 20, WIDTH = 1024 };
#define US PF_MICROSECOND

static size_t steps = 2, layers = 12, ranks = 2;
static int64_t shown_rank, slow_rank = -1;
static bool is_fused;
static struct pf_sink *sink;

struct rank {
    int64_t number, correlation, sequence;
    int64_t host, compute, comm; /* when each is next free */
    int64_t step_start, backward_start;
};

static void put_head(const char *phase, const char *cat, const char *name, int pid, int tid,
                     int64_t ts)
{
    pf_append_format(&sink->buffer,
                     ",\n{\"ph\": \"%s\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": "
                     "%d, \"ts\": %" PRId64 ".%03d",
                     phase, cat, name, pid, tid, ts / US, (int)(ts % US));
}

static void put_span(const struct rank *rank, const char *cat, const char *name, int tid,
                     int64_t start, int64_t end, const char *args)
{
    if (rank->number != shown_rank)
        return;
    put_head("X", cat, name, tid < PID ? (int)rank->number : PID, tid, start);
    pf_append_format(&sink->buffer,
                     ", \"dur\": %" PRId64 ".%03d, \"args\": {\"External id\": %" PRId64 "%s}}",
                     (end - start) / US, (int)((end - start) % US), rank->correlation, args);
    pf_sink_write(sink, (struct pf_slice){0});
}

static void put_flow(const struct rank *rank, int tid, int64_t ts)
{
    if (rank->number != shown_rank)
        return;
    put_head(tid < PID ? "f" : "s", "ac2g", "ac2g", tid < PID ? (int)rank->number : PID, tid, ts);
    pf_append_format(&sink->buffer, ", \"id\": %" PRId64 "%s}", rank->correlation,
                     tid < PID ? ", \"bp\": \"e\"" : "");
}

/* Lasts until the next call. */
PF_PRINTF(1, 2) static const char *text(const char *format, ...)
{
    static char bytes[512];
    va_list list;
    va_start(list, format);
    vsnprintf(bytes, sizeof bytes, format, list);
    va_end(list);
    return bytes;
}

static void call(struct rank *rank, const char *name, int tid, int64_t end)
{
    rank->correlation++;
    put_span(rank, "cuda_runtime", name, tid, rank->host, end,
             text(", \"cbid\": 211, \"correlation\": %" PRId64, rank->correlation));
    rank->host = end;
}

static void launch(struct rank *rank, const char *name, int tid)
{
    int64_t start = rank->host += 6 * US;
    call(rank, name, tid, start + 5 * US + rank->correlation % 7 * 130);
    put_flow(rank, tid, start);
}

static void put_work(struct rank *rank, const char *cat, const char *name, int stream,
                     int64_t start, int64_t end, const char *args)
{
    put_span(rank, cat, name, stream, start, end,
             text(", \"device\": %" PRId64
                  ", \"context\": 1, \"stream\": %d, \"correlation\": %" PRId64 "%s",
                  rank->number, stream, rank->correlation, args));
    put_flow(rank, stream, start);
}

static void compute(struct rank *rank, const char *kernel, int tid, int64_t dur)
{
    launch(rank, "cudaLaunchKernel", tid);
    int64_t start = PF_MAX(rank->host + 3 * US, rank->compute + US);
    put_work(rank, "kernel", kernel, COMPUTE, start, rank->compute = start + dur,
             ", \"registers per thread\": 96, \"grid\": [64, 8, 1], \"block\": [128, 1, 1]");
}

/* `sequence` is negative for an operator that autograd does not know. */
static void end_operator(struct rank *rank, const char *name, int tid, int64_t start, size_t width,
                         int64_t sequence)
{
    char numbers[80] = "";
    if (sequence >= 0)
        snprintf(numbers, sizeof numbers,
                 ", \"Sequence number\": %" PRId64 ", \"Fwd thread id\": %d", sequence,
                 tid == AUTOGRAD);
    put_span(rank, "cpu_op", name, tid, start, rank->host += 2 * US,
             text("%s, \"Input Dims\": [[512, %zu]], \"Input type\": [\"float\"]", numbers, width));
    rank->host += US;
}

static size_t width_of(size_t layer)
{
    return (size_t)WIDTH << layer % 2;
}

static void run_forward(struct rank *rank, size_t step)
{
    int64_t start = rank->step_start = rank->host;
    rank->host += (rank->number == slow_rank ? 1500 : 300) * US;
    put_span(rank, "user_annotation", "load_batch", MAIN, start + US, rank->host, "");
    start = rank->host += US;
    launch(rank, "cudaMemcpyAsync", MAIN);
    put_work(rank, "gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", COMPUTE, rank->host + 3 * US,
             rank->compute = rank->host + 103 * US, ", \"bytes\": 2097152");
    end_operator(rank, "aten::copy_", MAIN, start, WIDTH, -1);
    for (size_t layer = 0; layer < layers; layer++) {
        int64_t module_start = rank->host++;
        size_t width = width_of(layer);
        start = rank->host;
        compute(rank,
                is_fused ? "void gemm_kernel<float, 256, Relu>(Params)"
                         : "void gemm_kernel<float, 128>(Params)",
                MAIN, (int64_t)width * (is_fused ? 180 : 200) + (int64_t)step % 5 * 100);
        end_operator(rank, "aten::addmm", MAIN, start, width, rank->sequence++);
        if (!is_fused) {
            start = rank->host;
            compute(rank, "void relu_kernel<float>(int, float*)", MAIN, (int64_t)width * 30);
            end_operator(rank, "aten::relu_", MAIN, start, width, -1);
        }
        put_span(rank, "python_function", text("nn.Module: Linear_%zu", layer), MAIN, module_start,
                 rank->host++, "");
    }
    rank->backward_start = rank->host;
    rank->host += 40 * US;
}

static void run_backward(struct rank *all, size_t layer)
{
    int64_t last_ready = 0;
    size_t width = width_of(layer);
    for (struct rank *rank = all; rank < all + ranks; rank++) {
        int64_t start = rank->host, inner = rank->host += 4 * US;
        compute(rank, "void gemm_kernel<float, 64>(Params)", AUTOGRAD, (int64_t)width * 400);
        end_operator(rank, "aten::mm", AUTOGRAD, inner, width, -1);
        end_operator(rank, "AddmmBackward0", AUTOGRAD, start, width, --rank->sequence);
        start = rank->host;
        launch(rank, "cudaLaunchKernel", AUTOGRAD);
        put_span(rank, "user_annotation", "nccl:all_reduce", AUTOGRAD, start + US, rank->host + US,
                 "");
        end_operator(rank, "c10d::allreduce_", AUTOGRAD, start, width, -1);
        rank->comm = PF_MAX(PF_MAX(rank->comm, rank->compute), rank->host) + 2 * US;
        last_ready = PF_MAX(last_ready, rank->comm);
    }
    char args[160];
    snprintf(args, sizeof args,
             ", \"Collective name\": \"allreduce\", \"In msg nelems\": %zu, \"dtype\": \"Float\", "
             "\"Group size\": %zu, \"Process Group Name\": \"0\"",
             width * WIDTH, ranks);
    for (struct rank *rank = all; rank < all + ranks; rank++) {
        int64_t start = rank->comm;
        put_work(rank, "kernel", "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgs)", COMM,
                 start, rank->comm = last_ready + (int64_t)width * 160, args);
    }
}

static void end_step(struct rank *rank, size_t step)
{
    put_span(rank, "python_function", "torch/_tensor.py(581): backward", MAIN, rank->backward_start,
             rank->host += 30 * US, "");
    int64_t start = rank->host += US;
    rank->compute = PF_MAX(rank->compute, rank->comm);
    compute(rank, "void sgd_kernel<float>(TensorList)", MAIN, 150 * US);
    end_operator(rank, "aten::_foreach_add_", MAIN, start + US, WIDTH, -1);
    put_span(rank, "user_annotation", "Optimizer.step#SGD.step", MAIN, start, rank->host++, "");
    call(rank, "cudaDeviceSynchronize", MAIN, PF_MAX(rank->host, rank->compute) + 4 * US);
    put_span(rank, "user_annotation", text("ProfilerStep#%zu", step + 1), MAIN, rank->step_start,
             rank->host += 10 * US, "");
    rank->sequence += (int64_t)layers;
}

static void generate(struct pf_run *run)
{
    struct rank *all = pf_allocate(ranks, sizeof *all);
    for (size_t i = 0; i < ranks; i++)
        all[i] = (struct rank){(int64_t)i, .host = 1000 * US};
    sink = pf_sink_open(run->output_path, false);
    pf_append_format(&sink->buffer,
                     "{\"distributedInfo\": {\"backend\": \"nccl\", \"rank\": %" PRId64
                     ", \"world_size\": %zu},\n\"traceEvents\": [\n{\"ph\": \"M\", \"name\": "
                     "\"process_name\", \"pid\": %d, \"args\": {\"name\": \"python\"}}",
                     shown_rank, ranks, PID);
    for (size_t step = 0; step < steps; step++) {
        for (size_t i = 0; i < ranks; i++)
            run_forward(&all[i], step);
        for (size_t layer = layers; layer--;)
            run_backward(all, layer);
        for (size_t i = 0; i < ranks; i++)
            end_step(&all[i], step);
    }
    pf_append_string(&sink->buffer, "\n]}\n");
    pf_sink_close(sink);
    free(all);
}

static const struct pf_option options[] = {
    {0, "steps", "N", pf_set_count, &steps, "training steps (2)"},
    {0, "layers", "N", pf_set_count, &layers, "layers of the model (12)"},
    {0, "ranks", "N", pf_set_count, &ranks, "the size of the run (2)"},
    {0, "rank", "RANK", pf_set_integer, &shown_rank, "the one to write (0)"},
    {0, "slow", "RANK", pf_set_integer, &slow_rank, "this rank takes five times as long to load"},
    {0, "fused", NULL, pf_set_flag, &is_fused, "the activation is a part of the product's kernel"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "make-gpu-trace",
        .summary = "generate the trace of a training run",
        .operands = "",
        .about = "Each step loads a batch, runs forward and backward, and waits for the device.",
        .example = "make-gpu-trace --layers 2 --slow 1 --rank 1 -o rank-1.json",
        .options = options,
        .output = PF_DOCUMENT,
        .is_source = true,
        .read = generate,
    };
    return pf_main(&tool, argc, argv);
}
