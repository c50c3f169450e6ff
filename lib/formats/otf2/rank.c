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

/* False if libotf2 or a callback objects. */
static bool read_events(struct pf_otf2_rank *rank, OTF2_Reader *handle, uint64_t most,
                        uint64_t *count)
{
    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(handle, rank->location->id);
    if (!reader)
        return false;
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    pf_otf2_follow_regions(callbacks);
    pf_otf2_follow_mpi(callbacks);
    pf_otf2_follow_metrics(callbacks);
    bool is_read =
        (!rank->archive->has_local_definitions ||
         read_local_definitions(handle, rank->location->id)) &&
        OTF2_Reader_RegisterEvtCallbacks(handle, reader, callbacks, rank) == OTF2_SUCCESS &&
        OTF2_Reader_ReadLocalEvents(handle, reader, most, count) == OTF2_SUCCESS;
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_CloseEvtReader(handle, reader);
    return is_read;
}

static void read_location(struct pf_otf2_rank *rank, OTF2_Reader *handle, struct pf_buffer *path)
{
    const struct pf_otf2_archive *archive = rank->archive;
    struct pf_otf2_extent definitions = {0}, events = {0};
    OTF2_LocationRef id = rank->location->id;
    if (archive->has_local_definitions)
        definitions = pf_otf2_measure(handle, pf_otf2_local_path(path, archive->anchor, id, "def"));
    if (!definitions.problem)
        events = pf_otf2_measure(handle, pf_otf2_local_path(path, archive->anchor, id, "evt"));
    const char *problem = definitions.problem ? definitions.problem : events.problem;
    uint64_t count = 0;
    if (events.events && !read_events(rank, handle, events.events, &count))
        pf_import_cut(rank->import, "rank %lld: %s is damaged near event %llu: %s",
                      (long long)rank->import->facts.rank, path->bytes, (unsigned long long)count,
                      rank->fault ? rank->fault : pf_otf2_take_error());
    else if (problem && (count || rank->location->has_events))
        pf_import_cut(rank->import, "rank %lld: %s %s; %llu event%s of it could be read",
                      (long long)rank->import->facts.rank, path->bytes, problem,
                      (unsigned long long)count, pf_plural((int64_t)count));
}

/* NULL on failure. */
static OTF2_Reader *open_locations(const struct pf_otf2_archive *archive, size_t first, size_t end)
{
    OTF2_Reader *handle = pf_otf2_open_handle(archive->anchor);
    for (size_t i = first; handle && i < end; i++)
        OTF2_Reader_SelectLocation(handle, archive->locations.items[i].id);
    if (handle && (OTF2_Reader_OpenDefFiles(handle) != OTF2_SUCCESS ||
                   OTF2_Reader_OpenEvtFiles(handle) != OTF2_SUCCESS)) {
        OTF2_Reader_Close(handle);
        return NULL;
    }
    return handle;
}

static void release(struct pf_otf2_rank *rank)
{
    free(rank->comm_places.slots);
    free(rank->comms.items);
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
    OTF2_Reader *handle = open_locations(archive, first, end);
    if (!handle) {
        pf_import_give_up(import, "libotf2 cannot open the files of rank %zu (%s)", number,
                          pf_otf2_take_error());
        return;
    }
    struct pf_otf2_rank rank = {archive, import, (int64_t)number, .rows.import = import};
    struct pf_buffer path = {0};
    for (size_t i = first; i < end; i++) {
        start_location(&rank, &archive->locations.items[i], (int64_t)(i - first));
        read_location(&rank, handle, &path);
        end_location(&rank);
    }
    pf_otf2_rows_finish(&rank.rows);
    OTF2_Reader_Close(handle);
    release(&rank);
    free(path.bytes);
}
