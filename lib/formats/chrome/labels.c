#include "formats/chrome/labels.h"

#include "record/value.h"

void pf_labels_release(struct pf_labels *labels)
{
    pf_pool_free(labels->pool);
    free(labels->word.bytes);
}

void pf_labels_clear(struct pf_labels *labels)
{
    struct pf_track file_track = labels->file_track;
    labels->word.size = 0;
    pf_append(&labels->word, pf_text_slice(file_track.file));
    pf_pool_clear(labels->pool);
    memset(labels->texts, 0, sizeof labels->texts);
    file_track.file = pf_pool_text(labels->pool, pf_buffer_slice(&labels->word));
    pf_labels_set_file(labels, file_track);
}

void pf_labels_set_file(struct pf_labels *labels, struct pf_track file_track)
{
    labels->file_track = file_track;
    memset(labels->tracks, 0, sizeof labels->tracks);
}

static struct pf_id id_of(struct pf_labels *labels, const struct pf_token *token,
                          struct pf_id absent)
{
    uint64_t count;
    struct pf_value number;
    if (pf_token_count(token, &count))
        return (struct pf_id){.number = count};
    if (pf_slice_is(pf_token_slice(token), "null"))
        return absent;
    if (pf_parse_number(pf_token_slice(token), &number) && number.type == PF_INTEGER)
        return (struct pf_id){.number = number.integer};
    return (struct pf_id){.word = pf_label_text(labels, pf_token_slice(token))};
}

const struct pf_track *pf_find_thread_track(struct pf_labels *labels, const struct pf_event *event)
{
    struct pf_track track = labels->file_track;
    track.pid = id_of(labels, pf_event_member(event, PF_ROLE_PID), track.pid);
    track.tid = id_of(labels, pf_event_member(event, PF_ROLE_TID), track.pid);
    return pf_pool_track(labels->pool, &track);
}

const struct pf_track *pf_async_track(struct pf_labels *labels, const struct pf_event *event)
{
    struct pf_track track = labels->file_track;
    struct pf_buffer *word = &labels->word;
    struct pf_slice scope = pf_member_text(event, PF_ROLE_SCOPE);
    struct pf_token id = pf_event_id(event, &track.is_local);
    word->size = 0;
    pf_append(word, pf_member_text(event, PF_ROLE_CAT));
    pf_append_byte(word, ':');
    if (!pf_token_is_null(&id))
        pf_append(word, pf_token_slice(&id));
    pf_append_string(word, scope.size ? ":" : "");
    pf_append(word, scope);
    track.is_async = true;
    track.pid = id_of(labels, pf_event_member(event, PF_ROLE_PID), track.pid);
    track.tid.word = pf_pool_text(labels->pool, pf_buffer_slice(word));
    return pf_pool_track(labels->pool, &track);
}
