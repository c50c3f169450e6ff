#include "import/trace/build.h"

#include "base/units.h"

#define TEN_YEARS (INT64_C(3653) * 24 * 3600 * PF_SECOND)

enum { POOL_BUDGET = 4 << 20 };

/* A RARE phase becomes an instant that names it. */
enum family { RARE, OF_THREAD, ASYNC };

struct phase {
    uint8_t family, kind;
};

static struct phase phase_of(const struct pf_token *ph)
{
    static const struct phase phases[UINT8_MAX + 1] = {
        ['X'] = {OF_THREAD, PF_SPAN},
        ['B'] = {OF_THREAD, PF_BEGIN},
        ['E'] = {OF_THREAD, PF_END},
        ['b'] = {ASYNC, PF_BEGIN},
        ['e'] = {ASYNC, PF_END},
        ['n'] = {ASYNC, PF_INSTANT},
        ['S'] = {ASYNC, PF_BEGIN},
        ['F'] = {ASYNC, PF_END},
        ['T'] = {ASYNC, PF_INSTANT},
        ['p'] = {ASYNC, PF_INSTANT},
        ['i'] = {OF_THREAD, PF_INSTANT},
        ['I'] = {OF_THREAD, PF_INSTANT},
        ['s'] = {OF_THREAD, PF_FLOW},
        ['t'] = {OF_THREAD, PF_FLOW},
        ['f'] = {OF_THREAD, PF_FLOW},
        ['C'] = {OF_THREAD, PF_COUNTER},
        ['M'] = {OF_THREAD, PF_META},
        /* DFTracer's numbers. */
        ['1'] = {OF_THREAD, PF_SPAN},
        ['2'] = {OF_THREAD, PF_COUNTER},
        ['3'] = {OF_THREAD, PF_TALLY},
        ['4'] = {OF_THREAD, PF_META},
    };
    struct phase phase = phases[ph->size == 1 ? (unsigned char)ph->bytes[0] : 0];
    return phase.family == RARE ? (struct phase){RARE, PF_INSTANT} : phase;
}

static void start_document(struct pf_builder *builder)
{
    builder->clock = pf_clock_start(builder->import->options);
    pf_labels_set_file(&builder->labels, pf_import_track(builder->import, builder->labels.pool));
    builder->has_own_facts = false;
}

struct pf_builder *pf_builder_new(struct pf_import *import)
{
    struct pf_builder *builder = PF_NEW(struct pf_builder);
    const char *folder = import->options->spill.folder;
    builder->import = import;
    builder->labels.pool = pf_pool_new();
    builder->args = (struct pf_args){
        .options = import->options, .labels = &builder->labels, .hashes.scratch_folder = folder};
    builder->copies.scratch_folder = folder;
    start_document(builder);
    return builder;
}

void pf_builder_free(struct pf_builder *builder)
{
    pf_args_release(&builder->args);
    pf_copies_release(&builder->copies);
    pf_labels_release(&builder->labels);
    free(builder);
}

/* Each of these returns what is wrong with the event, or NULL. */

PF_INLINE const char *read_times(struct pf_builder *builder, const struct pf_event *event,
                                 struct pf_record *record)
{
    struct pf_clock *clock = &builder->clock;
    const struct pf_token *ts = pf_event_member(event, PF_ROLE_TS),
                          *dur = pf_event_member(event, PF_ROLE_DUR);
    clock->has_run = true;
    if (PF_UNLIKELY(!pf_clock_read(clock, ts, &record->ts) || !pf_span_fits(record->ts, 0)))
        return pf_token_is_null(ts) ? "no ts" : "an impossible ts";
    if (record->kind == PF_SPAN) {
        bool is_read = pf_clock_read(clock, dur, &record->dur);
        if (PF_UNLIKELY(!is_read && !pf_token_is_null(dur)))
            return "an impossible dur";
        if (PF_UNLIKELY(record->dur > TEN_YEARS))
            return "a dur of over ten years (PerfFlowAspect's C runtime writes one for a "
                   "recursive call in compact mode; verbose mode has no such fault)";
        record->is_open = !is_read || record->dur < 0;
        record->dur = PF_MAX(record->dur, 0);
    } else if (PF_UNLIKELY(pf_event_has(event, PF_ROLE_OPEN))) {
        record->is_open =
            record->kind == PF_END && pf_event_member(event, PF_ROLE_OPEN)->bytes[0] == 't';
    }
    if (clock->base && !pf_is_void(record))
        record->ts += clock->base;
    return pf_span_fits(record->ts, (uint64_t)record->dur) ? NULL : "an impossible ts";
}

