#include "expr/where.h"

#include "base/number.h"
#include "base/text.h"
#include "expr/expression.h"
#include "expr/lexer.h"
#include "io/workers.h"
#include "record/batch_paths.h"
#include "record/hidden_meta.h"
#include "record/rows.h"
#include "record/table_fields.h"
#include "record/thinned.h"
#include "table/payload.h"

struct setting {
    struct pf_field target;
    const struct pf_text *name;
    struct pf_expression expression;
    bool tells_calls_apart; /* it may differ between two calls of one name on one thread */
};

/* What one thread needs to test the rows of batches. */
struct tester {
    struct pf_expression condition;
    struct pf_rows rows;
};

/* What the condition makes of a batch. If it keeps only some rows, those are `prepared_rows`. */
struct outcome {
    bool keeps_all, drops_call;
};

struct where {
    struct pf_consumer consumer, *out;
    struct pf_expression condition;
    bool owes_thinned_mark; /* to put when the first call is dropped */
    PF_LIST(struct setting) settings;
    struct pf_pool *names;
    struct pf_row_builder row_builder;
    struct pf_buffer scratch;
    const char *source;
    bool needs_paths;
    struct pf_rows rows;
    struct tester **testers; /* by thread */
};

/* Of an event's standard fields, only name and cat can be set: the others depend on each other. */
static void relabel(struct where *where, const struct setting *setting, struct pf_value value,
                    struct pf_record *event)
{
    enum pf_builtin builtin = setting->target.builtin;
    if (builtin != PF_FIELD_NAME && builtin != PF_FIELD_CAT)
        pf_misuse("--set cannot change an event's %s; choose another name", setting->target.name);
    if (builtin == PF_FIELD_NAME && event->track->is_nested)
        pf_fail("--set name would leave paths with the old names; put pf-where before pf-nest, or "
                "choose another name");
    if (value.type == PF_NONE || event->kind == PF_META)
        return;
    *(builtin == PF_FIELD_NAME ? &event->name : &event->cat) =
        pf_pool_text(where->row_builder.pool, pf_value_slice(value, &where->scratch));
}

/* A row of a saved profile has hidden statistics, from which pf-reduce merges it. They no longer
 * fit once a visible field changes, so they are dropped. */
static void drop_saved_stats(struct where *where, const struct setting *setting,
                             const struct pf_record *row)
{
    if (pf_schema_find(row->schema, pf_text_slice(setting->name)) >= 0 &&
        pf_schema_find(row->schema, pf_slice_of(PF_SAVED_FIGURES)) >= 0)
        pf_row_builder_set(&where->row_builder, PF_SAVED_FIGURES, pf_none());
}

static void apply_settings(struct where *where, struct pf_record *record)
{
    pf_row_builder_start(&where->row_builder);
    pf_row_builder_merge(&where->row_builder, record);
    for (size_t i = 0; i < where->settings.count; i++) {
        struct setting *setting = &where->settings.items[i];
        struct pf_value value = pf_evaluate(&setting->expression, record);
        if (setting->target.builtin != PF_FIELD_OTHER && pf_is_event(record)) {
            relabel(where, setting, value, record);
        } else {
            if (record->kind == PF_ROW)
                drop_saved_stats(where, setting, record);
            pf_row_builder_put(&where->row_builder, setting->name, value);
            pf_row_builder_finish(&where->row_builder, record);
        }
    }
}

static void note_dropped_call(struct where *where)
{
    if (where->owes_thinned_mark)
        pf_put_thinned_mark(where->out, "pf-where");
    where->owes_thinned_mark = false;
}

/* Lists the rows of a batch for which the condition holds. */
struct row_test {
    struct pf_consumer consumer;
    struct pf_expression *condition;
    uint32_t *rows, count, kept;
    bool drops_call;
};

static void test_row(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct row_test *test = (struct row_test *)consumer;
    bool holds = pf_holds(test->condition, record);
    test->rows[test->kept] = test->count++;
    test->kept += holds;
    test->drops_call |= !holds && pf_is_call(record);
}

