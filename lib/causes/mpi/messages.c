/* Both tables are sorted by channel and then in the order of posting, which is how MPI matches. So
 * one walk down the two pairs the ends. */
#include "base/units.h"
#include "causes/mpi/run.h"
#include "record/entry.h"
#include "table/payload.h"

/* A call that waits for a late sender does not also wait for a late receiver. */
enum cause { LATE_SENDER, LATE_RECEIVER, CAUSES };

enum { RECENT_CALLS = 64 * 1024 };

struct wait {
    int64_t start;
    size_t awaited_thread;
};

struct matching {
    struct pf_mpi_run *run;
    struct pf_table *waits; /* by call; the one that counts comes first */
    /* A call such as MPI_Waitall has many ends. This keeps most of its shorter waits out. */
    struct recent {
        int64_t place; /* from 1 */
        int64_t end;
        enum cause cause;
    } * recent;
    int64_t matched, lone_sends, lone_receives;
    int64_t backward,
        most_backward; /* messages that arrive before they are sent, and by how much */
};

PF_INLINE char *put_offset(char *to, int64_t number, int64_t from)
{
    return pf_put_varint(to, pf_zigzag((uint64_t)number - (uint64_t)from));
}

PF_INLINE int64_t get_offset(const char **at, int64_t from)
{
    return (int64_t)(pf_unzigzag(pf_get_varint(at)) + (uint64_t)from);
}

/* Small differences keep twice as many ends in memory as the struct would. */
void pf_mpi_add_end(struct pf_table *table, const struct pf_mpi_end *end)
{
    char payload[7 * PF_VARINT_MAX];
    char *to = pf_put_varint(pf_put_varint(payload, end->thread), (uint64_t)end->place);
    to = put_offset(to, end->ts, end->posted);
    to = put_offset(to, end->call.place, end->place);
    to = put_offset(to, end->call.start, end->posted);
    to = put_offset(to, end->call.end, end->call.start);
    pf_table_add(table, (struct pf_table_key){end->channel, end->posted, .minor = end->number},
                 pf_slice_between(payload, to), NULL);
}

/* On the aligned clock. */
PF_INLINE struct pf_mpi_end end_of(const struct pf_mpi_run *run, const struct pf_table_row *row)
{
    const char *at = row->payload.bytes;
    struct pf_mpi_end end = {.thread = pf_get_varint(&at)};
    end.posted = row->key.middle + run->threads.items[end.thread].shift;
    end.place = (int64_t)pf_get_varint(&at);
    end.ts = get_offset(&at, end.posted);
    end.call.place = get_offset(&at, end.place);
    end.call.start = get_offset(&at, end.posted);
    end.call.end = get_offset(&at, end.call.start);
    return end;
}

PF_INLINE void propose_wait(struct matching *matching, struct pf_mpi_call call, enum cause cause,
                            const struct pf_mpi_end *awaited)
{
    if (!pf_mpi_cut_to_wait(&call, awaited->posted))
        return;
    struct recent *best =
        &matching->recent[(uint64_t)call.place * PF_GOLDEN >> 32 & (RECENT_CALLS - 1)];
    if (best->place == call.place + 1 &&
        (best->cause == cause ? best->end >= call.end : best->cause < cause))
        return;
    *best = (struct recent){call.place + 1, call.end, cause};
    pf_table_add(matching->waits, (struct pf_table_key){call.place, cause, .minor = -call.end},
                 PF_PAYLOAD_OF(((struct wait){call.start, awaited->thread})), NULL);
}

PF_INLINE void link_ends(struct matching *matching, struct pf_mpi_end send,
                         struct pf_mpi_end receive)
{
    matching->matched++;
    matching->backward += send.posted > receive.call.end;
    matching->most_backward = PF_MAX(matching->most_backward, send.posted - receive.call.end);
    propose_wait(matching, receive.call, LATE_SENDER, &send);
    if (receive.posted < send.call.end)
        propose_wait(matching, send.call, LATE_RECEIVER, &receive);
    struct pf_finding finding;
    finding.fields = 0;
    pf_finding_set(&finding, PF_FOUND_SENT, receive.ts - send.ts);
    const struct pf_mpi_thread *sender = &matching->run->threads.items[send.thread];
    if (sender->has_siblings)
        pf_finding_set(&finding, PF_FOUND_SENDER, sender->key);
    pf_findings_add(&matching->run->linkage->findings, receive.place, &finding);
}

static void match(struct matching *matching)
{
    struct pf_mpi_run *run = matching->run;
    pf_table_rewind(run->sends, PF_TABLE_READ_ONCE);
    pf_table_rewind(run->receives, PF_TABLE_READ_ONCE);
    const struct pf_table_row *send = pf_table_next(run->sends),
                              *receive = pf_table_next(run->receives);
    while (send || receive) {
        int order = send && receive ? PF_COMPARE(send->key.major, receive->key.major)
                    : send          ? -1
                                    : 1;
        if (!order)
            link_ends(matching, end_of(run, send), end_of(run, receive));
        matching->lone_sends += order < 0;
        matching->lone_receives += order > 0;
        if (order <= 0)
            send = pf_table_next(run->sends);
        if (order >= 0)
            receive = pf_table_next(run->receives);
    }
}

static void find_waits(const struct matching *matching)
{
    struct pf_glossary *glossary = &matching->run->linkage->findings.glossary;
    uint64_t causes[CAUSES] = {pf_glossary_text(glossary, "late_sender"),
                               pf_glossary_text(glossary, "late_receiver")};
    pf_table_rewind(matching->waits, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *row; (row = pf_table_next(matching->waits));) {
        struct wait wait = PF_PAYLOAD_AS(struct wait, row->payload);
        if (!row->shared)
            pf_mpi_find_wait(matching->run,
                             (struct pf_mpi_call){row->key.major, wait.start, -row->key.minor},
                             causes[row->key.middle], wait.awaited_thread);
    }
}

static void tell(const struct matching *matching)
{
    if (matching->lone_sends || matching->lone_receives)
        pf_note("%lld send%s and %lld receive%s have no other end in the input, and give no wait; "
                "%lld message%s matched",
                (long long)matching->lone_sends, pf_plural(matching->lone_sends),
                (long long)matching->lone_receives, pf_plural(matching->lone_receives),
                (long long)matching->matched, pf_plural(matching->matched));
    if (!matching->backward)
        return;
    struct pf_buffer time = {0};
    pf_append_duration(&time, matching->most_backward);
    pf_note("%lld of %lld messages arrived before they were sent, by up to %s; the ranks' clocks "
            "still disagree, and a wait may be off by that much or more",
            (long long)matching->backward, (long long)matching->matched, pf_buffer_string(&time));
    free(time.bytes);
}

void pf_mpi_link_messages(struct pf_mpi_run *run)
{
    struct matching matching = {run, pf_table_new(run->linkage->store),
                                .recent = pf_allocate(RECENT_CALLS, sizeof *matching.recent)};
    match(&matching);
    find_waits(&matching);
    tell(&matching);
    pf_table_free(matching.waits);
    free(matching.recent);
}
