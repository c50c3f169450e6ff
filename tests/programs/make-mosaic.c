/* Writes the traffic of a halo exchange on a periodic grid of ranks, as a mosaic. Each rank sends
 * to the 26 around it: most across faces, less across edges, least across corners. */
#include "base/hash.h"
#include "cli/tool.h"

enum { AXES = 3, NEIGHBOURHOOD = 27, FACE_BYTES = 1843200, THINNING = 24, STRIDE = 1000003 };

static size_t sides[AXES] = {8, 8, 4}, block = 1;
static bool shuffles, in_seconds;

/* Ranks fill a cube of block^3 places before they go on to the next. */
static size_t rank_at(const size_t *place)
{
    size_t cube = 0, inside = 0;
    for (size_t axis = AXES; axis-- > 0;) {
        cube = cube * (sides[axis] / block) + place[axis] / block;
        inside = inside * block + place[axis] % block;
    }
    return cube * block * block * block + inside;
}

static void write_row(struct pf_sink *sink, size_t number)
{
    size_t cell = number / NEIGHBOURHOOD, direction = number % NEIGHBOURHOOD;
    size_t from[AXES], to[AXES], crossed = 0;
    size_t bytes =
        FACE_BYTES * THINNING / 8 * (6 + pf_hash_mix(pf_hash_mix(number, 1), number) % 5);
    for (size_t axis = 0; axis < AXES; cell /= sides[axis++], direction /= 3) {
        from[axis] = cell % sides[axis];
        to[axis] = (from[axis] + sides[axis] + direction % 3 - 1) % sides[axis];
        crossed += direction % 3 != 1;
        bytes /= direction % 3 != 1 ? THINNING : 1;
    }
    if (!crossed)
        return;
    pf_append_format(&sink->buffer, "%zu,%zu,", rank_at(from), rank_at(to));
    if (in_seconds)
        pf_append_format(&sink->buffer, "%.9f\n", (double)bytes / 12.5e9);
    else
        pf_append_format(&sink->buffer, "%zu\n", bytes);
    pf_sink_wrote(sink);
}

static void generate(struct pf_run *run)
{
    size_t count = sides[0] * sides[1] * sides[2] * NEIGHBOURHOOD;
    if (sides[0] % block || sides[1] % block || sides[2] % block)
        pf_misuse("--block must divide each side");
    struct pf_sink *sink = pf_sink_open(run->output_path, false);
    pf_append_format(&sink->buffer, "Source,Destination,%s\n", in_seconds ? "Seconds" : "Bytes");
    for (size_t i = 0; i < count; i++)
        write_row(sink, shuffles ? i * STRIDE % count : i); /* a prime stride visits every row */
    pf_sink_close(sink);
}

static const struct pf_option options[] = {
    {'x', "width", "N", pf_set_count, &sides[0], "ranks along the first axis (8)"},
    {'y', "height", "N", pf_set_count, &sides[1], "ranks along the second (8)"},
    {'z', "depth", "N", pf_set_count, &sides[2], "ranks along the third (4)"},
    {0, "block", "N", pf_set_count, &block, "number the ranks in cubes of this side (1)"},
    {0, "shuffle", NULL, pf_set_flag, &shuffles, "scatter the rows"},
    {0, "seconds", NULL, pf_set_flag, &in_seconds, "write times, not bytes"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "make-mosaic",
        .summary = "generate a communication mosaic",
        .operands = "",
        .about = "There are 26 rows for each rank.",
        .example = "make-mosaic --block 4 >mosaic-blocked.csv",
        .options = options,
        .output = PF_DOCUMENT,
        .read = generate,
    };
    return pf_main(&tool, argc, argv);
}
