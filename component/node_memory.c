/* The memory is a memfd, and its name an abstract socket: binding it elects the maker. Holders pass
 * each newcomer the memfd and the listening socket itself, so the name outlives its maker. */
#include "component/node_memory.h"

#include "component/clock.h"
#include "component/descriptors.h"
#include "component/job.h"
#include "component/rights.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { PATIENCE_MS = 5000, RETRY_MS = 1, LOOK_AROUND_MS = 2000 };
enum { SOCKET_TYPE = SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK };

struct holding {
    struct tmk_node_memory memory;
    int file, listener, stop;
    ino_t file_inode, listener_inode;
    pid_t doorman_pid; /* the process in which the thread runs, or 0 */
    pthread_t doorman;
    bool has_proc;
};

static ino_t inode_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) ? 0 : status.st_ino;
}

/* Each message says how many descriptors the whole hand-over has besides the first two. */
static bool send_batch(int connection, const int *fds, size_t count, uint64_t total)
{
    return tmk_rights_send(connection, &total, sizeof total, fds, count);
}

static void admit(const struct holding *holding, int connection)
{
    size_t total = holding->memory.descriptor_count;
    bool sent = tmk_peer_is_own_user(connection) &&
                send_batch(connection, (int[]){holding->file, holding->listener}, 2, total);
    for (size_t done = 0; sent && done < total; done += TMK_MAX_RIGHTS)
        sent = send_batch(connection, holding->memory.descriptors + done,
                          total - done < TMK_MAX_RIGHTS ? total - done : TMK_MAX_RIGHTS, total);
}

