/* The measured threads of the process, and the totals of those that have ended. */
#ifndef TMK_THREADS_H
#define TMK_THREADS_H

#include "markers/lock.h"
#include "markers/thread.h"

struct tmk_threads {
    struct tmk_lock lock;
    struct tmk_thread *first, *last;
    struct tmk_profile *ended;   /* null until one has */
    atomic_bool some_unmeasured; /* so sums over all threads fall short */
    bool yielded;                /* their hardware counters are lent to counters opened by handle */
    double pair_ticks;
};

extern struct tmk_threads tmk_threads;

bool tmk_start_threads(void);

/* Under the lock: takes every thread's events off the hardware, or puts them back. */
void tmk_yield_counters(bool yield);

/* In a forked child. */
void tmk_abandon_threads(void);

#endif
