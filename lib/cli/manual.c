#include "cli/manual.h"

enum { LINE_WIDTH = 80, HELP_COLUMN = 26 };

static const char *operands_of(const struct pf_tool *tool)
{
    return tool->operands ? tool->operands : "[FILE]...";
}

/* Fills lines with the words of `text`, whose own newlines stay. */
static void append_wrapped(struct pf_buffer *out, const char *text, size_t indent)
{
    for (struct pf_slice lines = pf_slice_of(text), line; pf_slice_split(&lines, '\n', &line);) {
        size_t column = indent;
        for (struct pf_slice word; pf_slice_split(&line, ' ', &word); column += word.size + 1) {
            if (column > indent && column + word.size > LINE_WIDTH) {
                pf_append_format(out, "\n%*s", (int)indent, "");
                column = indent;
            } else if (column > indent) {
                pf_append_byte(out, ' ');
            }
            pf_append(out, word);
        }
        pf_append_byte(out, '\n');
    }
}

static void append_synopsis(struct pf_buffer *out, const struct pf_option *option)
{
    if (option->letter)
        pf_append_format(out, "-%c, ", option->letter);
    pf_append_format(out, "--%s", option->name);
    if (option->argument)
        pf_append_format(out, " %s", option->argument);
}

void pf_append_help(struct pf_buffer *out, const struct pf_tool *tool,
                    const struct pf_option *options)
{
    pf_append_format(out, "%s: %s\n\nUsage: %s [OPTION]... %s\n\n", tool->name, tool->summary,
                     tool->name, operands_of(tool));
    append_wrapped(out, tool->about, 0);
    pf_append_string(out, "\nOptions:\n");
    for (const struct pf_option *option = options; option->name; option++) {
        size_t start = out->size;
        pf_append_string(out, option->letter ? "  " : "      ");
        append_synopsis(out, option);
        if (out->size - start + 2 > HELP_COLUMN) {
            pf_append_byte(out, '\n');
            start = out->size;
        }
        pf_append_repeated(out, ' ', HELP_COLUMN - (out->size - start));
        append_wrapped(out, option->help, HELP_COLUMN);
    }
    pf_append_string(out, "\nExample:\n");
    for (struct pf_slice lines = pf_slice_of(tool->example), line;
         pf_slice_split(&lines, '\n', &line);)
        pf_append_format(out, "  %.*s\n", (int)line.size, line.bytes);
}

/* Appends a heading or request, and then text that troff leaves as it is. */
static void append_roff(struct pf_buffer *out, const char *request, const char *text)
{
    pf_append_string(out, request);
    for (const char *at = text; *at; at++) {
        if (*at == '.' && out->bytes[out->size - 1] == '\n')
            pf_append_string(out, "\\&");
        if (*at == '-')
            pf_append_string(out, "\\-");
        else if (*at == '\\')
            pf_append_string(out, "\\e");
        else if (*at == '\'')
            pf_append_string(out, "\\(aq");
        else
            pf_append_byte(out, *at);
    }
}

void pf_append_man_page(struct pf_buffer *out, const struct pf_tool *tool,
                        const struct pf_option *options)
{
    struct pf_buffer synopsis = {0};
    append_roff(out, ".TH ", tool->name);
    append_roff(out, " 1 \"\" \"pf " PF_VERSION "\"\n.SH NAME\n", tool->name);
    append_roff(out, " \\- ", tool->summary);
    append_roff(out, "\n.SH SYNOPSIS\n.B ", tool->name);
    append_roff(out, "\n[OPTION]... ", operands_of(tool));
    append_roff(out, "\n.SH DESCRIPTION\n", tool->about);
    pf_append_string(out, "\n.SH OPTIONS");
    for (const struct pf_option *option = options; option->name; option++) {
        synopsis.size = 0;
        append_synopsis(&synopsis, option);
        append_roff(out, "\n.TP\n.B ", pf_buffer_string(&synopsis));
        append_roff(out, "\n", option->help);
    }
    append_roff(out, "\n.SH EXAMPLE\n.nf\n", tool->example);
    pf_append_string(out, "\n.fi\n.SH SEE ALSO\n.BR pf (7),\n.BR pf\\-stream (5)\n");
    free(synopsis.bytes);
}

void pf_append_completion(struct pf_buffer *out, const struct pf_tool *tool,
                          const struct pf_option *options)
{
    pf_append_format(out, "_%s() {\n    local words=\n    case $3:$2 in\n", tool->name);
    for (const struct pf_option *option = options; option->name; option++) {
        if (!option->argument || !strchr(option->argument, '|'))
            continue;
        pf_append_format(out, "    --%s:*) words='", option->name);
        for (const char *at = option->argument; *at; at++)
            pf_append_byte(out, (char)(*at == '|' ? ' ' : *at));
        pf_append_string(out, "' ;;\n");
    }
    pf_append_string(out, "    *:-*) words='");
    for (const struct pf_option *option = options; option->name; option++)
        pf_append_format(out, " --%s", option->name);
    pf_append_format(
        out,
        "' ;;\n    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
        "}\ncomplete -o default -F _%s %s\n",
        tool->name, tool->name);
}
