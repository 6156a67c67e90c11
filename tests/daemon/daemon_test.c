/* tallymarkd and its client. Runs as root in the namespace that serving.sh prepares, with two
 * stand-in memory channels on CPU 0; each daemon gets a socket in the working folder. */
#include "component/clock.h"
#include "component/daemon/protocol.h"
#include "tests/check.h"
#include "tests/cpus.h"
#include "tests/pages.h"
#include "tests/pci/model.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SOCKET "socket"
enum { ALICE = 61001, BOB, CAROL, PAGES = 2000, SECOND = 1000000000 };

static char reason[TMK_REASON_SIZE];
static pid_t server;

/* The client's patience is a second at most, which a busy machine can exhaust. So its clock runs
 * slow, except where the daemon is meant to be silent. Patience stays well below LINGER_S. */
enum { SLOWER = 20, LINGER_S = 600 };
static bool daemon_is_silent;

uint64_t __real_tmk_monotonic_ns(void), __wrap_tmk_monotonic_ns(void);
uint64_t __wrap_tmk_monotonic_ns(void)
{
    return __real_tmk_monotonic_ns() / (daemon_is_silent ? 1 : SLOWER);
}

static int connect_to_daemon(void)
{
    struct sockaddr_un address;
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    CHECK(fd >= 0 && tmk_daemon_address(SOCKET, &address));
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    close(fd);
    return -1;
}

static void start_daemon(const char *option, const char *another)
{
    if ((server = fork()) == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (option && !strcmp(option, "--pci"))
            setenv("LD_PRELOAD", getenv("PCI_MODEL"), 1);
        execlp("tallymarkd", "tallymarkd", "--socket", SOCKET, option, another, nullptr);
        FAIL("cannot run tallymarkd");
    }
    int probe;
    while ((probe = connect_to_daemon()) < 0) {
        CHECK(waitpid(server, nullptr, WNOHANG) == 0);
        usleep(1000);
    }
    close(probe);
}

static void signal_daemon(int signal)
{
    int status;
    CHECK(kill(server, signal) == 0 && waitpid(server, &status, WUNTRACED) == server);
    CHECK(signal != SIGTERM || (status == 0 && access(SOCKET, F_OK) != 0));
}

static enum tmk_reach ask_as(uid_t user, enum tmk_box_counter counter, struct tmk_taps *taps)
{
    struct tmk_box_request request = {counter, TMK_BOX_ANY, TMK_BOX_ANY, "", ""};
    CHECK(setresuid(-1, user, -1) == 0); /* which also drops the effective capabilities */
    enum tmk_reach reach = tmk_boxes_open(&request, taps, reason);
    CHECK(setresuid(-1, 0, -1) == 0);
    return reach;
}

static struct tmk_taps get(uid_t user, enum tmk_box_counter counter)
{
    struct tmk_taps taps = {};
    if (ask_as(user, counter, &taps) != TMK_REACH_OPEN)
        FAIL("%s", reason);
    return taps;
}

static void expect_refusal(uid_t user, enum tmk_box_counter counter, const char *why)
{
    struct tmk_taps taps = {};
    CHECK(ask_as(user, counter, &taps) != TMK_REACH_OPEN);
    CHECK_CONTAINS(reason, why);
    CHECK_EQUAL(taps.count, 0);
    tmk_taps_close(&taps, true);
}

static uint64_t count_of(const struct tmk_tap *tap)
{
    struct tmk_tap_sample sample;
    CHECK(tmk_tap_read(tap, &sample));
    return sample.count;
}

/* Other processes on CPU 0 add faults of their own. */
static void expect_counting(const struct tmk_taps *taps)
{
    uint64_t before = count_of(&taps->items[0]);
    touch_pages(PAGES);
    CHECK(count_of(&taps->items[0]) - before >= PAGES);
    CHECK_EQUAL(taps->items[0].weight, 64);
}

