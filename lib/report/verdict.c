#include "report/verdict.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "formats/text/readable.h"
#include "record/short_name.h"

enum { LONGEST_NAME = 70, LINE_WIDTH = 96 };

void pf_verdict_release(pf_verdict *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        free(findings->items[i].text.bytes);
    free(findings->items);
}

void pf_verdict_add(pf_verdict *findings, enum pf_section evidence, const char *command)
{
    PF_PUSH(*findings) = (struct pf_conclusion){evidence, .command = command};
}

static void append_name(struct pf_buffer *out, struct pf_slice name, bool may_be_short)
{
    struct pf_buffer scratch = {0};
    if (may_be_short && name.size > LONGEST_NAME)
        name = pf_short_name(name, &scratch);
    pf_append_string(out, "“");
    if (name.size > LONGEST_NAME) {
        pf_append_label(out, pf_text_start(name, 3 * LONGEST_NAME / 4));
        pf_append_string(out, PF_ELLIPSIS);
        name = pf_text_end(name, LONGEST_NAME / 4);
    }
    pf_append_label(out, name);
    pf_append_string(out, "”");
    free(scratch.bytes);
}

/* Only all is 100%, and only none 0%. */
static void append_share(struct pf_buffer *out, double share)
{
    if (share > 0 && share < 0.001)
        pf_append_string(out, "under 0.1%");
    else if (share > 0.999 && share < 1)
        pf_append_string(out, "over 99.9%");
    else
        pf_append_format(
            out, (share > 0 && share < 0.095) || (share > 0.99 && share < 1) ? "%.1f%%" : "%.0f%%",
            isfinite(share) ? 100 * share : 0);
}

static void append_word(struct pf_buffer *out, const struct pf_word *word)
{
    switch (word->kind) {
    case PF_WORD_TIME:
        pf_append_duration(out, (pf_int)round(word->number));
        break;
    case PF_WORD_SHARE:
        append_share(out, word->number);
        break;
    case PF_WORD_AMOUNT:
        pf_append_with_unit(out, word->number, word->text);
        break;
    case PF_WORD_COUNT:
        pf_append_format(out, "%.0f", word->number);
        if (word->text)
            pf_append_format(out, " %s%s", word->text, word->number == 1 ? "" : "s");
        break;
    case PF_WORD_NAME:
    case PF_WORD_WHOLE_NAME:
        append_name(out, pf_slice_of(word->text), word->kind == PF_WORD_NAME);
        break;
    case PF_WORD_TEXT:
        pf_append_label(out, pf_slice_of(word->text));
        break;
    }
}

void pf_say_words(pf_verdict *findings, const char *format, const struct pf_word *words)
{
    struct pf_buffer *out = &PF_LAST(*findings).text;
    for (const char *gap; (gap = strstr(format, "{}")); format = gap + 2) {
        pf_append(out, pf_slice_between(format, gap));
        append_word(out, words++);
    }
    pf_append_string(out, format);
}

/* A word at a time, as a label has a limit. */
static void append_long_markup(struct pf_buffer *out, struct pf_slice text)
{
    for (struct pf_slice word; pf_slice_split(&text, ' ', &word);) {
        pf_append_markup(out, word);
        pf_append_string(out, text.bytes ? " " : "");
    }
}

void pf_append_verdict_markup(struct pf_buffer *out, const pf_verdict *findings, const char *source)
{
    pf_append_string(out, "<ul>\n");
    for (size_t i = 0; i < findings->count; i++) {
        const struct pf_conclusion *finding = &findings->items[i];
        pf_append_string(out, finding->is_problem ? "<li><span class=problem>" : "<li><span>");
        append_long_markup(out, pf_buffer_slice(&finding->text));
        pf_append_string(out, "</span>\n<span class=remark>");
        pf_append_section_link(out, finding->evidence);
        pf_append_string(out, " · <code>");
        pf_append_markup(out, pf_slice_of(source));
        pf_append_string(out, " | ");
        pf_append_markup(out, pf_slice_of(finding->command));
        pf_append_string(out, "</code></span>\n");
    }
    pf_append_string(out, "</ul>\n");
}

void pf_append_verdict_text(struct pf_buffer *out, const pf_verdict *findings, const char *source)
{
    for (size_t i = 0; i < findings->count; i++) {
        struct pf_slice rest = pf_buffer_slice(&findings->items[i].text), word;
        pf_append_string(out, "\n-");
        for (size_t column = 1; pf_slice_split(&rest, ' ', &word);) {
            size_t width = 1 + pf_display_width(word);
            if (column > 1 && column + width > LINE_WIDTH) {
                pf_append_string(out, "\n ");
                column = 1;
            }
            pf_append_byte(out, ' ');
            pf_append(out, word);
            column += width;
        }
        pf_append_string(out, "\n    ");
        pf_append_label(out, pf_slice_of(source));
        pf_append_format(out, " | %s\n", findings->items[i].command);
    }
}
