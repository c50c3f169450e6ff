#include "formats/otf2/archive.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "formats/integers.h"
#include "formats/otf2/files.h"

enum { NO_RANK = -1 };

/* A process, or a device's context within one. */
struct location_group {
    OTF2_SystemTreeNodeRef node;
    OTF2_LocationGroupRef creator;
    bool is_device;
    int64_t rank;
};

/* A definition comes after those that it refers to. */
struct reading {
    struct pf_otf2_archive *archive;
    PF_LIST(struct location_group) location_groups;
    PF_LIST(OTF2_LocationRef) world; /* a location of each rank */
    bool has_clock;
    struct pf_buffer text;
};

static struct pf_otf2_archive *archive_of(void *reading)
{
    return ((struct reading *)reading)->archive;
}

static OTF2_CallbackCode define(struct pf_otf2_archive *archive, enum pf_otf2_kind kind,
                                uint64_t id, size_t place)
{
    pf_memo_set(&archive->places, id, kind, (uint32_t)place);
    return OTF2_CALLBACK_SUCCESS;
}

static uint32_t string(const struct pf_otf2_archive *archive, OTF2_StringRef id)
{
    return pf_otf2_name(archive, PF_OTF2_STRING, id);
}

static OTF2_CallbackCode on_clock(void *data, uint64_t rate, uint64_t first_tick, uint64_t length,
                                  uint64_t date)
{
    struct reading *reading = data;
    if (rate) {
        reading->archive->first_tick = first_tick;
        reading->archive->whole = PF_SECOND / rate;
        reading->archive->fraction = (uint64_t)(((pf_uint)(PF_SECOND % rate) << 64) / rate);
        reading->has_clock = true;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static uint32_t intern_text(struct reading *reading)
{
    uint32_t name = pf_dict_intern(&reading->archive->texts, pf_buffer_slice(&reading->text));
    reading->text.size = 0;
    return name;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef id, const char *text)
{
    struct reading *reading = data;
    pf_append_utf8(&reading->text, pf_slice_of(text));
    return define(reading->archive, PF_OTF2_STRING, id, intern_text(reading));
}

static OTF2_CallbackCode on_node(void *data, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                 OTF2_StringRef class, OTF2_SystemTreeNodeRef parent)
{
    return define(archive_of(data), PF_OTF2_NODE, id, string(archive_of(data), name));
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef id, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    return define(archive_of(data), PF_OTF2_ATTRIBUTE, id, string(archive_of(data), name));
}

static OTF2_CallbackCode on_parameter(void *data, OTF2_ParameterRef id, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    return define(archive_of(data), PF_OTF2_PARAMETER, id, string(archive_of(data), name));
}

static OTF2_CallbackCode on_location_group(void *data, OTF2_LocationGroupRef id,
                                           OTF2_StringRef name, OTF2_LocationGroupType type,
                                           OTF2_SystemTreeNodeRef node,
                                           OTF2_LocationGroupRef creator)
{
    struct reading *reading = data;
    PF_PUSH(reading->location_groups) = (struct location_group){
        node, creator, type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, NO_RANK};
    return define(reading->archive, PF_OTF2_LOCATION_GROUP, id, reading->location_groups.count - 1);
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group)
{
    struct pf_otf2_archive *archive = archive_of(data);
    uint32_t place;
    if (id == OTF2_UNDEFINED_LOCATION || pf_otf2_find(archive, PF_OTF2_LOCATION, id, &place))
        return OTF2_CALLBACK_SUCCESS;
    PF_PUSH(archive->locations) =
        (struct pf_otf2_location){.id = id,
                                  .name = string(archive, name),
                                  .group = group,
                                  .device = type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ? 0 : -1,
                                  .has_events = events};
    return define(archive, PF_OTF2_LOCATION, id, archive->locations.count - 1);
}

static const char *category_of(OTF2_Paradigm paradigm)
{
    static const char *const names[] = {
        [OTF2_PARADIGM_USER] = "user",       [OTF2_PARADIGM_COMPILER] = "compiler",
        [OTF2_PARADIGM_OPENMP] = "openmp",   [OTF2_PARADIGM_MPI] = "mpi",
        [OTF2_PARADIGM_CUDA] = "cuda",       [OTF2_PARADIGM_MEASUREMENT_SYSTEM] = "measurement",
        [OTF2_PARADIGM_PTHREAD] = "pthread", [OTF2_PARADIGM_SHMEM] = "shmem",
        [OTF2_PARADIGM_OPENACC] = "openacc", [OTF2_PARADIGM_OPENCL] = "opencl",
        [OTF2_PARADIGM_HIP] = "hip",         [OTF2_PARADIGM_KOKKOS] = "kokkos",
    };
    return paradigm < PF_COUNT(names) && names[paradigm] ? names[paradigm] : "";
}

/* EZTrace calls every region the user's, and names Fortran's calls as in mpi_send_. */
static bool is_named_as_mpi(struct pf_slice name)
{
    return pf_slice_starts(name, "MPI_") ||
           (pf_slice_starts(name, "mpi_") && pf_slice_ends(name, "_"));
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef id, OTF2_StringRef name_id,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    struct pf_otf2_archive *archive = archive_of(data);
    struct pf_slice name = pf_otf2_text(archive, string(archive, name_id));
    if (paradigm == OTF2_PARADIGM_USER && is_named_as_mpi(name))
        paradigm = OTF2_PARADIGM_MPI;
    bool is_mpi = paradigm == OTF2_PARADIGM_MPI,
         is_io = role == OTF2_REGION_ROLE_FILE_IO || role == OTF2_REGION_ROLE_FILE_IO_METADATA;
    bool blocks = (paradigm == OTF2_PARADIGM_CUDA || paradigm == OTF2_PARADIGM_HIP) &&
                  (pf_slice_find(name, "Synchronize") || pf_slice_find(name, "Memcpy"));
    const char *class_on_device = role == OTF2_REGION_ROLE_DATA_TRANSFER ? "memory"
                                  : pf_slice_starts(name, "nccl")        ? "comm"
                                                                         : "compute";
    PF_PUSH(archive->regions) =
        (struct pf_otf2_region){.name = string(archive, name_id),
                                .is_mpi = is_mpi,
                                .exchanges = pf_starts_in_any_case(name, "MPI_Sendrecv"),
                                .blocks = blocks,
                                .label.cat = pf_slice_of(category_of(paradigm)),
                                .class = pf_slice_of(is_io    ? "io"
                                                     : is_mpi ? "comm"
                                                     : blocks ? "sync"
                                                              : ""),
                                .class_on_device = pf_slice_of(class_on_device)};
    return define(archive, PF_OTF2_REGION, id, archive->regions.count - 1);
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef id, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t size, const uint64_t *members)
{
    struct reading *reading = data;
    struct pf_otf2_archive *archive = reading->archive;
    if (paradigm != OTF2_PARADIGM_MPI)
        return OTF2_CALLBACK_SUCCESS;
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
        for (reading->world.count = 0; reading->world.count < size; members++)
            PF_PUSH(reading->world) = *members;
        return OTF2_CALLBACK_SUCCESS;
    }
    PF_PUSH(archive->groups) = (struct pf_otf2_group){(uint32_t)archive->members.count, size,
                                                      type == OTF2_GROUP_TYPE_COMM_SELF,
                                                      flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS};
    for (size_t i = 0; i < size; i++)
        PF_PUSH(archive->members) = (uint32_t)PF_MIN(members[i], UINT32_MAX);
    return define(archive, PF_OTF2_GROUP, id, archive->groups.count - 1);
}

static OTF2_CallbackCode on_intercomm(void *data, OTF2_CommRef id, OTF2_StringRef name,
                                      OTF2_GroupRef group, OTF2_GroupRef other_group,
                                      OTF2_CommRef common, OTF2_CommFlag flags)
{
    struct pf_otf2_archive *archive = archive_of(data);
    struct pf_otf2_comm comm = {id, .name = string(archive, name)};
    if (!pf_otf2_find(archive, PF_OTF2_GROUP, group, &comm.group) ||
        !pf_otf2_find(archive, PF_OTF2_GROUP, other_group, &comm.other_group))
        return OTF2_CALLBACK_SUCCESS; /* it is not MPI's */
    PF_PUSH(archive->comms) = comm;
    return define(archive, PF_OTF2_COMM, id, archive->comms.count - 1);
}

static OTF2_CallbackCode on_comm(void *data, OTF2_CommRef id, OTF2_StringRef name,
                                 OTF2_GroupRef group, OTF2_CommRef parent, OTF2_CommFlag flags)
{
    return on_intercomm(data, id, name, group, group, parent, flags);
}

static OTF2_CallbackCode on_metric_member(void *data, OTF2_MetricMemberRef id, OTF2_StringRef name,
                                          OTF2_StringRef description, OTF2_MetricType type,
                                          OTF2_MetricMode mode, OTF2_Type value_type,
                                          OTF2_Base base, int64_t exponent, OTF2_StringRef unit)
{
    struct reading *reading = data;
    struct pf_otf2_archive *archive = reading->archive;
    pf_append(&reading->text, pf_otf2_text(archive, string(archive, name)));
    pf_append_string(&reading->text, "_self");
    PF_PUSH(archive->metric_members) = (struct pf_otf2_metric_member){
        string(archive, name), intern_text(reading), mode == OTF2_METRIC_ACCUMULATED_START,
        pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent)};
    return define(archive, PF_OTF2_METRIC_MEMBER, id, archive->metric_members.count - 1);
}

