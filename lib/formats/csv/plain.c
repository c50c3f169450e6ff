#include "formats/csv/plain.h"

#include "base/digits.h"
#include "record/entry.h"
#include "record/rows.h"

/* Moves past an exponent as printf writes it, such as e-07. 0 if there is none. */
PF_INLINE int take_exponent(const char **at)
{
    const char *sign = *at + 1;
    if ((**at != 'e' && **at != 'E') || (*sign != '-' && *sign != '+') || !pf_is_digit(sign[1]) ||
        !pf_is_digit(sign[2]))
        return 0;
    *at = sign + 3;
    return (*sign == '-' ? -1 : 1) * (10 * (sign[1] - '0') + sign[2] - '0');
}

PF_INLINE bool take_number(const char **at, const struct pf_csv_column *column,
                           struct pf_value *value)
{
    const char *start = *at;
    uint64_t whole, fraction;
    if (!pf_take_decimal(at, &whole))
        return false;
    if (PF_LIKELY(**at != '.')) {
        value->type = PF_INTEGER;
        value->integer = whole;
        return true;
    }
    const char *decimals = ++*at;
    if (column->format.proven_mark != '.' || !pf_take_decimal(at, &fraction))
        return false;
    struct pf_decimal number = {
        .digits = (pf_int)((pf_uint)whole * pf_powers_of_ten[*at - decimals] + fraction),
        .exponent = (int)(decimals - *at)};
    number.exponent += take_exponent(at);
    value->type = PF_REAL;
    value->real = pf_decimal_real(number, pf_slice_between(start, *at));
    return true;
}

/* Stores the numbers in `values`, or else encodes them at `*to`. Returns where the last one ends;
 * NULL if the row has too few. */
PF_INLINE const char *take_row(struct pf_plain_table table, const char *at, struct pf_value *values,
                               char **to)
{
    const struct pf_csv_column *column = table.columns, *end = column + table.schema->count - 1;
    for (struct pf_value value; take_number(&at, column, &value);) {
        if (to)
            *to = pf_put_number(*to, &value);
        else
            *values++ = value;
        if (++column == end)
            return at;
        if (*at++ != table.separator)
            break;
    }
    return NULL;
}

bool pf_plain_row(const struct pf_plain_table *table, struct pf_slice line, struct pf_value *values)
{
    return take_row(*table, line.bytes, values, NULL) == line.bytes + line.size;
}

struct pf_batch *pf_plain_rows(const struct pf_plain_table *table, struct pf_lines block)
{
    struct pf_builder *builder = pf_scratch_builder();
    const char *at = block.buffer.bytes, *end = at + block.buffer.size;
    for (size_t room = table->schema->count * PF_VARINT_MAX; at < end;) {
        pf_builder_set(builder, PF_COLUMN_VALUES, pf_builder_add_rows(builder, 1),
                       (int64_t)builder->values.size);
        char *to = pf_buffer_room(&builder->values, room);
        if (!(at = take_row(*table, at, NULL, &to)) || !(at = pf_after_line_end(&block, at)))
            return NULL;
        to = pf_put_value(to, PF_INTEGER, pf_zigzag(++block.number));
        builder->values.size = (size_t)(to - builder->values.bytes);
    }
    return pf_builder_seal_table(builder, table->schema);
}
