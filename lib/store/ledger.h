/* Texts filed under 64-bit keys, any number of them in fixed memory. Entries go to a log that
 * spills to a scratch file, and each points back to the one before it in its bucket. */
#pragma once

#include "base/buffer.h"

struct pf_ledger;

struct pf_ledger *pf_ledger_new(const char *scratch_folder);
/* `ledger` may be NULL. */
void pf_ledger_free(struct pf_ledger *ledger);

/* The low bits of a key choose its bucket, so keys that count upward are the quickest. */
void pf_ledger_add(struct pf_ledger *ledger, uint64_t key, struct pf_slice text);

/* Finds the latest entry. Its text lasts until the next call. */
bool pf_ledger_find(struct pf_ledger *ledger, uint64_t key, struct pf_slice *text);

enum { PF_LEDGER_BUCKET_BITS = 19 };
