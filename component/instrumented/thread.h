/* What each thread keeps: its counts, and its account of the time in code that does not count.
 *
 * Instrumented code calls a hook before it calls such code, and another after. The time between
 * is unseen. Where calls are so dense that timing them all would show, a sample of each call site
 * is timed. Time about which nothing is known is unsure. */
#ifndef TMK_INSTRUMENTED_THREAD_H
#define TMK_INSTRUMENTED_THREAD_H

#include "component/instrumented/abi.h"

#define TMK_SITE_BITS 6
#define TMK_SITES (1 + (1 << TMK_SITE_BITS))
#define TMK_UNCOUNTED_AT 48

#ifndef __ASSEMBLER__

struct tmk_counted_thread {
    uint64_t counts[TMK_QUANTITIES], vouch;
    union {
        struct {
            bool skipped[2]; /* a call went untimed, by kind of callee */
            bool away;       /* within a timed call */
            bool doubtful;   /* the latest reading was asked for by code that does not count */
        };
        uint32_t has_news;
    };
    uint8_t site;    /* of that call */
    uint16_t weight; /* how many calls it stands for */
    /* Calls until the next timed one, and between two: for brief functions, and then for others by
     * a hash of the call's address. */
    uint8_t countdowns[TMK_SITES], periods[TMK_SITES];
    /* Times, in ticks of the cycle counter. */
    uint64_t unseen, unsure;
    uint64_t last_hook, last_read, gap; /* `gap` led up to the timed call */
    uint64_t paid_until;                /* timing may cost a small share of the time */
    uint64_t unseen_at_read;
    uint64_t work, gap_work; /* the sum of the counts at the end of a gap, and its growth in it */
    /* Fading sums over the latest runs of untimed calls to brief functions. */
    struct {
        uint64_t ticks, unseen, work;
    } runs;
};

[[gnu::tls_model("initial-exec"),
  gnu::visibility("hidden")]] extern thread_local struct tmk_counted_thread tmk_counted_thread;

static inline intptr_t tmk_thread_pointer(void)
{
    intptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* What a module's link must hold to use this copy of the library. */
struct tmk_link tmk_own_link(void);

/* Accounts for the time since the last reading, when that was not plainly in instrumented code. */
void tmk_settle_time(struct tmk_counted_thread *thread, uint64_t now, bool is_vouched);

/* The time that the call under way has taken so far. From any thread. */
uint64_t tmk_time_away(const struct tmk_counted_thread *thread, uint64_t now);
#endif

#endif
