#include "nest/regroup.h"

#include "store/sorter.h"
#include "stream/pack.h"

struct regrouper {
    struct pf_consumer consumer, *out;
    struct pf_pool *files;
    struct pf_pack *pack;
    struct pf_sorter *sorter;
};

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct regrouper *regrouper = (struct regrouper *)consumer;
    struct pf_value file =
        pf_is_event(record) ? pf_text(record->track->file) : pf_record_get(record, "file");
    uint64_t number =
        file.type == PF_TEXT
            ? pf_pool_number(regrouper->files, &pf_adopt_text(regrouper->files, file.text)->atom)
            : 0;
    pf_pack(regrouper->pack, record, pf_sorter_begin(regrouper->sorter));
    pf_sorter_add(regrouper->sorter, (struct pf_key){number, record->kind == PF_MARK, 0});
}

static void close_regrouper(struct pf_consumer *consumer)
{
    struct regrouper *regrouper = (struct regrouper *)consumer;
    pf_sorter_rewind(regrouper->sorter, PF_READ_ONCE);
    for (const struct pf_item *item; (item = pf_sorter_next(regrouper->sorter));
         pf_pack_tidy(regrouper->pack)) {
        struct pf_record record;
        pf_unpack(regrouper->pack, item->payload, &record);
        pf_put(regrouper->out, &record);
    }
    pf_sorter_free(regrouper->sorter);
    pf_pack_free(regrouper->pack);
    pf_pool_free(regrouper->files);
    free(regrouper);
}

struct pf_consumer *pf_regrouper_open(struct pf_spool *spool, size_t atom_budget,
                                      const struct pf_text *first_file, struct pf_consumer *out)
{
    struct regrouper *regrouper = PF_NEW(struct regrouper);
    *regrouper = (struct regrouper){.consumer = {put, close_regrouper},
                                    .out = out,
                                    .files = pf_pool_new(),
                                    .pack = pf_pack_new(atom_budget, false),
                                    .sorter = pf_sorter_new(spool, NULL)};
    if (first_file)
        pf_adopt_text(regrouper->files, first_file);
    return &regrouper->consumer;
}
