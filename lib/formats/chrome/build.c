#include "formats/chrome/build.h"

#include "base/units.h"
#include "formats/chrome/dialects/dftracer.h"

#define TEN_YEARS (INT64_C(3653) * 24 * 3600 * PF_SECOND)

enum { POOL_BUDGET = 4 << 20 };
enum { NO_RANK = -1, SEVERAL_RANKS = -2 };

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
    pf_interpreter_restart(&builder->interpreter);
    builder->is_in_object = builder->has_own_facts = builder->usage.is_off = false;
    builder->stated_rank = NO_RANK;
}

/* A document that states several ranks was merged from their files, and is none of them. */
static void state_rank(struct pf_builder *builder, int64_t rank)
{
    struct pf_import *import = builder->import;
    if (rank < 0 || rank == builder->stated_rank || builder->stated_rank == SEVERAL_RANKS)
        return; /* Kineto writes -1 outside any group */
    if (builder->stated_rank == NO_RANK) {
        builder->stated_rank = rank;
        pf_import_state_rank(import, rank);
    } else {
        pf_note("%s: it states the ranks %lld and %lld, so it takes neither; give each rank's file",
                import->facts.file, (long long)builder->stated_rank, (long long)rank);
        struct pf_file_facts unstated = pf_import_first_facts(import);
        builder->stated_rank = SEVERAL_RANKS;
        import->facts.rank = unstated.rank;
        import->facts.rank_is_place = unstated.rank_is_place;
    }
    builder->has_own_facts = true;
    if (!import->facts.records)
        pf_labels_set_file(&builder->labels, pf_import_track(import, builder->labels.pool));
    import->facts.late &= ~PF_LATE_RANK;
    if (import->facts.rank != builder->labels.file_track.rank)
        import->facts.late |= PF_LATE_RANK;
}

struct pf_builder *pf_builder_new(struct pf_import *import)
{
    struct pf_builder *builder = PF_NEW(struct pf_builder);
    struct pf_spill spill = pf_spill_share(import->options->spill, 8);
    builder->import = import;
    builder->labels.pool = pf_pool_new();
    builder->args = (struct pf_args){
        .options = import->options, .labels = &builder->labels, .hashes.spill = spill};
    builder->copies.spill = spill;
    builder->usage.import = import;
    builder->interpreter.labels = &builder->labels;
    builder->interpreter.out = import->out;
    builder->interpreter.is_raw = import->options->raw;
    start_document(builder);
    state_rank(builder, pf_dftracer_rank_ahead(import->source));
    return builder;
}

void pf_builder_free(struct pf_builder *builder)
{
    pf_usage_flush(&builder->usage);
    pf_usage_release(&builder->usage);
    pf_interpreter_release(&builder->interpreter);
    pf_args_release(&builder->args);
    pf_copies_release(&builder->copies);
    pf_labels_release(&builder->labels);
    free(builder);
}

/* Without the clock's base. Returns what is wrong with the event, or NULL. */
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
    return pf_span_fits(record->ts + clock->base, (uint64_t)record->dur) ? NULL
                                                                         : "an impossible ts";
}

static void keep_member(struct pf_builder *builder, enum pf_own_field field,
                        const struct pf_token *member)
{
    if (!pf_token_is_null(member))
        pf_own_set(&builder->own, field, pf_token_value(&builder->labels, member));
}

/* The members that are fields of an event that is no plain call. */
PF_NOINLINE void keep_members(struct pf_builder *builder, const struct pf_event *event,
                              struct phase phase)
{
    const struct pf_token *ph = pf_event_member(event, PF_ROLE_PH),
                          *s = pf_event_member(event, PF_ROLE_S);
    bool has_phase = phase.kind == PF_FLOW || phase.family == RARE, is_local;
    struct pf_token id = pf_event_id(event, &is_local);
    if (has_phase)
        pf_own_set(&builder->own, PF_OWN_PHASE, pf_token_value(&builder->labels, ph));
    if (has_phase || phase.kind == PF_COUNTER)
        keep_member(builder, PF_OWN_ID, &id);
    if (is_local)
        pf_own_set(&builder->own, PF_OWN_ID_SCOPE,
                   pf_text(pf_pool_string(builder->labels.pool, "process")));
    if (phase.kind == PF_INSTANT && !pf_slice_is(pf_token_slice(s), "t"))
        keep_member(builder, PF_OWN_INSTANT_SCOPE, s);
    if (phase.kind != PF_FLOW)
        return;
    keep_member(builder, PF_OWN_FLOW_SCOPE, pf_event_member(event, PF_ROLE_SCOPE));
    if (ph->bytes[0] == 'f' && !pf_slice_is(pf_member_text(event, PF_ROLE_BP), "e"))
        pf_own_set(&builder->own, PF_OWN_BINDS_NEXT, pf_integer(1));
}

