/* Writes each record to awk as a line of tab-separated columns. A rule in front of the user's
 * program sets a variable from each column. The first record shows which names are fields. */
#include "expr/awk.h"

#include "base/text.h"
#include "expr/awk_text.h"
#include "expr/expression.h"
#include "expr/lexer.h"
#include "io/process.h"
#include "io/sink.h"
#include "record/dialect_fields.h"
#include "record/escape_cache.h"
#include "record/field.h"
#include "record/mark.h"

/* By default awk prints a real with only six digits. */
#define SETUP "BEGIN { FS = \"\\t\"; OFMT = CONVFMT = \"%.15g\" } "

struct column {
    struct pf_field field;
    bool is_required; /* the program would not name it unless it were a field */
    bool is_variable; /* or else it is only a part of $0 */
};

struct pf_awk {
    const struct pf_awk_options *options;
    struct pf_awk_text text;
    PF_LIST(struct column) columns;
    struct pf_piped_program process;
    bool has_started, has_stopped;
    struct pf_buffer lines;
    struct pf_escape_cache escapes;
};

struct pf_awk *pf_awk_new(const struct pf_awk_options *options)
{
    struct pf_awk *awk = PF_NEW(struct pf_awk);
    awk->options = options;
    awk->escapes.escape = pf_append_printable;
    pf_awk_text_scan(&awk->text, options->program);
    for (size_t i = 0; i < options->variable_count; i++) {
        const char *variable = options->variables[i], *end = pf_word_end(variable, false);
        struct pf_slice name = pf_slice_between(variable, end);
        if (!name.size || *end != '=')
            pf_misuse("-v takes NAME=VALUE, not '%s'", variable);
        if (pf_slice_is(name, "FS") || pf_slice_is(name, "RS"))
            pf_misuse("-v sets %.*s, which pf-awk needs for itself", PF_SHOW(name));
        pf_awk_text_add_name(&awk->text, name, PF_AWK_IS_GIVEN);
    }
    return awk;
}

static struct column *add_column(struct pf_awk *awk, struct pf_slice name)
{
    for (size_t i = 0; i < awk->columns.count; i++)
        if (pf_slice_is(name, awk->columns.items[i].field.name))
            return &awk->columns.items[i];
    struct column *column = &PF_PUSH(awk->columns);
    *column = (struct column){0};
    pf_field_init(&column->field, name);
    return column;
}

/* The standard columns of --to tsv. */
static void add_whole_line(struct pf_awk *awk, const struct pf_record *first)
{
    if (pf_is_event(first)) {
        enum pf_builtin end = first->track->is_nested ? PF_FIELD_OTHER : PF_FIELD_DEPTH;
        for (enum pf_builtin builtin = 0; builtin < end; builtin++)
            add_column(awk, pf_slice_of(pf_builtin_name(builtin)));
        return;
    }
    for (size_t i = 0; i < first->schema->count; i++)
        if (!pf_is_hidden(pf_text_slice(first->schema->names[i])))
            add_column(awk, pf_text_slice(first->schema->names[i]));
}

/* Whether a variable stands for a field. One that the program could mean either way is a misuse. */
static bool is_field(const struct pf_awk_name *variable, const struct pf_record *first)
{
    if (!variable->uses || variable->uses & PF_AWK_OWNS)
        return !variable->uses;
    /* These are natural names for a program's own variables, so it may take them. */
    const struct pf_text *name = variable->name;
    if (pf_is_event(first) && (pf_is_dialect_field(name) || pf_text_is(name, PF_SHORT_NAME)))
        return variable->uses == PF_AWK_BORROWS;
    struct pf_field field;
    pf_field_init(&field, pf_text_slice(name));
    bool is_standard = pf_is_event(first) && field.builtin != PF_FIELD_OTHER;
    bool is_own = pf_schema_find(first->schema, pf_text_slice(name)) >= 0 ||
                  pf_schema_find(first->schema, pf_slice_of(field.name)) >= 0;
    pf_field_release(&field);
    /* Only tallies and flows have a `count` or `id`, so a program that sets one means its own. */
    if (first->kind > PF_END && pf_is_event(first) && variable->uses != PF_AWK_BORROWS)
        is_own = false;
    unsigned clashes = PF_AWK_IS_GIVEN | (is_standard ? PF_AWK_ACCUMULATES : PF_AWK_ASSIGNS);
    bool is_saved_for_end =
        variable->uses & PF_AWK_ASSIGNS && variable->is_read_in_end && !variable->is_set_in_end;
    if ((is_standard || is_own) && (variable->uses & clashes || is_saved_for_end))
        pf_misuse("'%s' is a field, which each record sets anew; give the variable another name",
                  name->bytes);
    return is_standard || is_own;
}

static struct column *add_arg_column(struct pf_awk *awk, struct pf_slice element)
{
    struct pf_buffer name = {0};
    pf_append_string(&name, PF_ARGS);
    element.size--;
    pf_append_unquoted(&name, pf_slice_from(element, strlen("args[")));
    struct column *column = add_column(awk, pf_buffer_slice(&name));
    free(name.bytes);
    return column;
}

/* Chooses the columns, and writes the rule that sets variables from them. A name that is only read
 * becomes its $column instead, which halves awk's time. */
