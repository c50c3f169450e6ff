/* A rank's locations are read one after another, but two things need their order in time:
 *
 * - Its threads may take turns at the collectives on one communicator, which are matched by number.
 * - Score-P gives a launch and its kernel the id of the call site, so the nth of each belong
 * together.
 *
 * Where any location but the first has such events, they are listed in a pass of their own. */
#pragma once

#include "formats/otf2/archive.h"

#define PF_OTF2_CALL_SITE "callsite id" /* the parameter's name */

enum pf_otf2_series { PF_OTF2_COLLECTIVES, PF_OTF2_LAUNCHES, PF_OTF2_KERNELS };

struct pf_otf2_turn {
    enum pf_otf2_series series;
    uint32_t id; /* of the communicator or call site */
    OTF2_TimeStamp time;
    OTF2_LocationRef location;
    uint64_t position; /* among the location's events */
};

struct pf_otf2_sequence {
    const struct pf_otf2_archive *archive;
    bool is_on_device; /* the location that is being listed */
    PF_LIST(struct pf_otf2_turn) turns;
    size_t of_devices; /* how many launches and kernels have come */
};

/* Has the callbacks, whose data must be a sequence, list the turns. */
void pf_otf2_list_turns(OTF2_EvtReaderCallbacks *callbacks);
/* Call it before either of the next two. */
void pf_otf2_sort_turns(struct pf_otf2_sequence *sequence);

/* How many come before this one in its series and with its id. */
int64_t pf_otf2_turns_before(const struct pf_otf2_sequence *sequence, struct pf_otf2_turn turn);

/* NULL if there is none. */
const struct pf_otf2_turn *pf_otf2_launch_of(const struct pf_otf2_sequence *sequence,
                                             struct pf_otf2_turn kernel);

/* As PF_COLLECTIVE has it. NULL for one that moves no data, such as the making of a communicator,
 * which takes no turn either. */
const char *pf_otf2_collective_word(OTF2_CollectiveOp operation);
