/* What the counter tests share. */
#ifndef TMK_TESTS_COUNTING_H
#define TMK_TESTS_COUNTING_H

#include "component/meter.h"
#include "tests/check.h"
#include "tests/descriptors.h"
#include "tests/pages.h"

#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

/* A sanitizer's shadow memory takes faults of its own. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define WITH_SHADOW(pages) (4 * (pages) + 2000)
#else
#define WITH_SHADOW(pages) (pages)
#endif

static const struct tmk_target self = {.kind = TMK_TARGET_SELF};

static inline struct tmk_meter *start_meter(const char *events, struct tmk_target target)
{
    struct tmk_plan *plan = tmk_plan_new(events, TMK_PLAN_TOTALS, nullptr, nullptr);
    CHECK(plan);
    struct tmk_meter *meter = tmk_meter_open(plan, target);
    CHECK(meter);
    return meter;
}

static inline void free_meter(struct tmk_meter *meter)
{
    struct tmk_plan *plan = (struct tmk_plan *)meter->plan;
    tmk_meter_close(meter, false);
    tmk_plan_free(plan);
}

static inline void restart(struct tmk_meter *meter)
{
    tmk_meter_advance(meter, true, false);
    tmk_meter_clear(meter);
}

static inline void lap(struct tmk_meter *meter) { tmk_meter_advance(meter, true, true); }

static inline const char *reason_of(const struct tmk_meter *meter, const char *name)
{
    return tmk_meter_figure(meter, name, nullptr).reason;
}

static inline double value_of(const struct tmk_meter *meter, const char *name)
{
    if (reason_of(meter, name))
        FAIL("%s is not measured: %s", name, reason_of(meter, name));
    return tmk_meter_figure(meter, name, nullptr).value;
}

static inline void need_event(const char *name)
{
    struct tmk_meter *meter = start_meter(name, self);
    if (reason_of(meter, name))
        SKIP(reason_of(meter, name));
    free_meter(meter);
}

static inline double clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline void spin(double ns)
{
    for (double end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        ;
}

/* Becomes a user whom no other test shares, since locked memory is charged by user. False if this
 * process may not. */
static inline bool drop_privileges(void)
{
    uid_t user = 3000000 + (uid_t)getpid();
    return setgroups(0, nullptr) == 0 && setgid(user) == 0 && setuid(user) == 0 &&
           prctl(PR_SET_DUMPABLE, 1) == 0;
}

static inline void await_success(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK_EQUAL(status, 0);
}

static inline void in_child(void (*test)(void))
{
    pid_t child = fork();
    if (child == 0) {
        test();
        _exit(0);
    }
    await_success(child);
}

#endif