static OTF2_CallbackCode on_metric_class(void *data, OTF2_MetricRef id, uint8_t size,
                                         const OTF2_MetricMemberRef *members,
                                         OTF2_MetricOccurrence occurrence, OTF2_RecorderKind kind)
{
    struct pf_otf2_archive *archive = archive_of(data);
    struct pf_otf2_metric metric = {(uint32_t)archive->members.count, size,
                                    occurrence != OTF2_METRIC_ASYNCHRONOUS};
    for (size_t i = 0; i < size; i++)
        if (!pf_otf2_find(archive, PF_OTF2_METRIC_MEMBER, members[i], &PF_PUSH(archive->members)))
            return OTF2_CALLBACK_SUCCESS;
    PF_PUSH(archive->metrics) = metric;
    return define(archive, PF_OTF2_METRIC, id, archive->metrics.count - 1);
}

static OTF2_CallbackCode on_metric_instance(void *data, OTF2_MetricRef id, OTF2_MetricRef class,
                                            OTF2_LocationRef recorder, OTF2_MetricScope scope_type,
                                            uint64_t scope)
{
    uint32_t place;
    return pf_otf2_find(archive_of(data), PF_OTF2_METRIC, class, &place)
               ? define(archive_of(data), PF_OTF2_METRIC, id, place)
               : OTF2_CALLBACK_SUCCESS;
}

