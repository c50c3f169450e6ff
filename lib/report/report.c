#include "report/report.h"

#include <ctype.h>

#include "expr/where.h"
#include "formats/text/readable.h"
#include "io/workers.h"
#include "profile/numbered.h"
#include "record/short_name.h"

enum { NOTES_BYTES = 3000 };

struct pf_html_table pf_report_table(const struct pf_report *report, size_t budget,
                                     const char *glossary,
                                     void (*look)(void *reader, const struct pf_record *row),
                                     void *reader)
{
    struct pf_html_table table = pf_html_table(report->is_text ? 0 : budget, glossary);
    table.folder = pf_buffer_slice(&report->folder);
    table.look = look;
    table.reader = reader;
    return table;
}

/* Has workers prepare the batches, as the reader of a stream does. */
struct feeder {
    struct pf_consumer input, *analysis;
    struct pf_queue queue;
    struct pf_rows rows;
    bool merges_numbered, has_merged;
};

struct feeding {
    struct pf_job job;
    struct feeder *feeder;
    struct pf_batch *batch;
};

static void prepare(struct pf_job *job)
{
    struct feeding *feeding = (struct feeding *)job;
    pf_prepare_batch(feeding->feeder->analysis, feeding->batch);
}

/* The next analysis must not find what was prepared for this one. */
static void deliver(struct pf_job *job)
{
    struct feeding *feeding = (struct feeding *)job;
    pf_put_batch(&feeding->feeder->rows, feeding->batch, feeding->feeder->analysis);
    pf_batch_unprepare(feeding->batch);
    pf_batch_release(feeding->batch);
    free(feeding);
}

static void feed_batch(struct pf_consumer *input, struct pf_batch *batch)
{
    struct feeder *feeder = (struct feeder *)input;
    struct feeding *feeding = PF_NEW(struct feeding);
    *feeding =
        (struct feeding){{.run = prepare, .finish = deliver}, feeder, pf_batch_retain(batch)};
    if (feeder->merges_numbered)
        feeding->batch = pf_batch_unnumbered(feeding->batch);
    feeder->has_merged |= feeding->batch != batch;
    pf_queue_submit(&feeder->queue, &feeding->job);
}

static void feed_mark(struct pf_consumer *input, const struct pf_record *mark)
{
    struct feeder *feeder = (struct feeder *)input;
    pf_queue_drain(&feeder->queue);
    pf_put(feeder->analysis, mark);
}

static void keep_note(void *notes, const char *message)
{
    if (((struct pf_buffer *)notes)->size > NOTES_BYTES)
        return;
    pf_append_label(notes, pf_slice_of(message));
    pf_append_byte(notes, '\n');
}

static bool feed(struct pf_report *report, struct pf_consumer *analysis,
                 void (*put_all)(struct pf_backlog *, struct pf_consumer *), bool merges_numbered)
{
    struct feeder feeder = {{.put = feed_mark, .put_batch = feed_batch},
                            .analysis = analysis,
                            .merges_numbered = merges_numbered};
    report->notes.size = 0;
    pf_divert_notes(keep_note, &report->notes);
    put_all(report->records, &feeder.input);
    pf_queue_drain(&feeder.queue);
    pf_close(analysis);
    pf_divert_notes(NULL, NULL);
    pf_rows_release(&feeder.rows);
    return feeder.has_merged;
}

void pf_report_feed(struct pf_report *report, struct pf_consumer *analysis)
{
    feed(report, analysis, pf_backlog_replay, false);
}

bool pf_report_feed_unnumbered(struct pf_report *report, struct pf_consumer *analysis)
{
    return feed(report, analysis, pf_backlog_replay, true);
}

void pf_report_feed_some(struct pf_report *report, const char *condition,
                         struct pf_consumer *analysis)
{
    unsigned relies_on;
    pf_report_feed(report, pf_where_open(&(struct pf_where_options){.condition = condition},
                                         analysis, &relies_on));
    pf_close(analysis);
}

void pf_report_drain(struct pf_report *report, struct pf_consumer *analysis)
{
    feed(report, analysis, pf_backlog_flush, false);
}

/* Takes the next note off `notes`, as a sentence. Commands keep their small letters. */
static bool take_note(struct pf_slice *notes, struct pf_buffer *sentence)
{
    struct pf_slice note;
    if (!pf_slice_split(notes, '\n', &note) || !note.size)
        return false;
    sentence->size = 0;
    pf_append_format(sentence, "%c%.*s.",
                     pf_slice_starts(note, "pf-") ? 'p' : toupper((unsigned char)*note.bytes),
                     (int)note.size - 1, note.bytes + 1);
    return true;
}

void pf_report_add_table(struct pf_report *report, enum pf_section section,
                         struct pf_html_table *table, const char *command)
{
    struct pf_buffer *out = &report->page.sections[section], sentence = {0};
    struct pf_slice notes = table->shown ? pf_buffer_slice(&report->notes) : (struct pf_slice){0};
    pf_html_table_finish(table, command, out);
    while (take_note(&notes, &sentence)) {
        pf_append_string(out, "<p class=remark>");
        pf_append_markup(out, pf_buffer_slice(&sentence));
        pf_append_string(out, "</p>\n");
    }
    free(sentence.bytes);
}

void pf_report_say_notes(struct pf_report *report)
{
    struct pf_buffer sentence = {0};
    for (struct pf_slice notes = pf_buffer_slice(&report->notes); take_note(&notes, &sentence);)
        pf_say(&report->findings, " {}", PF_SAY_TEXT(pf_buffer_string(&sentence)));
    free(sentence.bytes);
}

void pf_leaders_release(struct pf_leaders *leaders)
{
    for (size_t i = 0; i < PF_LEADERS; i++)
        free(leaders->list[i].name);
}

void pf_leaders_add(struct pf_leaders *leaders, const char *name, double amount)
{
    struct pf_leader *list = leaders->list;
    size_t place = PF_LEADERS - 1;
    leaders->sum += amount;
    if (amount <= list[place].amount)
        return;
    free(list[place].name);
    for (; place && list[place - 1].amount < amount; place--)
        list[place] = list[place - 1];
    list[place] = (struct pf_leader){pf_copy_string(pf_slice_of(name)), amount};
}

/* Whether another leader has the same short name. */
static bool has_twin(const struct pf_leader *list, size_t nth)
{
    struct pf_buffer own = {0}, other = {0};
    struct pf_slice name = pf_short_name(pf_slice_of(list[nth].name), &own);
    bool has = false;
    for (size_t i = 0; i < PF_LEADERS && list[i].name; i++)
        has |= i != nth && pf_slice_equal(name, pf_short_name(pf_slice_of(list[i].name), &other));
    free(own.bytes);
    free(other.bytes);
    return has;
}

void pf_leaders_say(struct pf_leaders *leaders, pf_verdict *findings, bool as_shares)
{
    const struct pf_leader *list = leaders->list;
    for (size_t i = 0; i < PF_LEADERS && list[i].name; i++) {
        bool is_last = i + 1 == PF_LEADERS || !list[i + 1].name;
        pf_say(findings, "{}{}",
               PF_SAY_TEXT(!i        ? ""
                           : is_last ? " and "
                                     : ", "),
               {has_twin(list, i) ? PF_WORD_WHOLE_NAME : PF_WORD_NAME, 0, list[i].name});
        if (as_shares)
            pf_say(findings, " ({})", PF_SAY_SHARE(list[i].amount, leaders->sum));
        else
            pf_say(findings, " ({})", PF_SAY_TIME(list[i].amount));
    }
    pf_leaders_release(leaders);
}
