#include "tools/daemon/peers.h"

#include "component/clock.h"
#include "component/daemon/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { MAX_WAITING = 512, MAX_WAITING_PER_USER = 8, REQUEST_PATIENCE_MS = 1000 };
enum { NUDGE_US = 200 };

struct peer {
    LIST_ENTRY(peer) link;
    int fd;
    bool is_relay;
    struct tmk_tap tap; /* a relay's */
    uid_t user;         /* a waiting client's, with its deadline */
    uint64_t deadline_ns;
};

LIST_HEAD(peers, peer);
static struct peers waiting, relays;
static int events;

static bool watch(int fd, void *tag)
{
    struct epoll_event event = {EPOLLIN, {.ptr = tag}};
    return epoll_ctl(events, EPOLL_CTL_ADD, fd, &event) == 0;
}

static bool add_peer(struct peers *list, struct peer fields)
{
    struct peer *peer = malloc(sizeof *peer);
    if (!peer || !watch(fields.fd, peer)) {
        free(peer);
        return false;
    }
    *peer = fields;
    LIST_INSERT_HEAD(list, peer, link);
    return true;
}

static void drop(struct peer *peer)
{
    LIST_REMOVE(peer, link);
    close(peer->fd);
    if (peer->is_relay)
        tmk_taps_drop(&(struct tmk_taps){&peer->tap, 1}, 0, true);
    free(peer);
}

static void drop_overdue(struct peers *list, uint64_t now)
{
    for (struct peer *peer = LIST_FIRST(list), *next; peer; peer = next) {
        next = LIST_NEXT(peer, link);
        if (peer->deadline_ns <= now)
            drop(peer);
    }
}

static bool add_relay(int fd, const struct tmk_tap *tap)
{
    return add_peer(&relays, (struct peer){.fd = fd, .is_relay = true, .tap = *tap});
}

static bool has_room_for(uid_t user)
{
    unsigned all = 0, own = 0;
    for (const struct peer *peer = LIST_FIRST(&waiting); peer; peer = LIST_NEXT(peer, link)) {
        all++;
        own += peer->user == user;
    }
    return all < MAX_WAITING && own < MAX_WAITING_PER_USER;
}

static void admit(int listener)
{
    struct ucred who;
    socklen_t size = sizeof who;
    int fd = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    if (fd < 0)
        return;
    uint64_t deadline = tmk_monotonic_ns() + REQUEST_PATIENCE_MS * UINT64_C(1000000);
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &who, &size) != 0 || !has_room_for(who.uid) ||
        !add_peer(&waiting, (struct peer){.fd = fd, .user = who.uid, .deadline_ns = deadline}))
        close(fd);
}

static void hear_request(struct peer *peer, const struct tmk_policy *policy)
{
    char message[sizeof(struct tmk_daemon_request) + 1]; /* so that a longer one shows */
    ssize_t size = recv(peer->fd, message, sizeof message, MSG_DONTWAIT);
    if (size > 0)
        tmk_answer(peer->fd, peer->user, message, (size_t)size, policy, add_relay);
    drop(peer);
}

static void relay_reading(struct peer *peer)
{
    struct tmk_daemon_reading reading;
    if (recv(peer->fd, &reading, sizeof reading, MSG_DONTWAIT) != sizeof reading.ticket ||
        !tmk_pci_tap_read(&peer->tap, &reading.count) ||
        !tmk_rights_send(peer->fd, &reading, sizeof reading, nullptr, 0))
        drop(peer);
}

static void wake(int) {}

/* A client can attach a descriptor whose closing blocks, such as a lingering socket, and the kernel
 * closes it on our time. A signal ends that wait, so one keeps coming while there is work. */
static void set_nudging(bool on)
{
    static bool is_on;
    struct timeval period = {0, on ? NUDGE_US : 0};
    if (on != is_on)
        setitimer(ITIMER_REAL, &(struct itimerval){period, period}, nullptr);
    is_on = on;
}

bool tmk_peers_serve(int listener, const sigset_t *stop, const struct tmk_policy *policy)
{
    int signals = signalfd(-1, stop, SFD_CLOEXEC);
    events = epoll_create1(EPOLL_CLOEXEC);
    if (signals < 0 || events < 0 || !watch(listener, &listener) || !watch(signals, &signals) ||
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = wake, .sa_flags = SA_RESTART},
                  nullptr))
        return false;
    /* One event at a time: epoll takes ready descriptors in turn, so nobody is starved. */
    for (struct epoll_event event = {}; event.data.ptr != &signals;) {
        bool is_ready = epoll_wait(events, &event, 1, LIST_EMPTY(&waiting) ? -1 : 100) > 0;
        set_nudging(is_ready || !LIST_EMPTY(&waiting));
        if (!is_ready || event.data.ptr == &signals)
            ;
        else if (event.data.ptr == &listener)
            admit(listener);
        else if (((struct peer *)event.data.ptr)->is_relay)
            relay_reading(event.data.ptr);
        else
            hear_request(event.data.ptr, policy);
        drop_overdue(&waiting, tmk_monotonic_ns());
    }
    drop_overdue(&waiting, UINT64_MAX);
    drop_overdue(&relays, UINT64_MAX);
    return true;
}
