/* A sleep that no signal cuts short. */
#ifndef TMK_TESTS_SLEEP_H
#define TMK_TESTS_SLEEP_H

#include <time.h>

static inline void sleep_ms(double ms)
{
    struct timespec left = {(time_t)(ms / 1000), (long)(ms * 1e6) % 1000000000};
    while (nanosleep(&left, &left))
        continue;
}

#endif
