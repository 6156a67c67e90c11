/* What the component's tests share. They count page faults, which are exact on every machine. */
#ifndef TALLYMARK_TEST_H
#define TALLYMARK_TEST_H

#include "papi.h"
#include "papi_test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FAULTS "tallymark:::PAGE_FAULTS"
#define CLOCK "tallymark:::TASK_CLOCK"
#define MAJOR_FAULTS "tallymark:::MAJOR_FAULTS"

/* Faults of the test's own code and stack, on top of the pages it touches. */
enum { STRAY_FAULTS = 40 };

static inline void expect_range(const char *file, int line, const char *what, long long found,
                                long long low, long long high)
{
    if (found >= low && found <= high)
        return;
    fprintf(stderr, "%s is %lld, not %lld to %lld\n", what, found, low, high);
    test_fail(file, line, what, 1);
}

#define EXPECT_RANGE(value, low, high) expect_range(__FILE__, __LINE__, #value, value, low, high)
#define EXPECT(value, wanted) EXPECT_RANGE(value, wanted, wanted)
#define EXPECT_FAULTS(value, pages) EXPECT_RANGE(value, pages, (pages) + STRAY_FAULTS)
#define OK(call) EXPECT(call, PAPI_OK)

static inline char *fresh_pages(long count)
{
    size_t size = (size_t)count * (size_t)getpagesize();
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(pages != MAP_FAILED, 1);
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

static inline void touch_pages(long count)
{
    volatile char *pages = fresh_pages(count);
    for (long page = 0; page < count; page++)
        pages[page * getpagesize()] = 1;
    munmap((void *)pages, (size_t)count * (size_t)getpagesize());
}

/* Initialises PAPI and returns the component's index. */
static inline int start_papi(void)
{
    /* In PAPI 7.0 it writes to freed memory during a second initialisation, on some Intel CPUs. */
    PAPI_disable_component_by_name("perf_event_uncore");
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    int index = PAPI_get_component_index("tallymark");
    if (index < 0)
        test_skip(__FILE__, __LINE__, "the tallymark component is not built in", 0);
    const PAPI_component_info_t *info = PAPI_get_component_info(index);
    if (info->disabled)
        test_skip(__FILE__, __LINE__, info->disabled_reason, 0);
    return index;
}

static inline int set_of(const char *event)
{
    int set = PAPI_NULL;
    OK(PAPI_create_eventset(&set));
    OK(PAPI_add_named_event(set, event));
    return set;
}

static inline void destroy(int set)
{
    OK(PAPI_cleanup_eventset(set));
    OK(PAPI_destroy_eventset(&set));
}

/* Runs the set over `pages` faults, and returns its first event's count. */
static inline long long count_over(int set, long pages)
{
    long long values[8];
    OK(PAPI_start(set));
    touch_pages(pages);
    OK(PAPI_stop(set, values));
    return values[0];
}

#endif
