#include "analysis/placement.h"

#include <strings.h>

#include "base/lines.h"
#include "base/number.h"

struct words {
    struct pf_slice items[3];
    size_t count;
};

struct map_reader {
    struct pf_placement placement;
    struct pf_lines lines;
    size_t width; /* of the first line that places a rank */
    bool has_rank_last;
};

static bool is_word(struct pf_slice word, const char *wanted)
{
    return word.size == strlen(wanted) && strncasecmp(word.bytes, wanted, word.size) == 0;
}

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

static bool is_header(struct words words)
{
    static const char *const names[] = {"rank", "node", "host", "hostname"};
    for (size_t i = 0; i < PF_MIN(words.count, 2); i++)
        for (size_t j = 0; j < PF_COUNT(names); j++)
            if (is_word(words.items[i], names[j]) && !pf_is_digit(words.items[0].bytes[0]))
                return true;
    return false;
}

static void take_words(struct map_reader *reader, struct words words)
{
    int64_t rank;
    if (words.count == 3 && is_word(words.items[0], "rank") &&
        pf_parse_integer(words.items[1], &rank))
        words = (struct words){{words.items[1], words.items[2]}, 2};
    if (!reader->width && is_header(words)) {
        reader->has_rank_last = words.count > 1 && is_word(words.items[1], "rank");
        return;
    }
    if (!reader->width)
        reader->width = PF_MIN(words.count, 2);
    if (reader->width == 1 && words.count == 1)
        place(reader, (int64_t)reader->placement.nodes.count, words.items[0]);
    else if (reader->width == 2 && words.count > 1 &&
             pf_parse_integer(words.items[reader->has_rank_last], &rank))
        place(reader, rank, words.items[!reader->has_rank_last]);
    else
        fail_line(reader, "a map has a rank and its node on every line, or else a node alone on "
                          "every line, for each rank in turn");
}

struct pf_placement pf_placement_read(const char *path)
{
    struct pf_source *source = pf_source_open(path);
    struct map_reader reader = {.placement = {.path = path, .names = pf_pool_new()},
                                .lines = pf_lines_of(source)};
    for (struct pf_slice line; pf_lines_next(&reader.lines, &line);) {
        struct words words = words_of(line);
        if (words.count)
            take_words(&reader, words);
    }
    if (pf_source_problem(source))
        pf_fail("%s: %s", path, pf_source_problem(source));
    if (reader.lines.is_too_long || !reader.placement.nodes.count)
        pf_fail("%s: it is no map of ranks to nodes", path);
    pf_lines_release(&reader.lines);
    pf_source_close(source);
    return reader.placement;
}

void pf_placement_release(struct pf_placement *placement)
{
    if (placement->names)
        pf_pool_free(placement->names);
    free(placement->nodes.items);
}

struct pf_value pf_node_label(const struct pf_placement *placement, uint32_t node)
{
    if (placement->ranks_per_node)
        return pf_integer(node);
    const struct pf_atom *name = placement->names->atoms[PF_ATOM_TEXT].items[node];
    return pf_text((const struct pf_text *)name);
}
