/* Traffic is conserved, goes to the region that caused it, and is marked when it may not have. */
#include "tests/uncore/actors.h"

enum { WORK = 96000000, OUTER = 0x1111, FIRST = 0x2222, SECOND = 0x3333 };

static unsigned shared(struct tmk_figure figure) { return figure.doubts & TMK_DOUBT_SHARED; }

static void all_in_one_region(struct actor *actor)
{
    begin(actor, FIRST);
    work(actor, 0, WORK / play.actors);
    set_waiting(actor, true);
    meet(actor);
    end(actor);
}

static void only_the_last_enters(struct actor *actor)
{
    bool enters = actor->rank == play.actors - 1;
    set_waiting(actor, !enters);
    meet(actor);
    if (enters)
        begin(actor, FIRST);
    work(actor, 0, enters ? WORK : 0);
    if (enters)
        end(actor);
    meet(actor);
}

static void test_conservation(void)
{
    static const int counts[] = {1, 2, 8};
    for (int i = 0; i < 6; i++) {
        struct play chosen = {all_in_one_region, counts[i / 2], .as_threads = i % 2};
        stage(chosen);
        CHECK_EQUAL(row(0, 0).value, WORK);
        CHECK_EQUAL(board->total, WORK);
        chosen.script = only_the_last_enters;
        stage(chosen);
        CHECK_EQUAL(row(0, play.actors - 1).value, WORK);
        CHECK_EQUAL(shared(row(0, play.actors - 1)), 0);
        CHECK_EQUAL(board->total, WORK);
    }
}

static void two_regions_in_one_parent(struct actor *actor)
{
    set_waiting(actor, true);
    begin(actor, OUTER);
    meet_in_mpi(actor);
    begin(actor, actor->rank ? SECOND : FIRST);
    work(actor, 0, actor->rank ? WORK / 4 : WORK / 4 * 3);
    end(actor);
    set_waiting(actor, true);
    meet(actor);
    end(actor);
}

static void unmarked_work_beside_a_region(struct actor *actor)
{
    if (actor->rank)
        begin(actor, FIRST);
    work(actor, 0, WORK / 2);
    if (actor->rank)
        end(actor);
    meet(actor);
}

/* The first is done, and is reported, while the second has yet to pass a marker. */
static void first_leaves_early(struct actor *actor)
{
    begin(actor, actor->rank ? SECOND : FIRST);
    work(actor, 0, actor->rank ? WORK / 4 : WORK / 4 * 3);
    if (actor->rank)
        meet(actor);
    end(actor);
    board->early[actor->rank] = evaluate(actor, actor->sums[0]);
    if (!actor->rank)
        meet(actor);
}

static void test_early_reports(void)
{
    for (int as_threads = 0; as_threads < 2; as_threads++) {
        stage((struct play){first_leaves_early, 2, as_threads, .follows_core = true});
        CHECK_BETWEEN(board->early[0].value + board->early[1].value, WORK - 4, WORK + 4);
        if (as_threads)
            CHECK_BETWEEN(board->early[0].value, 0.745 * WORK, 0.755 * WORK);
        CHECK_EQUAL(shared(board->early[0]), as_threads ? 0 : TMK_DOUBT_SHARED);
    }
}

static void test_rivals(void)
{
    stage((struct play){two_regions_in_one_parent, .actors = 2});
    CHECK_EQUAL(row(1, 0).value, WORK);
    CHECK(shared(board->figures[0][1]) && shared(board->figures[1][1]));
    CHECK(row(0, 0).value == WORK && !shared(row(0, 0)));

    stage((struct play){unmarked_work_beside_a_region, .actors = 2});
    CHECK(shared(row(0, 1)) && board->total == WORK);

    for (int as_threads = 0; as_threads < 2; as_threads++) {
        stage((struct play){two_regions_in_one_parent, 2, as_threads, .follows_core = true});
        CHECK_BETWEEN(board->figures[0][1].value, 0.745 * WORK, 0.755 * WORK);
        CHECK_BETWEEN(row(1, 0).value, WORK - 4, WORK + 4);
        CHECK_EQUAL(row(1, 0).doubts & ~TMK_DOUBT_UNRESOLVED, TMK_DOUBT_ESTIMATE);
    }
    stage((struct play){unmarked_work_beside_a_region, 2, .follows_core = true});
    CHECK_BETWEEN(row(0, 1).value, 0.495 * WORK, 0.505 * WORK);
}

