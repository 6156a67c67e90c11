/* The library's side of tallymarkd. Every wait is bounded, and a silent daemon is waited for once.
 */
#include "component/clock.h"
#include "component/daemon/protocol.h"
#include "component/descriptors.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

constexpr uint64_t MS = 1'000'000;
constexpr uint64_t OPEN_PATIENCE = 1000 * MS;
constexpr uint64_t CONNECT_PATIENCE = 250 * MS;
constexpr uint64_t READ_PATIENCE = 500 * MS;
constexpr uint64_t RETRY_PAUSE = 10 * MS;
constexpr uint64_t GRUDGE =
    60000 * MS; /* for this long, a daemon that fell silent is not asked again */

static _Atomic uint64_t shunned_until;

static bool is_shunned(void) { return tmk_monotonic_ns() < shunned_until; }
static void shun(void) { shunned_until = tmk_monotonic_ns() + GRUDGE; }

struct answer {
    struct tmk_daemon_reply reply;
    int fds[TMK_MAX_RIGHTS];
    size_t fd_count;
};

/* Returns 0 or an error number, which is EAGAIN if another try may help. */
static int ask_once(const struct sockaddr_un *address, const struct tmk_daemon_request *request,
                    uint64_t deadline, struct answer *answer)
{
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), error = 0;
    if (connection < 0)
        return errno;
    /* While the backlog is full, a connect that waits keeps its place in line. */
    struct timeval patience = {.tv_usec = CONNECT_PATIENCE / 1000};
    if (setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        connect(connection, (const struct sockaddr *)address, sizeof *address) != 0) {
        error = errno == EINTR ? EAGAIN : errno;
    } else if (!tmk_rights_send(connection, request, sizeof *request, nullptr, 0)) {
        error = EAGAIN;
    } else {
        answer->fd_count = TMK_MAX_RIGHTS;
        ssize_t size = tmk_rights_receive(connection, deadline, &answer->reply,
                                          sizeof answer->reply, answer->fds, &answer->fd_count);
        if (size <= 0)
            error = size == 0 || errno == ECONNRESET ? EAGAIN : errno;
        else if (!tmk_daemon_check_reply(&answer->reply, (size_t)size, answer->fd_count))
            error = EPROTO;
        else if (answer->reply.status == TMK_DAEMON_AGAIN)
            error = EAGAIN;
    }
    while (error && answer->fd_count)
        close(answer->fds[--answer->fd_count]);
    close(connection);
    return error;
}

static int ask(const char *path, const struct tmk_box_request *wanted, struct answer *answer)
{
    struct tmk_daemon_request request = {TMK_DAEMON_MAGIC, TMK_DAEMON_VERSION, wanted->counter,
                                         (int16_t)wanted->socket, (int16_t)wanted->box};
    struct sockaddr_un address;
    if (!tmk_daemon_address(path, &address))
        return ENAMETOOLONG;
    if (is_shunned())
        return ETIMEDOUT;
    uint64_t deadline = tmk_monotonic_ns() + OPEN_PATIENCE;
    int error;
    while ((error = ask_once(&address, &request, deadline, answer)) == EAGAIN &&
           tmk_monotonic_ns() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = RETRY_PAUSE}, nullptr);
    if (error != EAGAIN && error != ETIMEDOUT)
        return error;
    shun();
    return ETIMEDOUT;
}

static enum tmk_reach explain(const char *path, int error, char reason[TMK_REASON_SIZE])
{
    if (error == ENOENT || error == ECONNREFUSED) {
        tmk_refuse(reason, "no tallymarkd listens on %s", path);
        return TMK_REACH_ABSENT;
    }
    if (error == EMFILE)
        tmk_descriptor_shortage(reason);
    else if (error == ETIMEDOUT)
        tmk_refuse(reason, "tallymarkd did not answer on %s; ask the administrator to restart it",
                   path);
    else
        tmk_refuse(reason, "cannot use tallymarkd on %s: %s; ask the administrator", path,
                   strerror(error));
    return TMK_REACH_FAILED;
}

