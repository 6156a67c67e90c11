/* A bank: the taps behind a plan's uncore counters, each request opened once, and their counts. */
#ifndef TMK_UNCORE_BANK_H
#define TMK_UNCORE_BANK_H

#include "component/uncore/boxes.h"
#include "component/uncore/farewell.h"

#include <stdatomic.h>

enum { TMK_MOST_FEEDS = 64, TMK_MOST_TAPS = 4096 };

/* A tap's count, widened to 64 bits. It never decreases. */
struct tmk_gauge {
    _Atomic uint64_t count, enabled_ns, running_ns;
    _Atomic uint64_t skew, read_at_ns; /* of a narrow counter: count minus register, and when */
    _Atomic unsigned doubts;
    _Atomic bool is_silent; /* the last read failed */
};

/* One request's taps. */
struct tmk_feed {
    size_t first, end;
    char reason[TMK_REASON_SIZE]; /* if there are none */
};

/* Plain data, so that it may lie in node memory. It starts zeroed. */
struct tmk_bank {
    struct tmk_feed feeds[TMK_MOST_FEEDS];
    struct tmk_gauge gauges[TMK_MOST_TAPS];
};

/* A counter is the sum of a feed's taps on one socket, or on all. */
struct tmk_outlet {
    size_t feed;
    int socket;
    const char *reason; /* if it cannot be counted */
};

/* What the uncore source makes of a plan's counters. */
struct tmk_uncore {
    struct tmk_uncore *self; /* a reader's state starts with this, under either tmk_plan_use */
    struct tmk_box_request requests[TMK_MOST_FEEDS];
    size_t feed_count, outlet_count;
    struct tmk_outlet *outlets;
    struct tmk_bank *bank;
    struct tmk_taps taps; /* with this process's descriptors */
    struct tmk_farewell farewell;
    struct tmk_shares *shares; /* null under TMK_PLAN_TOTALS */
};

/* Opens the requests into `bank` and `taps`, and takes a first reading. */
void tmk_bank_open(struct tmk_uncore *uncore);

/* Undoes what opening the taps of this struct tmk_uncore changed. */
void tmk_bank_restore(void *uncore);

/* Reads one tap into its gauge. Any thread, at any time; async-signal-safe; may change errno. */
void tmk_bank_read(const struct tmk_uncore *uncore, size_t tap);

/* Whether a tap is one of a feed's on `socket`, which may be TMK_BOX_ANY. */
static inline bool tmk_tap_is_on(const struct tmk_tap *tap, int socket)
{
    return socket == TMK_BOX_ANY || tap->socket == socket;
}

/* The doubts that a feed's taps on a socket have raised so far. */
unsigned tmk_bank_doubts(const struct tmk_uncore *uncore, size_t feed, int socket);

/* Gives a figure its reason if it rests on no count at all. Its coverage must be filled in. */
void tmk_bank_explain(const struct tmk_uncore *uncore, const struct tmk_outlet *outlet,
                      struct tmk_figure *figure);

#endif