static const char *read_tally(struct pf_builder *builder, const struct pf_event *event)
{
    static const char *const keys[] = {"dur_sum", "dur_min", "dur_max"};
    struct pf_value *lead = builder->args.lead;
    int64_t count;
    if (!pf_parse_integer(pf_token_slice(pf_event_arg(event, "dft_cnt")), &count) || count < 1)
        return "no count in args.dft_cnt";
    lead[0] = pf_integer(count);
    /* Where the calls took equally long, there is only that time. */
    bool are_equal = pf_token_is_null(pf_event_arg(event, keys[0]));
    for (size_t i = 0; i < PF_COUNT(keys); i++) {
        int64_t ns;
        if (!pf_clock_read(&builder->clock, pf_event_arg(event, are_equal ? "dur" : keys[i]),
                           &ns) ||
            ns < 0)
            return "neither args.dur nor all of args.dur_sum, dur_min and dur_max";
        if (are_equal && i == 0 && __builtin_mul_overflow(ns, count, &ns))
            return "an impossible args.dur";
        lead[1 + i] = pf_time(ns);
    }
    return NULL;
}

PF_APART enum pf_lead read_lead(struct pf_builder *builder, const struct pf_event *event,
                                struct phase phase)
{
    struct pf_value *lead = builder->args.lead;
    bool has_phase = phase.kind == PF_FLOW || phase.family == RARE;
    bool has_id = (has_phase || phase.kind == PF_COUNTER) && pf_event_has(event, PF_ROLE_ID);
    if (phase.kind == PF_TALLY)
        return PF_LEAD_TALLY;
    if (has_phase)
        *lead++ = pf_token_value(&builder->labels, pf_event_member(event, PF_ROLE_PH));
    if (has_id)
        *lead = pf_token_value(&builder->labels, pf_event_member(event, PF_ROLE_ID));
    return (has_phase ? PF_LEAD_PHASE : 0) + (has_id ? PF_LEAD_ID : 0);
}

/* DFTracer never writes the object form. There, this is the trace of a converter, whose times are
 * microseconds whatever the events that it copied may say. */
PF_APART void heed_unit(struct pf_builder *builder, const struct pf_event *event,
                        const struct pf_text *name)
{
    static const char key[] = "\"time_metric\":\"";
    if (builder->is_in_object || !(pf_text_is(name, "CM") || pf_text_is(name, "end")))
        return;
    struct pf_slice cfg = pf_token_slice(pf_event_arg(event, "cfg"));
    const char *unit = memmem(cfg.bytes, cfg.size, key, strlen(key));
    if (pf_text_is(name, "CM") &&
        pf_slice_is(pf_token_slice(pf_event_arg(event, "name")), "time_metric"))
        pf_clock_state_unit(&builder->clock, builder->import,
                            pf_token_slice(pf_event_arg(event, "value")));
    else if (pf_text_is(name, "end") && unit)
        pf_clock_state_unit(
            &builder->clock, builder->import,
            (struct pf_slice){unit + strlen(key), strcspn(unit + strlen(key), "\"")});
}

PF_APART bool is_copy(struct pf_builder *builder, const struct pf_event *event,
                      const struct pf_record *record)
{
    uint64_t id;
    bool id_is_index = record->kind == PF_SPAN || record->kind >= PF_TALLY ||
                       pf_event_member(event, PF_ROLE_PH)->whole;
    return id_is_index && pf_token_count(pf_event_member(event, PF_ROLE_ID), &id) &&
           pf_is_copy(&builder->copies, id, record, event->text);
}

