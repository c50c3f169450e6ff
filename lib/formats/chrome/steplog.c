#include "formats/chrome/steplog.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/number.h"
#include "base/text.h"
#include "calls/nest/nest.h"
#include "io/file.h"
#include "timer/clock.h"

/* "LANE DEPTH HOST INODE NAME" of the step in which a process runs. */
#define STEP_VARIABLE "PF_STEP"
/* The names of that step and those around it, in the form of PF_CALLERS. */
#define CALLERS_VARIABLE "PF_STEP_NAMES"

/* Locks on the log end with their process, however it ends. Byte 0 guards appending, which NFS does
 * not make atomic, and a running step holds the byte of its lane and depth. */
enum { DEPTHS = 1024, LANES = 1 << 22 };

struct pf_logged_step {
    int fd;
    const char *path, *name;
    char *within;  /* the name of the step in which this one runs, or NULL */
    char *callers; /* all their names, if that step is on another lane or host; else NULL */
    struct utsname system;
    int64_t lane, depth;
    int64_t time_of_day, start;
};

static bool set_lock(int fd, int command, short type, int64_t start, int64_t size)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = size};
    return TEMP_FAILURE_RETRY(fcntl(fd, command, &lock)) == 0;
}

/* The deeper places must be free too: a step in the background can outlive its parent. */
static bool take_place(const struct pf_logged_step *step)
{
    int64_t byte = 1 + step->lane * (DEPTHS + 1) + step->depth, deeper = DEPTHS - step->depth;
    return set_lock(step->fd, F_SETLK, F_WRLCK, byte, 1 + deeper) &&
           set_lock(step->fd, F_SETLK, F_UNLCK, byte + 1, deeper);
}

static bool place_was_taken(void)
{
    return errno == EAGAIN || errno == EACCES;
}

static bool take_number(struct pf_slice *words, int64_t limit, int64_t *number)
{
    struct pf_slice word;
    return pf_slice_split(words, ' ', &word) && words->bytes && pf_parse_integer(word, number) &&
           *number >= 0 && *number < limit;
}

/* `log` names this host and file: elsewhere the outer step's lane means nothing. */
static bool enter_outer_step(struct pf_logged_step *step, const char *log)
{
    const char *outer = getenv(STEP_VARIABLE);
    struct pf_slice words = pf_slice_of(outer ? outer : "");
    if (!take_number(&words, LANES, &step->lane) ||
        !take_number(&words, DEPTHS - 1, &step->depth) || !pf_slice_starts(words, log))
        return false;
    step->within = pf_copy_string(pf_slice_from(words, strlen(log)));
    step->depth++;
    return take_place(step) || !place_was_taken();
}

static void find_free_lane(struct pf_logged_step *step)
{
    for (step->lane = step->depth = 0; !take_place(step); step->lane++)
        if (!place_was_taken()) { /* the file system has no locks */
            step->lane = getpid();
            return;
        }
}

static void append_escaped(struct pf_buffer *names, const char *name)
{
    for (; *name; name++) {
        if (*name == ';' || *name == '\\')
            pf_append_byte(names, '\\');
        pf_append_byte(names, *name);
    }
}

/* Steps that were logged elsewhere are no callers. */
static const char *outer_names(const char *log_path)
{
    const char *outer_path = getenv(PF_TRACE_VARIABLE);
    return outer_path && strcmp(outer_path, log_path) == 0 ? getenv(CALLERS_VARIABLE) : NULL;
}

struct pf_logged_step *pf_steplog_begin(const char *path, const char *name)
{
    struct pf_logged_step *step = PF_NEW(struct pf_logged_step);
    *step = (struct pf_logged_step){.path = path, .name = name};
    struct stat status;
    step->fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (step->fd < 0 || fstat(step->fd, &status) != 0)
        pf_fail("cannot write %s: %s", path, strerror(errno));
    uname(&step->system);

    struct pf_buffer log = {0}, place = {0}, names = {0};
    char *absolute = realpath(path, NULL);
    const char *log_path = absolute ? absolute : path, *callers = outer_names(log_path);
    pf_append_format(&log, "%s %llu ", step->system.nodename, (unsigned long long)status.st_ino);
    if (!enter_outer_step(step, log.bytes)) {
        find_free_lane(step);
        step->callers = callers ? pf_copy_string(pf_slice_of(callers)) : NULL;
    }
    pf_append_format(&place, "%d %d %s%s", (int)step->lane, (int)step->depth, log.bytes, name);
    if (callers)
        pf_append_format(&names, "%s;", callers);
    append_escaped(&names, name);
    setenv(PF_TRACE_VARIABLE, log_path, true);
    setenv(STEP_VARIABLE, place.bytes, true);
    setenv(CALLERS_VARIABLE, pf_buffer_string(&names), true);
    free(names.bytes);
    free(absolute);
    free(place.bytes);
    free(log.bytes);

    step->time_of_day = pf_now(CLOCK_REALTIME);
    step->start = pf_now(CLOCK_MONOTONIC);
    return step;
}

static void append_member(struct pf_buffer *event, const char *key, const char *text)
{
    struct pf_buffer valid = {0};
    pf_append_utf8(&valid, pf_slice_of(text));
    pf_append_format(event, ",\"%s\":", key);
    pf_append_json(event, pf_buffer_slice(&valid));
    free(valid.bytes);
}

static void append_event(struct pf_buffer *event, const struct pf_logged_step *step,
                         int64_t duration, int exit_code)
{
    pf_append_string(event, "{\"ph\":\"X\",\"cat\":\"step\"");
    append_member(event, "name", step->name);
    append_member(event, "pid", step->system.nodename);
    pf_append_format(event, ",\"tid\":%d,\"ts\":", (int)step->lane);
    pf_append_microseconds(event, step->time_of_day);
    pf_append_string(event, ",\"dur\":");
    pf_append_microseconds(event, duration);
    pf_append_format(event, ",\"args\":{\"status\":%d", exit_code);
    if (step->within)
        append_member(event, "within", step->within);
    if (step->callers)
        append_member(event, PF_CALLERS, step->callers);
    pf_append_string(event, "}},\n");
}

bool pf_steplog_end(struct pf_logged_step *step, int exit_code)
{
    int64_t duration = pf_now(CLOCK_MONOTONIC) - step->start;
    struct pf_buffer event = {0};
    set_lock(step->fd, F_SETLKW, F_WRLCK, 0, 1);
    if (lseek(step->fd, 0, SEEK_END) <= 0)
        pf_append_string(&event, "[\n");
    append_event(&event, step, duration, exit_code);
    bool is_written = pf_write_all(step->fd, pf_buffer_slice(&event)) && close(step->fd) == 0;
    if (!is_written)
        pf_note("cannot write %s: %s", step->path, strerror(errno));
    free(event.bytes);
    free(step->within);
    free(step->callers);
    free(step);
    return is_written;
}
