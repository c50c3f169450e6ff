#include "formats/otf2/rank.h"

#include "formats/otf2/files.h"

static void write_name(struct pf_otf2_rank *rank)
{
    struct pf_otf2_arg name = {
        pf_slice_of("name"), pf_otf2_text(rank->archive, rank->location->name), {.type = PF_TEXT}};
    struct pf_label label = {pf_slice_of("thread_name"), pf_slice_of("")};
    if (name.text.size)
        pf_otf2_rows_add(&rank->rows,
                         &(struct pf_otf2_row){PF_META, label, .args = &name, .arg_count = 1});
}

static void start_location(struct pf_otf2_rank *rank, const struct pf_otf2_location *location,
                           int64_t tid)
{
    static const struct pf_otf2_region ground;
    rank->location = location;
    rank->now = -PF_TIME_LIMIT / 2;
    rank->off_since = INT64_MAX;
    rank->fault = NULL;
    rank->send_count = rank->receive_count = 0;
    rank->frames.count = 0;
    PF_PUSH(rank->frames) = (struct pf_otf2_frame){.region = &ground};
    pf_otf2_rows_start_thread(&rank->rows, tid);
    write_name(rank);
}

static void end_location(struct pf_otf2_rank *rank)
{
    pf_otf2_finish_regions(rank);
    free(rank->sends.slots);
    free(rank->receives.slots);
    rank->sends = rank->receives = (struct pf_requests){0};
}

/* They hold the location's own ids and its clock's offsets, which libotf2 then applies. So the
 * reader of its events must be open already. */
static bool read_local_definitions(OTF2_Reader *handle, OTF2_LocationRef location)
{
    uint64_t count;
    OTF2_DefReader *reader = OTF2_Reader_GetDefReader(handle, location);
    bool is_read =
        reader && OTF2_Reader_ReadAllLocalDefinitions(handle, reader, &count) == OTF2_SUCCESS;
    if (reader)
        OTF2_Reader_CloseDefReader(handle, reader);
    return is_read;
}

/* What the events of a location are read for. */
struct pass {
    OTF2_Reader *handle;
    OTF2_EvtReaderCallbacks *callbacks;
    void *data;            /* for those */
    struct pf_buffer path; /* of the file that was read last */
    const char *problem;   /* with that file, as in pf_otf2_extent */
    uint64_t count;        /* of the events that were read from it */
};

/* Reads all the events that are whole. False if libotf2 or a callback objects. */
static bool read_events(const struct pf_otf2_archive *archive, OTF2_LocationRef id,
                        struct pass *pass)
{
    OTF2_Reader *handle = pass->handle;
    struct pf_otf2_extent extent = {0};
    if (archive->has_local_definitions)
        extent =
            pf_otf2_measure(handle, pf_otf2_local_path(&pass->path, archive->anchor, id, "def"));
    extent =
        extent.problem
            ? (struct pf_otf2_extent){extent.problem, 0}
            : pf_otf2_measure(handle, pf_otf2_local_path(&pass->path, archive->anchor, id, "evt"));
    pass->problem = extent.problem;
    pass->count = 0;
    if (!extent.events)
        return true;
    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(handle, id);
    if (!reader)
        return false;
    bool is_read =
        (!archive->has_local_definitions || read_local_definitions(handle, id)) &&
        OTF2_Reader_RegisterEvtCallbacks(handle, reader, pass->callbacks, pass->data) ==
            OTF2_SUCCESS &&
        OTF2_Reader_ReadLocalEvents(handle, reader, extent.events, &pass->count) == OTF2_SUCCESS;
    OTF2_Reader_CloseEvtReader(handle, reader);
    return is_read;
}

static void read_location(struct pf_otf2_rank *rank, struct pass *pass)
{
    if (!read_events(rank->archive, rank->location->id, pass))
        pf_import_cut(rank->import, "rank %lld: %s is damaged near event %llu: %s",
                      (long long)rank->import->facts.rank, pass->path.bytes,
                      (unsigned long long)pass->count,
                      rank->fault ? rank->fault : pf_otf2_take_error());
    else if (pass->problem && (pass->count || rank->location->has_events))
        pf_import_cut(rank->import, "rank %lld: %s %s; %llu event%s of it could be read",
                      (long long)rank->import->facts.rank, pass->path.bytes, pass->problem,
                      (unsigned long long)pass->count, pf_plural((int64_t)pass->count));
}