static void each_on_its_socket(struct actor *actor)
{
    begin(actor, actor->rank ? SECOND : FIRST);
    work(actor, actor->rank, WORK * (actor->rank + 1));
    end(actor);
}

static void one_loads_both_sockets(struct actor *actor)
{
    set_waiting(actor, actor->rank);
    meet(actor);
    if (!actor->rank)
        begin(actor, FIRST);
    work(actor, 0, actor->rank ? 0 : WORK);
    work(actor, 1, actor->rank ? 0 : WORK / 2);
    if (!actor->rank)
        end(actor);
    meet(actor);
}

static void test_sockets(void)
{
    stage((struct play){each_on_its_socket, 2, .cpus = {SOCKET_0, SOCKET_1}});
    CHECK(board->by_socket[0][0] == WORK && board->by_socket[1][1] == 2 * WORK);
    CHECK(row(0, 0).value == 3 * WORK && !shared(row(0, 0)));

    stage((struct play){each_on_its_socket, 2, .cpus = {BOTH_SOCKETS, BOTH_SOCKETS}});
    CHECK(board->by_socket[0][1] + board->by_socket[1][1] == 2 * WORK);
    CHECK(row(0, 0).value == 3 * WORK && shared(row(0, 0)));

    stage((struct play){one_loads_both_sockets, 2, .cpus = {SOCKET_0, SOCKET_1}});
    CHECK(board->figures[0][0].value == 1.5 * WORK && !shared(board->figures[0][0]));

    /* The other socket is another job's. */
    stage((struct play){one_loads_both_sockets, 1, .cpus = {SOCKET_0}});
    CHECK(row(0, 0).value == WORK && !shared(row(0, 0)));

    stage((struct play){all_in_one_region, 1, .cpus = {0x1}});
    CHECK(row(0, 0).value == WORK && shared(row(0, 0)));
    stage((struct play){only_the_last_enters, 2, .cpus = {0x1, 0x4}});
    CHECK(!shared(row(0, 1)));
}

static void many_short_regions(struct actor *actor)
{
    pass_ms(QUIET_MS);
    uint64_t start = tmk_monotonic_ns(), elapsed = 0, pairs = 0;
    begin(actor, OUTER);
    for (; elapsed < 50000000; pairs++, elapsed = tmk_monotonic_ns() - start) {
        begin(actor, FIRST + pairs % 1000);
        board->traffic[0]++;
        pass_ms(50e-6);
        end(actor);
    }
    pass_ms(QUIET_MS);
    end(actor);
    CHECK_EQUAL(evaluate(actor, actor->sums[0]).value, pairs);
    /* Readings cost a microsecond at least, and may take 1% of the time at most. */
    CHECK_BETWEEN(board->samples, 2, 48 + (double)elapsed / 120000);
}

static void one_instant(struct actor *actor)
{
    uint64_t now = tmk_clock_now();
    actor->part.read(actor->part.state, now, FIRST, actor->begun[0]);
    memcpy(actor->words, actor->begun[0], sizeof actor->words);
    actor->part.read(actor->part.state, now + 1, TMK_PLACE_OUTSIDE, actor->words);
    for (int i = 0; i < WIDTH; i++)
        actor->sums[0][i] = actor->words[i] - actor->begun[0][i];
}

static void one_call_without_readings(struct actor *actor)
{
    all_in_one_region(actor);
    board->is_deaf = true;
    all_in_one_region(actor);
    board->is_deaf = false;
}

static void test_short_regions(void)
{
    stage((struct play){many_short_regions, .actors = 1});
    CHECK_EQUAL(row(0, 0).doubts, 0);
    stage((struct play){one_call_without_readings, .actors = 1});
    CHECK(row(0, 0).doubts & TMK_DOUBT_UNRESOLVED);
    stage((struct play){one_instant, .actors = 1});
    CHECK_EQUAL(row(0, 0).doubts, TMK_DOUBT_UNRESOLVED);
}

static void wander(struct actor *actor)
{
    uint64_t seed = actor->rank + 1;
    begin(actor, OUTER);
    meet(actor);
    for (int step = 0; step < 20000; step++) {
        uint32_t choice = next_random(&seed);
        board->traffic[choice >> 8 & 1] += 1000;
        actor->misses += 600;
        pass_ms(0.0002);
        if (choice % 16 == 0)
            set_waiting(actor, choice & 16);
        else if (choice % 1024 == 1)
            pass_ms(0.1), sleep_ms(0.1);
        else if (actor->depth < DEEPEST && (actor->depth == 1 || choice & 1))
            begin(actor, actor->places[actor->depth] * 31 + 1 + (choice >> 16) % 3);
        else
            end(actor);
    }
    while (actor->depth > 1)
        end(actor);
    work(actor, 0, 0);
    end(actor);
}

