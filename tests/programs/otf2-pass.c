/* The floor for any reader on libotf2: reads every event of an archive with callbacks that do
 * nothing, and prints their count. Usage: otf2-pass ANCHOR */
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>

#include "base/memory.h"

/* NOLINTBEGIN(misc-unused-parameters): libotf2 fixes those of its callbacks. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static PF_LIST(OTF2_LocationRef) locations;

static OTF2_CallbackCode list_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                       OTF2_LocationType type, uint64_t events,
                                       OTF2_LocationGroupRef group)
{
    PF_PUSH(locations) = id;
    return OTF2_Reader_SelectLocation(data, id) ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode ignore(OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position,
                                void *data, OTF2_AttributeList *attributes, OTF2_RegionRef region)
{
    return OTF2_CALLBACK_SUCCESS;
}

static uint64_t count_events(OTF2_Reader *handle, OTF2_LocationRef location)
{
    uint64_t count = 0;
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(handle, location);
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(handle, location);
    OTF2_Reader_ReadAllLocalDefinitions(handle, definitions, &count);
    OTF2_Reader_CloseDefReader(handle, definitions);
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, ignore);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, ignore);
    OTF2_Reader_RegisterEvtCallbacks(handle, events, callbacks, NULL);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_ReadAllLocalEvents(handle, events, &count);
    OTF2_Reader_CloseEvtReader(handle, events);
    return count;
}

int main(int argc, char **argv)
{
    OTF2_Reader *handle = argc == 2 ? OTF2_Reader_Open(argv[1]) : NULL;
    if (!handle)
        return 1;
    uint64_t total = 0, definitions;
    OTF2_Reader_SetSerialCollectiveCallbacks(handle);
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(handle);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, list_location);
    OTF2_Reader_RegisterGlobalDefCallbacks(handle, reader, callbacks, handle);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    OTF2_Reader_ReadAllGlobalDefinitions(handle, reader, &definitions);
    OTF2_Reader_OpenDefFiles(handle);
    OTF2_Reader_OpenEvtFiles(handle);
    for (size_t i = 0; i < locations.count; i++)
        total += count_events(handle, locations.items[i]);
    printf("%" PRIu64 "\n", total);
    free(locations.items);
    return OTF2_Reader_Close(handle) != OTF2_SUCCESS;
}
/* NOLINTEND(misc-unused-parameters) */
