/* What threads cost the markers, and what the markers cost an OpenMP team. */
#include "tests/bench/measure.h"
#include "tests/check.h"

#include <dlfcn.h>
#include <omp.h>
#include <tallymark.h>

typedef void parallel_fn(void (*body)(void *), void *data, unsigned threads, unsigned flags);
parallel_fn GOMP_parallel;

static void pairs(long count)
{
    while (count--) {
        tallymark_begin("stencil");
        tallymark_end("stencil");
    }
}

/* The other thread is busy either way, so that only tallymark's sharing shows. */
static void beside(long count, void *other_marks)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0 || other_marks)
        pairs(count);
    else
        bench_floor(count, nullptr);
}

static void touch(void *data) { (void)*(volatile long *)data; }

static void teams(long count, void *parallel)
{
    tallymark_begin("teams");
    for (long left = count; left; left--)
        ((parallel_fn *)parallel)(touch, &left, 2, 0);
    tallymark_end("teams");
}

int main(void)
{
    void *runtime = dlopen("libgomp.so.1", RTLD_NOW);
    if (!runtime || omp_get_num_procs() < 2)
        SKIP("needs libgomp and two CPUs");
    struct contender all[] = {
        {.name = "a pair, one thread marking", .run = beside, .count = 100000},
        {.name = "a pair, two threads marking", .run = beside, .context = all, .count = 100000},
        {.name = "a team of 2, bare",
         .run = teams,
         .context = dlsym(runtime, "GOMP_parallel"),
         .count = 2000},
        {.name = "a team of 2 inside a marker",
         .run = teams,
         .context = (void *)GOMP_parallel,
         .count = 2000}};
    bench_measure(all, sizeof all / sizeof *all);
    char remark[80];
    bench_print(&all[0], "");
    snprintf(remark, sizeof remark, "%+.1f%% (target: 5%%)",
             100 * (all[1].floors / all[0].floors - 1));
    bench_print(&all[1], remark);
    bench_print(&all[2], "");
    snprintf(remark, sizeof remark, "%+.1f floors (target: 4 a thread)",
             all[3].floors - all[2].floors);
    bench_print(&all[3], remark);
    return 0;
}
