/* The fields of messages between ranks, and of MPI's collectives. docs/mpi.md defines the visible
 * ones. Every rank in them is a rank of the world.
 *
 * A message has two ends, each an event with PF_BYTES and with one of PF_DST and PF_SRC. The end is
 * the call's own span if the call has no other, and else a flow within that span. */
#pragma once

#include "record/dialect_fields.h"

#define PF_DST "dst" /* on a send */
#define PF_SRC "src" /* on a receive, which is in the call that completed it */
#define PF_TAG "tag"
#define PF_COMM "comm" /* the communicator, by a name that no other in the run has */
/* A collective has PF_COMM too, and PF_COLLECTIVE, PF_GROUP, PF_SEQUENCE and PF_GROUP_SIZE. */
#define PF_ROOT "root"

/* A thread counts its sends from 0 as it starts them, and its receives likewise. An end that lacks
 * this number is not matched. */
#define PF_MESSAGE ".message"
/* Only on a nonblocking end: the time from the start of the call that posted it to the `ts`. */
#define PF_POSTED ".posted"
/* On a call that completed nonblocking sends: their numbers, as in "0-63,70,!71". The last of
 * these was cancelled, and so meets no receive. */
#define PF_COMPLETES ".completes"
/* On a call whose ends are flows: how many those are. */
#define PF_ENDS ".ends"
/* 1 on a collective in which this rank receives no data, and so need wait for none. */
#define PF_RECEIVES_NOTHING ".receives_nothing"

/* Equal for the messages that MPI keeps in order: the nth send meets the nth receive posted. */
static inline int64_t pf_channel_key(int64_t src, int64_t dst, uint64_t comm_hash, int64_t tag)
{
    return (int64_t)pf_hash_mix(pf_hash_mix((uint64_t)src << 32 | (uint32_t)dst, comm_hash),
                                (uint64_t)tag);
}

/* pf-link adds this to a receive: the time from the `ts` of the send to its own. */
#define PF_SENT ".sent"
/* And, if several threads of the sending rank use MPI, the pf_thread_key() of the one that sent. */
#define PF_SENDER ".sender"
