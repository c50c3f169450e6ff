#include "cli/terminal.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "io/file.h"
#include "timer/clock.h"

#define WIPE_LINE "\r\033[K"

enum { NOTE_LIMIT = 20 };

static const char *tool;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static volatile sig_atomic_t progress_is_shown;
static bool shows_progress;
static int64_t next_progress;
static bool limits_notes;
static size_t limited_notes;

static void wipe_progress(void)
{
    if (progress_is_shown)
        (void)pf_write_all(STDERR_FILENO, pf_slice_of(WIPE_LINE));
    progress_is_shown = false;
}

static void print(const char *message)
{
    /* Room for any message at its most escaped, so that reporting never allocates. */
    static char valid_room[20 * 1024], line_room[20 * 1024];
    struct pf_buffer valid = {valid_room, 0, sizeof valid_room},
                     line = {line_room, 0, sizeof line_room};
    pthread_mutex_lock(&lock);
    wipe_progress();
    pf_append_utf8(&valid, pf_slice_of(message));
    pf_append_format(&line, "%s: ", tool);
    pf_append_printable(&line, pf_buffer_slice(&valid));
    pf_append_byte(&line, '\n');
    (void)pf_write_all(STDERR_FILENO, pf_buffer_slice(&line));
    pthread_mutex_unlock(&lock);
}

static void note(const char *message)
{
    pthread_mutex_lock(&lock);
    if (!limits_notes || ++limited_notes <= NOTE_LIMIT)
        print(message);
    pthread_mutex_unlock(&lock);
}

void pf_terminal_count_repeated_notes(void)
{
    limits_notes = true;
}

void pf_terminal_tell_every_note(void)
{
    char message[64];
    snprintf(message, sizeof message, "and %zu more of such notes", limited_notes - NOTE_LIMIT);
    if (limited_notes > NOTE_LIMIT)
        print(message);
    limits_notes = false;
    limited_notes = 0;
}

/* Buffered output is dropped on purpose: the next stage must find an unfinished line. */
static void stop(enum pf_status status, const char *message)
{
    pthread_mutex_lock(&lock);
    pf_terminal_tell_every_note();
    print(message);
    pf_pending_abandon_all();
    _exit((int)status);
}

static void progress(const char *activity, uint64_t done, uint64_t total)
{
    if (!shows_progress || pthread_mutex_trylock(&lock) != 0)
        return;
    if (pf_now(CLOCK_MONOTONIC) >= next_progress) {
        next_progress = pf_now(CLOCK_MONOTONIC) + PF_SECOND / 4;
        progress_is_shown = true;
        if (total)
            dprintf(STDERR_FILENO, WIPE_LINE "%s: %s %.0f%%\r", tool, activity,
                    100.0 * (double)done / (double)total);
        else
            dprintf(STDERR_FILENO, WIPE_LINE "%s: %s %.0f MB\r", tool, activity,
                    (double)done / 1e6);
    }
    pthread_mutex_unlock(&lock);
}

void pf_terminal_end_progress(void)
{
    shows_progress = false;
    wipe_progress();
}

static void end_by_signal(int number)
{
    wipe_progress();
    pf_pending_abandon_all();
    raise(number);
}

void pf_terminal_start(const char *tool_name)
{
    static const struct pf_reporter reporter = {note, stop, progress};
    tool = tool_name;
    shows_progress = isatty(STDERR_FILENO);
    next_progress = pf_now(CLOCK_MONOTONIC) + PF_SECOND;
    pf_report_to(&reporter);

    /* A closed pipe ends a tool quietly, even if its launcher ignores the signal. Other signals
     * that are ignored, as under nohup, stay so. */
    static const int endings[] = {SIGPIPE, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    struct sigaction action = {.sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND}, old;
    for (size_t i = 0; i < PF_COUNT(endings); i++)
        if (sigaction(endings[i], NULL, &old) == 0 &&
            (old.sa_handler != SIG_IGN || endings[i] == SIGPIPE))
            sigaction(endings[i], &action, NULL);
}