PF_NOINLINE void keep_binding(struct pf_builder *builder, const struct pf_event *event)
{
    keep_member(builder, PF_OWN_BIND_ID, pf_event_member(event, PF_ROLE_BIND_ID));
    keep_member(builder, PF_OWN_FLOW_IN, pf_event_member(event, PF_ROLE_FLOW_IN));
    keep_member(builder, PF_OWN_FLOW_OUT, pf_event_member(event, PF_ROLE_FLOW_OUT));
}

/* What one of DFTracer's events says of the others. It never writes the object form: that is a
 * converter's trace, whose times are microseconds whatever the events that it copied may say. */
PF_NOINLINE void read_dftracer_settings(struct pf_builder *builder, const struct pf_event *event,
                                        struct pf_record *record)
{
    struct pf_slice unit = pf_dftracer_unit(event);
    if (unit.size && !builder->is_in_object)
        pf_clock_state_unit(&builder->clock, builder->import, unit);
    if (record->kind != PF_META)
        return;
    pf_hashes_learn(&builder->args.hashes, event);
    state_rank(builder, pf_dftracer_rank(event));
    record->track = pf_thread_track(&builder->labels, event); /* its rank may have changed */
}

PF_NOINLINE bool is_copy(struct pf_builder *builder, const struct pf_event *event,
                         const struct pf_record *record)
{
    uint64_t id;
    bool id_is_index = record->kind == PF_SPAN || record->kind >= PF_TALLY ||
                       pf_event_member(event, PF_ROLE_PH)->whole;
    return id_is_index && pf_token_count(pf_event_member(event, PF_ROLE_ID), &id) &&
           pf_is_copy(&builder->copies, id, record, event->text);
}

/* Counts or tells what it refuses. */
PF_NOINLINE bool admit(struct pf_builder *builder, const struct pf_event *event, struct phase phase,
                       const struct pf_record *record, const char *fault)
{
    struct pf_import *import = builder->import;
    if (phase.family != OF_THREAD || record->kind == PF_FLOW) {
        /* PerfFlowAspect's C runtime leaves such a time unset, and that may read as 0. */
        bool is_impossible =
            fault || (!record->ts && !builder->clock.base && import->facts.last > TEN_YEARS);
        import->facts.impossible_times += is_impossible;
        return !is_impossible;
    }
    if (!fault && record->kind == PF_TALLY)
        fault = pf_dftracer_read_tally(event, &builder->clock, &builder->own);
    if (!fault)
        return true;
    unsigned long long offset = builder->offset + (size_t)(event->text.bytes - builder->text);
    pf_clock_suspect_unit(&builder->clock, import, pf_event_member(event, PF_ROLE_TS));
    pf_import_skip(import, "byte %llu: skipped '%.*s', which has %s", offset,
                   PF_SHOW(pf_text_slice(record->name)), fault);
    return false;
}

/* A span that was given no time sets neither the file's first nor its last, on any clock base. */
PF_NOINLINE void put_void(struct pf_import *import, const struct pf_record *span)
{
    import->facts.records++;
    pf_put(import->out, span);
}

/* Waits a while for the records that are held back, since their labels end here too. */
PF_NOINLINE void clear_labels(struct pf_builder *builder)
{
    if (builder->usage.calls.count && builder->labels.pool->arena.size < 2 * POOL_BUDGET)
        return;
    pf_usage_flush(&builder->usage);
    pf_labels_clear(&builder->labels);
    pf_interpreter_forget_labels(&builder->interpreter);
}

