/* Programs whose samples are known beforehand.      Usage: sampled SCENARIO */
#include "tests/counters/counting.h"
#include "tests/rigs/node/sim.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <tallymark.h>
#include <time.h>
#include <unistd.h>

#define KEPT [[gnu::noinline, gnu::no_sanitize("address", "undefined")]] static

static size_t page_size;

static char *map_pages(size_t pages)
{
    char *start = mmap(nullptr, pages * page_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED);
    madvise(start, pages * page_size, MADV_NOHUGEPAGE);
    return start;
}

KEPT void touch(volatile char *start, size_t pages)
{
    for (size_t page = 0; page < pages; page++)
        start[page * page_size] = 1; /* the line that touches */
}

static void touch_in(const char *region, char *start, size_t pages)
{
    tallymark_begin(region);
    touch(start, pages);
    tallymark_end(region);
}

KEPT void count_up(void)
{
    for (volatile int i = 0; i < 400000; i++)
        ;
}

KEPT void count_down(void)
{
    for (volatile int i = 400000; i > 0; i--)
        ;
}

static void spin_in(const char *region, void (*loop)(void), double seconds)
{
    tallymark_begin(region);
    double end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + seconds * 1e9;
    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
        loop();
    tallymark_end(region);
}

/* A signal would end the sleep early. */
static void time_spent(void)
{
    for (int round = 0; round < 10; round++) {
        spin_in("up", count_up, 0.015);
        spin_in("down", count_down, 0.005);
    }
    tallymark_begin("asleep");
    CHECK_EQUAL(usleep(30000), 0);
    tallymark_end("asleep");
}

static void arrays(void)
{
    enum { PAGES = 1000 };
    char *a = map_pages(2 * PAGES), *b = a + PAGES * page_size, *unnamed = map_pages(PAGES);
    CHECK_EQUAL(tallymark_name_array("a", a, PAGES * page_size), 0);
    CHECK_EQUAL(tallymark_name_array("b, \"the\" <second>", b, PAGES * page_size), 0);
    /* One fault in each visit, so that a sample charged a moment late lands in the wrong region. */
    for (size_t page = 0; page < PAGES; page++) {
        touch_in("first", a + page * page_size, 1);
        touch_in("second", b + page * page_size, 1);
    }

    madvise(a, PAGES * page_size, MADV_DONTNEED);
    tallymark_begin("renamed");
    touch(a, 100);
    tallymark_name_array("middle", a, 300 * page_size);
    tallymark_name_array(nullptr, a + 300 * page_size, 50 * page_size);
    touch(a + 100 * page_size, 300);
    tallymark_end("renamed");

    touch_in("unnamed", unnamed, PAGES);
    int fd = open("field.dat", O_RDWR | O_CREAT, 0600);
    CHECK(fd >= 0 && ftruncate(fd, (off_t)(20 * page_size)) == 0);
    touch_in("file", mmap(nullptr, 20 * page_size, PROT_WRITE, MAP_PRIVATE, fd, 0), 20);

    errno = EDOM;
    CHECK_EQUAL(tallymark_name_array("null", nullptr, 8), TALLYMARK_ERROR_ARGUMENT);
    CHECK_EQUAL(tallymark_name_array("wraps", a, SIZE_MAX), TALLYMARK_ERROR_ARGUMENT);
    CHECK_EQUAL(tallymark_name_array("empty", a, 0), 0);
    CHECK_EQUAL(errno, EDOM);
}

static void *touch_one(void *page)
{
    touch_in("short-lived", page, 1);
    return nullptr;
}