static void append_rule(struct pf_awk *awk, struct pf_buffer *rule, const struct pf_record *first)
{
    struct pf_awk_text *text = &awk->text;
    if (text->needs_line)
        add_whole_line(awk, first);
    pf_append_string(rule, text->needs_all_args ? "{ split(\"\", args); " : "{ ");
    for (size_t i = 0; i < text->names.count; i++) {
        struct pf_awk_name *variable = &text->names.items[i];
        struct pf_slice name = pf_text_slice(variable->name);
        bool is_arg = pf_slice_starts(name, "args[");
        if (is_arg ? text->needs_all_args : !is_field(variable, first))
            continue;
        struct column *column = is_arg ? add_arg_column(awk, name) : add_column(awk, name);
        column->is_variable = true;
        column->is_required = !variable->uses;
        size_t number = (size_t)(column - awk->columns.items) + 1;
        if (variable->uses || text->may_change_line)
            pf_append_format(rule, "%s = $%zu; ", name.bytes, number);
        else
            variable->column = number;
    }
    if (text->needs_all_args)
        pf_append_format(rule, "for (_pf = %zu; _pf < NF; _pf += 2) args[$_pf] = $(_pf + 1) ",
                         awk->columns.count + 1);
    pf_append_string(rule, "} ");
}

/* mawk reads numbers by the locale, and under a decimal comma would take 2.5 for a word. */
static void use_decimal_point(void)
{
    static const char *const others[] = {"LANG",    "LC_CTYPE",    "LC_COLLATE",
                                         "LC_TIME", "LC_MESSAGES", "LC_MONETARY"};
    const char *all = getenv("LC_ALL");
    bool is_set = true;
    for (size_t i = 0; all && *all && i < PF_COUNT(others); i++)
        is_set &= setenv(others[i], all, true) == 0;
    if (!is_set || unsetenv("LC_ALL") != 0 || setenv("LC_NUMERIC", "C", true) != 0)
        pf_fail("out of memory");
}

/* `first` is NULL if there are no records. */
static void start(struct pf_awk *awk, const struct pf_record *first)
{
    const struct pf_awk_options *options = awk->options;
    struct pf_buffer text = {0};
    struct pf_arena assignments = {0};
    PF_LIST(const char *) argv = {0};

    PF_PUSH(argv) = options->command;
    for (size_t i = 0; i < options->variable_count; i++, text.size = 0) {
        const char *variable = options->variables[i], *value = strchr(variable, '=') + 1;
        pf_append(&text, pf_slice_between(variable, value));
        pf_append_for_awk(&text, pf_slice_of(value));
        PF_PUSH(argv) = "-v";
        PF_PUSH(argv) = pf_arena_copy(&assignments, pf_buffer_slice(&text)).bytes;
    }
    /* All on the program's first line, so that awk's messages number the lines as the user does. */
    pf_append_string(&text, SETUP);
    if (first)
        append_rule(awk, &text, first);
    pf_awk_text_rewrite(&awk->text, &text);
    PF_PUSH(argv) = pf_buffer_string(&text);
    PF_PUSH(argv) = NULL;
    use_decimal_point();
    awk->process = pf_piped_start((char *const *)argv.items, options->output);
    awk->has_started = true;
    pf_arena_release(&assignments);
    free(argv.items);
    free(text.bytes);
}

static void append_all_args(struct pf_awk *awk, const struct pf_record *record)
{
    for (size_t i = 0; i < record->schema->count; i++) {
        struct pf_slice name = pf_text_slice(record->schema->names[i]);
        if (!pf_slice_starts(name, PF_ARGS) || record->values[i].type == PF_NONE)
            continue;
        pf_append_printable(&awk->lines, pf_slice_from(name, strlen(PF_ARGS)));
        pf_append_byte(&awk->lines, '\t');
        pf_escape_value(&awk->escapes, &awk->lines, &record->values[i]);
        pf_append_byte(&awk->lines, '\t');
    }
}

PF_INLINE struct pf_value value_of(struct column *column, const struct pf_record *record)
{
    if (!column->is_variable && column->field.builtin != PF_FIELD_OTHER && pf_is_event(record))
        return pf_builtin_get(column->field.builtin, record);
    return pf_field_search(&column->field, record);
}

static void flush(struct pf_awk *awk)
{
    awk->has_stopped = !pf_piped_write(&awk->process, pf_buffer_slice(&awk->lines));
    awk->lines.size = 0;
}

bool pf_awk_put(struct pf_awk *awk, const struct pf_record *record)
{
    struct pf_buffer *lines = &awk->lines;
    if (PF_UNLIKELY(!awk->has_started))
        start(awk, record);
    size_t line_start = lines->size;
    for (size_t i = 0; i < awk->columns.count; i++) {
        struct pf_value value = value_of(&awk->columns.items[i], record);
        pf_require_path_as_text(value);
        pf_escape_value(&awk->escapes, lines, &value);
        pf_append_byte(lines, '\t');
    }
    if (awk->text.needs_all_args)
        append_all_args(awk, record);
    lines->size -= lines->size > line_start;
    pf_append_byte(lines, '\n');
    if (PF_UNLIKELY(lines->size >= PF_SINK_BATCH))
        flush(awk);
    return !awk->has_stopped;
}

unsigned pf_awk_relies_on(const struct pf_awk *awk)
{
    unsigned facts = 0;
    for (size_t i = 0; i < awk->columns.count; i++)
        facts |= pf_field_relies_on(&awk->columns.items[i].field);
    return facts;
}

int pf_awk_finish(struct pf_awk *awk)
{
    if (!awk->has_started)
        start(awk, NULL);
    for (size_t i = 0; i < awk->columns.count; i++) {
        struct column *column = &awk->columns.items[i];
        if (column->is_required && !awk->has_stopped)
            pf_require_unless_arg(&column->field);
        pf_field_release(&column->field);
    }
    flush(awk);
    int status = pf_piped_finish(&awk->process);
    pf_awk_text_release(&awk->text);
    pf_escape_cache_release(&awk->escapes);
    free(awk->columns.items);
    free(awk->lines.bytes);
    free(awk);
    return status;
}
