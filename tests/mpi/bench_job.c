/* bench_job SECONDS: what tallymark adds to the start, the run and the end of a job with 1,000
 * regions. With -DSTOPWATCH it is a library that sits between tallymark and MPI. */
#include "tallymark_mpi.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

extern double cpu_in_init, finalize_called, cpu_at_finalize;

static double now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#ifdef STOPWATCH
double cpu_in_init, finalize_called, cpu_at_finalize;

static int after_tallymark(MPI_Comm, int, void *, void *)
{
    printf("finalize %f %f %f\n", finalize_called, now(CLOCK_MONOTONIC),
           now(CLOCK_THREAD_CPUTIME_ID) - cpu_at_finalize);
    /* Tearing MPI down would take the CPU from ranks that are still in tallymark. */
    usleep(500000);
    return MPI_SUCCESS;
}

int MPI_Init(int *argc, char ***argv)
{
    double before = now(CLOCK_THREAD_CPUTIME_ID);
    int key, result = PMPI_Init(argc, argv);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, after_tallymark, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    cpu_in_init = now(CLOCK_THREAD_CPUTIME_ID) - before;
    return result;
}

#else
static double read_number(const char *path, const char *format)
{
    double number = 0;
    FILE *file = fopen(path, "r");
    if (file && fscanf(file, format, &number) != 1)
        number = 0;
    if (file)
        fclose(file);
    return number;
}

static double cpu_of_tallymarks_threads(void)
{
    double seconds = 0;
    glob_t threads;
    glob("/proc/self/task/*", 0, nullptr, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char path[64];
        snprintf(path, sizeof path, "%s/stat", threads.gl_pathv[i]);
        if (read_number(path, "%*d (tallymark) %*c %lf") > 0) {
            snprintf(path, sizeof path, "%s/schedstat", threads.gl_pathv[i]);
            seconds += 1e-9 * read_number(path, "%lf");
        }
    }
    globfree(&threads);
    return seconds;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double start = now(CLOCK_MONOTONIC), seconds = atof(argv[1]);
    tallymark_begin("first");
    tallymark_end("first");
    printf("start %f\n", now(CLOCK_THREAD_CPUTIME_ID) - cpu_in_init);
    for (int i = 0; i < 1000; i++) {
        char name[32];
        snprintf(name, sizeof name, "region %d", i);
        tallymark_begin(name);
        tallymark_add_work(1e6, 1e6);
        tallymark_end(name);
    }
    usleep((useconds_t)(seconds * 1e6));
    printf("checkpoints %f\n", cpu_of_tallymarks_threads() / (now(CLOCK_MONOTONIC) - start));
    MPI_Barrier(MPI_COMM_WORLD);
    finalize_called = now(CLOCK_MONOTONIC);
    cpu_at_finalize = now(CLOCK_THREAD_CPUTIME_ID);
    return MPI_Finalize();
}
#endif