static void select_record(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct where *where = (struct where *)consumer;
    if (record->kind == PF_MARK || pf_holds(&where->condition, record)) {
        pf_put(where->out, record);
    } else if (record->kind == PF_META) {
        pf_put_hidden_meta(where->out, record);
    } else if (pf_is_call(record)) {
        note_dropped_call(where);
    }
}

static struct tester *own_tester(const struct where *where)
{
    struct tester **tester = &where->testers[pf_thread_number()];
    if (!*tester) {
        *tester = PF_NEW(struct tester);
        pf_expression_init(&(*tester)->condition, where->source, 0, true);
        (*tester)->condition.keeps_pairs = where->condition.keeps_pairs;
        (*tester)->rows.skips_paths = !where->needs_paths;
    }
    return *tester;
}

/* Leaves no outcome for a batch with metadata, which may turn into marks. */
static void prepare(const struct pf_consumer *consumer, struct pf_batch *batch)
{
    const struct where *where = (const struct where *)consumer;
    if (pf_batch_kinds(batch) & 1U << PF_META)
        return;
    struct tester *tester = own_tester(where);
    uint32_t *rows = pf_allocate(batch->count, sizeof *rows);
    struct row_test test = {{.put = test_row}, &tester->condition, rows, 0, 0, false};
    pf_put_rows(&tester->rows, batch, &test.consumer);
    struct outcome outcome = {test.kept == batch->count, test.drops_call};
    if (outcome.keeps_all) {
        pf_prepare_batch(where->out, batch);
    } else if (test.kept) {
        struct pf_batch_paths paths = pf_batch_paths(batch);
        batch->prepared_rows = pf_batch_subset(batch, &paths, rows, test.kept);
        pf_batch_paths_release(&paths);
        pf_prepare_batch(where->out, batch->prepared_rows);
    }
    /* It goes after what the next consumer has prepared, and is taken off before that looks. */
    pf_append(&batch->prepared, PF_PAYLOAD_OF(outcome));
    free(rows);
}

static void select_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct where *where = (struct where *)consumer;
    struct outcome outcome;
    if (!batch->prepared.size)
        prepare(consumer, batch);
    if (!batch->prepared.size) {
        pf_put_rows(&where->rows, batch, consumer);
        return;
    }
    batch->prepared.size -= sizeof outcome;
    memcpy(&outcome, batch->prepared.bytes + batch->prepared.size, sizeof outcome);
    for (size_t row = 0; row < batch->count && pf_expression_has_unseen(&where->condition); row++) {
        struct pf_record record;
        pf_rows_read(&where->rows, batch, row, &record);
        pf_holds(&where->condition, &record);
    }
    if (outcome.drops_call)
        note_dropped_call(where);
    struct pf_batch *kept = outcome.keeps_all ? batch : batch->prepared_rows;
    if (kept)
        pf_put_batch(&where->rows, kept, where->out);
    if (!outcome.keeps_all)
        pf_batch_unprepare(batch);
}

static void set_and_select(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct pf_record changed = *record;
    if (record->kind != PF_MARK)
        apply_settings((struct where *)consumer, &changed);
    select_record(consumer, &changed);
}

static void close_where(struct pf_consumer *consumer)
{
    struct where *where = (struct where *)consumer;
    for (size_t i = 0; i < where->settings.count; i++) {
        pf_expression_require(&where->settings.items[i].expression);
        pf_expression_release(&where->settings.items[i].expression);
        pf_field_release(&where->settings.items[i].target);
    }
    pf_expression_require(&where->condition);
    pf_expression_release(&where->condition);
    pf_row_builder_release(&where->row_builder);
    for (size_t i = 0; i < PF_THREAD_LIMIT; i++) {
        if (where->testers[i]) {
            pf_expression_release(&where->testers[i]->condition);
            pf_rows_release(&where->testers[i]->rows);
        }
        free(where->testers[i]);
    }
    free(where->testers);
    pf_rows_release(&where->rows);
    pf_pool_free(where->names);
    free(where->settings.items);
    free(where->scratch.bytes);
    free(where);
}