static void test_random_walks(void)
{
    for (int i = 0; i < 4; i++) {
        stage((struct play){wander, 4, .as_threads = i & 1, .follows_core = i & 2,
                            .cpus = {SOCKET_0, SOCKET_1, BOTH_SOCKETS, 0x1}});
        double expected = 4 * 20000 * 1000, rounding = play.follows_core ? 16 : 0;
        CHECK_BETWEEN(board->total, expected - rounding, expected + rounding);
        CHECK_BETWEEN(row(0, 0).value, row(1, 0).value, expected + rounding);
        CHECK_BETWEEN(row(0, 0).value, 0.99 * expected, expected + rounding);
    }
}

static int fate;

/* Dies or stops in its region: between markers, or else while it holds the ledger's lock. */
static void run_victim(int rank)
{
    join();
    struct actor *actor = enter_stage(rank);
    begin(actor, FIRST);
    await(&board->arrivals, 1);
    pass_ms(QUIET_MS);
    if (fate == SIGTERM)
        raise(SIGKILL);
    board->signal_at_next_sample = fate;
    end(actor);
    FAIL("the victim lives");
}

static void run_survivor(int rank)
{
    join();
    struct actor *actor = enter_stage(rank);
    board->arrivals = 1;
    await(&board->arrivals, 2);
    pass_ms(QUIET_MS * 4);
    begin(actor, FIRST);
    board->traffic[0] += WORK;
    pass_ms(QUIET_MS);
    end(actor);
    leave_stage(actor);
    tmk_sharing_leave(sharing);
}

static struct tmk_figure survive(int signal)
{
    fate = signal;
    set_stage((struct play){.actors = 2});
    pid_t victim = start_rank(signal, 0, run_victim),
          survivor = start_rank(signal, 1, run_survivor);
    int status;
    CHECK(waitpid(victim, &status, WUNTRACED) == victim && !WIFEXITED(status));
    if (signal == SIGSTOP) /* so that the survivor's patience runs out */
        board->ns_per_look = 100000;
    board->arrivals = 2;
    finish_rank(survivor);
    if (signal == SIGSTOP)
        kill_rank(victim);
    return row(0, 1);
}

static void test_deaths(void)
{
    struct tmk_figure figure = survive(SIGTERM);
    CHECK(figure.value == WORK && !shared(figure) && board->finishes == 1);
    figure = survive(SIGKILL);
    CHECK(figure.value == WORK && figure.doubts & TMK_DOUBT_INCOMPLETE);
    CHECK(survive(SIGSTOP).doubts & TMK_DOUBT_UNRESOLVED);
}

/* The second rank opens its counters after traffic that no marker has seen yet. */
static void join_late(int rank)
{
    await(&board->arrivals, rank);
    join();
    struct actor *actor = enter_stage(rank);
    pass_ms(QUIET_MS);
    board->traffic[0] += rank ? 0 : WORK;
    pass_ms(QUIET_MS);
    meet_in_mpi(actor);
    for (int round = 0; round < 4; round++) {
        set_waiting(actor, true);
        work(actor, 0, 0);
        meet(actor);
    }
    only_the_last_enters(actor);
    meet_in_mpi(actor);
    leave_stage(actor);
    tmk_sharing_leave(sharing);
}

static void test_private_counters(void)
{
    set_stage((struct play){.actors = 2, .private_counters = true});
    run_ranks(2, join_late);
    CHECK_EQUAL(row(0, 1).value, WORK);
    CHECK_EQUAL(board->total, 2 * WORK);
}

static void test_scaling(void)
{
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        uint64_t count = (uint64_t)next_random(&seed) << i % 20;
        uint64_t denominator = ((uint64_t)next_random(&seed) + 1) << i % 30;
        uint64_t numerator = denominator + denominator / (next_random(&seed) % 100 + 1);
        double exact = (double)count * (double)numerator / (double)denominator;
        CHECK_BETWEEN(tmk_scale(count, numerator, denominator), exact * (1 - 1e-8) - 1,
                      exact * (1 + 1e-8));
    }
}

int main(void)
{
    test_conservation();
    test_rivals();
    test_early_reports();
    test_sockets();
    test_scaling();
    test_short_regions();
    test_random_walks();
    test_deaths();
    test_private_counters();
    return 0;
}
