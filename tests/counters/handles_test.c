/* Counters by handle, through the public header. */
#include "tests/check.h"
#include "tests/cpus.h"
#include "tests/pages.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <tallymark_counters.h>

enum { PAGES = 4000, STRAYS = PAGES * 3 / 4 }; /* a sanitizer's shadow memory faults too */

static double first_value(int counter)
{
    struct tallymark_count count;
    CHECK(tallymark_counter_read(counter, &count, 1) >= 1);
    return count.value;
}

#define CHECK_PAGES(counter, times)                                                                \
    CHECK_BETWEEN(first_value(counter), (times) * PAGES, (times) * PAGES + STRAYS)

static void intervals_add_up(int counter)
{
    struct tallymark_count counts[3];
    touch_pages(PAGES);
    CHECK_EQUAL(first_value(counter), 0);
    for (int round = 1; round <= 2; round++) {
        CHECK_EQUAL(tallymark_counter_start(counter), 0);
        touch_pages(PAGES);
        CHECK_EQUAL(tallymark_counter_start(counter), 0);
        CHECK_PAGES(counter, round);
        CHECK_EQUAL(tallymark_counter_stop(counter), 0);
        touch_pages(PAGES);
        CHECK_PAGES(counter, round);
    }
    CHECK_EQUAL(tallymark_counter_read(counter, nullptr, 0), 2);
    CHECK_EQUAL(tallymark_counter_read(counter, counts, 3), 2);
    CHECK(!strcmp(counts[1].name, "task-clock") && !strcmp(counts[1].unit, "ns"));
    CHECK(counts[1].value > 0 && counts[1].coverage == 1 && !counts[1].marks && !counts[1].reason);
    CHECK_EQUAL(tallymark_counter_reset(counter), 0);
    CHECK_EQUAL(first_value(counter), 0);
}

static pthread_barrier_t step;
static int worker_id;

static void *worker(void *main_counter)
{
    worker_id = gettid();
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    touch_pages(3 * PAGES);
    CHECK_PAGES(*(int *)main_counter, 1);
    return nullptr;
}

static void threads_read_each_other(int own)
{
    pthread_t thread;
    pthread_barrier_init(&step, nullptr, 2);
    CHECK(pthread_create(&thread, nullptr, worker, &own) == 0);
    pthread_barrier_wait(&step);
    int other = tallymark_counter_open("page-faults", TALLYMARK_THREAD, worker_id);
    CHECK(tallymark_counter_start(other) == 0 && tallymark_counter_start(own) == 0);
    touch_pages(PAGES);
    pthread_barrier_wait(&step);
    pthread_join(thread, nullptr);
    CHECK_PAGES(other, 3);
    CHECK_EQUAL(tallymark_counter_free(other), 0);
}

static void a_child_inherits_none(int counter)
{
    int status;
    if (fork() == 0) {
        CHECK_EQUAL(tallymark_counter_stop(counter), TALLYMARK_ERROR_ARGUMENT);
        _exit(tallymark_counter_open("page-faults", TALLYMARK_THREAD, 0) < 0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    tallymark_counter_reset(counter);
    touch_pages(PAGES);
    CHECK_PAGES(counter, 1);
}

static void cpus_count_or_say_why_not(void)
{
    int cpu = sched_getcpu();
    run_on(cpu);
    int one = tallymark_counter_open("page-faults", TALLYMARK_CPU, cpu);
    if (one < 0) {
        CHECK_CONTAINS(tallymark_counter_error(), "perf_event_paranoid=0");
        return;
    }
    int all = tallymark_counter_open("page-faults", TALLYMARK_ALL_CPUS, -1);
    CHECK(tallymark_counter_start(all) == 0 && tallymark_counter_start(one) == 0);
    touch_pages(PAGES);
    CHECK(tallymark_counter_stop(one) == 0 && tallymark_counter_stop(all) == 0);
    CHECK_BETWEEN(first_value(one), PAGES, first_value(all));
    CHECK(tallymark_counter_free(one) == 0 && tallymark_counter_free(all) == 0);
    CHECK_EQUAL(tallymark_counter_open("faults", TALLYMARK_CPU, INT32_MAX),
                TALLYMARK_ERROR_NOT_MEASURED);
}

static void mistakes_are_named(int freed)
{
    errno = EDOM;
    CHECK_EQUAL(tallymark_counter_open("faults,task-clok", TALLYMARK_THREAD, 0),
                TALLYMARK_ERROR_NOT_MEASURED);
    CHECK_EQUAL(errno, EDOM);
    CHECK_CONTAINS(tallymark_counter_error(), "nearest name is task-clock");
    CHECK_EQUAL(tallymark_counter_open(nullptr, TALLYMARK_THREAD, 0), TALLYMARK_ERROR_ARGUMENT);
    CHECK_EQUAL(tallymark_counter_open("none", TALLYMARK_THREAD, 0), TALLYMARK_ERROR_ARGUMENT);
    CHECK_EQUAL(tallymark_counter_open("faults", TALLYMARK_CPU, -1), TALLYMARK_ERROR_ARGUMENT);
    int successor = tallymark_counter_open("faults", TALLYMARK_THREAD, 0);
    CHECK_EQUAL(tallymark_counter_start(freed), TALLYMARK_ERROR_ARGUMENT);
    CHECK_EQUAL(tallymark_counter_read(successor, nullptr, 1), TALLYMARK_ERROR_ARGUMENT);
    CHECK_EQUAL(tallymark_counter_free(successor), 0);
    CHECK_EQUAL(tallymark_counter_free(successor), TALLYMARK_ERROR_ARGUMENT);
}

int main(void)
{
    int counter = tallymark_counter_open("page-faults,task-clock", TALLYMARK_THREAD, 0);
    if (counter < 0)
        SKIP(tallymark_counter_error());
    intervals_add_up(counter);
    threads_read_each_other(counter);
    a_child_inherits_none(counter);
    CHECK_EQUAL(tallymark_counter_free(counter), 0);
    mistakes_are_named(counter);
    cpus_count_or_say_why_not();
    return 0;
}
