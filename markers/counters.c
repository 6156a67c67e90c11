/* The public interface of tallymark_counters.h. */
#include "markers/tallymark_counters.h"

#include "component/meter.h"
#include "component/text.h"
#include "markers/process.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static_assert((int)TALLYMARK_SCALED == TMK_DOUBT_SCALED &&
                  (int)TALLYMARK_UNRESOLVED == TMK_DOUBT_UNRESOLVED,
              "the public marks are the doubts");

/* So that handles alone do not draw the markers from the static archive. */
#pragma weak tmk_counters_wanted

/* A handle is a slot and a serial number, so that a freed one does not name its successor. */
enum { SLOTS = 4096, SERIALS = INT32_MAX / SLOTS };

struct counter {
    int handle;
    uint64_t opener;
    bool running;
    struct tmk_plan *plan;
    struct tmk_meter *meter;
    int name_count;
    const char *names[];
};

static struct counter *_Atomic slots[SLOTS];
static thread_local char error_text[TMK_REASON_SIZE];

/* Unlike a pthread_t, never reused: a user-space read by the wrong thread gives a wrong count. */
static uint64_t this_thread(void)
{
    static _Atomic uint64_t threads;
    static thread_local uint64_t number;
    if (!number)
        number = ++threads;
    return number;
}

static int fail(int error, const char *text)
{
    tmk_refuse(error_text, "%s", text);
    return error;
}

static struct counter *find(int handle)
{
    struct counter *counter = handle > 0 ? slots[handle % SLOTS] : nullptr;
    if (counter && counter->handle == handle)
        return counter;
    fail(0, "that is not the handle of an open counter");
    return nullptr;
}

static void destroy(struct counter *counter)
{
    tmk_meter_close(counter->meter, false);
    tmk_plan_free(counter->plan);
    free(counter);
}

/* The plans stay: releasing one could undo what the parent set up. */
static void forget_in_child(void)
{
    for (size_t slot = 0; slot < SLOTS; slot++) {
        struct counter *counter = slots[slot];
        if (counter) {
            slots[slot] = nullptr;
            tmk_meter_close(counter->meter, true);
        }
    }
}

static void watch_forks(void) { pthread_atfork(nullptr, nullptr, forget_in_child); }

static int enrol(struct counter *counter)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_uint opened;
    pthread_once(&once, watch_forks);
    int serial = 1 + (int)(opened++ % (SERIALS - 1));
    for (int slot = 0; slot < SLOTS; slot++) {
        struct counter *none = nullptr;
        int handle = counter->handle = serial * SLOTS + slot;
        if (atomic_compare_exchange_strong(&slots[slot], &none, counter))
            return handle;
    }
    return fail(TALLYMARK_ERROR_LIMIT, "4096 counters are open already; free one");
}

static void collect_names(struct counter *counter)
{
    for (size_t i = 0; i < tmk_plan_metric_count(counter->plan); i++) {
        const char *name = tmk_plan_metric(counter->plan, i)->name;
        int known = 0;
        while (known < counter->name_count && strcmp(counter->names[known], name) != 0)
            known++;
        if (known == counter->name_count)
            counter->names[counter->name_count++] = name;
    }
}

static int check_countable(const struct counter *counter)
{
    bool any = false;
    if (counter->name_count == 0)
        return fail(TALLYMARK_ERROR_ARGUMENT, "no event was named");
    for (int i = counter->name_count - 1; i >= 0; i--) {
        const struct tmk_metric *metric;
        const char *reason = tmk_meter_figure(counter->meter, counter->names[i], &metric).reason;
        any = any || !reason;
        if (!reason)
            continue;
        tmk_refuse(error_text, "%.64s: %s", counter->names[i], reason);
        if (metric && !strcmp(metric->origin, "event"))
            return TALLYMARK_ERROR_NOT_MEASURED;
    }
    return any ? 0 : TALLYMARK_ERROR_NOT_MEASURED;
}