static void close_one(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* The link cannot be read once the main thread has called pthread_exit. */
static bool main_thread_seen(void)
{
    char letter;
    return readlink("/proc/self/exe", &letter, 1) == 1;
}

static void *keep_door(void *argument)
{
    struct holding *holding = argument;
    for (;;) {
        struct pollfd watched[] = {{holding->stop, POLLIN, 0}, {holding->listener, POLLIN, 0}};
        int ready = poll(watched, 2, LOOK_AROUND_MS);
        if (watched[0].revents || inode_of(holding->listener) != holding->listener_inode)
            return nullptr;
        if (ready == 0 && holding->has_proc && !main_thread_seen()) {
            close_one(&holding->listener); /* this thread must not keep the process alive */
            return nullptr;
        }
        int connection = accept4(holding->listener, nullptr, nullptr, SOCK_CLOEXEC);
        if (connection >= 0) {
            admit(holding, connection);
            close(connection);
        } else if (errno != EAGAIN) {
            poll(watched, 1, 100); /* out of descriptors: another holder may do better */
        }
    }
}

static void start_doorman(struct holding *holding)
{
    sigset_t all, before;
    sigfillset(&all);
    holding->listener_inode = inode_of(holding->listener);
    holding->has_proc = access("/proc/self", F_OK) == 0;
    holding->stop = eventfd(0, EFD_CLOEXEC);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (holding->stop >= 0 && !pthread_create(&holding->doorman, nullptr, keep_door, holding)) {
        holding->doorman_pid = getpid();
        pthread_setname_np(holding->doorman, "tallymark");
    } else {
        close_one(&holding->listener);
        if (holding->memory.made_here)
            holding->memory.isolation = "no thread could be started";
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

static void close_all(struct holding *holding)
{
    close_one(&holding->listener);
    close_one(&holding->stop);
    close_one(&holding->file);
    while (holding->memory.descriptor_count)
        tmk_descriptor_close(holding->memory.descriptors[--holding->memory.descriptor_count]);
    free(holding->memory.descriptors);
    holding->memory.descriptors = nullptr;
}

enum outcome { DONE, TRY_AGAIN, NO_ROOM, FOREIGN };

/* Adds what arrives to `fds` and `*count`, also when the message is cut short. */
static enum outcome receive_batch(int connection, uint64_t deadline, int *fds, size_t room,
                                  size_t *count, uint64_t *total)
{
    ssize_t size =
        tmk_rights_receive(connection, deadline, total, sizeof *total, fds + *count, &room);
    *count += room;
    return size == sizeof *total ? DONE : size < 0 && errno == EMFILE ? NO_ROOM : TRY_AGAIN;
}

static enum outcome receive_all(struct holding *holding, int connection, uint64_t deadline)
{
    struct tmk_node_memory *memory = &holding->memory;
    int first[2] = {-1, -1};
    size_t count = 0;
    uint64_t total = 0, repeated;
    enum outcome outcome = receive_batch(connection, deadline, first, 2, &count, &total);
    holding->file = first[0];
    holding->listener = first[1];
    if (outcome == DONE && total && !(memory->descriptors = calloc(total, sizeof(int))))
        outcome = NO_ROOM;
    while (outcome == DONE && memory->descriptor_count < total)
        outcome =
            receive_batch(connection, deadline, memory->descriptors,
                          total - memory->descriptor_count, &memory->descriptor_count, &repeated);
    for (size_t i = 0; i < memory->descriptor_count; i++) {
        if (!tmk_descriptor_keep(memory->descriptors[i], (char[TMK_REASON_SIZE]){})) {
            memory->descriptors[i] = -1;
            outcome = NO_ROOM;
        }
    }
    if (outcome != DONE)
        close_all(holding);
    return outcome;
}

/* Ends with the listener alone, for the maker, or with everything that a holder sent. */
static enum outcome knock(struct holding *holding, uint64_t key, uint64_t deadline)
{
    char name[64];
    snprintf(name, sizeof name, "tallymark/%u/%016" PRIx64, (unsigned)geteuid(), key);
    struct sockaddr_un address;
    socklen_t size = tmk_abstract_address(name, &address);
    int fd = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (fd < 0)
        return NO_ROOM;
    enum outcome outcome = TRY_AGAIN;
    if (!bind(fd, (struct sockaddr *)&address, size) && !listen(fd, SOMAXCONN)) {
        holding->listener = fd;
        return DONE;
    }
    if (errno != EADDRINUSE)
        outcome = FOREIGN;
    else if (!connect(fd, (struct sockaddr *)&address, size))
        outcome = tmk_peer_is_own_user(fd) ? receive_all(holding, fd, deadline) : FOREIGN;
    close(fd);
    return outcome;
}

static const char *meet(struct holding *holding, const char *name)
{
    uint64_t key = tmk_key_mix(tmk_job()->key, name, strlen(name));
    key = tmk_key_mix(key, &holding->memory.size, sizeof holding->memory.size);
    uint64_t deadline = tmk_monotonic_ns() + PATIENCE_MS * UINT64_C(1000000);
    do {
        switch (knock(holding, key, deadline)) {
        case DONE:
            return nullptr;
        case NO_ROOM:
            return "too many files are open";
        case FOREIGN:
            return "the job's socket is forbidden, or held by another user";
        case TRY_AGAIN:
            poll(nullptr, 0, RETRY_MS);
        }
    } while (tmk_monotonic_ns() < deadline);
    return "the job's other processes did not answer";
}

static bool map(struct holding *holding)
{
    struct tmk_node_memory *memory = &holding->memory;
    memory->made_here = holding->file < 0;
    if (memory->made_here) {
        struct rlimit limit; /* passing it would raise SIGXFSZ */
        if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < memory->size)
            return false;
        holding->file = memfd_create("tallymark", MFD_CLOEXEC);
        if (holding->file < 0 || ftruncate(holding->file, (off_t)memory->size))
            return false;
    }
    holding->file_inode = inode_of(holding->file);
    memory->bytes =
        mmap(nullptr, memory->size, PROT_READ | PROT_WRITE, MAP_SHARED, holding->file, 0);
    if (memory->bytes == MAP_FAILED)
        return false;
    madvise(memory->bytes, memory->size, MADV_DONTDUMP);
    return true;
}

struct tmk_node_memory *tmk_node_memory_join(const char *name, size_t size,
                                             tmk_node_memory_fn *prepare, void *context)
{
    int saved_errno = errno;
    struct holding *holding = malloc(sizeof *holding);
    if (holding) {
        *holding = (struct holding){.memory.size = size, .file = -1, .listener = -1, .stop = -1};
        if (!tmk_job()->alone)
            holding->memory.isolation = meet(holding, name);
        if (map(holding)) {
            if (holding->memory.made_here && prepare)
                prepare(context, &holding->memory);
            if (holding->listener >= 0)
                start_doorman(holding);
        } else {
            close_all(holding);
            free(holding);
            holding = nullptr;
        }
    }
    errno = saved_errno;
    return holding ? &holding->memory : nullptr;
}

bool tmk_node_memory_intact(const struct tmk_node_memory *memory)
{
    const struct holding *holding = (const struct holding *)memory;
    return inode_of(holding->file) == holding->file_inode;
}

/* A seat is a record lock, which the kernel drops at death or exec, and does not copy at fork. */
static int lock_seat(const struct tmk_node_memory *memory, unsigned seat, int command, short *type)
{
    struct flock lock = {.l_type = *type, .l_whence = SEEK_SET, .l_start = seat, .l_len = 1};
    int result = fcntl(((const struct holding *)memory)->file, command, &lock);
    *type = lock.l_type;
    return result;
}

bool tmk_node_memory_take_seat(const struct tmk_node_memory *memory, unsigned seat)
{
    short type = F_WRLCK;
    return lock_seat(memory, seat, F_SETLK, &type) == 0;
}

bool tmk_node_memory_seat_taken(const struct tmk_node_memory *memory, unsigned seat)
{
    short type = F_WRLCK;
    return lock_seat(memory, seat, F_GETLK, &type) != 0 || type != F_UNLCK;
}

void tmk_node_memory_leave_seat(const struct tmk_node_memory *memory, unsigned seat)
{
    lock_seat(memory, seat, F_SETLK, &(short){F_UNLCK});
}

void tmk_node_memory_leave(struct tmk_node_memory *memory)
{
    struct holding *holding = (struct holding *)memory;
    if (!holding)
        return;
    int saved_errno = errno;
    /* With its descriptors gone the thread cannot be woken, and the numbers may be reused. */
    if (tmk_node_memory_intact(memory)) {
        if (holding->doorman_pid == getpid() && !eventfd_write(holding->stop, 1))
            pthread_join(holding->doorman, nullptr);
        munmap(memory->bytes, memory->size);
        close_all(holding);
        free(holding);
    }
    errno = saved_errno;
}