/* False on failure, which leaves nothing to close. */
static bool open_pass(struct pass *pass, const struct pf_otf2_archive *archive, size_t first,
                      size_t end)
{
    OTF2_Reader *handle = pf_otf2_open_handle(archive->anchor);
    if (!handle)
        return false;
    for (size_t i = first; i < end; i++)
        OTF2_Reader_SelectLocation(handle, archive->locations.items[i].id);
    if (OTF2_Reader_OpenDefFiles(handle) != OTF2_SUCCESS ||
        OTF2_Reader_OpenEvtFiles(handle) != OTF2_SUCCESS) {
        OTF2_Reader_Close(handle);
        return false;
    }
    pass->handle = handle;
    if (!(pass->callbacks = OTF2_EvtReaderCallbacks_New()))
        pf_fail("out of memory");
    return true;
}

static void close_pass(struct pass *pass)
{
    OTF2_EvtReaderCallbacks_Delete(pass->callbacks);
    OTF2_Reader_Close(pass->handle);
    free(pass->path.bytes);
}

/* Damage is left for the main pass to tell. */
static void list_turns(struct pf_otf2_sequence *sequence, size_t first, size_t end)
{
    const struct pf_otf2_archive *archive = sequence->archive;
    const struct pf_otf2_location *locations = archive->locations.items;
    bool may_have_any = false;
    for (size_t i = first + 1; i < end; i++)
        may_have_any |= archive->comms.count || locations[i].device >= 0;
    struct pass pass = {.data = sequence};
    if (!may_have_any || !open_pass(&pass, archive, first, end))
        return;
    pf_otf2_list_turns(pass.callbacks);
    /* The first is usually the longest by far, so it comes last, and only if another has turns. */
    for (size_t i = end; i-- > first && (i > first || sequence->turns.count);) {
        sequence->is_on_device = locations[i].device >= 0;
        read_events(archive, locations[i].id, &pass);
    }
    if (sequence->turns.count)
        pf_otf2_sort_turns(sequence);
    close_pass(&pass);
}

static void release(struct pf_otf2_rank *rank)
{
    free(rank->comm_places.slots);
    free(rank->comms.items);
    free(rank->sequence.turns.items);
    free(rank->frames.items);
    free(rank->args.items);
    free(rank->ends.items);
    free(rank->completed.items);
    free(rank->completed_text.bytes);
    free(rank->shares.items);
    free(rank->readings.items);
}

void pf_otf2_read_rank(const struct pf_otf2_archive *archive, size_t number,
                       struct pf_import *import)
{
    size_t first = archive->first_locations[number], end = archive->first_locations[number + 1];
    import->facts.world_size = archive->ranks > 1 ? (int64_t)archive->ranks : 0;
    struct pf_otf2_rank rank = {archive, import, (int64_t)number, .rows.import = import,
                                .sequence.archive = archive};
    list_turns(&rank.sequence, first, end);
    struct pass pass = {.data = &rank};
    if (open_pass(&pass, archive, first, end)) {
        pf_otf2_follow_regions(pass.callbacks);
        pf_otf2_follow_mpi(pass.callbacks);
        pf_otf2_follow_metrics(pass.callbacks);
        for (size_t i = first; i < end; i++) {
            start_location(&rank, &archive->locations.items[i], (int64_t)(i - first));
            read_location(&rank, &pass);
            end_location(&rank);
        }
        pf_otf2_rows_finish(&rank.rows);
        close_pass(&pass);
        import->facts.is_finished = !import->facts.is_cut;
    } else {
        pf_import_give_up(import, "libotf2 cannot open the files of rank %zu (%s)", number,
                          pf_otf2_take_error());
    }
    release(&rank);
}
