#include "formats/chrome/dialects/dialect.h"

#include <ctype.h>

const struct pf_dialect pf_plain_dialect = {0};

const struct pf_dialect *pf_dialect_after(const struct pf_dialect *current,
                                          const struct pf_event *event)
{
    /* Users choose the categories of the first two, so those may equal Kineto's. */
    static const struct pf_dialect *const dialects[] = {&pf_dftracer, &pf_perfflow, &pf_ascend,
                                                        &pf_tensorflow, &pf_kineto};
    for (size_t i = 0; i < PF_COUNT(dialects); i++)
        if ((current == &pf_plain_dialect || current == dialects[i]->extends) &&
            dialects[i]->recognises(event))
            return dialects[i];
    return current;
}

struct pf_meaning pf_interpret(const struct pf_dialect *dialect, struct pf_label label)
{
    static const struct pf_feed mpi[] = {{"comm", PF_OWN_GROUP}, {"bytes", PF_OWN_BYTES}, {0}};
    struct pf_meaning meaning = {0};
    if (dialect->interpret)
        meaning = dialect->interpret(label);
    if (!meaning.class && pf_starts_with_any(label.name, PF_WORDS("MPI_", "PMPI_"))) {
        meaning.class = pf_holds_any(label.name, PF_WORDS("MPI_File_")) ? "io" : "comm";
        meaning.feeds = mpi;
    }
    return meaning;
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
    while (*words && !memmem(text.bytes, text.size, *words, strlen(*words)))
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
