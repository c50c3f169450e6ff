/* A text is defined by its bytes, and a path by the term of its parent and then its last name. */
#include "causes/glossary.h"

#include "record/entry.h"
#include "table/payload.h"

enum { REMEMBERED_TERMS = 8 * 1024 };

struct pf_terms pf_terms_of(const struct pf_batch *batch)
{
    return (struct pf_terms){
        batch, .of_labels = pf_allocate(batch->dicts[PF_COLUMN_LABEL].count, sizeof(uint64_t)),
        .of_texts = pf_allocate(batch->dicts[PF_COLUMN_TEXT].count, sizeof(uint64_t))};
}

void pf_terms_release(struct pf_terms *terms)
{
    free(terms->definitions.bytes);
    free(terms->of_labels);
    free(terms->of_texts);
    free(terms->of_paths);
    free(terms->steps.items);
    pf_batch_paths_release(&terms->paths);
}

static uint64_t define(struct pf_terms *terms, uint64_t term, struct pf_slice parent,
                       struct pf_slice text)
{
    pf_append(&terms->definitions, PF_PAYLOAD_OF(term));
    pf_append_varint(&terms->definitions, parent.size + text.size);
    pf_append(&terms->definitions, parent);
    pf_append(&terms->definitions, text);
    return term;
}

static uint64_t define_text(struct pf_terms *terms, struct pf_slice text)
{
    return define(terms, pf_hash(text), (struct pf_slice){0}, text);
}

static uint64_t define_path(struct pf_terms *terms, uint64_t parent, struct pf_slice name)
{
    return define(terms, pf_hash_mix(parent, pf_hash(name)), PF_PAYLOAD_OF(parent), name);
}

uint64_t pf_term_of_name(struct pf_terms *terms, size_t row)
{
    uint64_t *term = &terms->of_labels[pf_batch_cell(terms->batch, PF_COLUMN_LABEL, row)];
    if (!*term)
        *term = define_text(
            terms, pf_decode_label(pf_batch_entry(terms->batch, PF_COLUMN_LABEL, row)).name);
    return *term;
}

uint64_t pf_term_of_text(struct pf_terms *terms, uint32_t id)
{
    if (id && !terms->of_texts[id])
        terms->of_texts[id] =
            define_text(terms, pf_entry(&terms->batch->dicts[PF_COLUMN_TEXT], id));
    return terms->of_texts[id];
}

/* Without recursion, as a path can be a million calls deep. */
uint64_t pf_term_of_path(struct pf_terms *terms, size_t row)
{
    if (!terms->of_paths) {
        terms->paths = pf_batch_paths(terms->batch);
        terms->of_paths = pf_allocate(terms->paths.nodes.count, sizeof *terms->of_paths);
    }
    const struct pf_path_node *nodes = terms->paths.nodes.items;
    struct pf_entries names = pf_dict_entries(&terms->paths.names);
    uint32_t node = terms->paths.of_row[row];
    for (; node && !terms->of_paths[node]; node = nodes[node].parent)
        PF_PUSH(terms->steps) = node;
    uint64_t term = terms->of_paths[node];
    while (terms->steps.count) {
        node = terms->steps.items[--terms->steps.count];
        term = terms->of_paths[node] = define_path(terms, term, pf_entry(&names, nodes[node].name));
    }
    return term;
}

void pf_glossary_release(struct pf_glossary *glossary)
{
    pf_disk_map_free(glossary->map);
    free(glossary->known.slots);
    free(glossary->missing.items);
    free(glossary->names.bytes);
}

void pf_glossary_learn(struct pf_glossary *glossary, struct pf_slice definitions)
{
    for (struct pf_cursor cursor = pf_cursor_on(definitions); cursor.at < cursor.end;) {
        uint64_t term = PF_PAYLOAD_AS(uint64_t, pf_read_bytes(&cursor, sizeof term));
        struct pf_slice definition = pf_read_sized(&cursor);
        uint32_t unused;
        if (pf_memo_get(&glossary->known, term, 0, &unused))
            continue;
        if (glossary->known.count == REMEMBERED_TERMS)
            pf_memo_clear(&glossary->known);
        pf_memo_set(&glossary->known, term, 0, 0);
        pf_disk_map_add(glossary->map, term, definition);
    }
}

static uint64_t learn_one(struct pf_glossary *glossary, const char *text, bool is_path)
{
    struct pf_terms terms = {0};
    uint64_t term = is_path ? define_path(&terms, 0, pf_slice_of(text))
                            : define_text(&terms, pf_slice_of(text));
    pf_glossary_learn(glossary, pf_buffer_slice(&terms.definitions));
    pf_terms_release(&terms);
    return term;
}

uint64_t pf_glossary_text(struct pf_glossary *glossary, const char *text)
{
    return learn_one(glossary, text, false);
}

uint64_t pf_glossary_root(struct pf_glossary *glossary, const char *name)
{
    return learn_one(glossary, name, true);
}

static struct pf_slice look_up(struct pf_glossary *glossary, uint64_t term)
{
    struct pf_slice definition;
    if (!pf_disk_map_find(glossary->map, term, &definition))
        pf_fail_corrupt_record();
    return definition;
}

uint32_t pf_spell_text(struct pf_glossary *glossary, uint64_t term, struct pf_builder *builder)
{
    uint32_t id;
    if (pf_memo_get(&builder->memo, term, PF_COLUMN_TEXT, &id))
        return id;
    return pf_memo_set(&builder->memo, term, PF_COLUMN_TEXT,
                       pf_dict_append(&builder->dicts[PF_COLUMN_TEXT], look_up(glossary, term)));
}

/* Without recursion, as a path can be a million calls deep. */
uint32_t pf_spell_path(struct pf_glossary *glossary, uint64_t term, struct pf_builder *builder)
{
    struct pf_buffer *names = &glossary->names;
    uint32_t id = 0;
    while (term && !pf_memo_get(&builder->memo, term, PF_COLUMN_CALLER, &id)) {
        struct pf_slice definition = look_up(glossary, term);
        PF_PUSH(glossary->missing) = (struct pf_missing_path){term, names->size};
        pf_append(names, pf_slice_from(definition, sizeof term));
        term = PF_PAYLOAD_AS(uint64_t, definition);
    }
    while (glossary->missing.count) {
        struct pf_missing_path path = glossary->missing.items[--glossary->missing.count];
        struct pf_slice name = pf_slice_from(pf_buffer_slice(names), path.name);
        id = pf_dict_append(&builder->dicts[PF_COLUMN_CALLER],
                            pf_encode_path(&builder->entry, id, name));
        pf_memo_set(&builder->memo, path.term, PF_COLUMN_CALLER, id);
        names->size = path.name;
    }
    return id;
}
