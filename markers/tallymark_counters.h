/* Counters by handle: count events for a thread, a CPU or the whole node, without regions.
 *
 * Functions return 0, a handle or a number of values, and otherwise a negative tallymark_error;
 * tallymark_counter_error then says why. None exits or prints, and all keep errno. Any thread may
 * use a handle, but only one at a time. A forked child inherits none. */
#ifndef TALLYMARK_COUNTERS_H
#define TALLYMARK_COUNTERS_H

#include "tallymark.h"

#ifdef __cplusplus
extern "C" {
#endif

enum tallymark_scope {
    TALLYMARK_THREAD = 0,  /* the thread with that kernel id, or the calling thread for 0 */
    TALLYMARK_CPU = 1,     /* whatever runs on the CPU with that number */
    TALLYMARK_ALL_CPUS = 2 /* the sum over the CPUs that are online; the id is ignored */
};

/* Why a value is less than exact. */
enum tallymark_mark {
    TALLYMARK_ESTIMATE = 1,
    TALLYMARK_LOWER_BOUND = 2,
    TALLYMARK_UPPER_BOUND = 4,
    TALLYMARK_SCALED = 8, /* multiplexed, and scaled up by 1 / coverage */
    TALLYMARK_INCOMPLETE = 16,
    TALLYMARK_SHARED = 32,
    TALLYMARK_UNRESOLVED = 64
};

/* One event or metric. The texts last until the counter is freed. */
struct tallymark_count {
    double value;    /* NaN when it was not measured */
    double coverage; /* the share of the time that it was really counted */
    unsigned marks;
    const char *name, *unit, *source;
    const char *reason; /* why the value is NaN, and the remedy; otherwise NULL */
};

#ifndef TALLYMARK_DISABLE

/* Returns a positive handle for a stopped counter at zero. `events` is as in TALLYMARK_EVENTS.
 * Fails if an event that it names cannot be counted, or if nothing can. */
TALLYMARK_API int tallymark_counter_open(const char *events, enum tallymark_scope scope, int id);

/* Values add up over every interval from a start to a stop, until they are reset. */
TALLYMARK_API int tallymark_counter_start(int counter);
TALLYMARK_API int tallymark_counter_stop(int counter);
TALLYMARK_API int tallymark_counter_reset(int counter);

/* Fills in up to `capacity` values, in the order asked for, and returns how many there are. */
TALLYMARK_API int tallymark_counter_read(int counter, struct tallymark_count *counts, int capacity);

TALLYMARK_API int tallymark_counter_free(int counter);

/* Why the calling thread's latest failed call failed, and the remedy. */
TALLYMARK_API const char *tallymark_counter_error(void);

#else

#define tallymark_counter_open(events, scope, id)                                                  \
    TALLYMARK_OFF_(events, scope, TALLYMARK_OFF_(id, 0, TALLYMARK_ERROR_NOT_MEASURED))
#define tallymark_counter_start(counter) TALLYMARK_OFF_(counter, 0, 0)
#define tallymark_counter_stop(counter) TALLYMARK_OFF_(counter, 0, 0)
#define tallymark_counter_reset(counter) TALLYMARK_OFF_(counter, 0, 0)
#define tallymark_counter_read(counter, counts, capacity)                                          \
    TALLYMARK_OFF_(counter, counts, TALLYMARK_OFF_(capacity, 0, TALLYMARK_ERROR_NOT_MEASURED))
#define tallymark_counter_free(counter) TALLYMARK_OFF_(counter, 0, 0)
#define tallymark_counter_error() tallymark_strerror(0)

#endif

#ifdef __cplusplus
}
#endif

#endif
