/* Preloaded into a tool, this fails its Nth allocation (FAIL_ALLOCATION=N), or fills the disk at
 * its Nth write (FAIL_WRITE=N). It creates the file `sabotaged` when it does. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static bool fails(const char *variable, long number, bool persists, int error)
{
    const char *first = getenv(variable);
    if (!first || (persists ? number < atol(first) : number != atol(first)))
        return false;
    close(creat("sabotaged", 0666));
    errno = error;
    return true;
}

static bool allocation_fails(void)
{
    static _Atomic long count;
    return fails("FAIL_ALLOCATION", ++count, false, ENOMEM);
}

void *malloc(size_t size)
{
    return allocation_fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return allocation_fails() ? NULL : __libc_realloc(memory, size);
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    static _Atomic long count;
    if (fd != STDERR_FILENO && fails("FAIL_WRITE", ++count, true, ENOSPC))
        return -1;
    return ((ssize_t(*)(int, const void *, size_t))dlsym(RTLD_NEXT, "write"))(fd, bytes, size);
}
/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
