#include "formats/chrome/dialects/dialect.h"

#include <ctype.h>

struct pf_meaning pf_interpret(const struct pf_dialect *dialect, struct pf_label label,
                               enum pf_lane_kind lane)
{
    static const struct pf_feed mpi[] = {{"comm", PF_OWN_GROUP}, {"bytes", PF_OWN_BYTES}, {0}};
    struct pf_meaning meaning = {0};
    if (dialect->interpret)
        meaning = dialect->interpret(label, lane);
    if (!meaning.class && pf_starts_with_any(label.name, PF_WORDS("MPI_", "PMPI_"))) {
        meaning.class = pf_holds_any(label.name, PF_WORDS("MPI_File_")) ? "io" : "comm";
        meaning.feeds = mpi;
    }
    return meaning;
}

static void feed(enum pf_own_field field, const struct pf_token *arg, struct pf_own_fields *own)
{
    uint64_t count;
    if (field == PF_OWN_GROUP || field == PF_OWN_SHAPES) {
        pf_own_set_token(own, field, arg);
    } else if (field == PF_OWN_COLLECTIVE) {
        /* One kernel serves several operations, so the arg knows better than the name. */
        const char *operation = pf_collective_in(pf_token_slice(arg));
        pf_own_set_string(own, PF_OWN_CLASS, "comm");
        pf_own_set_text(own, field, operation ? pf_slice_of(operation) : pf_token_slice(arg));
    } else if (pf_token_count(arg, &count)) {
        pf_own_set(own, field, pf_integer(count));
    }
}

static void describe_work(const struct pf_meaning *meaning, struct pf_site site,
                          const struct pf_event *event, struct pf_own_fields *own)
{
    if (site.lane == PF_LANE_DEVICE)
        pf_own_set(own, PF_OWN_DEVICE, pf_integer(site.device));
    pf_own_set_string(own, PF_OWN_CLASS, meaning->class);
    pf_own_set_string(own, PF_OWN_COLLECTIVE, meaning->collective);
    pf_own_set_string(own, PF_OWN_QUEUES, meaning->queues);
    if (meaning->region)
        pf_own_set(own, PF_OWN_REGION, pf_integer(meaning->region));
    if (meaning->group.size)
        pf_own_set_text(own, PF_OWN_GROUP, meaning->group);
    for (const struct pf_feed *rule = meaning->feeds; rule && rule->key; rule++) {
        const struct pf_token *arg = pf_event_arg(event, rule->key);
        if (!pf_token_is_null(arg) && arg->size)
            feed(rule->field, arg, own);
    }
}

enum pf_kind pf_apply_meaning(const struct pf_meaning *meaning, struct pf_site site,
                              const struct pf_event *event, enum pf_kind kind, bool is_untimed,
                              struct pf_own_fields *own)
{
    bool is_work = kind == PF_SPAN || kind == PF_BEGIN || kind == PF_TALLY;
    if (kind == PF_FLOW && meaning->has_file_ids)
        pf_own_set_string(own, PF_OWN_ID_SCOPE, "file");
    if (kind == PF_SPAN && meaning->may_be_untimed && is_untimed)
        return PF_RANGE;
    if (is_work && !meaning->is_range)
        describe_work(meaning, site, event, own);
    if ((is_work || kind == PF_META) && meaning->derive)
        meaning->derive(event, own);
    return kind == PF_SPAN && meaning->is_range ? PF_RANGE : kind;
}

const char *pf_collective_in(struct pf_slice name)
{
    /* Each comes before those that are a part of it. */
    static const char *const operations[] = {"reducescatter", "allreduce", "allgather", "alltoall",
                                             "barrier",       "broadcast", "sendrecv",  "reduce",
                                             "gather",        "scatter",   "send",      "recv"};
    char folded[128];
    size_t size = 0;
    for (size_t i = 0; i < name.size && size < sizeof folded; i++)
        if (name.bytes[i] != '_')
            folded[size++] = (char)tolower((unsigned char)name.bytes[i]);
    for (size_t i = 0; i < PF_COUNT(operations); i++)
        if (memmem(folded, size, operations[i], strlen(operations[i])))
            return operations[i];
    return NULL;
}

bool pf_is_any(struct pf_slice text, const char *const *words)
{
    while (*words && !pf_slice_is(text, *words))
        words++;
    return *words;
}

bool pf_starts_with_any(struct pf_slice text, const char *const *words)
{
    while (*words && !pf_slice_starts(text, *words))
        words++;
    return *words;
}

bool pf_holds_any(struct pf_slice text, const char *const *words)
{
    while (*words && !pf_slice_find(text, *words))
        words++;
    return *words;
}

bool pf_has_any_arg(const struct pf_event *event, const char *const *keys)
{
    while (*keys && pf_event_arg(event, *keys) == &pf_null_token)
        keys++;
    return *keys;
}

bool pf_starts_with_members(const struct pf_event *event, const char *const *keys)
{
    for (size_t i = 0; keys[i]; i++)
        if (event->key_list->places[pf_role_of(pf_slice_of(keys[i]))] != i + 1)
            return false;
    return true;
}

struct pf_slice pf_stated_process_name(const struct pf_event *event)
{
    bool states = pf_slice_is(pf_member_text(event, PF_ROLE_PH), "M") &&
                  pf_slice_is(pf_member_text(event, PF_ROLE_NAME), "process_name");
    return states ? pf_token_slice(pf_event_arg(event, "name")) : pf_slice_of("");
}
