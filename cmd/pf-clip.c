#include "calls/clip.h"
#include "cli/tool.h"

static struct pf_clip_options options = {.window = {INT64_MIN, INT64_MAX}};

static void begin(struct pf_run *run)
{
    bool has_window = options.window.start != INT64_MIN || options.window.end != INT64_MAX;
    if (has_window == (options.during != NULL))
        pf_misuse("give either --start and --end, or --during; see --help");
    if (options.window.start >= options.window.end)
        pf_misuse("--end must be later than --start");
    if (options.call && !options.during)
        pf_misuse("--call needs --during");
    run->into = pf_clipper_open(&options, run->spill, run->out);
}

static const struct pf_option option_table[] = {
    {0, "start", "TIME", pf_set_duration, &options.window.start,
     "where the window starts, as an offset in each file (its start)"},
    {0, "end", "TIME", pf_set_duration, &options.window.end, "where it ends (the file's end)"},
    {0, "during", "NAME", pf_set_string, &options.during,
     "keep the times at which a span of this name runs, on every thread of its file"},
    {0, "call", "N", pf_set_count, &options.call,
     "with --during, only the Nth call in each file, from 1 (all)"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-clip",
        .summary = "keep a window of time",
        .about = "Keeps what happens in a window. A span that crosses an edge is trimmed to it, so "
                 "ancestors stay, and its self becomes what lies inside. With several calls of "
                 "--during there are several windows, and a span leaves a piece in each.\n\n"
                 "Paths and offsets stay as they were.",
        .example = "pf-parse run/ | pf-nest | pf-clip --start 2s --end 2.5s | pf-cat --to chrome",
        .options = option_table,
        .output = PF_FILTER,
        .spills = true,
        .needs_nesting = true,
        .begin = begin,
    };
    return pf_main(&tool, argc, argv);
}
