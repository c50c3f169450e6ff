#include "calls/nest/regroup.h"

#include "table/table.h"

struct regrouper {
    struct pf_consumer consumer, *out;
    struct pf_dict files;
    struct pf_table *table;
};

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct regrouper *regrouper = (struct regrouper *)consumer;
    struct pf_value file =
        pf_is_event(record) ? pf_text(record->track->file) : pf_record_get(record, "file");
    struct pf_table_key key = {.middle = record->kind == PF_MARK};
    if (file.type == PF_TEXT)
        key.major = pf_dict_intern(&regrouper->files, pf_text_slice(file.text));
    pf_table_add(regrouper->table, key, (struct pf_slice){0}, record);
}

static void close_regrouper(struct pf_consumer *consumer)
{
    struct regrouper *regrouper = (struct regrouper *)consumer;
    pf_table_rewind(regrouper->table, PF_TABLE_READ_ONCE);
    for (struct pf_record record; pf_table_next(regrouper->table); pf_put(regrouper->out, &record))
        pf_table_record(regrouper->table, &record);
    pf_table_free(regrouper->table);
    pf_dict_release(&regrouper->files);
    free(regrouper);
}

struct pf_consumer *pf_regrouper_open(struct pf_store *store, struct pf_slice first_file,
                                      struct pf_consumer *out)
{
    struct regrouper *regrouper = PF_NEW(struct regrouper);
    *regrouper = (struct regrouper){.consumer = {.put = put, .close = close_regrouper},
                                    .out = out,
                                    .table = pf_table_new(store)};
    pf_dict_intern(&regrouper->files, first_file);
    return &regrouper->consumer;
}
