#include "formats/chrome/labels.h"

enum { ARENA_BUDGET = 2 << 20 };

void pf_labels_start_batch(struct pf_labels *labels)
{
    labels->batch++;
    pf_memo_clear(&labels->threads);
    if (labels->arena.size < ARENA_BUDGET)
        return;
    pf_arena_clear(&labels->arena);
    pf_index_clear(&labels->index);
    labels->known.count = 0;
}

struct pf_known_label *pf_labels_add(struct pf_labels *labels, struct pf_label label, uint64_t hash)
{
    struct pf_known_label *known = pf_arena_take(&labels->arena, sizeof *known);
    *known = (struct pf_known_label){.hash = (uint32_t)hash,
                                     .label.name = pf_arena_copy(&labels->arena, label.name)};
    known->label.cat = pf_arena_copy(&labels->arena, label.cat);
    pf_index_add(&labels->index, hash, labels->known.count);
    return PF_PUSH(labels->known) = known;
}

void pf_label_interpret(struct pf_known_label *known, const struct pf_dialect *dialect,
                        enum pf_lane_kind lane, bool is_raw)
{
    struct pf_meaning meaning = pf_interpret(dialect, known->label, lane);
    if (is_raw)
        meaning = (struct pf_meaning){.has_file_ids = meaning.has_file_ids};
    if (meaning.cut.size != known->meaning.cut.size)
        known->batch = 0;
    known->dialect = dialect;
    known->lane = lane;
    known->meaning = meaning;
    known->is_plain = !meaning.is_range && !meaning.has_file_ids && !meaning.class &&
                      !meaning.region && !meaning.feeds && !meaning.derive;
}

uint32_t pf_label_add_to_batch(struct pf_labels *labels, struct pf_known_label *known,
                               struct pf_builder *builder)
{
    struct pf_label label = known->label;
    struct pf_slice cut = known->meaning.cut;
    struct pf_dict *dict = &builder->dicts[PF_COLUMN_LABEL];
    known->batch = labels->batch;
    if (!cut.size)
        return known->id = pf_dict_append(dict, pf_encode_label(&builder->entry, label));
    label.name.size = (size_t)(cut.bytes - label.name.bytes);
    pf_encode_label(&builder->entry, label);
    pf_append(&builder->entry, pf_slice_from(known->label.name, label.name.size + cut.size));
    return known->id = pf_dict_intern(dict, pf_buffer_slice(&builder->entry));
}

static struct pf_thread_id id_of(const struct pf_token *token, struct pf_thread_id absent)
{
    uint64_t count;
    struct pf_value number;
    if (pf_token_count(token, &count))
        return (struct pf_thread_id){.number = count};
    if (pf_slice_is(pf_token_slice(token), "null"))
        return absent;
    if (pf_parse_number(pf_token_slice(token), &number) && number.type == PF_INTEGER)
        return (struct pf_thread_id){.number = number.integer};
    return (struct pf_thread_id){.word = pf_token_slice(token)};
}

static uint32_t intern(struct pf_builder *builder, struct pf_thread thread)
{
    return pf_dict_intern(&builder->dicts[PF_COLUMN_THREAD],
                          pf_encode_thread(&builder->entry, thread));
}

static struct pf_thread_id pid_of(const struct pf_event *event)
{
    return id_of(pf_event_member(event, PF_ROLE_PID), (struct pf_thread_id){0});
}

uint32_t pf_find_thread_id(const struct pf_event *event, struct pf_builder *builder)
{
    struct pf_thread_id pid = pid_of(event);
    return intern(builder, (struct pf_thread){
                               .pid = pid, .tid = id_of(pf_event_member(event, PF_ROLE_TID), pid)});
}

uint32_t pf_async_thread_id(struct pf_labels *labels, const struct pf_event *event,
                            struct pf_builder *builder)
{
    struct pf_thread thread = {.pid = pid_of(event), .is_async = true};
    struct pf_buffer *word = &labels->word;
    struct pf_slice scope = pf_member_text(event, PF_ROLE_SCOPE);
    struct pf_token id = pf_event_id(event, &thread.is_local);
    word->size = 0;
    pf_append(word, pf_member_text(event, PF_ROLE_CAT));
    pf_append_byte(word, ':');
    if (!pf_token_is_null(&id))
        pf_append(word, pf_token_slice(&id));
    pf_append_string(word, scope.size ? ":" : "");
    pf_append(word, scope);
    thread.tid.word = pf_buffer_slice(word);
    return intern(builder, thread);
}