static void test_users_get_counters_of_their_own(void)
{
    expect_refusal(ALICE, TMK_BOX_MEMORY_READ, "tallymarkd");
    start_daemon(nullptr, nullptr);
    struct tmk_taps alice = get(ALICE, TMK_BOX_MEMORY_READ), bob = get(BOB, TMK_BOX_MEMORY_READ);
    CHECK_EQUAL(alice.count, 2);
    CHECK(fcntl(alice.items[0].fd, F_GETFD) & FD_CLOEXEC);
    expect_counting(&alice);
    uint64_t before = count_of(&alice.items[0]);
    for (size_t i = 0; i < bob.count; i++)
        CHECK(ioctl(bob.items[i].fd, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP) == 0 &&
              ioctl(bob.items[i].fd, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP) == 0);
    CHECK_EQUAL(count_of(&bob.items[0]), 0);
    CHECK(count_of(&alice.items[0]) >= before);
    expect_refusal(ALICE, TMK_BOX_ENERGY_PACKAGE, "--allow-energy");

    signal_daemon(SIGKILL);
    expect_counting(&alice);
    expect_refusal(ALICE, TMK_BOX_MEMORY_READ, "tallymarkd");
    tmk_taps_close(&alice, true);
    tmk_taps_close(&bob, true);

    start_daemon("--allow-energy", "--uid=61001"); /* on the socket that the killed one left */
    alice = get(ALICE, TMK_BOX_ENERGY_PACKAGE);
    expect_refusal(BOB, TMK_BOX_MEMORY_READ, "another user");
    tmk_taps_close(&alice, true);
    signal_daemon(SIGTERM);
}

static void test_limits_outlast_the_connection(void)
{
    start_daemon("--per-user=2", "--total=3");
    struct tmk_taps first = get(ALICE, TMK_BOX_MEMORY_READ),
                    second = get(ALICE, TMK_BOX_MEMORY_READ);
    expect_refusal(ALICE, TMK_BOX_MEMORY_READ, "--per-user");
    struct tmk_taps bob = get(BOB, TMK_BOX_MEMORY_READ);
    expect_refusal(CAROL, TMK_BOX_MEMORY_READ, "--total");

    /* One descriptor keeps a grant alive, even unread in a socket or only mapped. */
    int pair[2];
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) == 0);
    CHECK(tmk_rights_send(pair[0], "", 1, &first.items[1].fd, 1));
    CHECK(mmap(nullptr, getpagesize(), PROT_READ, MAP_SHARED, second.items[0].fd, 0) != MAP_FAILED);
    tmk_taps_close(&first, true);
    tmk_taps_close(&second, true);
    usleep(60000);
    expect_refusal(ALICE, TMK_BOX_MEMORY_READ, "--per-user");
    close(pair[0]);
    close(pair[1]);
    for (int i = 0; i < 3; i++) {
        first = get(ALICE, TMK_BOX_MEMORY_READ);
        tmk_taps_close(&first, true);
    }
    tmk_taps_close(&bob, true);
    signal_daemon(SIGTERM);
}

static void expect_rejected(const void *bytes, size_t size, const char *why)
{
    static struct tmk_daemon_reply reply;
    int connection = connect_to_daemon();
    CHECK(connection >= 0 && tmk_rights_send(connection, bytes, size, nullptr, 0));
    CHECK_EQUAL(recv(connection, &reply, sizeof reply, 0), tmk_daemon_reply_size(0));
    CHECK_EQUAL(reply.status, TMK_REACH_FAILED);
    CHECK_CONTAINS(reply.reason, why);
    close(connection);
}

/* A loopback socket whose last close waits minutes for a reader that never reads. */
static int lingering_socket(void)
{
    static char filler[1 << 16];
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    CHECK(listener >= 0 && fd >= 0);
    CHECK(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
          listen(listener, 1) == 0 &&
          getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0 &&
          connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
          setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, LINGER_S},
                     sizeof(struct linger)) == 0);
    while (send(fd, filler, sizeof filler, MSG_DONTWAIT) > 0)
        continue;
    return fd;
}

