/* A payload is a varint of the fields' bits, and then the value of each in eight bytes. */
#include "causes/findings.h"

#include "record/link_fields.h"
#include "record/message_fields.h"

static const struct {
    const char *name;
    enum pf_type type;
} fields[PF_FOUND_FIELDS] = {
    [PF_FOUND_LAUNCH_PATH] = {"launch_path", PF_PATH},
    [PF_FOUND_OPERATOR] = {"operator", PF_TEXT},
    [PF_FOUND_SHAPES] = {"shapes", PF_TEXT},
    [PF_FOUND_MODULE] = {"module", PF_TEXT},
    [PF_FOUND_ANNOTATION] = {"annotation", PF_TEXT},
    [PF_FOUND_STEP] = {PF_LINK_STEP, PF_TEXT},
    [PF_FOUND_LAUNCH_DELAY] = {PF_LAUNCH_DELAY, PF_TIME},
    [PF_FOUND_WAIT] = {PF_WAIT, PF_TIME},
    [PF_FOUND_CAUSE] = {"cause", PF_TEXT},
    [PF_FOUND_WAITS_FOR] = {"waits_for", PF_INTEGER},
    [PF_FOUND_BUS_BANDWIDTH] = {"bus_bandwidth", PF_INTEGER},
    [PF_FOUND_LAUNCHED] = {PF_LAUNCHED, PF_TIME},
    [PF_FOUND_LAUNCHER] = {PF_LAUNCHER, PF_INTEGER},
    [PF_FOUND_SENT] = {PF_SENT, PF_TIME},
    [PF_FOUND_SENDER] = {PF_SENDER, PF_INTEGER},
    [PF_FOUND_AWAITED_THREAD] = {PF_AWAITED_THREAD, PF_INTEGER},
    [PF_FOUND_WAITED_UNTIL] = {PF_WAITED_UNTIL, PF_TIME},
    [PF_FOUND_AWAITED_RANK] = {PF_AWAITED_RANK, PF_INTEGER},
};

struct pf_findings pf_findings_new(struct pf_store *store, struct pf_spill glossary_spill)
{
    return (struct pf_findings){pf_table_new(store),
                                .glossary.map = pf_disk_map_new(glossary_spill)};
}

void pf_findings_release(struct pf_findings *findings)
{
    pf_table_free(findings->table);
    pf_glossary_release(&findings->glossary);
    pf_shifts_release(&findings->shifts);
    pf_builder_release(&findings->builder);
}

void pf_findings_add(struct pf_findings *findings, int64_t place, const struct pf_finding *finding)
{
    char payload[PF_VARINT_MAX + sizeof finding->values];
    char *to = pf_put_varint(payload, finding->fields);
    for (unsigned left = finding->fields; left; left &= left - 1)
        to = mempcpy(to, &finding->values[__builtin_ctz(left)], sizeof(int64_t));
    pf_table_add(findings->table, (struct pf_table_key){.major = place},
                 pf_slice_between(payload, to), NULL);
    findings->fields |= finding->fields;
}

static void merge(struct pf_finding *finding, struct pf_slice payload)
{
    unsigned found = (unsigned)pf_take_varint(&payload);
    finding->fields |= found;
    for (const char *from = payload.bytes; found; found &= found - 1, from += sizeof(int64_t))
        memcpy(&finding->values[__builtin_ctz(found)], from, sizeof(int64_t));
}

void pf_findings_finish(struct pf_findings *findings, struct pf_buffer *names)
{
    pf_table_rewind(findings->table, PF_TABLE_READ_ONCE);
    for (size_t i = 0; i < PF_FOUND_FIELDS; i++)
        if (findings->fields >> i & 1 && !pf_is_hidden(pf_slice_of(fields[i].name)))
            pf_append_format(names, "%s%s", names->size ? " " : "", fields[i].name);
}

static uint32_t schema_of(struct pf_builder *builder, unsigned found)
{
    uint32_t id;
    if (pf_memo_get(&builder->memo, found, PF_COLUMN_SCHEMA, &id))
        return id;
    builder->entry.size = 0;
    pf_append_varint(&builder->entry, (unsigned)__builtin_popcount(found));
    for (unsigned left = found; left; left &= left - 1)
        pf_append_sized(&builder->entry, pf_slice_of(fields[__builtin_ctz(left)].name));
    id = pf_dict_append(&builder->dicts[PF_COLUMN_SCHEMA], pf_buffer_slice(&builder->entry));
    return pf_memo_set(&builder->memo, found, PF_COLUMN_SCHEMA, id);
}

/* The id of the term's path, with the name of a row after it. */
static uint32_t extend(struct pf_findings *findings, uint64_t term, const struct pf_batch *batch,
                       size_t row)
{
    struct pf_builder *builder = &findings->builder;
    uint64_t label = PF_COLUMNS + (uint64_t)pf_batch_cell(batch, PF_COLUMN_LABEL, row);
    uint32_t id;
    if (pf_memo_get(&builder->memo, term, label, &id))
        return id;
    id = pf_spell_path(&findings->glossary, term, builder);
    struct pf_slice name = pf_decode_label(pf_batch_entry(batch, PF_COLUMN_LABEL, row)).name;
    id = pf_dict_append(&builder->dicts[PF_COLUMN_CALLER],
                        pf_encode_path(&builder->entry, id, name));
    return pf_memo_set(&builder->memo, term, label, id);
}

static void add_row(struct pf_findings *findings, const struct pf_finding *finding,
                    const struct pf_batch *batch, size_t row)
{
    struct pf_builder *builder = &findings->builder;
    size_t own_row = pf_builder_add_rows(builder, 1);
    pf_builder_set(builder, PF_COLUMN_SCHEMA, own_row, schema_of(builder, finding->fields));
    pf_builder_set(builder, PF_COLUMN_VALUES, own_row, (int64_t)builder->values.size);
    char *to = pf_buffer_room(&builder->values, (size_t)PF_FOUND_FIELDS * PF_VARINT_MAX);
    for (unsigned left = finding->fields; left; left &= left - 1) {
        enum pf_type type = fields[__builtin_ctz(left)].type;
        uint64_t value = (uint64_t)finding->values[__builtin_ctz(left)];
        if (type == PF_TEXT && !value)
            type = PF_NONE;
        to = pf_put_value(to, type,
                          type == PF_TEXT   ? pf_spell_text(&findings->glossary, value, builder)
                          : type == PF_PATH ? extend(findings, value, batch, row)
                                            : pf_zigzag(value));
    }
    builder->values.size = (size_t)(to - builder->values.bytes);
}

struct pf_batch *pf_findings_for(struct pf_findings *findings, const struct pf_batch *batch,
                                 int64_t first, pf_row_list *rows)
{
    struct pf_table *table = findings->table;
    for (const struct pf_table_row *row;
         (row = pf_table_peek(table)) && row->key.major < first + (int64_t)batch->count;) {
        struct pf_finding finding = {0};
        PF_PUSH(*rows) = (uint32_t)(row->key.major - first);
        for (row = pf_table_next(table); row; row = pf_table_next_in_group(table, PF_KEY_MAJOR))
            merge(&finding, row->payload);
        if (finding.fields >> PF_FOUND_LAUNCHED & 1 && findings->shifts.list.count)
            finding.values[PF_FOUND_LAUNCHED] += pf_shift_of(
                &findings->shifts,
                pf_decode_part(pf_batch_entry(batch, PF_COLUMN_PART, PF_LAST(*rows))).rank);
        add_row(findings, &finding, batch, PF_LAST(*rows));
    }
    return rows->count ? pf_builder_seal(&findings->builder) : NULL;
}
