#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"

static struct pf_pending_file *volatile pending;

bool pf_write_all(int fd, struct pf_slice bytes)
{
    while (bytes.size) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes.bytes, bytes.size));
        if (written < 0)
            return false;
        bytes = pf_slice_from(bytes, (size_t)written);
    }
    return true;
}

/* A new file in `folder`. It has no name, so that even SIGKILL leaves nothing, unless the file
 * system lacks O_TMPFILE, as NFS and Lustre do: then `name` is set. */
static int create_in(const char *folder, char **name)
{
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
        return fd;
    struct pf_buffer path = {0};
    pf_append_format(&path, "%s/.pf-XXXXXX", folder);
    *name = path.bytes;
    return mkostemp(*name, O_CLOEXEC);
}

static _Noreturn void fail_scratch(const struct pf_scratch *scratch)
{
    pf_fail("cannot spill to %s: %s; name another folder with --tmp", scratch->folder,
            strerror(errno));
}

uint64_t pf_scratch_append(struct pf_scratch *scratch, struct pf_slice bytes)
{
    if (!scratch->is_open) {
        char *name = NULL;
        scratch->fd = create_in(scratch->folder, &name);
        if (scratch->fd < 0 || (name && unlink(name) != 0))
            fail_scratch(scratch);
        free(name);
        scratch->is_open = true;
    }
    if (!pf_write_all(scratch->fd, bytes))
        fail_scratch(scratch);
    scratch->size += bytes.size;
    return scratch->size - bytes.size;
}

void pf_scratch_read(const struct pf_scratch *scratch, uint64_t offset, void *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        errno = EIO; /* stands if the file is too short */
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(scratch->fd, (char *)to + done, size - done, (off_t)(offset + done)));
        if (got <= 0)
            fail_scratch(scratch);
        done += (size_t)got;
    }
}

void pf_scratch_close(struct pf_scratch *scratch)
{
    if (scratch->is_open)
        close(scratch->fd);
    *scratch = (struct pf_scratch){.folder = scratch->folder};
}

static _Noreturn void fail_writing(const char *path)
{
    pf_fail("cannot write %s: %s", path, strerror(errno));
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

struct pf_pending_file *pf_pending_open(const char *path)
{
    struct pf_pending_file *file = PF_NEW(struct pf_pending_file);
    file->next = pending;
    pending = file;

    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        file->fd = open(path, O_WRONLY | O_CLOEXEC);
        if (file->fd < 0)
            fail_writing(path);
        return file;
    }
    /* Replace what a symbolic link points to, not the link. */
    file->path = exists ? realpath(path, NULL) : pf_copy_string(pf_slice_of(path));
    if (!file->path || (exists && access(path, W_OK) != 0))
        fail_writing(path);
    char *copy = pf_copy_string(pf_slice_of(file->path));
    file->fd = create_in(dirname(copy), &file->temporary);
    if (file->fd < 0 || fchmod(file->fd, exists ? old.st_mode & 0777 : new_file_mode()) != 0)
        fail_writing(path);
    free(copy);
    return file;
}

/* linkat() cannot replace a file, so the way to the final name leads through another. */
static void give_temporary_name(struct pf_pending_file *file)
{
    char self[32];
    struct pf_buffer name = {0};
    snprintf(self, sizeof self, "/proc/self/fd/%d", file->fd);
    pf_append_format(&name, "%s.%d", file->path, getpid());
    if (linkat(AT_FDCWD, self, AT_FDCWD, name.bytes, AT_SYMLINK_FOLLOW) != 0)
        fail_writing(file->path);
    file->temporary = name.bytes;
}

void pf_pending_commit(struct pf_pending_file *file)
{
    if (file->path && !file->temporary)
        give_temporary_name(file);
    if (close(file->fd) != 0 || (file->path && rename(file->temporary, file->path) != 0))
        fail_writing(file->path ? file->path : "the output");

    struct pf_pending_file *volatile *link = &pending;
    while (*link != file)
        link = &(*link)->next;
    *link = file->next;
    free(file->temporary);
    free(file->path);
    free(file);
}

void pf_pending_abandon_all(void)
{
    for (const struct pf_pending_file *file = pending; file; file = file->next)
        if (file->temporary)
            unlink(file->temporary);
}
