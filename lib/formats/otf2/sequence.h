/* Numbers a rank's collectives on each communicator. The threads of a rank may take turns at them,
 * and then only their times give the order, but the threads are read one after another. So where
 * any thread but the first has a collective, all are listed in a pass of their own. */
#pragma once

#include <otf2/otf2.h>

#include "base/memory.h"

struct pf_otf2_turn {
    OTF2_CommRef comm;
    OTF2_TimeStamp time;
    OTF2_LocationRef location;
    uint64_t position; /* among the location's events */
};

typedef PF_LIST(struct pf_otf2_turn) pf_otf2_turns;

/* Has the callbacks, whose data must be a pf_otf2_turns, list the collectives. */
void pf_otf2_list_turns(OTF2_EvtReaderCallbacks *callbacks);
void pf_otf2_sort_turns(pf_otf2_turns *turns);

/* How many of the sorted turns come before this one on its communicator. */
int64_t pf_otf2_turns_before(const pf_otf2_turns *turns, struct pf_otf2_turn turn);

/* As PF_COLLECTIVE has it. NULL for one that moves no data, such as the making of a communicator,
 * which has no number either. */
const char *pf_otf2_collective_word(OTF2_CollectiveOp operation);