static void test_bad_clients_hold_nobody_up(void)
{
    start_daemon(nullptr, nullptr);
    struct tmk_daemon_request two[2] = {{TMK_DAEMON_MAGIC, TMK_DAEMON_VERSION, 0, -1, -1}};
    expect_rejected(two, sizeof two, "did not understand");
    expect_rejected(two, sizeof *two - 1, "did not understand");
    two->counter = TMK_BOX_RAW;
    expect_rejected(two, sizeof *two, "no such counter");
    two->version = 9;
    expect_rejected(two, sizeof *two, "not 9");

    int lingering = lingering_socket(), connection = connect_to_daemon();
    signal_daemon(SIGSTOP); /* so that its copy is the last */
    CHECK(tmk_rights_send(connection, "x", 1, &lingering, 1) && close(lingering) == 0);
    CHECK(kill(server, SIGCONT) == 0);

    int idle[600];
    CHECK(setresuid(-1, BOB, -1) == 0);
    for (int i = 0; i < 600; i++)
        CHECK((idle[i] = connect_to_daemon()) >= 0);
    CHECK(setresuid(-1, 0, -1) == 0);
    struct tmk_taps alice = get(ALICE, TMK_BOX_MEMORY_READ);
    tmk_taps_close(&alice, true);
    CHECK_EQUAL(recv(idle[599], reason, 1, 0), 0);
    signal_daemon(SIGTERM);
}

static void flood(int under_way)
{
    struct tmk_daemon_request request = {TMK_DAEMON_MAGIC, TMK_DAEMON_VERSION, 0, -1, -1};
    CHECK(setresuid(BOB, BOB, BOB) == 0);
    for (int connection, sent = 0; (connection = connect_to_daemon()) >= 0; close(connection)) {
        tmk_rights_send(connection, &request, sizeof request, nullptr, 0);
        if (++sent == 500)
            close(under_way);
    }
    _exit(0);
}

static void test_a_flood_of_requests_shuts_nobody_out(void)
{
    start_daemon(nullptr, nullptr);
    int under_way[2];
    CHECK(pipe(under_way) == 0);
    for (int i = 0; i < 3; i++)
        if (fork() == 0)
            flood(under_way[1]);
    CHECK(close(under_way[1]) == 0 && read(under_way[0], reason, 1) == 0);
    for (int i = 0; i < 5; i++) {
        struct tmk_taps alice = get(ALICE, TMK_BOX_MEMORY_READ);
        tmk_taps_close(&alice, true);
    }
    signal_daemon(SIGTERM);
    while (wait(nullptr) > 0) /* or they would find the next test's daemon */
        continue;
}

static void test_a_stuck_daemon_is_waited_for_once(void)
{
    start_daemon(nullptr, nullptr);
    signal_daemon(SIGSTOP);
    daemon_is_silent = true;
    uint64_t start = tmk_monotonic_ns();
    for (int i = 0; i < 100; i++)
        expect_refusal(ALICE, TMK_BOX_MEMORY_READ, "did not answer");
    CHECK((tmk_monotonic_ns() - start) / SECOND < 50);
}

static double relayed_bytes(const struct tmk_taps *taps, int socket, uint64_t lines)
{
    uint64_t before[16];
    double bytes = 0;
    for (size_t i = 0; i < taps->count; i++)
        if (taps->items[i].state == TMK_TAP_OPEN)
            before[i] = count_of(&taps->items[i]);
    model_traffic(socket, LINE_READ, lines);
    for (size_t i = 0; i < taps->count; i++) {
        const struct tmk_tap *tap = &taps->items[i];
        if (tap->state == TMK_TAP_OPEN)
            bytes += tap->weight * (double)((count_of(tap) - before[i]) % (1ULL << tap->width));
    }
    return bytes;
}