/* Counts or tells what it refuses. */
PF_APART bool admit(struct pf_builder *builder, const struct pf_event *event,
                    const struct pf_record *record, const char *fault)
{
    struct pf_import *import = builder->import;
    if (phase_of(pf_event_member(event, PF_ROLE_PH)).family != OF_THREAD ||
        record->kind == PF_FLOW) {
        /* PerfFlowAspect's C runtime leaves such a time unset, and that may read as 0. */
        bool is_impossible = fault || (!record->ts && import->facts.last > TEN_YEARS);
        import->facts.impossible_times += is_impossible;
        return !is_impossible;
    }
    if (!fault && record->kind == PF_TALLY)
        fault = read_tally(builder, event);
    if (!fault)
        return true;
    unsigned long long offset = builder->offset + (size_t)(event->text.bytes - builder->text);
    pf_clock_suspect_unit(&builder->clock, import, pf_event_member(event, PF_ROLE_TS));
    pf_import_skip(import, "byte %llu: skipped '%.*s', which has %s", offset,
                   PF_SHOW(pf_text_slice(record->name)), fault);
    return false;
}

PF_INLINE void build(struct pf_builder *builder, const struct pf_event *event)
{
    struct pf_import *import = builder->import;
    struct pf_labels *labels = &builder->labels;
    if (PF_UNLIKELY(labels->pool->arena.size > POOL_BUDGET))
        pf_labels_clear(labels);
    struct phase phase = phase_of(pf_event_member(event, PF_ROLE_PH));
    struct pf_record record = {.kind = phase.kind,
                               .track = PF_UNLIKELY(phase.family == ASYNC)
                                            ? pf_async_track(labels, event)
                                            : pf_thread_track(labels, event),
                               .name = pf_label_text(labels, pf_member_text(event, PF_ROLE_NAME)),
                               .cat = pf_label_text(labels, pf_member_text(event, PF_ROLE_CAT)),
                               .shape = &pf_no_fields};
    if (PF_UNLIKELY(record.kind == PF_META))
        pf_hashes_learn(&builder->args.hashes, event);
    if (PF_UNLIKELY(record.name->size <= strlen("end")) && event->outline->arg_count)
        heed_unit(builder, event, record.name);

    const char *fault = record.kind == PF_META ? NULL : read_times(builder, event, &record);
    bool is_plain_call = phase.family == OF_THREAD && record.kind <= PF_END;
    if (PF_UNLIKELY(fault || !is_plain_call) && !admit(builder, event, &record, fault))
        return;
    if (pf_event_has(event, PF_ROLE_ID) && is_copy(builder, event, &record)) {
        import->facts.copies++;
        return;
    }
    enum pf_lead lead = record.kind <= PF_END ? PF_LEAD_NOTHING : read_lead(builder, event, phase);
    if (lead || event->outline->arg_count)
        pf_args_fill(&builder->args, event, lead, &record);
    pf_import_put(import, &record);
}

void pf_build(struct pf_builder *builder, const struct pf_event *events, size_t count,
              uint64_t offset)
{
    builder->text = events->text.bytes;
    builder->offset = offset;
    for (const struct pf_event *event = events; event < events + count; event++)
        build(builder, event);
}

static void heed_rank(struct pf_builder *builder, const struct pf_token *token)
{
    struct pf_import *import = builder->import;
    int64_t rank;
    if (!pf_parse_integer(pf_token_slice(token), &rank) || rank < 0) /* -1 outside any group */
        return;
    pf_import_state_rank(import, rank);
    builder->has_own_facts = true;
    if (!import->facts.records) {
        pf_labels_set_file(&builder->labels, pf_import_track(import, builder->labels.pool));
    } else if (import->facts.rank != builder->labels.file_track.rank) {
        import->facts.late |= PF_LATE_RANK;
    }
}

void pf_build_member(struct pf_builder *builder, const struct pf_event *event, uint64_t offset)
{
    struct pf_slice name = pf_token_slice(pf_event_member(event, PF_ROLE_NAME));
    if (pf_slice_is(name, "baseTimeNanoseconds")) {
        pf_clock_state_base(&builder->clock, builder->import,
                            pf_token_slice(pf_event_arg(event, "value")));
        builder->has_own_facts = true;
    } else if (event->outline->arg_count) {
        if (pf_slice_is(name, "distributedInfo")) {
            heed_rank(builder, pf_event_arg(event, "rank"));
            (void)pf_parse_integer(pf_token_slice(pf_event_arg(event, "world_size")),
                                   &builder->import->facts.world_size);
        }
        pf_build(builder, event, 1, offset);
    }
}

void pf_build_document(struct pf_builder *builder)
{
    if (!builder->has_own_facts)
        return;
    pf_import_next_part(builder->import);
    start_document(builder);
}
