#include "formats/csv/sample.h"

#include <ctype.h>

#include "formats/csv/number_format.h"
#include "io/lines.h"

enum { SAMPLE_ROWS = 500 };

bool pf_looks_like_number(struct pf_slice cell)
{
    struct pf_buffer plain = {0};
    struct pf_decimal number;
    bool is_number =
        pf_parse_decimal(cell, &number) ||
        pf_read_formatted(&(struct pf_number_format){0}, cell, &plain, &number) != PF_CELL_IS_TEXT;
    free(plain.bytes);
    return is_number;
}

bool pf_is_error_cell(struct pf_slice cell)
{
    for (size_t i = 0; i < cell.size; i++)
        if (islower((unsigned char)cell.bytes[i]) || pf_is_blank(cell.bytes[i]))
            return false;
    return cell.size > 1 && cell.bytes[0] == '#' && !isdigit((unsigned char)cell.bytes[1]);
}

static void keep_row(struct pf_sample *sample, const struct pf_splitter *splitter,
                     struct pf_sample_row row)
{
    struct pf_slice *cells = pf_arena_take(&sample->arena, row.count * sizeof *cells);
    char *text = pf_arena_take(&sample->arena, splitter->text.size);
    memcpy(text, splitter->text.bytes, splitter->text.size);
    for (size_t i = 0; i < row.count; i++) {
        cells[i] = pf_without_blanks((struct pf_slice){text, splitter->cells.items[i].size});
        text += splitter->cells.items[i].size;
        row.filled += cells[i].size > 0;
        row.numbers += pf_looks_like_number(cells[i]);
    }
    row.cells = cells;
    PF_PUSH(sample->rows) = row;
}

static bool is_alike(const struct pf_sample_row *a, const struct pf_sample_row *b)
{
    return a->count == b->count && a->extent == b->extent && a->filled == b->filled &&
           a->numbers == b->numbers;
}

/* A row weighs more for each number in it: the right separator frees the most numbers, and a few
 * rows of data outweigh the titles above them. */
static size_t weight_of(const struct pf_sample_row *row)
{
    return row->filled > 1 ? 2 + 2 * row->numbers : 1;
}

static void find_usual_row(struct pf_sample *sample)
{
    const struct pf_sample_row *rows = sample->rows.items;
    size_t heaviest = 0;
    for (size_t i = 0; i < sample->rows.count; i++) {
        size_t weight = 0;
        if (heaviest && is_alike(&rows[i], &sample->usual))
            continue;
        for (size_t j = i; j < sample->rows.count; j++)
            weight += is_alike(&rows[i], &rows[j]) ? weight_of(&rows[j]) : 0;
        if (weight > heaviest) {
            heaviest = weight;
            sample->usual = rows[i];
        }
    }
}

static struct pf_sample take_sample(struct pf_slice start, struct pf_csv_syntax syntax)
{
    struct pf_sample sample = {.syntax = syntax};
    struct pf_source *source = pf_source_open_memory("sample", start);
    struct pf_lines lines = pf_lines_of(source);
    struct pf_splitter splitter;
    struct pf_sample_row row = {0};
    pf_splitter_init(&splitter, syntax);
    for (struct pf_slice line; sample.rows.count < SAMPLE_ROWS && pf_lines_next(&lines, &line);) {
        row.line = splitter.is_in_row ? row.line : lines.number;
        if (!pf_split_line(&splitter, line))
            continue;
        row.count = splitter.cells.count;
        row.extent = pf_row_extent(splitter.cells.items, row.count);
        if (row.extent)
            keep_row(&sample, &splitter, row);
        row.follows_blank = !row.extent;
    }
    pf_splitter_release(&splitter);
    pf_lines_release(&lines);
    pf_source_close(source);
    find_usual_row(&sample);
    return sample;
}

/* Quotes that a writer put there, as opposed to those in a name: around a number, around a name
 * with quotes of its own, around a tab or a line break, or around every cell of a row. */
static bool shows_quoting(const struct pf_sample_row *row, size_t usual_count)
{
    size_t quoted = 0;
    for (size_t i = 0; i < row->count; i++) {
        struct pf_slice cell = row->cells[i];
        bool opens = pf_slice_starts(cell, "\""),
             closes = cell.size > opens && pf_slice_ends(cell, "\"");
        if (opens != closes && row->count != usual_count)
            return true;
        if (!opens || !closes)
            continue;
        struct pf_slice inside = {cell.bytes + 1, cell.size - 2};
        if (pf_looks_like_number(inside) || pf_slice_find(inside, "\"\""))
            return true;
        quoted++;
    }
    return quoted > 1 && quoted == row->filled;
}

/* Spreadsheets quote the cells of a TSV file, and pf does not. */
static struct pf_sample sample_with(struct pf_slice start, char separator)
{
    bool is_from_spreadsheet =
        pf_slice_starts(start, PF_BYTE_ORDER_MARK) || memchr(start.bytes, '\r', start.size);
    struct pf_sample sample = take_sample(
        start, (struct pf_csv_syntax){separator, separator != '\t' || is_from_spreadsheet});
    for (size_t i = 0; i < sample.rows.count && !sample.syntax.has_quotes; i++) {
        if (shows_quoting(&sample.rows.items[i], sample.usual.count)) {
            pf_sample_release(&sample);
            sample = take_sample(start, (struct pf_csv_syntax){separator, true});
        }
    }
    return sample;
}

static size_t score_of(const struct pf_sample *sample)
{
    const struct pf_sample_row *usual = &sample->usual;
    size_t score = 0;
    /* Spaces separate cells only in a table of numbers, or prose would pass for one. */
    if (sample->syntax.separator == ' ' && usual->numbers < usual->filled)
        return 0;
    for (size_t i = 0; i < sample->rows.count; i++)
        if (sample->rows.items[i].count == usual->count)
            score += weight_of(&sample->rows.items[i]);
    return score;
}

/* Whether the cell looks like a field's name, as pf writes it, and not like a title. */
static bool is_field_name(struct pf_slice cell)
{
    return cell.size && islower((unsigned char)cell.bytes[0]) &&
           !memchr(cell.bytes, ' ', cell.size);
}

static bool is_better(const struct pf_sample *other, const struct pf_sample *best)
{
    if (best->usual.count != 1 || !other->rows.count || other->usual.numbers)
        return score_of(other) > score_of(best);
    /* The file is all words, in one column or in several. Only the header can tell, since a
     * name in a cell may hold any separator. */
    const struct pf_sample_row *first = &other->rows.items[0];
    if (first->count > 1)
        return score_of(other) > 0;
    return !is_field_name(first->cells[0]) && score_of(other) > score_of(best);
}

struct pf_sample pf_sample_csv(struct pf_slice start)
{
    /* The first wins a tie: a cell is likelier to hold a comma than a tab. */
    static const char separators[] = "\t;,| ";
    struct pf_sample best = sample_with(start, separators[0]);
    for (const char *separator = separators + 1; *separator; separator++) {
        if (!memchr(start.bytes, *separator, start.size))
            continue;
        struct pf_sample other = sample_with(start, *separator);
        bool wins = is_better(&other, &best);
        pf_sample_release(wins ? &best : &other);
        best = wins ? other : best;
    }
    return best;
}

void pf_sample_release(struct pf_sample *sample)
{
    free(sample->rows.items);
    pf_arena_release(&sample->arena);
}
