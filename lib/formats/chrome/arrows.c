#include "formats/chrome/arrows.h"

#include "record/message_fields.h"
#include "table/payload.h"

enum field { MESSAGE, SRC, DST, TAG, COMM, POSTED, SENT };
#define FIELDS PF_MESSAGE "," PF_SRC "," PF_DST "," PF_TAG "," PF_COMM "," PF_POSTED "," PF_SENT

/* A payload starts with the `ts` of the send, or with this. The event's JSON follows. */
#define NOT_LINKED INT64_MIN

void pf_arrows_init(struct pf_arrows *arrows, struct pf_event_encoder *encoder,
                    struct pf_store *store)
{
    *arrows = (struct pf_arrows){.encoder = encoder,
                                 .sends = pf_table_new(store),
                                 .receives = pf_table_new(store),
                                 .fields = pf_fields_parse(FIELDS),
                                 .pool = pf_pool_new()};
}

static int64_t get(struct pf_arrows *arrows, const struct pf_record *event, enum field field,
                   int64_t otherwise)
{
    struct pf_value value = pf_field_get(&arrows->fields.items[field], event);
    bool is_whole = value.type == PF_INTEGER || value.type == PF_TIME;
    return is_whole && pf_times_fit(value.integer, 0) ? (int64_t)value.integer : otherwise;
}

void pf_arrows_take(struct pf_arrows *arrows, const struct pf_record *event)
{
    int64_t number = get(arrows, event, MESSAGE, -1), rank = event->track->rank;
    if (number < 0)
        return;
    bool is_send = get(arrows, event, DST, -1) >= 0;
    int64_t delay = is_send ? 0 : get(arrows, event, SENT, NOT_LINKED),
            sent = delay == NOT_LINKED ? NOT_LINKED : event->ts - delay;
    struct pf_event_encoder *encoder = arrows->encoder;
    struct pf_buffer *out = encoder->out;
    const struct pf_text *name = pf_pool_string(arrows->pool, "message");
    encoder->out = &arrows->payload;
    arrows->payload.size = 0;
    pf_append(&arrows->payload, PF_PAYLOAD_OF(sent));
    pf_encode_head(encoder, &(struct pf_record){PF_FLOW, .track = event->track, name, name});
    /* A message has arrived when its call ends, but a viewer must still find that call around it.
     */
    pf_encode_ts(encoder, event->ts + (is_send ? 0 : PF_MAX(event->dur - 1, 0)));
    encoder->out = out;

    struct pf_table_key key = {
        pf_channel_key(get(arrows, event, SRC, rank), get(arrows, event, DST, rank),
                       pf_value_hash(pf_field_get(&arrows->fields.items[COMM], event)),
                       get(arrows, event, TAG, 0)),
        event->ts - get(arrows, event, POSTED, 0), .minor = number};
    pf_table_add(is_send ? arrows->sends : arrows->receives, key, pf_buffer_slice(&arrows->payload),
                 NULL);
}

static void write_end(struct pf_event_encoder *encoder, const struct pf_table_row *end,
                      const char *phase, uint64_t number)
{
    pf_start_event(encoder);
    pf_append(encoder->out, pf_slice_from(end->payload, sizeof(int64_t)));
    pf_append_string(encoder->out, phase);
    pf_append_string(encoder->out, PF_ID_KEY);
    pf_append_integer(encoder->out, number);
    pf_append_byte(encoder->out, '}');
}

/* Below 0 if the send has no receive, and above 0 if the receive has no send. */
static int compare(const struct pf_arrows *arrows, const struct pf_table_row *send,
                   const struct pf_table_row *receive)
{
    int64_t sent = PF_PAYLOAD_AS(int64_t, receive->payload);
    if (send->key.major != receive->key.major)
        return PF_COMPARE(send->key.major, receive->key.major);
    return sent == NOT_LINKED ? arrows->is_thinned
                              : PF_COMPARE(PF_PAYLOAD_AS(int64_t, send->payload), sent);
}

void pf_arrows_finish(struct pf_arrows *arrows)
{
    pf_table_rewind(arrows->sends, PF_TABLE_READ_ONCE);
    pf_table_rewind(arrows->receives, PF_TABLE_READ_ONCE);
    const struct pf_table_row *send = pf_table_next(arrows->sends),
                              *receive = pf_table_next(arrows->receives);
    bool has_both = send && receive;
    uint64_t count = 0;
    while (send && receive) {
        int order = compare(arrows, send, receive);
        if (!order) {
            write_end(arrows->encoder, send, ",\"ph\":\"s\"", ++count);
            write_end(arrows->encoder, receive, ",\"ph\":\"f\",\"bp\":\"e\"", count);
        }
        send = order <= 0 ? pf_table_next(arrows->sends) : send;
        receive = order >= 0 ? pf_table_next(arrows->receives) : receive;
    }
    if (has_both && !count && arrows->is_thinned)
        pf_note("a filter may have dropped some messages, so none has an arrow; put pf-link in "
                "front of it");
    pf_table_free(arrows->sends);
    pf_table_free(arrows->receives);
    pf_fields_release(&arrows->fields);
    pf_pool_free(arrows->pool);
    free(arrows->payload.bytes);
}
