#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Messages are built on the stack, as one of them is "out of memory". */
enum { MESSAGE_SIZE = 4096 };

static const struct pf_reporter nobody, *current = &nobody;

static _Thread_local struct {
    void (*take)(void *context, const char *message);
    void *context;
} diversion;

void pf_divert_notes(void (*take)(void *context, const char *message), void *context)
{
    diversion.take = take;
    diversion.context = context;
}

void pf_report_to(const struct pf_reporter *reporter)
{
    current = reporter;
}

PF_PRINTF(2, 0) static void report(enum pf_status status, const char *format, va_list arguments)
{
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    if (status == PF_FINE && diversion.take)
        diversion.take(diversion.context, message);
    else if (status == PF_FINE && current->note)
        current->note(message);
    else if (status != PF_FINE && current->stop)
        current->stop(status, message);
}

void pf_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(PF_FINE, format, arguments);
    va_end(arguments);
}

void pf_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(PF_FAILED, format, arguments);
    va_end(arguments);
    abort();
}

void pf_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(PF_MISUSED, format, arguments);
    va_end(arguments);
    abort();
}

void pf_progress(const char *activity, uint64_t done, uint64_t total)
{
    if (current->progress)
        current->progress(activity, done, total);
}
