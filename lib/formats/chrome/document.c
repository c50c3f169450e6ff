#include "formats/chrome/document.h"

enum { NO_RANK = -1, SEVERAL_RANKS = -2 };

static struct pf_part part_of(const struct pf_file_facts *facts)
{
    return (struct pf_part){.file = pf_slice_of(facts->file),
                            .rank = facts->rank,
                            .rank_is_place = facts->rank_is_place};
}

void pf_document_revise(struct pf_document *document)
{
    static _Atomic uint64_t versions;
    document->version = ++versions;
}

struct pf_document pf_document_start(const struct pf_import *import)
{
    struct pf_document document = {.clock = pf_clock_start(import->options),
                                   .part = part_of(&import->facts),
                                   .dialect = &pf_plain_dialect,
                                   .stated_rank = NO_RANK};
    pf_document_revise(&document);
    return document;
}

/* A document that states several ranks was merged from their files, and is none of them. */
void pf_document_state_rank(struct pf_document *document, struct pf_import *import, int64_t rank)
{
    if (rank < 0 || rank == document->stated_rank || document->stated_rank == SEVERAL_RANKS)
        return; /* Kineto writes -1 outside any group */
    if (document->stated_rank == NO_RANK) {
        document->stated_rank = rank;
        pf_import_state_rank(import, rank);
    } else {
        pf_note("%s: it states the ranks %lld and %lld, so it takes neither; give each rank's file",
                import->facts.file, (long long)document->stated_rank, (long long)rank);
        struct pf_file_facts unstated = pf_import_first_facts(import);
        document->stated_rank = SEVERAL_RANKS;
        import->facts.rank = unstated.rank;
        import->facts.rank_is_place = unstated.rank_is_place;
    }
    document->has_own_facts = true;
    if (!import->facts.records)
        document->part = part_of(&import->facts);
    import->facts.late &= ~PF_LATE_RANK;
    if (import->facts.rank != document->part.rank)
        import->facts.late |= PF_LATE_RANK;
}

void pf_document_read_member(struct pf_document *document, struct pf_import *import,
                             const struct pf_event *member)
{
    struct pf_slice name = pf_member_text(member, PF_ROLE_NAME);
    int64_t rank;
    if (pf_slice_is(name, "baseTimeNanoseconds")) {
        pf_clock_state_base(&document->clock, import,
                            pf_token_slice(pf_event_arg(member, "value")));
        document->has_own_facts = true;
    } else if (pf_slice_is(name, "distributedInfo")) {
        if (pf_parse_integer(pf_token_slice(pf_event_arg(member, "rank")), &rank))
            pf_document_state_rank(document, import, rank);
        (void)pf_parse_integer(pf_token_slice(pf_event_arg(member, "world_size")),
                               &import->facts.world_size);
    }
}

static uint64_t hash_of_pid(const struct pf_event *event)
{
    return pf_hash(pf_member_text(event, PF_ROLE_PID));
}

void pf_document_add_site(struct pf_document *document, const struct pf_event *event,
                          struct pf_site site, struct pf_arena *arena)
{
    struct pf_process_site *added = pf_arena_take(arena, sizeof *added);
    *added =
        (struct pf_process_site){document->sites, document->sites ? document->sites->count + 1 : 1,
                                 hash_of_pid(event), site};
    if (added->count > PF_SITE_LIMIT)
        pf_fail("%s names more streams than the limit of %d; --raw reads it",
                document->part.file.bytes, PF_SITE_LIMIT);
    document->sites = added;
}

struct pf_site pf_document_locate(const struct pf_document *document, const struct pf_event *event)
{
    if (document->dialect->locate_event)
        return document->dialect->locate_event(event);
    uint64_t pid = hash_of_pid(event);
    const struct pf_process_site *process = document->sites;
    while (process && process->pid != pid)
        process = process->earlier;
    return process ? process->site : (struct pf_site){0};
}
