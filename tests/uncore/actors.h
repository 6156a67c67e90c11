/* Threads that pass markers of the sharing layer, over counters and a clock that the test moves
 * itself. The node has two sockets with interleaved CPUs: 0 and 2, then 1 and 3. */
#ifndef TMK_TESTS_ACTORS_H
#define TMK_TESTS_ACTORS_H

#include "component/uncore/sharing.h"

#include "component/clock.h"
#include "tests/uncore/ranks.h"

#include <pthread.h>
#include <sched.h>

enum { MOST_ACTORS = 8, SOCKETS = 2, WIDTH = 16, DEEPEST = 48, QUIET_MS = 12 };
enum { SOCKET_0 = 0x5, SOCKET_1 = 0xa, BOTH_SOCKETS = 0xf };

struct actor {
    struct tmk_reader_part part;
    uint64_t misses, words[WIDTH]; /* a reading: the core's word, then the sharing layer's */
    uint64_t places[DEEPEST + 1], begun[DEEPEST][WIDTH], sums[DEEPEST][WIDTH];
    int rank, depth, meetings;
};

struct play {
    void (*script)(struct actor *actor);
    int actors;
    bool as_threads, follows_core, private_counters;
    unsigned cpus[MOST_ACTORS]; /* a mask; socket 0 unless given */
};

static struct board {
    _Atomic uint64_t traffic[SOCKETS], samples, total, now_ns, ns_per_look;
    _Atomic int arrivals, signal_at_next_sample, is_deaf, finishes;
    /* By rank, and for the two outermost levels of regions; summed over sockets. */
    struct tmk_figure figures[MOST_ACTORS][2], early[MOST_ACTORS];
    double by_socket[MOST_ACTORS][SOCKETS];
} *board;

static struct play play;
static struct tmk_sharing *sharing;
static uint64_t baseline[SOCKETS];
static thread_local unsigned own_cpus;

/* Left unstarted, the library's clock is this one. A thread that loses its CPU loses no time. */
void __wrap_tmk_clock_start(void);
void __wrap_tmk_clock_start(void) {}

uint64_t __wrap_tmk_monotonic_ns(void);
uint64_t __wrap_tmk_monotonic_ns(void)
{
    return atomic_fetch_add(&board->now_ns, board->ns_per_look);
}

static void pass_ms(double ms) { board->now_ns += (uint64_t)(ms * 1e6); }

int __wrap_sched_getaffinity(pid_t, size_t size, cpu_set_t *cpus);
int __wrap_sched_getaffinity(pid_t, size_t size, cpu_set_t *cpus)
{
    CPU_ZERO_S(size, cpus);
    for (int cpu = 0; cpu < 4; cpu++)
        if ((own_cpus ? own_cpus : SOCKET_0) >> cpu & 1)
            CPU_SET_S(cpu, size, cpus);
    return 0;
}

struct tmk_figure __wrap_tmk_reader_evaluate(const struct tmk_reader *, size_t metric,
                                             const uint64_t *words);
struct tmk_figure __wrap_tmk_reader_evaluate(const struct tmk_reader *, size_t metric,
                                             const uint64_t *words)
{
    return (struct tmk_figure){.value = (double)words[metric]};
}

void __wrap_tmk_reader_peek(const struct tmk_reader *reader, uint64_t *words);
void __wrap_tmk_reader_peek(const struct tmk_reader *reader, uint64_t *words)
{
    const struct actor *actor = (const struct actor *)reader;
    words[0] = actor->misses;
    tmk_sharing_peek(actor->part.state, words + 1);
}

static bool sample(void *, uint64_t *totals)
{
    int signal = atomic_exchange(&board->signal_at_next_sample, 0);
    if (signal)
        raise(signal);
    if (board->is_deaf)
        return false;
    board->samples++;
    for (int socket = 0; socket < SOCKETS; socket++)
        totals[socket] = board->traffic[socket] - baseline[socket];
    return true;
}

static void finish(void *) { board->finishes++; }

static void join(void)
{
    static const struct tmk_shared_value values[SOCKETS] = {{0, true}, {1, true}};
    char reason[TMK_REASON_SIZE];
    setenv("HWLOC_SYNTHETIC", "package:2 core:2 pu:1(indexes=0,2,1,3)", 1);
    for (int socket = 0; socket < SOCKETS && play.private_counters; socket++)
        baseline[socket] = board->traffic[socket];
    sharing = tmk_sharing_join(&(struct tmk_sharing_spec){"test", values, SOCKETS, .sample = sample,
                                                          .private_counters = play.private_counters,
                                                          .finish = finish},
                               reason);
    if (!sharing)
        FAIL("%s", reason);
    if (play.follows_core)
        tmk_sharing_will_follow(sharing);
    CHECK(tmk_sharing_width(sharing) <= WIDTH);
}