static void read_from_several_ranks(const struct tmk_tap *tap)
{
    pid_t ranks[4];
    for (int rank = 0; rank < 4; rank++) {
        if ((ranks[rank] = fork()) == 0) {
            for (int i = 0; i < 200; i++)
                count_of(tap);
            _exit(0);
        }
    }
    for (int rank = 0, status; rank < 4; rank++)
        CHECK(waitpid(ranks[rank], &status, 0) > 0 && status == 0);
}

static void expect_restored_soon(void)
{
    for (int waited = 0; model_changed_box(true); waited++) {
        CHECK(waited < 20000);
        usleep(1000);
    }
}

static void test_pci_is_relayed(void)
{
    CHECK(mount("none", "/sys/bus/event_source/devices", "tmpfs", 0, nullptr) == 0);
    model_build(SANDY);
    model_find(0, IMC, 3)->unclocked = true;
    start_daemon(nullptr, nullptr);
    expect_refusal(ALICE, TMK_BOX_MEMORY_READ, "only over PCI");
    signal_daemon(SIGTERM);

    start_daemon("--pci", nullptr);
    struct tmk_taps alice = get(ALICE, TMK_BOX_MEMORY_READ), bob = get(BOB, TMK_BOX_MEMORY_READ);
    CHECK_EQUAL(alice.count, 8);
    CHECK_CONTAINS(alice.items[7].trouble, "never ticks");
    for (size_t i = 0; i < 7; i++) {
        struct stat status;
        CHECK(fstat(bob.items[i].fd, &status) == 0 && S_ISSOCK(status.st_mode));
    }
    CHECK(send(bob.items[0].fd, "not a ticket", 12, 0) == 12);
    CHECK(send(alice.items[0].fd, &(uint64_t){1}, 8, 0) == 8); /* as from a rank that then died */
    CHECK_EQUAL(relayed_bytes(&alice, 1, 156250000), 1e10);
    tmk_taps_close(&bob, true);
    read_from_several_ranks(&alice.items[0]);
    CHECK_EQUAL(relayed_bytes(&alice, 0, 156250000), 1e10);
    tmk_taps_close(&alice, true);
    expect_restored_soon();

    struct tmk_tap_sample sample;
    alice = get(ALICE, TMK_BOX_MEMORY_READ);
    signal_daemon(SIGKILL);
    CHECK(!tmk_tap_read(&alice.items[0], &sample) && model_changed_box(false));
    tmk_taps_close(&alice, true);
    start_daemon("--pci", nullptr);
    CHECK(!model_changed_box(true));

    alice = get(ALICE, TMK_BOX_MEMORY_READ);
    signal_daemon(SIGSTOP);
    daemon_is_silent = true;
    uint64_t start = tmk_monotonic_ns();
    for (int i = 0; i < 210; i++)
        CHECK(!tmk_tap_read(&alice.items[i % 7], &sample));
    CHECK((tmk_monotonic_ns() - start) / SECOND < 50);
    CHECK(kill(server, SIGCONT) == 0);
    signal_daemon(SIGTERM);
    CHECK(!model_changed_box(true));
    tmk_taps_close(&alice, true);
}

/* Each in a process of its own, since a client remembers a daemon that fell silent. */
static void run(void (*test)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        test();
        if (waitpid(server, nullptr, WNOHANG) == 0)
            signal_daemon(SIGKILL);
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void)
{
    if (!may_run_on(0))
        SKIP("CPU 0 is not allowed");
    setenv("TALLYMARK_DAEMON", SOCKET, 1);
    run(test_users_get_counters_of_their_own);
    run(test_limits_outlast_the_connection);
    run(test_bad_clients_hold_nobody_up);
    run(test_a_flood_of_requests_shuts_nobody_out);
    run(test_a_stuck_daemon_is_waited_for_once);
    run(test_pci_is_relayed);
    return 0;
}