static void threads(void)
{
    enum { TEAM = 3, PAGES = 500, SHORT_LIVED = 200 };
    char *grid = map_pages(TEAM * PAGES + SHORT_LIVED);
    tallymark_name_array("grid", grid, (TEAM * PAGES + SHORT_LIVED) * page_size);
    tallymark_begin("team");
#pragma omp parallel for num_threads(TEAM)
    for (int part = 0; part < TEAM; part++)
        touch(grid + part * PAGES * page_size, PAGES);
    tallymark_end("team");

    int before = open_descriptors(), status;
    for (int i = 0; i < SHORT_LIVED; i++) {
        pthread_t thread;
        CHECK(!pthread_create(&thread, nullptr, touch_one, grid + (TEAM * PAGES + i) * page_size));
        pthread_join(thread, nullptr);
    }
    CHECK_BETWEEN(open_descriptors(), before - 1,
                  before + 1); /* the collector may be reading maps */

    tallymark_begin("fork");
    if (fork() == 0) {
        CHECK_EQUAL(tallymark_name_array("child", grid, page_size), 0);
        touch_in("child", grid, PAGES);
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    tallymark_end("fork");
}

/* Stands in for the C library's, so that the collector can be waited for, or kept from its work. */
static bool collector_stalls;
static atomic_int passes_begun, passes_done;
static atomic_bool collector_has_stalled;
[[gnu::visibility("default")]] int epoll_wait(int fd, struct epoll_event *events, int count,
                                              int timeout)
{
    passes_done = passes_begun;
    if (collector_stalls) {
        collector_has_stalled = true;
        return pause();
    }
    int ready = epoll_pwait(fd, events, count, timeout, nullptr);
    passes_begun++;
    return ready;
}

/* Far more samples than a ring holds, in memory that must not grow. The collector works meanwhile,
 * and is never more than two batches behind. */
static void flood(void)
{
    enum { PAGES = 1000, ROUNDS = 100, BATCH = 4 };
    char *pages = map_pages(PAGES);
    struct rusage early = {}, late;
    tallymark_name_array("pages", pages, PAGES * page_size);
    for (int round = 0, passes = 0; round < ROUNDS; round++) {
        touch_in("flood", pages, PAGES);
        madvise(pages, PAGES * page_size, MADV_DONTNEED);
        if (round % BATCH == BATCH - 1 && !collector_stalls) {
            while (passes_done <= passes)
                usleep(100);
            passes = passes_begun;
        }
        if (round == ROUNDS / 5)
            getrusage(RUSAGE_SELF, &early);
    }
    getrusage(RUSAGE_SELF, &late);
    CHECK_BETWEEN(late.ru_maxrss - early.ru_maxrss, -1e9, 1024);
}

static void stalled(void)
{
    collector_stalls = true;
    flood();
}

/* The program's files take the numbers of tallymark's descriptors, and must be left alone. */
static void *reuse_descriptors(void *unused)
{
    touch_in("before", map_pages(10), 10);
    while (!collector_has_stalled)
        usleep(100);
    for (int fd = 3; fd < 20; fd++) {
        close(fd);
        CHECK_EQUAL(open("/proc/self/exe", O_RDONLY), fd);
    }
    char *pages = map_pages(10);
    tallymark_name_array("pages", pages, 10 * page_size);
    touch_in("after", pages, 10);
    return unused;
}

static void closing(void)
{
    pthread_t thread;
    collector_stalls = true; /* or it might be opening a file itself */
    CHECK(pthread_create(&thread, nullptr, reuse_descriptors, nullptr) == 0);
    pthread_join(thread, nullptr);
    CHECK_EQUAL(tallymark_report(nullptr), 0);
    for (int fd = 3; fd < 20; fd++)
        CHECK_EQUAL(lseek(fd, 0, SEEK_CUR), 0);
}

static void main_exits_first(void)
{
    touch_in("main", map_pages(1), 1);
    pthread_exit(nullptr);
}

/* From here on, the simulated node's hardware picks the samples. */
static double near_array[64], far_array[64];

static void pick(int times, struct sim_access access)
{
    const struct sim_node *node = sim_node();
    while (times-- > 0)
        node->access(&access);
}

static void precise(void)
{
    tallymark_name_array("near", near_array, sizeof near_array);
    tallymark_name_array("far", far_array, sizeof far_array);
    for (int cpu = 0; cpu < 4; cpu += 3) {
        sim_node()->migrate(cpu);
        tallymark_begin("gather");
        pick(30, (struct sim_access){(void *)count_up, far_array, false, true, 400});
        pick(10, (struct sim_access){(void *)count_up, far_array + 63, false, true, 200});
        pick(5, (struct sim_access){(void *)count_down, near_array, false, true, 100});
        /* No slow loads: a quick one, a store, and arithmetic. */
        pick(7, (struct sim_access){(void *)count_down, near_array, false, false, 5});
        pick(7, (struct sim_access){(void *)count_down, near_array, true, true, 300});
        pick(7, (struct sim_access){(void *)count_down, nullptr, false, false, 0});
        tallymark_end("gather");
    }
}

/* What an older kernel makes of every IBS sample. */
static void undescribed(void)
{
    tallymark_begin("gather");
    pick(10, (struct sim_access){.instruction = (void *)count_up});
    tallymark_end("gather");
}

/* More distinct instructions than are kept, as fast as they can be written. */
static void scatter(void)
{
    const struct sim_node *node = sim_node();
    tallymark_begin("scatter");
    for (uintptr_t i = 0; i < 130000; i++) {
        if (i % 1000 == 0)
            tallymark_name_array("far", far_array, sizeof far_array); /* empties the ring */
        node->access(&(struct sim_access){(void *)(4096 + i), far_array, false, true, 100});
    }
    tallymark_end("scatter");
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"time", time_spent},       {"arrays", arrays},
                     {"threads", threads},       {"flood", flood},
                     {"exit", main_exits_first}, {"precise", precise},
                     {"scatter", scatter},       {"stalled", stalled},
                     {"closing", closing},       {"undescribed", undescribed}};
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    FAIL("usage: sampled SCENARIO");
}
