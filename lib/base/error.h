/* How the library speaks to its user. It never prints or exits by itself: the program installs a
 * reporter, which decides what a message looks like and what becomes of a failure. */
#pragma once

#include <stdint.h>

#define PF_PRINTF(text, first) __attribute__((format(printf, text, first)))

enum pf_status {
    PF_FINE = 0,
    PF_FAILED = 1,
    PF_MISUSED = 2,
    PF_DAMAGED = 3,
    PF_OVER_THRESHOLD = 4,
};

struct pf_reporter {
    void (*note)(const char *message);
    /* Must not return. May be called on any thread. */
    void (*stop)(enum pf_status status, const char *message);
    /* Optional. `total` is 0 when unknown. */
    void (*progress)(const char *activity, uint64_t done, uint64_t total);
};

/* Until one is installed, notes are dropped and a failure aborts. */
void pf_report_to(const struct pf_reporter *reporter);

/* A message names the file and place, the cause and the remedy, in one line. */
PF_PRINTF(1, 2) void pf_note(const char *format, ...);
PF_PRINTF(1, 2) _Noreturn void pf_fail(const char *format, ...);
PF_PRINTF(1, 2) _Noreturn void pf_misuse(const char *format, ...);

/* Until it is called with NULL, this thread's notes go to `take` instead. */
void pf_divert_notes(void (*take)(void *context, const char *message), void *context);

void pf_progress(const char *activity, uint64_t done, uint64_t total);

/* The "s" of a plural. */
static inline const char *pf_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
