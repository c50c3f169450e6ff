#include "record/mark.h"

#define FACT(member, type) #member, type, offsetof(struct pf_file_facts, member)

static const struct {
    const char *name;
    enum pf_type type;
    size_t offset;
} numeric_facts[] = {
    {FACT(rank, PF_INTEGER)},
    {FACT(rank_is_place, PF_INTEGER)},
    {FACT(world_size, PF_INTEGER)},
    {FACT(records, PF_INTEGER)},
    {FACT(first, PF_TIME)},
    {FACT(last, PF_TIME)},
    {FACT(late, PF_INTEGER)},
    {FACT(clock_base, PF_TIME)},
    {FACT(unit, PF_TIME)},
    {FACT(skipped, PF_INTEGER)},
    {FACT(is_cut, PF_INTEGER)},
    {FACT(mended, PF_INTEGER)},
    {FACT(copies, PF_INTEGER)},
    {FACT(impossible_times, PF_INTEGER)},
    {FACT(is_nested, PF_INTEGER)},
    {FACT(tracks, PF_INTEGER)},
    {FACT(spans, PF_INTEGER)},
    {FACT(open_spans, PF_INTEGER)},
    {FACT(overlaps, PF_INTEGER)},
    {FACT(unmatched_ends, PF_INTEGER)},
    {FACT(holds, PF_INTEGER)},
    {FACT(device_overlaps, PF_INTEGER)},
    {FACT(cancelled_sends, PF_INTEGER)},
    {FACT(one_sided, PF_INTEGER)},
    {FACT(is_finished, PF_INTEGER)},
    {FACT(bare_exchanges, PF_INTEGER)},
};

/* The file marks of stream version 1 name only the format. */
static enum pf_contents contents_in_version_1(const char *format)
{
    static const char *const formats[] = {
        [PF_HOLDS_CALLS] = "trace", [PF_HOLDS_TASKS] = "swift",       [PF_HOLDS_TALLIES] = "timers",
        [PF_HOLDS_ROWS] = "table",  [PF_HOLDS_PIPELINE] = "minddata",
    };
    for (enum pf_contents contents = PF_HOLDS_CALLS; contents < PF_COUNT(formats); contents++)
        if (strcmp(format, formats[contents]) == 0)
            return contents;
    return PF_HOLDS_UNKNOWN;
}

bool pf_is_mark(const struct pf_record *record, const char *topic)
{
    return record->kind == PF_MARK && strcmp(pf_record_string(record, "mark"), topic) == 0;
}

void pf_mark_start(struct pf_row_builder *row_builder, const char *topic)
{
    pf_row_builder_start(row_builder);
    pf_row_builder_set_string(row_builder, "mark", topic);
}

void pf_mark_put(struct pf_row_builder *row_builder, struct pf_consumer *out)
{
    struct pf_record mark = {.kind = PF_MARK};
    pf_row_builder_finish(row_builder, &mark);
    pf_put(out, &mark);
}

void pf_put_simple_mark(struct pf_consumer *out, const char *topic, const char *cause)
{
    struct pf_row_builder row_builder = {0};
    pf_mark_start(&row_builder, topic);
    if (cause)
        pf_row_builder_set_string(&row_builder, "cause", cause);
    pf_mark_put(&row_builder, out);
    pf_row_builder_release(&row_builder);
}

const char *pf_loose_cause(const struct pf_record *mark)
{
    return pf_record_string(mark, "cause");
}

void pf_put_file_mark(struct pf_consumer *out, const struct pf_file_facts *facts)
{
    struct pf_row_builder row_builder = {0};
    pf_mark_start(&row_builder, PF_MARK_FILE);
    pf_row_builder_set_string(&row_builder, "file", facts->file);
    pf_row_builder_set_string(&row_builder, "format", facts->format);
    for (size_t i = 0; i < PF_COUNT(numeric_facts); i++) {
        int64_t number;
        memcpy(&number, (const char *)facts + numeric_facts[i].offset, sizeof number);
        if (number)
            pf_row_builder_set(&row_builder, numeric_facts[i].name,
                               (struct pf_value){.type = numeric_facts[i].type, .integer = number});
    }
    pf_mark_put(&row_builder, out);
    pf_row_builder_release(&row_builder);
}

bool pf_read_file_mark(const struct pf_record *record, struct pf_file_facts *facts)
{
    if (!pf_is_mark(record, PF_MARK_FILE))
        return false;
    facts->file = pf_record_string(record, "file");
    facts->format = pf_record_string(record, "format");
    for (size_t i = 0; i < PF_COUNT(numeric_facts); i++) {
        struct pf_value value = pf_record_get(record, numeric_facts[i].name);
        int64_t number = value.type == numeric_facts[i].type ? (int64_t)value.integer : 0;
        memcpy((char *)facts + numeric_facts[i].offset, &number, sizeof number);
    }
    if (!facts->holds)
        facts->holds = contents_in_version_1(facts->format);
    return true;
}

void pf_refuse_late_facts(const struct pf_file_facts *facts, unsigned relied_on)
{
    int64_t late = facts->late & relied_on;
    const char *fact = late & PF_LATE_UNIT ? "time unit" : "clock base";
    if (late)
        pf_fail("%s states its %s after its events; put pf-nest in front of whatever prints or "
                "uses them",
                facts->file, late & PF_LATE_RANK ? "rank" : fact);
}
