#include "base/units.h"
#include "calls/clip.h"
#include "cli/tool.h"

static struct pf_clip_options options = {.window = {INT64_MIN, INT64_MAX}};

static void set_zero(const struct pf_option *option, const char *text)
{
    options.has_zero = true;
    if (strcmp(text, "first") == 0)
        options.zero = PF_EARLIEST_START;
    else if (!pf_parse_duration(pf_slice_of(text), PF_MICROSECOND, &options.zero) ||
             !pf_times_fit(options.zero, 0))
        pf_reject(option, text, "first, or a time as ts shows it, in microseconds or with a unit");
}

static void set_every(const struct pf_option *option, const char *text)
{
    pf_set_duration(option, text);
    if (options.bin_length <= 0)
        pf_reject(option, text, "a time above 0");
}

static void begin(struct pf_run *run)
{
    bool has_window = options.window.start != INT64_MIN || options.window.end != INT64_MAX;
    bool chooses = has_window || options.during;
    if (has_window && options.during)
        pf_misuse("give either --start and --end, or --during; see --help");
    if (!chooses && (options.is_inverted || !(options.bin_length || options.has_zero)))
        pf_misuse("give a window, with either --start and --end or --during; see --help");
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
     "keep the times at which a span of this name, or /REGEX/, runs, on every thread of its file"},
    {0, "call", "N", pf_set_count, &options.call,
     "with --during, only the Nth call in each file, from 1 (all)"},
    {0, "outside", NULL, pf_set_flag, &options.is_inverted, "keep all but the window"},
    {0, "every", "TIME", set_every, &options.bin_length,
     "cut spans at the edges of bins of this length, and add the field bin"},
    {0, "zero", "WHEN", set_zero, NULL,
     "count all files' offsets from one moment: first, the earliest start, or a ts (each file's "
     "start)"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-clip",
        .summary = "keep a window of time",
        .about = "Keeps what happens in a window. A span that crosses an edge is trimmed to it, so "
                 "ancestors stay, and its self becomes what lies inside, and its bytes are shared "
                 "out by time. With --every, or several calls of "
                 "--during, there are several windows, and a span leaves a piece in each.\n\n"
                 "Paths stay as they were, and so do offsets, unless --zero is given.",
        .example = "pf-parse run/ | pf-nest | pf-clip --start 2s --end 2.5s | pf-cat --to chrome\n"
                   "pf-parse run/ | pf-nest | pf-clip --zero first --every 1s | pf-chart -x bin -y "
                   "bytes --rate -o io.png",
        .options = option_table,
        .output = PF_FILTER,
        .spills = true,
        .needs_nesting = true,
        .begin = begin,
    };
    return pf_main(&tool, argc, argv);
}