PF_INLINE void build(struct pf_builder *builder, const struct pf_event *event)
{
    struct pf_import *import = builder->import;
    struct pf_labels *labels = &builder->labels;
    if (PF_UNLIKELY(labels->pool->arena.size > POOL_BUDGET))
        clear_labels(builder);
    struct phase phase = phase_of(pf_event_member(event, PF_ROLE_PH));
    struct pf_record record = {.kind = phase.kind,
                               .track = PF_UNLIKELY(phase.family == ASYNC)
                                            ? pf_async_track(labels, event)
                                            : pf_thread_track(labels, event),
                               .name = pf_label_text(labels, pf_member_text(event, PF_ROLE_NAME)),
                               .cat = pf_label_text(labels, pf_member_text(event, PF_ROLE_CAT)),
                               .schema = &pf_no_fields};
    struct pf_reading reading = pf_interpreter_look_up(&builder->interpreter, event, &record);
    const struct pf_dialect *dialect = builder->interpreter.dialect;
    if (dialect == &pf_dftracer && (record.kind != PF_SPAN || pf_text_is(record.name, "end"))) {
        read_dftracer_settings(builder, event, &record);
        if ((phase.kind == PF_COUNTER || phase.family == RARE) && pf_dftracer_is_tally(event))
            phase = (struct phase){OF_THREAD, record.kind = PF_TALLY};
    }

    builder->own.present = 0;
    const char *fault = record.kind == PF_META ? NULL : read_times(builder, event, &record);
    bool is_plain_call = phase.family == OF_THREAD && record.kind <= PF_END;
    if (PF_UNLIKELY(fault || !is_plain_call) && !admit(builder, event, phase, &record, fault))
        return;
    if (dialect == &pf_dftracer && is_copy(builder, event, &record)) {
        import->facts.copies++;
        return;
    }
    if (!reading.label->is_plain)
        pf_interpreter_apply(&builder->interpreter, reading, event, &record, &builder->own);
    bool is_void = pf_is_untimed(&record);
    if (pf_is_timed(&record))
        record.ts += builder->clock.base;
    if (PF_UNLIKELY(!is_plain_call))
        keep_members(builder, event, phase);
    if (PF_UNLIKELY(pf_event_has(event, PF_ROLE_BIND_ID)))
        keep_binding(builder, event);
    if (builder->own.present || event->key_list->arg_count)
        pf_args_fill(&builder->args, event, &builder->own, &record);
    if (PF_UNLIKELY(is_void))
        put_void(import, &record);
    else if (dialect == &pf_perfflow && !import->options->raw &&
             (record.kind > PF_SPAN || builder->usage.calls.count))
        pf_usage_join(&builder->usage, event, &record);
    else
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

void pf_build_fact(struct pf_builder *builder, const struct pf_event *member)
{
    struct pf_slice name = pf_member_text(member, PF_ROLE_NAME);
    int64_t rank;
    if (pf_slice_is(name, "baseTimeNanoseconds")) {
        pf_clock_state_base(&builder->clock, builder->import,
                            pf_token_slice(pf_event_arg(member, "value")));
        builder->has_own_facts = true;
    } else if (pf_slice_is(name, "distributedInfo")) {
        if (pf_parse_integer(pf_token_slice(pf_event_arg(member, "rank")), &rank))
            state_rank(builder, rank);
        (void)pf_parse_integer(pf_token_slice(pf_event_arg(member, "world_size")),
                               &builder->import->facts.world_size);
    }
}

void pf_build_document(struct pf_builder *builder)
{
    pf_usage_flush(&builder->usage);
    if (builder->import->facts.records || builder->has_own_facts)
        pf_import_next_part(builder->import);
    start_document(builder);
}

bool pf_build_may_repeat_header(const struct pf_builder *builder)
{
    return builder->is_in_object && !builder->has_own_facts &&
           (builder->interpreter.dialect == &pf_perfflow || !builder->clock.has_run);
}
