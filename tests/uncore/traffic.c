/* A marked program whose region "work" reads 7,680 MiB and writes 2,560, 10 GiB in all, in the way
 * that its argument names. With WITH_MPI the ranks share the work, otherwise OpenMP's threads. */
#include "tests/uncore/traffic.h"

#include "tests/check.h"
#include "tests/cpus.h"

#include <linux/perf_event.h>
#include <omp.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <tallymark.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { QUARTER = 2560, SLICES = 40, PAGES = 40000 };

static int rank, ranks = 1;
static pthread_barrier_t barrier;

static void meet_ranks(void)
{
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
}

/* Spread evenly over 50 ms, from the region's very start. */
static void work(int parts)
{
    for (int slice = 0; slice < SLICES; slice++) {
        pretend_to_read(3 * QUARTER / SLICES / parts);
        pretend_to_write(QUARTER / SLICES / parts);
        usleep(1200);
    }
}

static void marked_work(int parts)
{
    tallymark_begin("work");
    work(parts);
    tallymark_end("work");
}

static void together(void)
{
    tallymark_begin("work");
#pragma omp parallel
    work(ranks * omp_get_num_threads());
    meet_ranks();
    tallymark_end("work");
}

static void last_alone(void)
{
    if (rank == ranks - 1)
        marked_work(1);
}

static void all_but_first(void)
{
    if (rank > 0 || ranks == 1)
        marked_work(ranks > 1 ? 8 : 1);
    if (rank == ranks - 1 && ranks > 1)
        for (int done = ranks - 1; done < 8; done++)
            marked_work(8);
}

static void inside_the_team(void)
{
#pragma omp parallel
    {
        tallymark_begin("work");
        work(omp_get_num_threads());
#pragma omp barrier
        tallymark_end("work");
    }
}

static void beside_idle_workers(void)
{
    tallymark_begin("setup");
#pragma omp parallel
    usleep(1000);
    tallymark_end("setup");
    marked_work(1);
}

static void short_loops(void)
{
    tallymark_begin("work");
    for (int loop = 0; loop < QUARTER; loop++) {
        tallymark_begin("short");
#pragma omp parallel for
        for (int i = 0; i < 4; i++)
            (i ? pretend_to_read : pretend_to_write)(1);
        tallymark_end("short");
        if (loop % 64 == 63)
            usleep(1200);
    }
    tallymark_end("work");
}

static void touch_pages(long count)
{
    long size = sysconf(_SC_PAGESIZE);
    char *pages = mmap(nullptr, count * size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    madvise(pages, count * size, MADV_NOHUGEPAGE);
    for (long page = 0; page < count; page++)
        (void)*(volatile char *)(pages + page * size);
    munmap(pages, count * size);
}

static void page_faults(void)
{
    run_on(0);
    tallymark_begin("work");
    touch_pages(PAGES);
    tallymark_end("work");
}

/* One reads and the other writes, at once; the tests may let page faults stand for cache misses. */
static void *rival(void *reads)
{
    tallymark_begin(reads ? "reader" : "writer");
    pthread_barrier_wait(&barrier);
    for (int slice = 0; slice < SLICES; slice++) {
        pretend_to_read((reads ? 3 : 1) * QUARTER / SLICES);
        touch_pages(reads ? 300 : 100);
        usleep(1200);
    }
    pthread_barrier_wait(&barrier);
    tallymark_end(reads ? "reader" : "writer");
    return nullptr;
}

static void rivals(void)
{
    pthread_t threads[2];
    pthread_barrier_init(&barrier, nullptr, 2);
    for (int i = 0; i < 2; i++)
        CHECK(!pthread_create(&threads[i], nullptr, rival, i ? threads : nullptr));
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], nullptr);
}

static void *unmarked_helper(void *unused)
{
    work(2);
    return unused;
}

static void helpers(void)
{
    pthread_t threads[2];
    tallymark_begin("work");
    for (int i = 0; i < 2; i++)
        CHECK(!pthread_create(&threads[i], nullptr, unmarked_helper, nullptr));
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], nullptr);
    tallymark_end("work");
}

static void overlapping(void)
{
    tallymark_begin("before");
    tallymark_begin("work");
    work(2);
    tallymark_end("before");
    work(2);
    tallymark_end("work");
}

static void forking(void)
{
    tallymark_begin("work");
    pid_t child = fork();
    if (child == 0) {
        marked_work(2);
        exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    work(2);
    tallymark_end("work");
}

/* Three quarters on CPU 0, and the rest on CPU 1. */
static void two_cpus(void)
{
    tallymark_begin("work");
    for (int quarter = 0; quarter < 4; quarter++) {
        run_on(quarter == 3);
        work(4);
    }
    tallymark_end("work");
}

static void print_counters(void)
{
    for (int fd = 3; fd < 1024; fd++) {
        char path[32], target[32] = "";
        unsigned long long id;
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "perf_event") &&
            ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0)
            printf("counter %llu\n", id);
    }
}

int main(int argc, char **argv)
{
#define WAY(name)                                                                                  \
    {                                                                                              \
        #name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {WAY(together),    WAY(last_alone),  WAY(all_but_first), WAY(inside_the_team),
                WAY(short_loops), WAY(page_faults), WAY(rivals),        WAY(beside_idle_workers),
                WAY(helpers),     WAY(forking),     WAY(two_cpus),      WAY(overlapping)};
    size_t way = 0;
    while (argc != 2 || strcmp(ways[way].name, argv[1]) != 0)
        CHECK(++way < sizeof ways / sizeof *ways);
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
    /* Traffic on either side, which belongs to the whole run alone. */
    meet_ranks();
    pretend_to_read(rank ? 0 : 1000);
    usleep(5000);
    meet_ranks();
    ways[way].run();
    meet_ranks();
    usleep(5000);
    pretend_to_read(rank ? 0 : 1000);
    usleep(5000);
    meet_ranks();
    print_counters();
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
