#include "report/file.h"

#include "report/message.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

enum { MOST_LINKS = 40, READER_PATIENCE_MS = 5000, STDERR_PATIENCE_MS = 1000 };

/* A write past RLIMIT_FSIZE, or to a pipe with no reader, raises a signal that would end the
 * program. Those are held while we write, and the ones that we caused are then discarded. */
struct held_signals {
    sigset_t programs_mask, ours;
};

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

static struct held_signals hold_signals(void)
{
    struct held_signals held;
    sigset_t pending;
    sigpending(&pending);
    sigemptyset(&held.ours);
    for (size_t i = 0; i < sizeof write_signals / sizeof *write_signals; i++)
        if (!sigismember(&pending, write_signals[i]))
            sigaddset(&held.ours, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &held.ours, &held.programs_mask);
    return held;
}

static void release_signals(const struct held_signals *held, bool written)
{
    int cause = errno;
    while (!written && sigtimedwait(&held->ours, nullptr, &(struct timespec){}) > 0)
        continue;
    pthread_sigmask(SIG_SETMASK, &held->programs_mask, nullptr);
    errno = cause;
}

static bool write_all(int descriptor, const char *bytes, size_t size, int patience_ms)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, bytes + done, size - done);
        if (written > 0) {
            done += written;
        } else if (written == 0 || errno == EAGAIN) {
            if (!written || !poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, patience_ms)) {
                errno = ETIMEDOUT;
                return false;
            }
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static bool write_content(int descriptor, const struct tmk_buffer *content)
{
    return write_all(descriptor, content->bytes, content->size, READER_PATIENCE_MS);
}

static bool close_after(int descriptor, bool written)
{
    int cause = errno;
    bool closed = !close(descriptor) || errno == EINTR;
    if (!written)
        errno = cause;
    return written && closed;
}

static bool write_in_place(const char *path, const struct tmk_buffer *content)
{
    int descriptor = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return descriptor >= 0 && close_after(descriptor, write_content(descriptor, content));
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 - path : 0;
}

static bool fits(int length)
{
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

/* Follows links to the name that they end at, which need not exist. A link in /proc, as behind
 * /dev/stdout, stands for a file that is already open and must not be replaced. */
static bool follow_links(char path[PATH_MAX], bool *already_open)
{
    for (int links = 0; links < MOST_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0)
            return true;
        target[length] = '\0';
        int kept = folder_length(path);
        struct statfs system;
        path[kept] = '\0';
        if ((*already_open =
                 !statfs(kept ? path : ".", &system) && system.f_type == PROC_SUPER_MAGIC))
            return true;
        kept = *target == '/' ? 0 : kept;
        if (!fits(kept + snprintf(path + kept, PATH_MAX - kept, "%s", target)))
            return false;
    }
    errno = ELOOP;
    return false;
}

static int create_beside(const char *path, char temporary[PATH_MAX])
{
    for (int attempt = 0; attempt < 100; attempt++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        if (!fits(snprintf(temporary, PATH_MAX, "%.*s.tallymark-%d-%ld.tmp", folder_length(path),
                           path, getpid(), now.tv_nsec + attempt)))
            return -1;
        int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

static bool move_into_place(const char *temporary, const char *path, bool replace)
{
    if (replace)
        return !rename(temporary, path);
    if (!renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_NOREPLACE))
        return true;
    /* NFS and Lustre refuse that flag. */
    if (errno == EEXIST || link(temporary, path))
        return false;
    unlink(temporary);
    return true;
}

static bool write_atomically(const char *path, const struct stat *old,
                             const struct tmk_buffer *content, bool replace)
{
    char temporary[PATH_MAX];
    int descriptor = create_beside(path, temporary);
    if (descriptor < 0)
        return false;
    if (old)
        fchmod(descriptor, old->st_mode & 0777);
    bool written =
        write_content(descriptor, content) && (!fdatasync(descriptor) || errno == EINVAL);
    if (close_after(descriptor, written) && move_into_place(temporary, path, replace))
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

static bool write_path(const char *path, const struct tmk_buffer *content, bool replace)
{
    if (content->failed) {
        errno = ENOMEM;
        return false;
    }
    if (!replace)
        return write_atomically(path, nullptr, content, false);
    /* stat also applies the kernel's rules on which links may be followed. */
    struct stat old;
    bool exists = !stat(path, &old), already_open = false;
    char target[PATH_MAX];
    if ((!exists && errno != ENOENT) || !fits(snprintf(target, sizeof target, "%s", path)) ||
        !follow_links(target, &already_open))
        return false;
    if (already_open || (exists && !S_ISREG(old.st_mode)))
        return write_in_place(path, content);
    return write_atomically(target, exists ? &old : nullptr, content, true);
}

bool tmk_write_file(const char *path, const struct tmk_buffer *content, bool replace,
                    char error[TMK_ERROR_SIZE])
{
    struct held_signals held = hold_signals();
    bool written = write_path(path, content, replace);
    release_signals(&held, written);
    if (!written && (errno == ENXIO || errno == ETIMEDOUT))
        return tmk_fail(error, "cannot write %.380s: nothing is reading from it", path);
    return written || tmk_fail(error, "cannot write %.380s: %m", path);
}

bool tmk_write_stream(FILE *stream, const struct tmk_buffer *content)
{
    struct held_signals held = hold_signals();
    bool written =
        !content->size || fwrite(content->bytes, 1, content->size, stream) == content->size;
    written = !fflush(stream) && written;
    release_signals(&held, written);
    return written;
}

void tmk_write_stderr(const char *text, size_t size)
{
    struct held_signals held = hold_signals();
    release_signals(&held, write_all(STDERR_FILENO, text, size, STDERR_PATIENCE_MS));
}
