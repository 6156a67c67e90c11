/* A reader: a plan's counters, running for one target.
 *
 * A reading is tmk_plan_width words. Each never decreases and stays below 2^61; what it means is
 * its source's business. Callers subtract two readings, add up such differences, and ask
 * tmk_reader_evaluate for a metric. So scaling happens after subtraction, and nothing is reset. */
#ifndef TMK_READER_H
#define TMK_READER_H

#include "component/plan.h"

#include <stdint.h>
#include <sys/types.h>

enum tmk_target_kind {
    TMK_TARGET_SELF,     /* the calling thread, read in user space where the kernel allows */
    TMK_TARGET_TASK,     /* the thread `id` */
    TMK_TARGET_FAMILY,   /* process `id` from its next exec, and all that it starts */
    TMK_TARGET_CPU,      /* whatever runs on CPU `id` */
    TMK_TARGET_ALL_CPUS, /* the sum over the online CPUs */
};

/* Privilege levels to count. The default is user code, plus the kernel's part of events that
 * happen only there. */
enum tmk_domain { TMK_DOMAIN_DEFAULT = 0, TMK_DOMAIN_USER = 1, TMK_DOMAIN_KERNEL = 2 };

struct tmk_target {
    enum tmk_target_kind kind;
    int id;
    unsigned domain;
};

struct tmk_figure {
    double value;
    /* The coverage is observed / possible; both add up over threads. Zero when not applicable. */
    double observed, possible;
    unsigned doubts;
    /* On hybrid CPUs, a bit for each kind of core: where the target ran, and where it was counted.
     */
    unsigned char ran_on, counted_on;
    const char *reason; /* if not null there is no value; lives as long as the plan */
};

/* A thread's place tells sources that share out a socket's traffic what it is doing: outside any
 * region, or a hash of its region's path that is the same in every rank. */
enum { TMK_PLACE_OUTSIDE = 0 };

/* One source's part of a reader. */
struct tmk_reader_part {
    void (*read)(void *state, uint64_t now, uint64_t place, uint64_t *words);
    void *state;
    size_t first_word;
};

/* The head of a longer structure, in the open so that a read costs one call per source. */
struct tmk_reader {
    const struct tmk_reader_part *parts, *parts_end;
    bool wants_waits; /* whether tmk_reader_wait has any effect */
};

/* Counters that do not open keep their words at rest and evaluate to a reason. Returns null only
 * when memory runs out. The plan must outlive the reader. */
struct tmk_reader *tmk_reader_open(const struct tmk_plan *plan, struct tmk_target target);
void tmk_reader_close(struct tmk_reader *reader);

/* For the opening thread only. `now` is a fresh tmk_clock_now, and `place` is where the thread is
 * from now on. Takes no lock, allocates nothing, keeps errno, and is async-signal-safe. `words`
 * starts zeroed and is the same array on every call, so a source may skip words that stand still.
 */
static inline void tmk_reader_read(const struct tmk_reader *reader, uint64_t now, uint64_t place,
                                   uint64_t *words)
{
    for (const struct tmk_reader_part *part = reader->parts; part != reader->parts_end; part++)
        part->read(part->state, now, place, words + part->first_word);
}

/* The same reading from any thread, while the opening thread may be reading too. Slow. */
void tmk_reader_peek(const struct tmk_reader *reader, uint64_t *words);

/* The opening thread starts or stops waiting in MPI, where it causes little traffic. */
void tmk_reader_wait(const struct tmk_reader *reader, uint64_t now, bool waiting);

/* Takes the reader's events off the hardware, or puts them back. Other events run on. */
void tmk_reader_pause(const struct tmk_reader *reader, bool paused);

/* A short cut around tmk_reader_evaluate: a figure is exactly `factor` times the difference of one
 * word, as long as the word `guard` has not moved. */
struct tmk_plain {
    size_t word, guard;
    double factor;
    const struct tmk_capture *capture; /* if not null, the word is this member's count in it */
    size_t member;
};
#define TMK_NO_GUARD SIZE_MAX

/* False if the metric has no such form. */
bool tmk_reader_plain(const struct tmk_reader *reader, size_t metric, struct tmk_plain *plain);

/* A weighted-sum metric over a sum of differences of readings. Any thread may call it. */
struct tmk_figure tmk_reader_evaluate(const struct tmk_reader *reader, size_t metric,
                                      const uint64_t *differences);

/* In a forked child: closes the inherited descriptors and touches nothing of the parent's. */
void tmk_reader_abandon(struct tmk_reader *reader);

#endif
