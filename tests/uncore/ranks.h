/* Forked processes as the ranks of a job, for tests that need no MPI. The parent must never ask for
 * its own job, since children would inherit the answer. */
#ifndef TMK_TESTS_RANKS_H
#define TMK_TESTS_RANKS_H

#include "tests/check.h"
#include "tests/sleep.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static inline void *common_memory(size_t size)
{
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

static inline void await(const _Atomic int *counter, int least)
{
    while (*counter < least)
        sleep_ms(0.2);
}

static inline void set_number(const char *variable, long number)
{
    char text[32];
    snprintf(text, sizeof text, "%ld", number);
    setenv(variable, text, 1);
}

/* Step 0 starts a process that no launcher knows of. */
static inline pid_t start_rank(int step, int rank, void (*run)(int rank))
{
    pid_t parent = getpid(), child = fork();
    CHECK(child >= 0);
    if (child)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    clearenv();
    if (step) {
        set_number("SLURM_JOB_ID", parent);
        set_number("SLURM_STEP_ID", step);
        set_number("SLURM_PROCID", rank);
    }
    run(rank);
    exit(0);
}

static inline void finish_rank(pid_t pid)
{
    int status;
    CHECK(waitpid(pid, &status, 0) == pid);
    CHECK_EQUAL(status, 0);
}

static inline void kill_rank(pid_t pid)
{
    CHECK(kill(pid, SIGKILL) == 0);
    CHECK(waitpid(pid, nullptr, 0) == pid);
}

/* A job of its own. The first rank to fail ends the test, so that none waits for it. */
static inline void run_ranks(int count, void (*run)(int rank))
{
    static int step = 1000;
    step++;
    for (int rank = 0; rank < count; rank++)
        start_rank(step, rank, run);
    for (int status; count--;) {
        CHECK(wait(&status) > 0);
        CHECK_EQUAL(status, 0);
    }
}

#endif
