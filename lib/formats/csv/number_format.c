#include "formats/csv/number_format.h"

/* The size of the thousands separator at the start of `text`, if three digits follow it; else 0. */
static size_t group_mark_size(struct pf_slice text, char decimal_mark)
{
    const char *const marks[] = {
        decimal_mark == '.' ? "," : ".", " ", "'", "\u2019", "\u00a0", "\u202f"};
    for (size_t i = 0; i < PF_COUNT(marks) && text.size > 3; i++)
        if (pf_slice_starts(text, marks[i]) &&
            pf_count_digits(pf_slice_from(text, strlen(marks[i]))) == 3)
            return strlen(marks[i]);
    return 0;
}

static struct pf_slice move(struct pf_buffer *to, struct pf_slice from, size_t size)
{
    pf_append(to, (struct pf_slice){from.bytes, size});
    return pf_slice_from(from, size);
}

static bool reads_with(char decimal_mark, struct pf_slice rest, struct pf_buffer *plain,
                       struct pf_decimal *number)
{
    plain->size = 0;
    rest = move(plain, rest, pf_slice_starts(rest, "-") || pf_slice_starts(rest, "+"));
    size_t leading = pf_count_digits(rest);
    bool may_be_grouped = leading >= 1 && leading <= 3 && rest.bytes[0] != '0';
    rest = move(plain, rest, leading);
    for (size_t size; may_be_grouped && (size = group_mark_size(rest, decimal_mark));)
        rest = move(plain, pf_slice_from(rest, size), 3);
    if (pf_slice_take(&rest, decimal_mark == '.' ? "." : ","))
        pf_append_byte(plain, '.');
    else if (pf_slice_starts(rest, "."))
        return false;
    pf_append(plain, rest);
    return pf_parse_decimal(pf_buffer_slice(plain), number);
}

enum pf_cell_content pf_read_formatted(struct pf_number_format *format, struct pf_slice cell,
                                       struct pf_buffer *plain, struct pf_decimal *number)
{
    if (format->proven_mark && reads_with(format->proven_mark, cell, plain, number))
        return PF_CELL_IS_NUMBER;
    bool with_point = reads_with('.', cell, plain, number);
    if (with_point && !memchr(cell.bytes, '.', cell.size) && !memchr(cell.bytes, ',', cell.size))
        return PF_CELL_IS_NUMBER;
    bool with_comma = reads_with(',', cell, plain, number);
    if (!with_point && !with_comma)
        return PF_CELL_IS_TEXT;
    char mark = with_point ? '.' : ',';
    if (with_point && with_comma) {
        if (!memchr(cell.bytes, format->usual_mark, cell.size))
            return PF_CELL_IS_AMBIGUOUS;
        mark = format->usual_mark;
    } else if (!format->proven_mark) {
        format->proven_mark = mark;
    }
    reads_with(mark, cell, plain, number);
    return PF_CELL_IS_NUMBER;
}
