#include "markers/checkpoint/file.h"

#include "component/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* From this age on, a job's work is worth keeping through a failure of the node itself. */
#define DURABLE_AFTER_NS UINT64_C(60000000000)

int tmk_checkpoint_put(int fd, const void *bytes, size_t size, uint64_t offset)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && offset + size > limit.rlim_cur)
        return EFBIG;
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
            return errno;
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

/* Another job with the same path may remove the folder between our making and using it. */
static int create(const char *folder, const char *path, int flags)
{
    for (int attempt = 0;; attempt++) {
        int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | flags, 0666);
        if (fd >= 0 || errno != ENOENT || attempt == 3 || (mkdir(folder, 0777) && errno != EEXIST))
            return fd;
    }
}

static int write_whole(const char *folder, const char *path,
                       const struct tmk_checkpoint_header *header, const void *payload)
{
    int fd = create(folder, path, O_TRUNC);
    if (fd < 0)
        return errno;
    int error = tmk_checkpoint_put(fd, header, sizeof *header, 0);
    if (!error)
        error = tmk_checkpoint_put(fd, payload, header->payload_size, sizeof *header);
    if (!error && header->written_ns > header->started_ns + DURABLE_AFTER_NS && fdatasync(fd) &&
        errno != EINVAL)
        error = errno;
    return close(fd) && !error ? errno : error;
}

int tmk_checkpoint_write(struct tmk_checkpoint_file *file, const char *folder,
                         struct tmk_checkpoint_name name, const struct tmk_checkpoint_header *job,
                         const struct tmk_buffer *payload)
{
    char path[PATH_MAX], unfinished[PATH_MAX];
    if (name.ranks < file->ranks)
        return EIO; /* this rank can no longer read what the others deposit */
    struct tmk_checkpoint_name unfinished_name = {name.job, TMK_CHECKPOINT_UNFINISHED,
                                                  name.first_rank, 0};
    if (!tmk_checkpoint_path(path, folder, &name) ||
        !tmk_checkpoint_path(unfinished, folder, &unfinished_name))
        return ENAMETOOLONG;

    struct tmk_checkpoint_header header = *job;
    memcpy(header.magic, TMK_CHECKPOINT_MAGIC, sizeof header.magic);
    header.written_ns = tmk_ns_on(CLOCK_REALTIME);
    header.payload_size = payload->size;
    int error = write_whole(folder, unfinished, &header, payload->bytes);

    /* The old file takes the new name first, so that no rank is ever on disk twice. */
    if (!error && *file->path && strcmp(file->path, path) != 0 && !rename(file->path, path))
        tmk_checkpoint_remove(file->path);
    if (!error && rename(unfinished, path))
        error = errno;
    if (error) {
        tmk_checkpoint_remove(unfinished);
        return error;
    }
    memcpy(file->path, path, strlen(path) + 1);
    file->ranks = name.ranks;
    return 0;
}

int tmk_checkpoint_mark(const char *folder, uint64_t job, enum tmk_checkpoint_kind kind)
{
    char path[PATH_MAX];
    if (!tmk_checkpoint_path(path, folder, &(struct tmk_checkpoint_name){.job = job, .kind = kind}))
        return ENAMETOOLONG;
    int fd = create(folder, path, O_EXCL);
    return fd < 0 || close(fd) ? errno : 0;
}

void tmk_checkpoint_remove(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
    unlink(path);
    rmdir(folder);
}

void tmk_checkpoint_discard(struct tmk_checkpoint_file *file)
{
    tmk_checkpoint_remove(file->path);
    *file->path = '\0';
}
