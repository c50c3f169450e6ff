#include "formats/chrome/interpreter.h"

#include "formats/chrome/args.h"
#include "record/dialect_fields.h"
#include "record/mark.h"

void pf_interpreter_restart(struct pf_interpreter *interpreter)
{
    interpreter->dialect = &pf_plain_dialect;
    interpreter->sites.count = 0;
    interpreter->epoch++;
}

void pf_interpreter_release(struct pf_interpreter *interpreter)
{
    free(interpreter->sites.items);
}

static void announce_fields(struct pf_consumer *out)
{
    struct pf_row_builder row_builder = {0};
    pf_mark_start(&row_builder, PF_MARK_DIALECT);
    pf_mark_put(&row_builder, out);
    pf_row_builder_release(&row_builder);
}

static void recognise(struct pf_interpreter *interpreter, const struct pf_event *event)
{
    const struct pf_dialect *dialect = pf_dialect_after(interpreter->dialect, event);
    if (dialect->interpret && !interpreter->dialect->interpret && !interpreter->is_raw)
        announce_fields(interpreter->out);
    interpreter->epoch += dialect != interpreter->dialect;
    interpreter->dialect = dialect;
    event->key_list->epoch = interpreter->epoch;
}

static uint64_t pid_key(const struct pf_event *event)
{
    return pf_hash(pf_member_text(event, PF_ROLE_PID));
}

static void learn_process(struct pf_interpreter *interpreter, const struct pf_event *event)
{
    struct pf_site site = interpreter->dialect->locate_process(pf_stated_process_name(event));
    if (site.lane == PF_LANE_HOST)
        return;
    if (interpreter->sites.count == PF_SITE_LIMIT)
        pf_fail("%s names more streams than the limit of %d; --raw reads it",
                interpreter->labels->file_track.file->bytes, PF_SITE_LIMIT);
    PF_PUSH(interpreter->sites) = (struct pf_process_site){pid_key(event), site};
}

static struct pf_site locate(const struct pf_interpreter *interpreter, const struct pf_event *event)
{
    if (interpreter->dialect->locate_event)
        return interpreter->dialect->locate_event(event);
    uint64_t pid = interpreter->sites.count ? pid_key(event) : 0;
    for (size_t i = interpreter->sites.count; i-- > 0;)
        if (interpreter->sites.items[i].pid == pid)
            return interpreter->sites.items[i].site;
    return (struct pf_site){0};
}

static const struct pf_text *intern(struct pf_pool *pool, const char *word)
{
    return word ? pf_pool_string(pool, word) : NULL;
}

static const struct pf_text *without(struct pf_labels *labels, const struct pf_text *text,
                                     struct pf_slice cut)
{
    size_t start = (size_t)(cut.bytes - text->bytes);
    labels->word.size = 0;
    pf_append(&labels->word, (struct pf_slice){text->bytes, start});
    pf_append(&labels->word, pf_slice_from(pf_text_slice(text), start + cut.size));
    return pf_pool_text(labels->pool, pf_buffer_slice(&labels->word));
}

static struct pf_known_label interpret(const struct pf_interpreter *interpreter,
                                       const struct pf_record *record, enum pf_lane lane)
{
    struct pf_pool *pool = interpreter->labels->pool;
    struct pf_meaning meaning =
        pf_interpret(interpreter->dialect, (struct pf_label){pf_text_slice(record->cat),
                                                             pf_text_slice(record->name), lane});
    if (interpreter->is_raw)
        meaning = (struct pf_meaning){.has_file_ids = meaning.has_file_ids};
    return (struct pf_known_label){
        .epoch = interpreter->epoch,
        .cat = record->cat,
        .name = record->name,
        .lane = lane,
        .is_plain = !meaning.is_range && !meaning.has_file_ids && !meaning.class &&
                    !meaning.cut.size && !meaning.feeds && !meaning.derive,
        .meaning = meaning,
        .new_name = meaning.cut.size ? without(interpreter->labels, record->name, meaning.cut)
                                     : record->name,
        .class = intern(pool, meaning.class),
        .collective = intern(pool, meaning.collective),
        .queues = intern(pool, meaning.queues),
        .group = meaning.group.size ? pf_pool_text(pool, meaning.group) : NULL};
}

