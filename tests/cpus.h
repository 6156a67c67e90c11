/* For tests that must know where they run. */
#ifndef TMK_TESTS_CPUS_H
#define TMK_TESTS_CPUS_H

#include "tests/check.h"

#include <sched.h>

/* Binds the calling thread, unless that CPU is not allowed. */
static inline bool may_run_on(int cpu)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    return sched_setaffinity(0, sizeof one, &one) == 0;
}

static inline void run_on(int cpu) { CHECK(may_run_on(cpu) && sched_getcpu() == cpu); }

#endif