/* Takes over the answer's descriptors: all of them, or none. */
static int adopt(const struct answer *answer, struct tmk_taps *taps)
{
    char reason[TMK_REASON_SIZE];
    size_t first = taps->count, used = 0;
    int error = 0;
    for (uint32_t i = 0; i < answer->reply.count && !error; i++) {
        const struct tmk_daemon_tap *sent = &answer->reply.taps[i];
        struct tmk_tap *tap = tmk_taps_add(taps);
        if (!tap) {
            error = ENOMEM;
            break;
        }
        tap->kind = sent->is_relayed ? TMK_TAP_RELAYED : TMK_TAP_PERF;
        tap->state = (enum tmk_tap_state)sent->state;
        tap->socket = (int)sent->socket;
        tap->doubts = sent->doubts;
        tap->weight = sent->weight;
        tap->width = sent->width;
        snprintf(tap->box, sizeof tap->box, "%s", sent->box);
        snprintf(tap->trouble, sizeof tap->trouble, "%s", sent->trouble);
        if (tap->state != TMK_TAP_OPEN)
            continue;
        int fd = answer->fds[used++];
        if (tmk_descriptor_keep(fd, reason))
            tap->fd = fd;
        else
            error = EMFILE;
    }
    while (error && taps->count > first)
        tmk_descriptor_close(taps->items[--taps->count].fd);
    while (used < answer->fd_count)
        close(answer->fds[used++]);
    return error;
}

enum tmk_reach tmk_daemon_boxes_open(const struct tmk_box_request *request, struct tmk_taps *taps,
                                     char reason[TMK_REASON_SIZE])
{
    if (request->counter == TMK_BOX_RAW || request->socket > TMK_DAEMON_MAX_NUMBER ||
        request->box > TMK_DAEMON_MAX_NUMBER) {
        tmk_refuse(reason, "tallymarkd opens only named counters");
        return TMK_REACH_ABSENT;
    }
    const char *path = secure_getenv("TALLYMARK_DAEMON");
    if (!path || !*path)
        path = TMK_DAEMON_SOCKET;
    struct answer *answer = calloc(1, sizeof *answer);
    if (!answer)
        return explain(path, ENOMEM, reason);
    int error = ask(path, request, answer);
    enum tmk_reach reach = (enum tmk_reach)answer->reply.status;
    if (!error && reach == TMK_REACH_OPEN)
        error = adopt(answer, taps);
    if (error)
        reach = explain(path, error, reason);
    else if (reach != TMK_REACH_OPEN)
        tmk_refuse(reason, "%s", answer->reply.reason);
    free(answer);
    return reach;
}

/* Ranks share a relay, and any of them may get another's answer. Tickets are times, so an answer
 * to this ticket or a later one is fresh enough; for an older one, a new one is asked for. */
bool tmk_daemon_tap_read(const struct tmk_tap *tap, uint64_t *count)
{
    uint64_t ticket = tmk_monotonic_ns();
    while (!is_shunned() && tmk_rights_send(tap->fd, &ticket, sizeof ticket, nullptr, 0)) {
        struct tmk_daemon_reading reading;
        uint64_t deadline = tmk_monotonic_ns() + READ_PATIENCE;
        ssize_t size;
        do
            size = tmk_rights_receive(tap->fd, deadline, &reading, sizeof reading, nullptr,
                                      &(size_t){});
        while (size < 0 && errno == EAGAIN);
        if (size < 0 && errno == ETIMEDOUT)
            shun();
        if (size != sizeof reading)
            break;
        if (reading.ticket >= ticket) {
            *count = reading.count;
            return true;
        }
    }
    shutdown(tap->fd, SHUT_RDWR); /* so that no other rank waits for it either */
    return false;
}
