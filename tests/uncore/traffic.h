/* Memory traffic as the boxes of standin_exact_imc see it. */
#ifndef TMK_TESTS_TRAFFIC_H
#define TMK_TESTS_TRAFFIC_H

#include <sched.h>
#include <sys/time.h>

static inline void pretend_to_read(long mib)
{
    for (struct timespec unused; mib > 0; mib--)
        sched_rr_get_interval(0, &unused);
}

static inline void pretend_to_write(long mib)
{
    for (struct itimerval unused; mib > 0; mib--)
        getitimer(ITIMER_REAL, &unused);
}

#endif