static struct tmk_target target_of(enum tallymark_scope scope, int id)
{
    if (scope != TALLYMARK_THREAD)
        return (struct tmk_target){scope == TALLYMARK_CPU ? TMK_TARGET_CPU : TMK_TARGET_ALL_CPUS,
                                   id, TMK_DOMAIN_USER | TMK_DOMAIN_KERNEL};
    bool is_self = id == 0 || id == syscall(SYS_gettid);
    return (struct tmk_target){is_self ? TMK_TARGET_SELF : TMK_TARGET_TASK, id, TMK_DOMAIN_DEFAULT};
}

static int open_counter(const char *events, struct tmk_target target)
{
    if (tmk_counters_wanted)
        tmk_counters_wanted();
    struct tmk_plan *plan = tmk_plan_new(events, TMK_PLAN_TOTALS, nullptr, nullptr);
    struct counter *counter =
        plan ? calloc(1, sizeof *counter + tmk_plan_metric_count(plan) * sizeof(char *)) : nullptr;
    if (!counter) {
        tmk_plan_free(plan);
        return fail(TALLYMARK_ERROR_LIMIT, "out of memory");
    }
    counter->plan = plan;
    counter->opener = this_thread();
    counter->meter = tmk_meter_open(plan, target);
    collect_names(counter);
    int result =
        counter->meter ? check_countable(counter) : fail(TALLYMARK_ERROR_LIMIT, "out of memory");
    if (result == 0) {
        tmk_reader_pause(counter->meter->reader, true);
        result = enrol(counter);
    }
    if (result < 0)
        destroy(counter);
    return result;
}

int tallymark_counter_open(const char *events, enum tallymark_scope scope, int id)
{
    if (!events || (unsigned)scope > TALLYMARK_ALL_CPUS || (id < 0 && scope != TALLYMARK_ALL_CPUS))
        return fail(TALLYMARK_ERROR_ARGUMENT, "give events, a scope, and an id of 0 or more");
    int saved_errno = errno, result = open_counter(events, target_of(scope, id));
    errno = saved_errno;
    return result;
}

static void advance(struct counter *counter)
{
    tmk_meter_advance(counter->meter, counter->opener == this_thread(), counter->running);
}

static int set_running(int handle, bool running)
{
    struct counter *counter = find(handle);
    if (!counter)
        return TALLYMARK_ERROR_ARGUMENT;
    if (counter->running == running)
        return 0;
    int saved_errno = errno;
    if (running)
        tmk_reader_pause(counter->meter->reader, false);
    advance(counter);
    if (!running)
        tmk_reader_pause(counter->meter->reader, true);
    counter->running = running;
    errno = saved_errno;
    return 0;
}

int tallymark_counter_start(int counter) { return set_running(counter, true); }

int tallymark_counter_stop(int counter) { return set_running(counter, false); }

int tallymark_counter_reset(int handle)
{
    struct counter *counter = find(handle);
    if (!counter)
        return TALLYMARK_ERROR_ARGUMENT;
    advance(counter);
    tmk_meter_clear(counter->meter);
    return 0;
}

int tallymark_counter_read(int handle, struct tallymark_count *counts, int capacity)
{
    struct counter *counter = find(handle);
    if (!counter)
        return TALLYMARK_ERROR_ARGUMENT;
    if (capacity < 0 || (capacity > 0 && !counts))
        return fail(TALLYMARK_ERROR_ARGUMENT, "give room for the values");
    if (counter->running && capacity > 0)
        advance(counter);
    for (int i = 0; i < capacity && i < counter->name_count; i++) {
        const struct tmk_metric *metric;
        struct tmk_figure figure = tmk_meter_figure(counter->meter, counter->names[i], &metric);
        counts[i] = (struct tallymark_count){
            .value = figure.reason ? NAN : figure.value,
            .coverage = figure.possible > 0 ? figure.observed / figure.possible : !figure.reason,
            .marks = figure.doubts,
            .name = counter->names[i],
            .unit = metric ? metric->unit : "",
            .source = metric ? metric->origin : "",
            .reason = figure.reason};
    }
    return counter->name_count;
}

int tallymark_counter_free(int handle)
{
    struct counter *counter = find(handle);
    if (!counter)
        return TALLYMARK_ERROR_ARGUMENT;
    int saved_errno = errno;
    slots[handle % SLOTS] = nullptr;
    destroy(counter);
    errno = saved_errno;
    return 0;
}

const char *tallymark_counter_error(void) { return error_text; }
