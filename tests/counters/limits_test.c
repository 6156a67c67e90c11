/* Many threads against the limits on descriptors and locked memory, on the real kernel. */
#include "component/perf/names.h"
#include "component/perf/open.h"
#include "tests/counters/counting.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum { THREADS = 256, DESCRIPTORS = 1024, EVENTS = 8, PAGES = 20 };

static const char eight_events[] = "task-clock,page-faults,minor-faults,major-faults,cs,migrations,"
                                   "alignment-faults,emulation-faults";
static struct tmk_plan *plan;
static pthread_barrier_t step;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static atomic_int whole;

static void *count_a_little(void *unused)
{
    /* In turn: threads that open at once share the last descriptors as the scheduler pleases. */
    pthread_mutex_lock(&turn);
    struct tmk_meter *meter = tmk_meter_open(plan, self);
    pthread_mutex_unlock(&turn);
    bool lacks = false;
    CHECK(meter);
    touch_pages(PAGES);
    lap(meter);
    for (size_t i = 0; i < tmk_plan_metric_count(plan); i++) {
        const char *name = tmk_plan_metric(plan, i)->name, *reason = reason_of(meter, name);
        if (reason)
            CHECK_CONTAINS(reason, "ulimit -n");
        else if (!strcmp(name, "page-faults"))
            CHECK_BETWEEN(value_of(meter, name), PAGES, WITH_SHADOW(2 * PAGES));
        lacks = lacks || (reason && strcmp(name, "cs") != 0);
    }
    whole += !lacks;
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    tmk_meter_close(meter, false);
    return unused;
}

/* Returns how many files the program could still open while every thread was counting. */
static int run_threads(void)
{
    pthread_t threads[THREADS];
    int files[DESCRIPTORS], opened = 0;
    struct rlimit limit = {DESCRIPTORS, DESCRIPTORS};
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    int before = open_descriptors();
    plan = tmk_plan_new(eight_events, TMK_PLAN_TOTALS, nullptr, nullptr);
    pthread_barrier_init(&step, nullptr, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], nullptr, count_a_little, nullptr) == 0);
    pthread_barrier_wait(&step);
    while ((files[opened] = open("/dev/null", O_RDONLY)) >= 0)
        opened++;
    for (int i = 0; i < opened; i++)
        close(files[i]);
    pthread_barrier_wait(&step);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], nullptr);
    CHECK_EQUAL(open_descriptors(), before);
    return opened;
}

/* With its pages mapped, a thread holds one descriptor for all eight events. */
static void pages_stand_in_for_descriptors(void)
{
    CHECK(run_threads() >= DESCRIPTORS - THREADS - 32);
    CHECK_EQUAL(whole, THREADS);
}

static void without_locked_memory(void)
{
    struct rlimit none = {0, 0};
    struct tmk_perf_event event;
    char reason[TMK_REASON_SIZE];
    CHECK(setrlimit(RLIMIT_MEMLOCK, &none) == 0 && drop_privileges());
    CHECK(tmk_perf_encode("major-faults", &event, reason) == TMK_CLAIM_TAKEN);
    if (!tmk_perf_try(event.attr, 0, -1, reason))
        return;
    /* Uses up the user's own allowance, which grows with the number of CPUs. */
    for (size_t pages = 1024, mapped = 0; mapped < 1000;) {
        int fd = (int)syscall(SYS_perf_event_open, &event.attr, 0, -1, -1, 0);
        bool got = tmk_perf_map(fd, pages) != nullptr;
        close(fd);
        if (!got && pages == 0)
            break;
        mapped += got;
        pages /= got ? 1 : 2;
    }
    CHECK(run_threads() >= DESCRIPTORS / 2 - 32);
    CHECK(whole * EVENTS >= DESCRIPTORS / 2 && whole < THREADS);
}

static void a_crowded_program_keeps_its_last_descriptors(void)
{
    struct rlimit limit = {64, 64};
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    while (open("/dev/null", O_RDONLY) < 56)
        ;
    struct tmk_meter *meter = start_meter("task-clock", self);
    CHECK_CONTAINS(reason_of(meter, "task-clock"), "the limit is 64");
    CHECK(open("/dev/null", O_RDONLY) == 57);
}

static void descriptors_close_on_exec(void)
{
    int next = open("/dev/null", O_RDONLY);
    close(next);
    start_meter("task-clock", self);
    CHECK_EQUAL(fcntl(next, F_GETFD), FD_CLOEXEC);
}

static void probe_privileges(void) { _exit(drop_privileges() ? 0 : 1); }

int main(void)
{
    long paranoid;
    int status;
    need_event("task-clock");
    in_child(a_crowded_program_keeps_its_last_descriptors);
    in_child(descriptors_close_on_exec);
    if (fork() == 0)
        probe_privileges();
    if (wait(&status) < 0 || status != 0)
        SKIP("an ordinary user's locked memory is shared with the other tests; run this as root");
    in_child(pages_stand_in_for_descriptors);
    if (tmk_read_number(&paranoid, "/proc/sys/kernel/perf_event_paranoid") && paranoid >= 0)
        in_child(without_locked_memory);
    return 0;
}
