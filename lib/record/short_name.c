#include "record/short_name.h"

#include <ctype.h>

#include "base/number.h"
#include "base/text.h"

static bool ends_in_identifier(struct pf_slice text)
{
    int last = text.size ? (unsigned char)text.bytes[text.size - 1] : ' ';
    return isalnum(last) || last == '_';
}

/* What follows the bracket that closes the one at the start of `text`. Profilers cut long names,
 * so that may never come. */
static struct pf_slice after_brackets(struct pf_slice text, char closer)
{
    size_t at = 1;
    for (size_t depth = 1; at < text.size && depth; at++) {
        depth += text.bytes[at] == text.bytes[0];
        depth -= text.bytes[at] == closer && !pf_slice_starts(pf_slice_from(text, at - 1), "->");
    }
    return pf_slice_from(text, at);
}

/* The size of a line number at the start of `rest`, as in "x.py(12): f" or "x.py:12"; else 0. */
static size_t line_number_size(struct pf_slice kept, struct pf_slice rest)
{
    size_t size = 1 + pf_count_digits(pf_slice_from(rest, 1));
    if (size > 1 && rest.bytes[0] == '(')
        return pf_slice_starts(pf_slice_from(rest, size), "):") ? size + 1 : 0;
    size_t extension = 0;
    while (extension < PF_MIN(kept.size, 4) &&
           isalpha((unsigned char)kept.bytes[kept.size - 1 - extension]))
        extension++;
    kept.size -= extension;
    return size > 1 && rest.bytes[0] == ':' && extension && pf_slice_ends(kept, ".") ? size : 0;
}

/* Only qualifiers follow a parameter list. */
static bool is_parameter_list(struct pf_slice kept, struct pf_slice after)
{
    return !pf_slice_ends(kept, "operator") &&
           (!after.size || pf_slice_starts(after, " const") || pf_slice_starts(after, " [") ||
            pf_slice_starts(after, " &"));
}

static bool starts_with_type(struct pf_slice name)
{
    struct pf_slice word;
    pf_slice_split(&name, ' ', &word);
    return pf_is_among(word, "void bool char int long unsigned float double const static virtual");
}

static struct pf_slice without_return_type(struct pf_slice name)
{
    const char *end = pf_slice_find(name, "::operator");
    const char *space = memrchr(name.bytes, ' ', end ? (size_t)(end - name.bytes) : name.size);
    if (!space || space == name.bytes || space[-1] == ':')
        return name;
    return pf_slice_from(name, (size_t)(space + 1 - name.bytes));
}

static struct pf_slice without_counter(struct pf_slice name)
{
    size_t stem = pf_without_last_digits(name).size;
    if (stem > 1 && stem < name.size && strchr("#_", name.bytes[stem - 1]))
        name.size = stem - 1;
    return name;
}

struct pf_slice pf_short_name(struct pf_slice name, struct pf_buffer *scratch)
{
    static const char anonymous[] = "(anonymous namespace)::";
    bool has_template = false, has_parameters = false;
    scratch->size = 0;
    /* Brackets that are kept are copied whole, so each byte is read at most twice. */
    for (struct pf_slice rest = name, after; rest.size && !has_parameters; rest = after) {
        struct pf_slice kept = pf_buffer_slice(scratch);
        size_t skipped =
            pf_slice_starts(rest, anonymous) ? strlen(anonymous) : line_number_size(kept, rest);
        after = pf_slice_from(rest, PF_MAX(skipped, 1));
        if (skipped)
            continue;
        if (rest.bytes[0] == '<' && ends_in_identifier(kept) && !pf_slice_ends(kept, "operator")) {
            after = after_brackets(rest, '>');
            has_template = true;
            continue;
        }
        if (pf_slice_starts(rest, "(") && kept.size && !pf_slice_ends(kept, " ")) {
            after = after_brackets(rest, ')');
            has_parameters = is_parameter_list(kept, after);
        }
        if (!has_parameters)
            pf_append(scratch, (struct pf_slice){rest.bytes, rest.size - after.size});
    }
    struct pf_slice kept = pf_buffer_slice(scratch);
    if ((has_template && has_parameters) ||
        ((has_template || has_parameters) && starts_with_type(kept)))
        kept = without_return_type(kept);
    return kept.size ? without_counter(kept) : name;
}