bool pf_looks_like_condition(const char *operand, const char *const *settings, size_t setting_count)
{
    struct pf_slice text = pf_slice_of(operand);
    if (pf_slice_ends(text, ".pf") || pf_slice_ends(text, ".zst") || pf_slice_ends(text, ".gz") ||
        pf_slice_starts(text, "./"))
        return false;
    if (strpbrk(operand, "<>!~&|()\"'% ") || strstr(operand, "==") ||
        pf_slice_starts(text, PF_ARGS) || (pf_slice_starts(text, "/") && pf_slice_ends(text, "/")))
        return true;
    for (size_t i = 0; i < setting_count; i++)
        if (pf_slice_starts(pf_slice_of(settings[i]), operand) &&
            pf_word_end(settings[i], true) == settings[i] + text.size)
            return true;
    for (enum pf_builtin builtin = 0; builtin < PF_FIELD_OTHER; builtin++)
        if (pf_slice_is(text, pf_builtin_name(builtin)))
            return true;
    return pf_is_listed(text, "0 1 " PF_DEVICE " " PF_CLASS " " PF_BYTES, ' ');
}

static struct setting *add_setting(struct where *where, const char *source)
{
    struct pf_slice name = pf_slice_between(source, pf_word_end(source, true));
    size_t equals = name.size + strspn(source + name.size, " ");
    if (!name.size || pf_is_digit(*source) || pf_is_hidden(name) || pf_slice_is(name, "args") ||
        source[equals] != '=')
        pf_misuse("--set takes NAME=EXPR, such as second=int(offset/1s), not '%s'", source);
    struct setting *setting = &PF_PUSH(where->settings);
    *setting = (struct setting){.name = pf_pool_text(where->names, name)};
    pf_field_init_exact(&setting->target, name);
    pf_expression_init(&setting->expression, source, equals + 1, false);
    return setting;
}

/* Whether all the calls of one name on one thread agree in the field, given the first `count`
 * settings. */
static bool is_alike_in_calls(const struct where *where, size_t count, const char *field)
{
    if (strcmp(field, "name") == 0)
        return true;
    while (count--)
        if (strcmp(where->settings.items[count].target.name, field) == 0)
            return !where->settings.items[count].tells_calls_apart;
    return pf_is_listed(pf_slice_of(field), "kind short_name cat class file rank pid tid device",
                        ' ');
}

static bool tells_calls_apart(const struct where *where, size_t setting_count,
                              const struct pf_expression *expression)
{
    for (size_t i = 0; i < expression->ast.fields.count; i++)
        if (!is_alike_in_calls(where, setting_count, expression->ast.fields.items[i]->name))
            return true;
    return false;
}

struct pf_consumer *pf_where_open(const struct pf_where_options *options, struct pf_consumer *out,
                                  unsigned *relies_on)
{
    struct where *where = PF_NEW(struct where);
    *where =
        (struct where){.consumer = {.put = options->setting_count ? set_and_select : select_record,
                                    .close = close_where},
                       .out = out,
                       .source = options->condition ? options->condition : "1",
                       .testers = pf_allocate(PF_THREAD_LIMIT, sizeof *where->testers),
                       .names = pf_pool_new()};
    pf_expression_init(&where->condition, where->source, 0, true);
    if (!options->setting_count) {
        where->consumer.prepare = prepare;
        where->consumer.put_batch = select_batch;
    }
    for (size_t i = 0; i < where->condition.ast.fields.count; i++) {
        enum pf_builtin builtin = where->condition.ast.fields.items[i]->builtin;
        where->needs_paths |= builtin >= PF_FIELD_DEPTH && builtin <= PF_FIELD_PATH;
    }
    where->condition.keeps_pairs = options->keeps_pairs;
    *relies_on = pf_expression_relies_on(&where->condition);
    for (size_t i = 0; i < options->setting_count; i++) {
        struct setting *setting = add_setting(where, options->settings[i]);
        setting->expression.keeps_pairs = options->keeps_pairs;
        setting->tells_calls_apart = tells_calls_apart(where, i, &setting->expression);
        *relies_on |= pf_expression_relies_on(&setting->expression);
    }
    where->owes_thinned_mark = tells_calls_apart(where, options->setting_count, &where->condition);
    return &where->consumer;
}