static void move(struct actor *actor, uint64_t place)
{
    uint64_t before[WIDTH];
    memcpy(before, actor->words, sizeof before);
    actor->part.read(actor->part.state, tmk_clock_now(), place, actor->words);
    for (int i = 0; i < WIDTH; i++)
        CHECK(actor->words[i] >= before[i] && actor->words[i] < UINT64_C(1) << 61);
}

static void begin(struct actor *actor, uint64_t place)
{
    move(actor, actor->places[actor->depth + 1] = place);
    memcpy(actor->begun[actor->depth++], actor->words, sizeof actor->words);
}

static void end(struct actor *actor)
{
    move(actor, actor->places[--actor->depth]);
    for (int i = 0; i < WIDTH; i++)
        actor->sums[actor->depth][i] += actor->words[i] - actor->begun[actor->depth][i];
}

static void set_waiting(struct actor *actor, bool waiting)
{
    tmk_sharing_wait(actor->part.state, tmk_clock_now(), waiting);
}

static void meet(struct actor *actor)
{
    board->arrivals++;
    await(&board->arrivals, ++actor->meetings * play.actors);
}

static void meet_in_mpi(struct actor *actor)
{
    set_waiting(actor, true);
    meet(actor);
    set_waiting(actor, false);
}

static void rest(struct actor *actor)
{
    meet(actor);
    if (actor->rank == 0)
        pass_ms(QUIET_MS);
    meet(actor);
}

/* Everybody is in place well before any traffic, and it is long over before anybody moves on. */
static void work(struct actor *actor, int socket, uint64_t traffic)
{
    rest(actor);
    board->traffic[socket] += traffic;
    actor->misses += traffic * 2 / 3; /* cores see no write-backs */
    rest(actor);
}

static struct tmk_figure evaluate(const struct actor *actor, const uint64_t *differences)
{
    struct tmk_figure sum = {};
    for (int socket = 0; socket < SOCKETS; socket++) {
        struct tmk_figure part = tmk_sharing_evaluate(actor->part.state, socket, differences);
        board->by_socket[actor->rank][socket] = part.value;
        sum.value += part.value;
        sum.doubts |= tmk_sharing_uses(sharing, socket) ? part.doubts : 0;
    }
    return sum;
}

static struct actor *enter_stage(int rank)
{
    struct actor *actor = calloc(1, sizeof *actor);
    CHECK(actor);
    actor->rank = rank;
    own_cpus = play.cpus[rank];
    CHECK(tmk_sharing_open(sharing, (struct tmk_target){.kind = TMK_TARGET_SELF}, &actor->part));
    if (play.follows_core)
        tmk_sharing_follow(actor->part.state, (struct tmk_reader *)actor, 0, 1);
    move(actor, TMK_PLACE_OUTSIDE);
    return actor;
}

static void leave_stage(struct actor *actor)
{
    tmk_sharing_peek(actor->part.state, actor->words);
    board->total += (uint64_t)evaluate(actor, actor->words).value;
    for (int level = 1; level >= 0; level--)
        board->figures[actor->rank][level] = evaluate(actor, actor->sums[level]);
    tmk_sharing_close(actor->part.state, false);
    free(actor);
}

static void *act(void *rank)
{
    struct actor *actor = enter_stage((int)(intptr_t)rank);
    meet_in_mpi(actor);
    play.script(actor);
    meet_in_mpi(actor);
    leave_stage(actor);
    return nullptr;
}

static void run_process(int rank)
{
    pthread_t threads[MOST_ACTORS];
    int count = play.as_threads ? play.actors : 0;
    own_cpus = play.cpus[rank];
    join();
    for (intptr_t i = 0; i < count; i++)
        CHECK(!pthread_create(&threads[i], nullptr, act, (void *)i));
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], nullptr);
    if (!count)
        act((void *)(intptr_t)rank);
    tmk_sharing_leave(sharing);
}

static void set_stage(struct play chosen)
{
    if (!board)
        board = common_memory(sizeof *board);
    memset(board, 0, sizeof *board);
    board->traffic[0] = board->traffic[1] = 123456789;
    board->now_ns = 1000000000;
    board->ns_per_look = 1;
    play = chosen;
}

static void stage(struct play chosen)
{
    set_stage(chosen);
    run_ranks(play.as_threads ? 1 : play.actors, run_process);
    CHECK_EQUAL(board->finishes, 1);
}

/* As a report has it: values add up, and a doubt of any thread that entered is the row's. */
static struct tmk_figure row(int level, int first_rank)
{
    struct tmk_figure sum = {};
    for (int rank = first_rank; rank < play.actors; rank++) {
        sum.value += board->figures[rank][level].value;
        sum.doubts |= board->figures[rank][level].doubts;
    }
    return sum;
}

#endif
