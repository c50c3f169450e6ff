#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/buffer.h"

#define ACCESS_ACL "system.posix_acl_access"
#define DEFAULT_ACL "system.posix_acl_default"

enum { PRIVATE = 0600, AS_THE_SHELL_CREATES = 0666 };
enum { WIDE_PIPE = 256 << 10, WIDEN_AFTER = 4 << 20 };

static struct pf_pending_file *volatile pending;

/* The file that -o will replace, if there is one. */
static struct {
    const char *path;
    struct stat status;
} output;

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

void pf_widen_pipe_if_due(int fd, uint64_t written_before, uint64_t written)
{
    /* It fails on anything but a pipe, which does no harm. */
    if (written_before < WIDEN_AFTER && written >= WIDEN_AFTER &&
        fcntl(fd, F_GETPIPE_SZ) < WIDE_PIPE)
        (void)fcntl(fd, F_SETPIPE_SZ, WIDE_PIPE);
}

/* Before Linux 6.0, O_TMPFILE overlooks the umask on a file system without ACLs. */
static mode_t masked(const char *folder, mode_t mode)
{
    if (mode == PRIVATE || getxattr(folder, DEFAULT_ACL, NULL, 0) > 0)
        return mode;
    mode_t mask = umask(S_IRWXG | S_IRWXO);
    umask(mask);
    return mode & ~mask;
}

/* A new file in `folder`. It has no name, so that even SIGKILL leaves nothing, unless the file
 * system lacks O_TMPFILE, as NFS and Lustre do: then `name` is set. The umask or the folder's
 * default ACL narrows `mode`. */
static int create_in(const char *folder, mode_t mode, char **name)
{
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, masked(folder, mode));
    if (fd >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
        return fd;
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        return -1;
    struct pf_buffer path = {0};
    pf_append_format(&path, "%s/.pf-%016" PRIx64, folder, random);
    *name = path.bytes;
    return open(*name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode); /* mkstemp() takes no mode */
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
        scratch->fd = create_in(scratch->folder, PRIVATE, &name);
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

void pf_declare_output(const char *path)
{
    if (strcmp(path, "-") != 0 && stat(path, &output.status) == 0 && S_ISREG(output.status.st_mode))
        output.path = path;
}

void pf_protect_input(const char *path)
{
    struct stat input;
    bool is_stdin = strcmp(path, "-") == 0;
    if (output.path && (is_stdin ? fstat(STDIN_FILENO, &input) : stat(path, &input)) == 0 &&
        input.st_dev == output.status.st_dev && input.st_ino == output.status.st_ino)
        pf_misuse("-o %s would replace an input, %s; give the output another name", output.path,
                  is_stdin ? "standard input" : path);
}

/* The shell's > writes into the old file, so it keeps the owner, the group, the mode and the ACL.
 * Only root can give a file away. The rights of a group that cannot be kept go to no other. */
static bool copy_access(int fd, const char *old_path, const struct stat *old)
{
    struct stat new;
    if (fstat(fd, &new) != 0)
        return false;
    bool keeps_group = fchown(fd, old->st_uid, old->st_gid) == 0 || new.st_gid == old->st_gid ||
                       fchown(fd, (uid_t)-1, old->st_gid) == 0;
    char acl[XATTR_SIZE_MAX];
    ssize_t size = getxattr(old_path, ACCESS_ACL, acl, sizeof acl);
    if (size <= 0)
        (void)fremovexattr(fd, ACCESS_ACL); /* any that came from the folder's default */
    else if (fsetxattr(fd, ACCESS_ACL, acl, (size_t)size, 0) != 0)
        return false;
    return fchmod(fd, old->st_mode & (keeps_group ? 0777 : 0707)) == 0;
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
    file->fd = create_in(dirname(copy), exists ? PRIVATE : AS_THE_SHELL_CREATES, &file->temporary);
    if (file->fd < 0 || (exists && !copy_access(file->fd, file->path, &old)))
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

bool pf_is_file_of_type(const char *path, mode_t type)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

bool pf_has_sibling(const char *path, size_t cut, const char *ending)
{
    struct pf_buffer name = {0};
    pf_append_format(&name, "%.*s%s", (int)(strlen(path) - cut), path, ending);
    bool exists = pf_is_file_of_type(pf_buffer_string(&name), S_IFREG);
    free(name.bytes);
    return exists;
}
