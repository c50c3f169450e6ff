#include "report/intake.h"

#include "calls/nest/nest.h"
#include "record/field.h"
#include "record/mark.h"

struct intake {
    struct pf_consumer consumer, *nester, *out;
};

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct intake *intake = (struct intake *)consumer;
    struct pf_file_facts facts;
    bool needs_nesting = false;
    if (pf_is_event(record)) {
        needs_nesting = !record->track->is_nested;
    } else if (pf_read_file_mark(record, &facts)) {
        needs_nesting = !facts.is_nested;
        if (needs_nesting && facts.holds == PF_HOLDS_CALLS)
            pf_fail_unnested("the report of a trace");
    } else if (pf_is_mark(record, PF_MARK_LOOSE)) {
        pf_put(intake->nester, record);
    }
    pf_put(needs_nesting ? intake->nester : intake->out, record);
}

static void close_intake(struct pf_consumer *consumer)
{
    struct intake *intake = (struct intake *)consumer;
    pf_close(intake->nester);
    pf_close(intake->out);
    free(intake);
}

struct pf_consumer *pf_intake_open(struct pf_spill spill, struct pf_consumer *out)
{
    struct intake *intake = PF_NEW(struct intake);
    *intake = (struct intake){{.put = put, .close = close_intake}, pf_nester_open(spill, out), out};
    return &intake->consumer;
}
