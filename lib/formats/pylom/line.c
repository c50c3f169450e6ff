#include "formats/pylom/line.h"

#include <ctype.h>
#include <math.h>

#include "base/number.h"
#include "io/lines.h"

enum { DIGITS_IN_A_SECOND = 9 };

static struct pf_slice from(struct pf_slice text, const char *at)
{
    return pf_slice_from(text, (size_t)(at - text.bytes));
}

static struct pf_slice take_all_of(struct pf_slice *text, const char *bytes)
{
    struct pf_slice run = {text->bytes, 0};
    while (run.size < text->size && run.bytes[run.size] && strchr(bytes, run.bytes[run.size]))
        run.size++;
    *text = pf_slice_from(*text, run.size);
    return run;
}

static bool take_heading(struct pf_slice *text, int64_t *ranks)
{
    *ranks = 0;
    return pf_slice_take(text, "cr_info:") ||
           (pf_slice_take(text, "cr_info (mpi size: ") &&
            pf_parse_integer(take_all_of(text, "0123456789"), ranks) && *ranks <= INT32_MAX &&
            pf_slice_take(text, "):"));
}

static struct pf_slice take_last_word(struct pf_slice *text)
{
    size_t end = text->size;
    while (end && pf_is_blank(text->bytes[end - 1]))
        end--;
    for (text->size = end; text->size && !pf_is_blank(text->bytes[text->size - 1]);)
        text->size--;
    return (struct pf_slice){text->bytes + text->size, end - text->size};
}

static bool take_last_field(struct pf_slice *text, const char *label, struct pf_slice *value)
{
    *value = take_last_word(text);
    return pf_slice_is(take_last_word(text), label);
}

static bool parse_seconds(struct pf_slice text, int64_t *ns)
{
    struct pf_decimal number;
    return pf_parse_decimal(text, &number) && pf_decimal_scale(number, DIGITS_IN_A_SECOND, ns) &&
           *ns >= 0;
}

/* A line that is cut inside its sum still ends in a number. So the sum must have its exponent, or
 * agree with the mean. */
static bool is_whole(struct pf_slice sum, struct pf_slice mean, int64_t count)
{
    double total, each;
    return (sum.size > 4 && tolower((unsigned char)sum.bytes[sum.size - 4]) == 'e') ||
           (pf_parse_real(sum, &total) && pf_parse_real(mean, &each) &&
            fabs(each * (double)count - total) <= 1e-5 * total);
}

/* `row` is what follows "name ". A name can hold anything, so it is read from the right. */
static bool parse_row(struct pf_slice row, struct pf_cr_item *item)
{
    struct pf_cr_tally *tally = &item->tally;
    struct pf_slice count, min, max, mean, sum;
    if (!take_last_field(&row, "tsum", &sum) || !take_last_field(&row, "tavg", &mean) ||
        !take_last_field(&row, "tmax", &max) || !take_last_field(&row, "tmin", &min) ||
        !take_last_field(&row, "n", &count) || !pf_parse_integer(count, &tally->count))
        return false;
    item->name = pf_without_blanks(row);
    return tally->count == 0 ||
           (tally->count > 0 && parse_seconds(min, &tally->min) &&
            parse_seconds(max, &tally->max) && parse_seconds(sum, &tally->sum) &&
            is_whole(sum, mean, tally->count));
}

/* A timer's name may hold "tsum 1" too, so a row ends after the last sum in `text`; or after one
 * that runs straight into another rank's output. */
static const char *end_of_row(struct pf_slice text)
{
    const char *end = NULL;
    for (const char *label; (label = pf_slice_find(text, "tsum"));) {
        text = from(text, label + strlen("tsum"));
        if (!take_all_of(&text, " \t").size || !take_all_of(&text, "0123456789.").size)
            continue;
        if (pf_slice_take(&text, "e") || pf_slice_take(&text, "E"))
            for (int i = 0; i < 3 && text.size && strchr(i ? "0123456789" : "+-", *text.bytes); i++)
                text = pf_slice_from(text, 1);
        end = text.bytes;
        if (text.size && !pf_is_blank(*end))
            break;
    }
    return end;
}

/* `fields` is what follows "name". */
static bool take_row(struct pf_slice *line, struct pf_slice fields, struct pf_cr_item *item)
{
    const char *end = end_of_row(fields);
    if (!end || !parse_row(pf_slice_between(fields.bytes, end), item))
        return false;
    *line = from(*line, end);
    return true;
}

/* A colour code, such as ESC[32m, ends in a letter but is no part of the word after it. */
static bool starts_word(const char *line, const char *at)
{
    if (at == line || !isalpha((unsigned char)at[-1]))
        return true;
    const char *code = at - 1;
    while (code > line && (isdigit((unsigned char)code[-1]) || code[-1] == ';'))
        code--;
    return at[-1] == 'm' && code - line >= 2 && memcmp(code - 2, "\033[", 2) == 0;
}

/* A row starts with "name" and a heading with "cr_info", so one search for an n finds both. */
bool pf_cr_next_item(struct pf_slice *line, struct pf_cr_item *item)
{
    const char *start = line->bytes, *end = start + line->size;
    const ptrdiff_t before_n = strlen("cr_i");
    for (const char *at = start; (at = memchr(at, 'n', (size_t)(end - at))); at++) {
        struct pf_slice rest = from(*line, at);
        item->is_heading = !pf_slice_take(&rest, "name");
        if (!item->is_heading && rest.size && pf_is_blank(*rest.bytes) && starts_word(start, at))
            return take_row(line, rest, item);
        rest = from(*line, at - PF_MIN(before_n, at - start));
        if (take_heading(&rest, &item->ranks)) {
            *line = rest;
            return true;
        }
    }
    return false;
}

bool pf_cr_resembles_row(struct pf_slice text)
{
    return (pf_slice_find(text, "tmin") && pf_slice_find(text, "tmax")) ||
           (pf_slice_find(text, "tavg") && pf_slice_find(text, "tsum"));
}
