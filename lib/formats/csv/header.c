#include "formats/csv/header.h"

#include <ctype.h>

#include "base/number.h"
#include "io/lines.h"

enum { ODD_ROWS_ALLOWED = 8 /* titles and faults, besides one in ten */, WORDS_IN_A_NAME = 5 };

struct pf_slice pf_header_name(const struct pf_sample_row *header, size_t column)
{
    struct pf_slice name = header->cells[column];
    return column == 0 && pf_slice_starts(name, "# ") ? pf_without_blanks(pf_slice_from(name, 1))
                                                      : name;
}

/* Whether the row's last filled cell is in the usual row's last filled column, or in an empty one
 * after. */
static bool spans_table(const struct pf_sample *sample, const struct pf_sample_row *row)
{
    return row->extent >= sample->usual.extent && row->extent <= sample->usual.count;
}

static bool is_all_numbers(const struct pf_sample_row *row)
{
    return row->numbers == row->filled;
}

static bool is_data(const struct pf_sample *sample, const struct pf_sample_row *row)
{
    return row->numbers && spans_table(sample, row) && row->filled >= sample->usual.filled &&
           !pf_slice_starts(row->cells[0], "# ");
}

/* Finds the header among the rows above `data`. It is the first row of words that is wide enough.
 * But the row just above the data wins if it follows a blank line, or if the data is all numbers:
 * the rows before it are then titles. */
static const struct pf_sample_row *row_of_names(const struct pf_sample *sample, size_t data)
{
    const struct pf_sample_row *rows = sample->rows.items;
    bool has_data = data < sample->rows.count;
    const struct pf_sample_row *last = has_data && data ? &rows[data - 1] : NULL;
    bool last_leads = last && !last->numbers && !pf_is_error_cell(last->cells[0]) &&
                      spans_table(sample, last) &&
                      (last->follows_blank || is_all_numbers(&sample->usual));
    for (size_t i = 0; i < data; i++) {
        const struct pf_sample_row *row = &rows[i];
        /* With no numbers in sight, a wider row may be the header of rows that are short. */
        bool fits = has_data ? spans_table(sample, row) : row->extent >= sample->usual.extent;
        if (!row->numbers && fits && row->filled + 1 >= sample->usual.filled)
            return last_leads && last->filled >= row->filled ? last : row;
    }
    return NULL;
}

/* Whether a row with numbers is a header, as "name,2023,2024" is: it has a word or a gap where the
 * next row has a number. Above src,dst,value numbers it needs two words, as one may be a bad cell.
 */
static bool is_header_with_numbers(const struct pf_sample_row *row,
                                   const struct pf_sample_row *next)
{
    if (pf_slice_is(row->cells[0], "src"))
        return true;
    if (next->extent == PF_UNNAMED_WIDTH && is_all_numbers(next))
        return row->numbers == 1 && row->filled == PF_UNNAMED_WIDTH &&
               pf_looks_like_number(row->cells[PF_UNNAMED_WIDTH - 1]);
    for (size_t i = 0; i < PF_MIN(row->count, next->count); i++)
        if (!pf_looks_like_number(row->cells[i]) && pf_looks_like_number(next->cells[i]))
            return true;
    return false;
}

struct pf_csv_start pf_find_csv_start(const struct pf_sample *sample)
{
    const struct pf_sample_row *rows = sample->rows.items;
    size_t data = 0, count = sample->rows.count;
    while (data < count && !is_data(sample, &rows[data]))
        data++;
    const struct pf_sample_row *header = row_of_names(sample, data);
    if (!header && data + 1 < count && is_header_with_numbers(&rows[data], &rows[data + 1]))
        header = &rows[data];
    if (header)
        return (struct pf_csv_start){header, (size_t)(header - rows) + 1};
    /* A row that is mostly numbers is broken, and no title. */
    size_t body = 0;
    while (body < data && 2 * rows[body].numbers <= rows[body].filled)
        body++;
    return (struct pf_csv_start){NULL, body};
}

static bool is_name(struct pf_slice cell, size_t most_words)
{
    size_t words = 1;
    for (size_t i = 0; i < cell.size; i++)
        words += cell.bytes[i] == ' ';
    unsigned char first = cell.size ? (unsigned char)cell.bytes[0] : '_';
    bool ends_clause =
        pf_slice_ends(cell, ":") ||
        (most_words == 1 && cell.size && ispunct((unsigned char)cell.bytes[cell.size - 1]));
    return words <= most_words && !ends_clause &&
           (isalpha(first) || first >= 0x80 || first == '_' || first == '#' ||
            pf_looks_like_number(cell));
}

/* Whether a row repeats some, but not all, of the header's cells, as the lines of a log do. */
static bool header_recurs(const struct pf_sample *sample, struct pf_csv_start start)
{
    for (size_t i = start.body; i < sample->rows.count; i++) {
        const struct pf_sample_row *row = &sample->rows.items[i];
        size_t shared = PF_MIN(row->count, start.header->extent), same = 0;
        for (size_t j = 0; j < shared; j++)
            same += pf_slice_equal(row->cells[j], start.header->cells[j]);
        if (same && same < shared)
            return true;
    }
    return false;
}

bool pf_is_surely_csv(const struct pf_sample *sample, struct pf_csv_start start)
{
    const struct pf_sample_row *usual = &sample->usual;
    size_t body = sample->rows.count - start.body, fitting = 0, with_numbers = 0;
    for (size_t i = start.body; i < sample->rows.count; i++) {
        const struct pf_sample_row *row = &sample->rows.items[i];
        fitting += row->count == usual->count;
        with_numbers += row->count == usual->count && row->numbers;
    }
    if (!body || 2 * fitting < body ||
        sample->rows.count - fitting > ODD_ROWS_ALLOWED + fitting / 10 ||
        (sample->rows.items[start.body].count == 1 && usual->count > 1 &&
         !pf_slice_starts(sample->rows.items[start.body].cells[0], "#")))
        return false;
    if (!start.header)
        return is_all_numbers(usual) && usual->extent > 1 &&
               (usual->extent == PF_UNNAMED_WIDTH || sample->syntax.separator != ' ');
    bool has_numbers = 2 * with_numbers >= body;
    for (size_t i = 0; i < start.header->extent; i++)
        if (!is_name(pf_header_name(start.header, i), has_numbers ? WORDS_IN_A_NAME : 1))
            return false;
    return has_numbers || (fitting == body && usual->count > 1 && !header_recurs(sample, start));
}
