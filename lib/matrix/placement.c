#include "matrix/placement.h"

#include "base/number.h"
#include "base/text.h"
#include "io/lines.h"

struct words {
    struct pf_slice items[16];
    size_t count;
};

struct map_reader {
    struct pf_placement placement;
    struct pf_lines lines;
    size_t width; /* in words; 0 before the first line */
    size_t rank_place, node_place;
};

/* The separators cover CSV, `srun --label hostname` and Open MPI's rank files. */
static struct words words_of(struct pf_slice line)
{
    static const char separators[] = " \t,;:=\"\r\n";
    struct words words = {0};
    const char *at = line.bytes, *end = at + line.size;
    while (words.count < PF_COUNT(words.items) && (at += strspn(at, separators)) < end &&
           *at != '#') {
        size_t size = PF_MAX(strcspn(at, separators), 1);
        words.items[words.count++] = (struct pf_slice){at, size};
        at += size;
    }
    return words;
}

static _Noreturn void fail_line(const struct map_reader *reader, const char *fault)
{
    pf_fail("%s: line %llu: %s", reader->placement.path, (unsigned long long)reader->lines.number,
            fault);
}

static void place(struct map_reader *reader, int64_t rank, struct pf_slice node)
{
    struct pf_placement *placement = &reader->placement;
    if (rank < 0 || rank >= PF_PLACED_RANK_LIMIT)
        fail_line(reader, "the rank is outside the limits of 0 and 16777215");
    while (placement->nodes.count <= (size_t)rank)
        PF_PUSH(placement->nodes) = PF_UNPLACED;
    uint32_t number =
        (uint32_t)pf_pool_number(placement->names, &pf_pool_text(placement->names, node)->atom);
    if (placement->nodes.items[rank] != PF_UNPLACED && placement->nodes.items[rank] != number)
        fail_line(reader, "the rank is on another node already");
    placement->nodes.items[rank] = number;
}

static size_t place_of(const struct words *words, const char *names)
{
    for (size_t i = 0; i < words->count; i++)
        if (pf_is_among(words->items[i], names))
            return i;
    return SIZE_MAX;
}

/* Learns the columns from the first line. True if it is a header. */
static bool start_map(struct map_reader *reader, const struct words *words)
{
    size_t rank = place_of(words, "rank pe"),
           node = place_of(words, "node nodes nodeid node_id nodename nid host hosts hostname");
    bool has_header = node != SIZE_MAX && (rank != SIZE_MAX || words->count == 1);
    reader->width = has_header ? words->count : PF_MIN(words->count, 2);
    reader->rank_place = has_header ? rank : 0;
    reader->node_place = has_header ? node : 1;
    return has_header;
}

/* "rank 3=NODE slot=1" and "[PE_0]: rank 3 is on NODE" become "3 NODE". */
static struct words without_prose(struct words words)
{
    for (size_t i = 0; i + 2 < words.count; i++) {
        const struct pf_slice *rest = words.items + i + 1;
        if (!pf_is_among(words.items[i], "rank"))
            continue;
        if (rest[0].bytes[rest[0].size] == '=')
            return (struct words){{rest[0], rest[1]}, 2};
        if (words.count == i + 5 && pf_slice_is(rest[1], "is") && pf_slice_is(rest[2], "on"))
            return (struct words){{rest[0], rest[3]}, 2};
    }
    return words;
}

static void take_line(struct map_reader *reader, struct pf_slice line)
{
    struct words words = without_prose(words_of(line));
    int64_t rank;
    if (!words.count || (!reader->width && start_map(reader, &words)))
        return;
    if (words.count == 1 && reader->width == 1)
        place(reader, (int64_t)reader->placement.nodes.count, words.items[0]);
    else if (words.count == reader->width &&
             pf_parse_integer(words.items[reader->rank_place], &rank))
        place(reader, rank, words.items[reader->node_place]);
    else
        fail_line(reader,
                  "a map has a rank and its node on every line, or else a node alone on "
                  "every line, for each rank in turn; a header may name them rank and node");
}

struct pf_placement pf_placement_read(struct pf_source *source)
{
    char *path = pf_copy_string(pf_slice_of(pf_source_name(source)));
    struct map_reader reader = {.placement = {.path = path, .names = pf_pool_new()},
                                .lines = pf_lines_of(source)};
    for (struct pf_slice line; pf_lines_next(&reader.lines, &line);)
        take_line(&reader, line);
    if (pf_source_problem(source))
        pf_fail("%s: %s", path, pf_source_problem(source));
    if (reader.lines.is_too_long || !reader.placement.nodes.count)
        pf_fail("%s: it is no map of ranks to nodes", path);
    pf_lines_release(&reader.lines);
    return reader.placement;
}

void pf_placement_release(struct pf_placement *placement)
{
    pf_pool_free(placement->names);
    free(placement->nodes.items);
    free(placement->path);
}

struct pf_value pf_node_label(const struct pf_placement *placement, uint32_t node)
{
    if (placement->ranks_per_node)
        return pf_integer(node);
    const struct pf_atom *name = placement->names->atoms[PF_ATOM_TEXT].items[node];
    return pf_text((const struct pf_text *)name);
}
