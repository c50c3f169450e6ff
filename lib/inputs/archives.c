#include "inputs/archives.h"

static struct pf_listed_input member_of(const struct pf_listed_input *whole, size_t number,
                                        size_t ranks)
{
    struct pf_listed_input item = *whole;
    struct pf_buffer name = {0};
    pf_append_string(&name, whole->input.path);
    if (ranks > 1) {
        pf_append_format(&name, "#%zu", number);
        item.input.rank = (int64_t)number;
        item.input.rank_origin = PF_RANK_BY_ARCHIVE;
    }
    item.input.path = pf_copy_string(pf_buffer_slice(&name));
    item.input.member.number = number;
    item.size = whole->survey.archiver->size_of(whole->input.member.archive, number);
    free(name.bytes);
    return item;
}

void pf_divide_archives(struct pf_inputs *inputs)
{
    struct pf_listed_input *wholes = inputs->items;
    size_t count = inputs->count;
    inputs->items = NULL;
    inputs->count = inputs->capacity = 0;
    for (struct pf_listed_input *whole = wholes; whole < wholes + count; whole++) {
        const struct pf_archiver *archiver = whole->survey.archiver;
        size_t ranks = 0;
        void *archive = archiver ? archiver->open(whole->input.path, &ranks) : NULL;
        if (!archive) {
            PF_PUSH(*inputs) = *whole;
            continue;
        }
        whole->input.member = (struct pf_archive_member){archive, whole->input.path, 0};
        PF_PUSH(inputs->archives) = *whole;
        for (size_t number = 0; number < ranks; number++)
            PF_PUSH(*inputs) = member_of(whole, number, ranks);
    }
    inputs->total = inputs->count;
    free(wholes);
}
