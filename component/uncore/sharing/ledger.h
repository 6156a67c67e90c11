/* The ledger: the job's one reading on this node, and an account for each of its threads.
 *
 * The time between two readings is an epoch. Whoever takes a reading holds the ledger's lock, and
 * credits the epoch's gains by where each thread is at that moment. Threads only publish where they
 * are, and collect their credit at their next marker. All times are ticks of tmk_clock_now. Nearly
 * every field has one writer, and a stale view of it moves only a sliver of an epoch. */
#ifndef TMK_SHARING_LEDGER_H
#define TMK_SHARING_LEDGER_H

#include "component/hot_path.h"
#include "component/uncore/farewell.h"
#include "component/uncore/sharing.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum {
    TMK_MOST_ACCOUNTS = 8192,
    TMK_MOST_CPUS = 8192,
    TMK_MOST_SOCKETS = 64,
    TMK_LEVELS = 32, /* regions nested deeper take turns in the last level */
    TMK_LINE = 128
};

/* The budget, which adds up to under 1%: each kind of work is paid for by this many times its cost
 * in elapsed time. Routine readings are the job's, and readings at edges each thread's own. */
enum { TMK_ROUTINE_PAYBACK = 512, TMK_EDGE_PAYBACK = 160, TMK_CENSUS_PAYBACK = 1024 };

struct tmk_credit {
    _Atomic uint64_t inside, outside; /* earned in a region, and in none */
    _Atomic uint64_t pooled;          /* earned among other regions, and still to be split */
};

struct tmk_account {
    alignas(TMK_LINE) _Atomic uint32_t seat; /* of the thread's process; 0 when free */
    _Atomic uint32_t depth;
    _Atomic int socket;  /* TMK_WHOLE_NODE if the thread may run on several */
    _Atomic bool counts; /* false for helper threads, whose work is done for others' regions */
    _Atomic bool waiting, follows_core;
    clockid_t cpu_clock;
    _Atomic uint64_t path[TMK_LEVELS]; /* the open regions' places; the first is outside */

    /* Written under the lock. */
    alignas(TMK_LINE) uint64_t cpu_ns;
    _Atomic uint64_t active_ticks, pooled_ticks;
    _Atomic uint64_t muddled[TMK_LEVELS]; /* ticks in which other regions were at work too */
    struct tmk_credit credits[TMK_MOST_SHARED_VALUES];
};

/* Traffic of epochs with several regions at work, and the core-side traffic that splits it. */
struct tmk_traffic_pool {
    _Atomic uint64_t credited, collected;
    _Atomic int64_t amount, weight; /* collected, and not yet fixed in anybody's figures */
};

struct tmk_ledger {
    alignas(TMK_LINE) _Atomic uint64_t stamp; /* when the reading was taken */
    _Atomic uint64_t cost;                    /* of taking one */

    alignas(TMK_LINE) _Atomic uint64_t lock;
    _Atomic uint32_t seats, accounts_used;
    _Atomic unsigned doubts;
    _Atomic bool finished;
    uint64_t census_due;
    uint64_t totals[TMK_MOST_SHARED_VALUES];
    struct tmk_traffic_pool pools[TMK_MOST_SHARED_VALUES];

    _Atomic uint64_t sockets_used;
    _Atomic uint32_t cores_held[TMK_MOST_SOCKETS];
    _Atomic bool core_is_held[TMK_MOST_CPUS];

    struct tmk_account accounts[TMK_MOST_ACCOUNTS];
};

struct tmk_cpu_home {
    int16_t socket, core; /* -1 for a CPU that is not there */
};

struct tmk_claimant {
    struct tmk_account *account;
    uint64_t place;
    int socket;
    unsigned depth, first_muddled; /* levels of its path */
    enum { TMK_IDLE, TMK_WAITING_INSIDE, TMK_BUSY_OUTSIDE, TMK_WORKING } activity;
    bool receives, is_party, pools;
};

/* One process's hold on the ledger. */
struct tmk_sharing {
    struct tmk_sharing_spec spec;
    struct tmk_shared_value values[TMK_MOST_SHARED_VALUES];
    struct tmk_node_memory *memory;
    struct tmk_ledger *ledger;
    struct tmk_farewell farewell;
    uint32_t seat;
    bool follows_core;
    uint64_t ticks_per_ms;
    pthread_mutex_t splits_mutex;
    struct tmk_split *splits;
    _Atomic uint64_t peeks_paid_until, heirs_paid_until;

    /* What makes private counters' totals the ledger's, and the most time by which it may lag. */
    int64_t offsets[TMK_MOST_SHARED_VALUES];
    _Atomic uint64_t offset_lag;

    int cpu_count;
    unsigned cores[TMK_MOST_SOCKETS];
    struct tmk_cpu_home homes[TMK_MOST_CPUS];
    struct tmk_claimant claimants[TMK_MOST_ACCOUNTS]; /* scratch for the lock's holder */
};

static inline uint64_t tmk_since(uint64_t now, uint64_t then)
{
    return now > then ? now - then : 0;
}

/* ledger.c. Waiting for the lock is `patient`, and ends soon even if its holder is stopped. */
bool tmk_ledger_lock(struct tmk_sharing *sharing, bool patient);
void tmk_ledger_unlock(struct tmk_sharing *sharing);
/* Takes a reading, unless the ledger has one from `oldest` or later. Keeps errno. */
void tmk_ledger_refresh(struct tmk_sharing *sharing, uint64_t oldest, bool patient);
/* Improves the offsets of private counters, if the ledger's reading is young enough to. */
void tmk_ledger_align(struct tmk_sharing *sharing, uint64_t now);
/* Null when all are in use. It is given back by clearing `counts`, then `seat`. */
struct tmk_account *tmk_ledger_open_account(struct tmk_sharing *sharing);

/* apportion.c. A `stranger` worked in the epoch and has no account. */
void tmk_apportion(struct tmk_sharing *sharing, const uint64_t *gains, uint64_t ticks,
                   bool stranger);

/* territory.c: the cores and sockets that the job holds. */
void tmk_territory_survey(struct tmk_sharing *sharing);
/* Adds the calling thread's CPUs, and returns its socket or TMK_WHOLE_NODE. Keeps errno. */
int tmk_territory_claim(struct tmk_sharing *sharing);
bool tmk_territory_is_whole(const struct tmk_sharing *sharing, int socket);

#endif