static bool read_definitions(struct reading *reading, OTF2_Reader *handle)
{
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(handle);
    OTF2_GlobalDefReaderCallbacks *on = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(on, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(on, on_string);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(on, on_node);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(on, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(on, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(on, on_location_group);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(on, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(on, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(on, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(on, on_comm);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(on, on_intercomm);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(on, on_metric_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(on, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(on, on_metric_instance);
    uint64_t count;
    bool is_read =
        reader &&
        OTF2_Reader_RegisterGlobalDefCallbacks(handle, reader, on, reading) == OTF2_SUCCESS &&
        OTF2_Reader_ReadAllGlobalDefinitions(handle, reader, &count) == OTF2_SUCCESS;
    OTF2_GlobalDefReaderCallbacks_Delete(on);
    return is_read;
}

static struct location_group *find_group(const struct reading *reading, OTF2_LocationGroupRef id)
{
    uint32_t place;
    return pf_otf2_find(reading->archive, PF_OTF2_LOCATION_GROUP, id, &place)
               ? &reading->location_groups.items[place]
               : NULL;
}

/* NULL if a definition is missing. */
static struct location_group *process_of(const struct reading *reading,
                                         const struct pf_otf2_location *location)
{
    struct location_group *group = find_group(reading, location->group);
    return group && group->is_device && find_group(reading, group->creator)
               ? find_group(reading, group->creator)
               : group;
}

/* A device's node in the system tree is named for its number. */
static void number_device(const struct reading *reading, struct pf_otf2_location *location)
{
    const struct pf_otf2_archive *archive = reading->archive;
    const struct location_group *group = find_group(reading, location->group);
    if (location->device >= 0 && group->is_device)
        pf_parse_rank(pf_otf2_text(archive, pf_otf2_name(archive, PF_OTF2_NODE, group->node)),
                      &location->device);
}

static int by_rank(const void *left, const void *right)
{
    const struct pf_otf2_location *a = left, *b = right;
    return a->rank != b->rank ? PF_COMPARE(a->rank, b->rank) : PF_COMPARE(a->id, b->id);
}

/* Processes that are not in MPI's world follow those that are. False if a location has none. */
static bool give_ranks(struct reading *reading)
{
    struct pf_otf2_archive *archive = reading->archive;
    struct pf_otf2_location *locations = archive->locations.items;
    for (size_t i = 0; i < archive->locations.count; i++)
        if (!process_of(reading, &locations[i]))
            return false;
    for (uint32_t place; archive->ranks < reading->world.count; archive->ranks++)
        if (pf_otf2_find(archive, PF_OTF2_LOCATION, reading->world.items[archive->ranks], &place))
            process_of(reading, &locations[place])->rank = (int64_t)archive->ranks;
    for (size_t i = 0; i < archive->locations.count; i++) {
        struct location_group *process = process_of(reading, &locations[i]);
        if (process->rank == NO_RANK)
            process->rank = (int64_t)archive->ranks++;
        locations[i].rank = process->rank;
        number_device(reading, &locations[i]);
    }
    qsort(locations, archive->locations.count, sizeof *locations, by_rank);
    archive->first_locations = pf_allocate(archive->ranks + 1, sizeof(size_t));
    for (size_t rank = 0, i = 0; rank <= archive->ranks; archive->first_locations[rank++] = i)
        while (i < archive->locations.count && locations[i].rank < (int64_t)rank)
            i++;
    return true;
}

/* Messages are matched by these names, so one that is empty or taken gets the id after it. */
static void name_comms(struct reading *reading)
{
    struct pf_otf2_archive *archive = reading->archive;
    struct pf_memo taken = {0};
    for (size_t i = 0; i < archive->comms.count; i++) {
        struct pf_otf2_comm *comm = &archive->comms.items[i];
        for (uint32_t unused; !comm->name || pf_memo_get(&taken, comm->name, 0, &unused);) {
            pf_append(&reading->text,
                      comm->name ? pf_otf2_text(archive, comm->name) : pf_slice_of("comm"));
            pf_append_format(&reading->text, " %" PRIu32, comm->id);
            comm->name = intern_text(reading);
        }
        pf_memo_set(&taken, comm->name, 0, 0);
    }
    free(taken.slots);
}

/* They are optional. But where some locations have them, the ids of the others mean nothing. */
static bool has_local_definitions(const struct pf_otf2_archive *archive, struct pf_buffer *path)
{
    for (size_t i = 0; i < archive->locations.count; i++)
        if (access(pf_otf2_local_path(path, archive->anchor, archive->locations.items[i].id, "def"),
                   F_OK) == 0)
            return true;
    return false;
}

struct pf_otf2_archive *pf_otf2_archive_open(const char *anchor, struct pf_buffer *problem)
{
    if (pf_otf2_overstates_properties(anchor)) {
        pf_append_string(problem, "this anchor file is damaged");
        return NULL;
    }
    OTF2_Reader *handle = pf_otf2_open_handle(anchor);
    if (!handle) {
        pf_append_format(problem, "libotf2 cannot open this anchor file (%s)",
                         pf_otf2_take_error());
        return NULL;
    }
    struct pf_otf2_archive *archive = PF_NEW(struct pf_otf2_archive);
    archive->anchor = pf_copy_string(pf_slice_of(anchor));
    struct reading reading = {.archive = archive};
    struct pf_buffer path = {0};
    const char *fault = pf_otf2_measure(handle, pf_otf2_global_path(&path, anchor)).problem;
    if (!fault && !(read_definitions(&reading, handle) && reading.has_clock &&
                    archive->locations.count && give_ranks(&reading)))
        fault = "is damaged";
    OTF2_Reader_Close(handle);
    if (fault) {
        pf_append_format(problem, "%s %s, and no event makes sense without its definitions",
                         path.bytes, fault);
        pf_otf2_archive_free(archive);
        archive = NULL;
    } else {
        name_comms(&reading);
        for (size_t i = 0; i < archive->regions.count; i++) /* now that the texts stay in place */
            archive->regions.items[i].label.name =
                pf_otf2_text(archive, archive->regions.items[i].name);
        archive->has_local_definitions = has_local_definitions(archive, &path);
    }
    free(path.bytes);
    free(reading.location_groups.items);
    free(reading.world.items);
    free(reading.text.bytes);
    return archive;
}

void pf_otf2_archive_free(struct pf_otf2_archive *archive)
{
    pf_dict_release(&archive->texts);
    free(archive->anchor);
    free(archive->places.slots);
    free(archive->locations.items);
    free(archive->first_locations);
    free(archive->regions.items);
    free(archive->groups.items);
    free(archive->comms.items);
    free(archive->metric_members.items);
    free(archive->metrics.items);
    free(archive->members.items);
    free(archive);
}
