/* The files PREFIX.RANK.prof of Open MPI's monitoring, which count what a rank sent to each peer:
 *
 *     # POINT TO POINT
 *     E <tab> 0 <tab> 1 <tab> 100 bytes <tab> 1 msgs sent <tab> a histogram of sizes
 *
 * The section on collectives is left out, as the messages that carry those are counted above it. */
#include "formats/import.h"
#include "formats/integers.h"
#include "record/message_fields.h"

#define FIRST_SECTION "# POINT TO POINT"
#define LAST_SECTION "# COLLECTIVES"

enum { SRC, DST, BYTES, MESSAGES, TRAFFIC, COLUMNS };

static bool recognises(const char *path, struct pf_slice start)
{
    (void)path;
    return pf_slice_starts(start, FIRST_SECTION);
}

/* The grids that Open MPI's profile2mat makes of these files. */
static bool passes_over(const char *path, const struct pf_import_options *options)
{
    (void)options;
    struct pf_slice name = pf_slice_of(basename(path));
    return pf_slice_ends(name, ".mat") &&
           (pf_slice_find(name, "_size_") || pf_slice_find(name, "_msg_") ||
            pf_slice_find(name, "_avg_"));
}

/* NULL for a letter that is not known. */
static const char *traffic_of(struct pf_slice letter)
{
    static const char *const kinds[][2] = {
        {"E", "external"}, {"I", "internal"}, {"S", "put"}, {"R", "get"}};
    for (size_t i = 0; i < PF_COUNT(kinds); i++)
        if (pf_slice_is(letter, kinds[i][0]))
            return kinds[i][1];
    return NULL;
}

static bool take_count(struct pf_slice *line, const char *unit, int64_t most,
                       struct pf_value *value)
{
    struct pf_slice cell;
    int64_t count;
    if (!pf_slice_split(line, '\t', &cell) || !pf_slice_ends(cell, unit))
        return false;
    cell.size -= strlen(unit);
    if (!pf_parse_integer(cell, &count) || count < 0 || count > most)
        return false;
    *value = pf_integer(count);
    return true;
}

static bool read_line(struct pf_slice line, struct pf_pool *pool, struct pf_value *values)
{
    struct pf_slice letter = {0};
    pf_slice_split(&line, '\t', &letter);
    bool is_inward = pf_slice_is(letter, "R");
    if (!traffic_of(letter))
        return false;
    values[TRAFFIC] = pf_text(pf_pool_string(pool, traffic_of(letter)));
    return take_count(&line, "", PF_RANK_LIMIT, &values[is_inward ? DST : SRC]) &&
           take_count(&line, "", PF_RANK_LIMIT, &values[is_inward ? SRC : DST]) &&
           take_count(&line, " bytes", INT64_MAX, &values[BYTES]) &&
           take_count(&line, " msgs sent", INT64_MAX, &values[MESSAGES]);
}

/* "D <tab> MPI_COMM_WORLD <tab> procs: 0,1,2,3" tells of ranks that sent and received nothing. */
static void read_world(struct pf_import *import, struct pf_slice line)
{
    if (pf_slice_take(&line, "D\tMPI_COMM_WORLD\tprocs: ")) {
        import->facts.world_size = 0;
        for (struct pf_slice rank; pf_slice_split(&line, ',', &rank);)
            import->facts.world_size++;
    }
}

static void read_counts(struct pf_import *import)
{
    struct pf_pool *pool = pf_pool_new();
    struct pf_value values[COLUMNS];
    struct pf_record row =
        pf_row(pf_pool_columns(pool, PF_SRC "," PF_DST "," PF_BYTES ",messages,traffic"), values);
    struct pf_lines lines = pf_lines_of(import->source);
    bool is_past_counts = false;
    for (struct pf_slice line; pf_lines_next(&lines, &line);) {
        line = pf_without_blanks(line);
        if (pf_slice_starts(line, "#"))
            is_past_counts = pf_slice_is(line, LAST_SECTION);
        else if (is_past_counts || !line.size)
            read_world(import, line);
        else if (read_line(line, pool, values))
            pf_import_put(import, &row);
        else
            pf_import_skip(import, "line %llu: skipped, as it is no count of messages",
                           (unsigned long long)lines.number);
    }
    pf_import_check_lines(import, &lines);
    if (!is_past_counts)
        pf_import_cut(import, "the file ends before its section on collectives");
    pf_lines_release(&lines);
    pf_pool_free(pool);
}

const struct pf_format pf_open_mpi_format = {.name = "open-mpi",
                                             .holds = PF_HOLDS_ROWS,
                                             .recognises = recognises,
                                             .read = read_counts,
                                             .is_reentrant = true,
                                             .passes_over = passes_over};
