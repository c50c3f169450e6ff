#include "stream/sequence.h"

#include "record/thinned.h"

static void check_source(const struct pf_source *source)
{
    if (pf_source_problem(source))
        pf_fail("%s: %s", pf_source_name(source), pf_source_problem(source));
}

void pf_fail_missing_lines(const struct pf_sequence *sequence)
{
    check_source(sequence->source);
    pf_fail("%s: lines are missing before line %llu, or it is no record; to use tail, split, shuf "
            "or grep on records, put pf-cat --standalone in front",
            pf_source_name(sequence->source), (unsigned long long)sequence->lines + 1);
}

void pf_fail_inside_record(const struct pf_sequence *sequence)
{
    check_source(sequence->source);
    pf_fail("%s ends inside a record: the stage before this one failed, or the stream was cut",
            pf_source_name(sequence->source));
}

void pf_fail_corrupt_stream(const struct pf_sequence *sequence)
{
    pf_fail("%s: a record is broken: a stage before this one failed, or the stream was cut or "
            "altered",
            pf_source_name(sequence->source));
}

static void mark_thinned(struct pf_sequence *sequence)
{
    pf_queue_drain(&sequence->queue);
    if (!sequence->is_thinned)
        pf_put_thinned_mark(sequence->out, "a line tool such as head or grep");
    sequence->is_thinned = true;
}

static void loosen(struct pf_sequence *sequence)
{
    if (sequence->is_loose)
        return;
    mark_thinned(sequence);
    pf_put_simple_mark(sequence->out, PF_MARK_LOOSE, "split or shuffled");
    sequence->is_loose = true;
}

/* The current stream stops between two lines, as after `head`. */
static void note_cut(struct pf_sequence *sequence)
{
    mark_thinned(sequence);
    if (!sequence->is_loose && !sequence->has_noted_cut)
        pf_note("%s: the stream's last record is missing, so the result covers only its start",
                pf_source_name(sequence->source));
    sequence->has_noted_cut = true;
    if (sequence->is_standalone)
        loosen(sequence);
}

void pf_sequence_enter(struct pf_sequence *sequence, uint64_t number, bool is_first,
                       bool is_standalone)
{
    if (is_first && sequence->in_stream)
        note_cut(sequence);
    if (!is_first && !(sequence->in_stream && number == sequence->next)) {
        if (!is_standalone)
            pf_fail_missing_lines(sequence);
        loosen(sequence);
    }
    sequence->next = number;
    sequence->is_standalone = is_standalone;
    sequence->in_stream = true;
}

void pf_sequence_finish(struct pf_sequence *sequence)
{
    check_source(sequence->source);
    pf_queue_drain(&sequence->queue);
    if (sequence->in_stream)
        note_cut(sequence);
}
