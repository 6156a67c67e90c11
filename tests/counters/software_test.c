/* Software events and breakpoints on the real kernel, for every kind of target. */
#include "component/clock.h"
#include "component/text.h"
#include "tests/counters/counting.h"
#include "tests/cpus.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

static long switches_so_far(void)
{
    struct rusage usage;
    CHECK(getrusage(RUSAGE_THREAD, &usage) == 0);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

static void faults_are_exact(void)
{
    struct tmk_meter *meter = start_meter("page-faults,minor-faults,major-faults", self);
    /* The ring holds 512 records, so the longer runs go round it. */
    for (long pages = 1; pages <= 10000; pages *= 10) {
        double fewest = 1e9;
        for (int attempt = 0; attempt < 3; attempt++) {
            restart(meter);
            touch_pages(pages);
            lap(meter);
            CHECK(value_of(meter, "page-faults") >= (double)pages);
            if (value_of(meter, "minor-faults") < fewest)
                fewest = value_of(meter, "minor-faults");
        }
        CHECK_BETWEEN(fewest, pages, WITH_SHADOW(pages));
    }
    free_meter(meter);
}

static void the_clock_leaves_sleep_out(void)
{
    struct tmk_meter *meter = start_meter("task-clock", self);
    double start = clock_ns(CLOCK_MONOTONIC);
    restart(meter);
    for (int round = 0; round < 4; round++) {
        for (int slice = 0; slice < 50; slice++) {
            spin(1e5);
            lap(meter);
        }
        usleep(20000);
    }
    lap(meter);
    CHECK_BETWEEN(value_of(meter, "task-clock"), 19.5e6, clock_ns(CLOCK_MONOTONIC) - start - 60e6);
    free_meter(meter);
}

/* Returns whether the thread had to leave the one CPU that it was bound to. */
static bool move_to_next_cpu(const cpu_set_t *allowed)
{
    int here = sched_getcpu(), next = here;
    do
        next = (next + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(next, allowed));
    run_on(next);
    usleep(100);
    return next != here;
}

static void switches_and_migrations_are_counted(void)
{
    struct tmk_meter *meter = start_meter("cs,migrations", self);
    cpu_set_t allowed;
    int moves = 0;
    if (reason_of(meter, "cs") && access("/proc/self/sched", R_OK) != 0) {
        CHECK_CONTAINS(reason_of(meter, "cs"), "perf_event_paranoid=1");
        free_meter(meter);
        return;
    }
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    run_on(sched_getcpu()); /* or the scheduler would add moves of its own */
    long outer = switches_so_far();
    restart(meter);
    long inner = switches_so_far();
    for (int round = 0; round < 10; round++)
        moves += move_to_next_cpu(&allowed);
    inner = switches_so_far() - inner;
    lap(meter);
    CHECK_BETWEEN(value_of(meter, "cs"), inner, switches_so_far() - outer);
    CHECK_EQUAL(value_of(meter, "migrations"), moves);
    CHECK(sched_setaffinity(0, sizeof allowed, &allowed) == 0);
    free_meter(meter);
}

static long reads_so_far(void)
{
    char text[512];
    if (!tmk_read_text(text, sizeof text, "/proc/thread-self/io"))
        return 0;
    return strtol(strstr(text, "syscr:") + strlen("syscr:"), nullptr, 10);
}

static void only_a_switch_costs_a_system_call(void)
{
    struct tmk_meter *meter = start_meter("task-clock,page-faults,cs,migrations", self);
    long switches = switches_so_far(), reads = reads_so_far();
    errno = EDOM;
    for (int i = 0; i < 100000; i++)
        lap(meter);
    CHECK_EQUAL(errno, EDOM);
    reads = reads_so_far() - reads;
    CHECK_BETWEEN(reads, 0, 2 * (switches_so_far() - switches) + 12);
    free_meter(meter);
}

struct race {
    struct tmk_meter *meter;
    _Atomic uint64_t latest_clock;
    atomic_bool over;
};

static void *peek_until_over(void *opaque)
{
    struct race *race = opaque;
    uint64_t words[2] = {}, before[2] = {};
    while (!race->over) {
        uint64_t floor = race->latest_clock;
        tmk_reader_peek(race->meter->reader, words);
        CHECK(words[0] >= floor && words[0] >= before[0] && words[1] >= before[1]);
        memcpy(before, words, sizeof words);
    }
    return nullptr;
}

static void no_reading_ever_decreases(void)
{
    struct race race = {.meter = start_meter("task-clock,page-faults", self)};
    uint64_t words[2] = {};
    pthread_t peeker;
    CHECK_EQUAL(tmk_plan_width(race.meter->plan), 2);
    CHECK(pthread_create(&peeker, nullptr, peek_until_over, &race) == 0);
    for (int i = 0; i < 200000; i++) {
        tmk_reader_read(race.meter->reader, tmk_clock_now(), TMK_PLACE_OUTSIDE, words);
        CHECK(words[0] >= race.latest_clock);
        race.latest_clock = words[0];
        if (i % 5000 == 0)
            usleep(10);
    }
    race.over = true;
    pthread_join(peeker, nullptr);
    free_meter(race.meter);
}

static void breakpoints_count_writes(void)
{
    static volatile int watched;
    char event[64], events[96];
    snprintf(event, sizeof event, "mem:%p/4:w", (void *)&watched);
    snprintf(events, sizeof events, "%s,page-faults", event);
    struct tmk_meter *meter = start_meter(events, self);
    CHECK_EQUAL(tmk_plan_metric_count(meter->plan), 2);
    for (int i = 0; i < 321; i++)
        watched = i;
    lap(meter);
    if (access("/sys/bus/event_source/devices/breakpoint", F_OK) == 0)
        CHECK_EQUAL(value_of(meter, event), 321);
    free_meter(meter);
}

/* The child waits, touches pages, and then runs a program whose own child touches half as many. */
static void other_processes_are_counted(char *program)
{
    int gate[2];
    char byte;
    CHECK(pipe(gate) == 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK(read(gate[0], &byte, 1) == 1);
        touch_pages(20000);
        execl(program, program, "descendant", (char *)nullptr);
        _exit(1);
    }
    struct tmk_meter *task = start_meter("faults", (struct tmk_target){TMK_TARGET_TASK, child, 0});
    struct tmk_meter *family =
        start_meter("faults,task-clock", (struct tmk_target){TMK_TARGET_FAMILY, child, 0});
    CHECK(write(gate[1], "", 1) == 1);
    await_success(child);
    lap(task);
    lap(family);
    CHECK_BETWEEN(value_of(task, "faults"), 20000, WITH_SHADOW(29999));
    CHECK_BETWEEN(value_of(family, "faults"), 10000, WITH_SHADOW(19999));
    free_meter(task);
    free_meter(family);

    task = start_meter("faults", (struct tmk_target){TMK_TARGET_TASK, child, 0});
    CHECK_CONTAINS(reason_of(task, "faults"), "no such thread");
    free_meter(task);
}

static void touch_as_descendant(void) { touch_pages(10000); }

static void whole_cpus_are_counted_or_refused(void)
{
    double start = clock_ns(CLOCK_MONOTONIC), cpus = (double)sysconf(_SC_NPROCESSORS_ONLN);
    struct tmk_meter *all =
        start_meter("faults,cpu-clock", (struct tmk_target){.kind = TMK_TARGET_ALL_CPUS});
    touch_pages(1000);
    usleep(10000);
    lap(all);
    if (reason_of(all, "faults")) {
        CHECK_CONTAINS(reason_of(all, "faults"), "perf_event_paranoid=0");
    } else {
        CHECK(value_of(all, "faults") >= 1000);
        CHECK_BETWEEN(value_of(all, "cpu-clock"), cpus * 1e7,
                      1.01 * cpus * (clock_ns(CLOCK_MONOTONIC) - start));
    }
    free_meter(all);
}

static void as_an_ordinary_user(void)
{
    long paranoid;
    if (!drop_privileges() || !tmk_read_number(&paranoid, "/proc/sys/kernel/perf_event_paranoid") ||
        paranoid > 2)
        return;
    faults_are_exact();
    switches_and_migrations_are_counted();
    only_a_switch_costs_a_system_call();
    whole_cpus_are_counted_or_refused();
}

/* As a daemon does: it closes every descriptor, and its next file takes the counter's number. */
static void a_reused_descriptor_is_left_alone(void)
{
    int ends[2];
    char bytes[64] = "the program's own data";
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    struct tmk_meter *meter = start_meter("task-clock", self);
    CHECK(close(3) == 0 && pipe2(ends, O_NONBLOCK) == 0 && ends[0] == 3);
    CHECK(write(ends[1], bytes, sizeof bytes) == sizeof bytes);
    usleep(1000);
    lap(meter);
    CHECK(tmk_meter_figure(meter, "task-clock", nullptr).doubts & TMK_DOUBT_INCOMPLETE);
    free_meter(meter);
    CHECK_EQUAL(read(ends[0], bytes, sizeof bytes), sizeof bytes);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        in_child(touch_as_descendant);
        return 0;
    }
    need_event("task-clock");
    int descriptors = open_descriptors();
    faults_are_exact();
    the_clock_leaves_sleep_out();
    switches_and_migrations_are_counted();
    only_a_switch_costs_a_system_call();
    no_reading_ever_decreases();
    breakpoints_count_writes();
    whole_cpus_are_counted_or_refused();
    CHECK_EQUAL(open_descriptors(), descriptors);
    other_processes_are_counted(argv[0]);
    in_child(as_an_ordinary_user);
    in_child(a_reused_descriptor_is_left_alone);
    return 0;
}