struct pf_reading pf_interpreter_look_up(struct pf_interpreter *interpreter,
                                         const struct pf_event *event,
                                         const struct pf_record *record)
{
    uint64_t slot = record->name->atom.serial + 31 * record->cat->atom.serial;
    struct pf_known_label *known = &interpreter->known[slot % PF_KNOWN_LABELS];
    bool is_known = known->name == record->name && known->cat == record->cat;
    if (PF_UNLIKELY(!is_known || known->epoch != interpreter->epoch ||
                    event->key_list->epoch != interpreter->epoch || record->kind == PF_META ||
                    pf_event_member(event, PF_ROLE_PH)->whole))
        recognise(interpreter, event);
    if (PF_UNLIKELY(record->kind == PF_META) && interpreter->dialect->locate_process &&
        !interpreter->is_raw)
        learn_process(interpreter, event);
    struct pf_site site = locate(interpreter, event);
    if (PF_UNLIKELY(!is_known || known->epoch != interpreter->epoch || known->lane != site.lane))
        *known = interpret(interpreter, record, site.lane);
    return (struct pf_reading){known, site};
}

static void set_text(struct pf_own_fields *own, enum pf_own_field field, const struct pf_text *text)
{
    if (text)
        pf_own_set(own, field, pf_text(text));
}

static void feed(struct pf_labels *labels, enum pf_own_field field, const struct pf_token *arg,
                 struct pf_own_fields *own)
{
    uint64_t count;
    if (field == PF_OWN_GROUP) {
        pf_own_set(own, field, pf_token_value(labels, arg));
    } else if (field == PF_OWN_COLLECTIVE) {
        /* One kernel serves several operations, so the arg knows better than the name. */
        const char *operation = pf_collective_in(pf_token_slice(arg));
        set_text(own, PF_OWN_CLASS, intern(labels->pool, "comm"));
        set_text(own, field,
                 operation ? intern(labels->pool, operation)
                           : pf_pool_text(labels->pool, pf_token_slice(arg)));
    } else if (pf_token_count(arg, &count)) {
        pf_own_set(own, field, pf_integer(count));
    }
}

static void describe_work(struct pf_labels *labels, struct pf_reading reading,
                          const struct pf_event *event, struct pf_own_fields *own)
{
    const struct pf_known_label *label = reading.label;
    if (reading.site.lane == PF_LANE_DEVICE)
        pf_own_set(own, PF_OWN_DEVICE, pf_integer(reading.site.device));
    set_text(own, PF_OWN_CLASS, label->class);
    set_text(own, PF_OWN_COLLECTIVE, label->collective);
    set_text(own, PF_OWN_QUEUES, label->queues);
    set_text(own, PF_OWN_GROUP, label->group);
    for (const struct pf_feed *rule = label->meaning.feeds; rule && rule->key; rule++) {
        const struct pf_token *arg = pf_event_arg(event, rule->key);
        if (!pf_token_is_null(arg) && arg->size)
            feed(labels, rule->field, arg, own);
    }
}

void pf_interpreter_apply(struct pf_interpreter *interpreter, struct pf_reading reading,
                          const struct pf_event *event, struct pf_record *record,
                          struct pf_own_fields *own)
{
    const struct pf_meaning *meaning = &reading.label->meaning;
    bool is_work = record->kind == PF_SPAN || record->kind == PF_BEGIN || record->kind == PF_TALLY;
    record->name = reading.label->new_name;
    if (record->kind == PF_FLOW && meaning->has_file_ids)
        set_text(own, PF_OWN_ID_SCOPE, intern(interpreter->labels->pool, "file"));
    if (record->kind == PF_SPAN &&
        (meaning->is_range || (meaning->may_be_untimed && pf_is_untimed(record)))) {
        record->kind = PF_RANGE;
        record->is_open = false;
        return;
    }
    if (is_work && !meaning->is_range)
        describe_work(interpreter->labels, reading, event, own);
    if ((is_work || record->kind == PF_META) && meaning->derive)
        meaning->derive(event, own);
}
