#include "component/uncore/sharing/ledger.h"

#include "component/clock.h"
#include "component/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The lock holds its holder's seat, and roughly when it was taken. */
enum { SEAT_BITS = 24, SEAT_MASK = (1 << SEAT_BITS) - 1, COARSE_BITS = 6 };
enum { PATIENCE_MS = 100, NAP_NS = 50000, LEAST_CENSUS_MS = 4, JOIN_ATTEMPTS = 200 };

static uint64_t lock_time(uint64_t ticks) { return ticks >> COARSE_BITS << SEAT_BITS; }

static uint64_t held_for(uint64_t lock, uint64_t now)
{
    int64_t difference = (int64_t)(lock_time(now) - (lock & ~(uint64_t)SEAT_MASK));
    return difference < 0 ? 0 : (uint64_t)difference >> SEAT_BITS << COARSE_BITS;
}

static bool is_alive(const struct tmk_sharing *sharing, uint32_t seat)
{
    return seat == sharing->seat || tmk_node_memory_seat_taken(sharing->memory, seat);
}

/* A process holds a second seat for as long as it needs the counters. */
static unsigned user_seat(uint32_t seat) { return SEAT_MASK + seat; }

static void nap(long ns) { nanosleep(&(struct timespec){0, ns}, nullptr); }

static bool lock_unless_read_since(struct tmk_sharing *sharing, uint64_t oldest, bool patient)
{
    struct tmk_ledger *ledger = sharing->ledger;
    while (atomic_load(&ledger->stamp) < oldest) {
        uint64_t lock = atomic_load(&ledger->lock), now = tmk_clock_now();
        uint64_t held = held_for(lock, now);
        bool overdue = lock && held > 8 * TMK_GET(ledger->cost);
        bool orphaned = overdue && tmk_node_memory_intact(sharing->memory) &&
                        !is_alive(sharing, lock & SEAT_MASK);
        if (!lock || orphaned) {
            if (!atomic_compare_exchange_strong(&ledger->lock, &lock,
                                                lock_time(now) | sharing->seat))
                continue;
            if (orphaned) /* it may have died with half an epoch credited */
                atomic_fetch_or(&ledger->doubts, TMK_DOUBT_INCOMPLETE);
            return true;
        }
        if (!patient || held > PATIENCE_MS * sharing->ticks_per_ms)
            break;
        if (overdue) /* the holder may be waiting for this CPU */
            nap(NAP_NS);
    }
    return false;
}

bool tmk_ledger_lock(struct tmk_sharing *sharing, bool patient)
{
    return lock_unless_read_since(sharing, UINT64_MAX, patient);
}

void tmk_ledger_unlock(struct tmk_sharing *sharing) { atomic_store(&sharing->ledger->lock, 0); }

/* The truth is never below the ledger's total, so each sample can only raise an offset. */
static bool sample(struct tmk_sharing *sharing, uint64_t *totals)
{
    const struct tmk_ledger *ledger = sharing->ledger;
    if (TMK_GET(ledger->finished) || !tmk_node_memory_intact(sharing->memory) ||
        !sharing->spec.sample(sharing->spec.context, totals))
        return false;
    if (!sharing->spec.private_counters)
        return true;
    uint64_t lag = tmk_since(tmk_clock_now(), TMK_GET(ledger->stamp));
    uint64_t best_lag = TMK_GET(sharing->offset_lag);
    for (size_t i = 0; i < sharing->spec.count; i++) {
        int64_t least = (int64_t)(ledger->totals[i] - totals[i]);
        if (best_lag == UINT64_MAX || least > sharing->offsets[i])
            sharing->offsets[i] = least;
        totals[i] += (uint64_t)sharing->offsets[i];
    }
    TMK_SET(sharing->offset_lag, lag < best_lag ? lag : best_lag);
    return true;
}

/* Frees the accounts of dead processes, and returns whether any of them was at work. */
static bool take_census(struct tmk_sharing *sharing, uint64_t now)
{
    struct tmk_ledger *ledger = sharing->ledger;
    bool was_at_work = false;
    uint32_t living = 0;
    for (uint32_t i = 0; i < TMK_GET(ledger->accounts_used); i++) {
        struct tmk_account *account = &ledger->accounts[i];
        uint32_t seat = atomic_load(&account->seat);
        if (!seat || seat == living || is_alive(sharing, seat)) {
            living = seat;
            continue;
        }
        was_at_work |= TMK_GET(account->counts) && !TMK_GET(account->waiting);
        TMK_SET(account->counts, false);
        atomic_store(&account->seat, 0);
    }
    uint64_t payback = TMK_CENSUS_PAYBACK * tmk_since(tmk_clock_now(), now);
    uint64_t least = LEAST_CENSUS_MS * sharing->ticks_per_ms;
    /* Counted in living processes, so that being descheduled here does not put off the next one. */
    uint64_t most = least * TMK_GET(ledger->seats);
    ledger->census_due = now + (payback < least ? least : payback > most ? most : payback);
    return was_at_work;
}

/* Beyond what can be timed, a reading makes every other thread collect its credit. */
static uint64_t with_aftermath(const struct tmk_sharing *sharing, uint64_t measured)
{
    return measured + sharing->ticks_per_ms / 1000 + 1;
}

/* One slow reading, such as one that lost its CPU, must not slow down all that follow. */
static void learn_cost(struct tmk_sharing *sharing, uint64_t measured)
{
    uint64_t cost = TMK_GET(sharing->ledger->cost), latest = with_aftermath(sharing, measured);
    TMK_SET(sharing->ledger->cost, (7 * cost + (latest < 4 * cost ? latest : 4 * cost)) / 8);
}

static void close_epoch(struct tmk_sharing *sharing)
{
    struct tmk_ledger *ledger = sharing->ledger;
    uint64_t gains[TMK_MOST_SHARED_VALUES], start = tmk_clock_now();
    if (!sample(sharing, gains)) {
        atomic_fetch_or(&ledger->doubts, TMK_DOUBT_INCOMPLETE);
        return;
    }
    uint64_t sampled = tmk_clock_now(), before = TMK_GET(ledger->stamp);
    bool stranger = sampled >= ledger->census_due && take_census(sharing, sampled);
    uint64_t counted = tmk_clock_now();
    for (size_t i = 0; i < sharing->spec.count; i++) {
        gains[i] = tmk_since(gains[i], ledger->totals[i]);
        ledger->totals[i] += gains[i];
    }
    /* A reading that lost its CPU half way is older than its end. */
    uint64_t latest = start + 2 * TMK_GET(ledger->cost),
             stamp = sampled < latest ? sampled : latest;
    stamp = stamp > before ? stamp : before + 1;
    tmk_apportion(sharing, gains, stamp - before, stranger);
    learn_cost(sharing, tmk_since(sampled, start) + tmk_since(tmk_clock_now(), counted));
    atomic_store(&ledger->stamp, stamp);
}

void tmk_ledger_refresh(struct tmk_sharing *sharing, uint64_t oldest, bool patient)
{
    int saved_errno = errno, cancelling;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    if (lock_unless_read_since(sharing, oldest, patient)) {
        if (TMK_GET(sharing->ledger->stamp) < oldest)
            close_epoch(sharing);
        tmk_ledger_unlock(sharing);
    }
    pthread_setcancelstate(cancelling, nullptr);
    errno = saved_errno;
}

void tmk_ledger_align(struct tmk_sharing *sharing, uint64_t now)
{
    const struct tmk_ledger *ledger = sharing->ledger;
    uint64_t lag = tmk_since(now, TMK_GET(ledger->stamp)) + 2 * TMK_GET(ledger->cost);
    if (sharing->spec.private_counters && lag < TMK_GET(sharing->offset_lag) / 2) {
        int saved_errno = errno, cancelling;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
        if (tmk_ledger_lock(sharing, true)) {
            sample(sharing, (uint64_t[TMK_MOST_SHARED_VALUES]){});
            tmk_ledger_unlock(sharing);
        }
        pthread_setcancelstate(cancelling, nullptr);
        errno = saved_errno;
    }
}

struct tmk_account *tmk_ledger_open_account(struct tmk_sharing *sharing)
{
    struct tmk_ledger *ledger = sharing->ledger;
    for (uint32_t i = 0; i < TMK_MOST_ACCOUNTS; i++) {
        struct tmk_account *account = &ledger->accounts[i];
        uint32_t free_seat = 0, used = TMK_GET(ledger->accounts_used);
        if (TMK_GET(account->seat) ||
            !atomic_compare_exchange_strong(&account->seat, &free_seat, sharing->seat))
            continue;
        size_t kept = offsetof(struct tmk_account, depth);
        memset((char *)account + kept, 0, sizeof *account - kept);
        while (used <= i && !atomic_compare_exchange_weak(&ledger->accounts_used, &used, i + 1))
            continue;
        return account;
    }
    atomic_fetch_or(&ledger->doubts, TMK_DOUBT_SHARED);
    return nullptr;
}

static size_t ledger_offset(const struct tmk_sharing *sharing)
{
    return (sharing->spec.extra_size + TMK_LINE - 1) / TMK_LINE * TMK_LINE;
}

static void attach(struct tmk_sharing *sharing, struct tmk_node_memory *memory)
{
    sharing->memory = memory;
    sharing->ledger = (struct tmk_ledger *)((char *)memory->bytes + ledger_offset(sharing));
    if (sharing->spec.joined)
        sharing->spec.joined(sharing->spec.context, memory);
    sharing->seat = atomic_fetch_add(&sharing->ledger->seats, 1) % SEAT_MASK + 1;
    tmk_node_memory_take_seat(memory, sharing->seat);
    tmk_node_memory_take_seat(memory, user_seat(sharing->seat));
}

static void start_ledger(void *context, struct tmk_node_memory *memory)
{
    struct tmk_sharing *sharing = context;
    if (memory->isolation)
        return;
    if (sharing->spec.prepare)
        sharing->spec.prepare(sharing->spec.context, memory);
    attach(sharing, memory);
    uint64_t cost = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t start = tmk_clock_now();
        sharing->spec.sample(sharing->spec.context, sharing->ledger->totals);
        uint64_t taken = tmk_since(tmk_clock_now(), start);
        cost = taken < cost ? taken : cost;
    }
    TMK_SET(sharing->ledger->cost, with_aftermath(sharing, cost));
    TMK_SET(sharing->ledger->stamp, tmk_clock_now());
    TMK_SET(sharing->offset_lag, 0);
}

static void retire(void *context)
{
    struct tmk_sharing *sharing = context;
    struct tmk_ledger *ledger = sharing->ledger;
    if (!tmk_node_memory_intact(sharing->memory))
        return;
    bool locked = tmk_ledger_lock(sharing, true), is_last = true;
    for (uint32_t i = 0; i < TMK_GET(ledger->accounts_used); i++)
        if (TMK_GET(ledger->accounts[i].seat) == sharing->seat)
            TMK_SET(ledger->accounts[i].counts, false);
    tmk_node_memory_leave_seat(sharing->memory, user_seat(sharing->seat));
    for (uint32_t seat = TMK_GET(ledger->seats); seat && is_last; seat--)
        is_last = !tmk_node_memory_seat_taken(sharing->memory, user_seat(seat));
    if (is_last && locked && sharing->spec.finish) {
        TMK_SET(ledger->finished, true);
        sharing->spec.finish(sharing->spec.context);
    }
    if (locked)
        tmk_ledger_unlock(sharing);
}

/* False if the ledger was wound up by a process that has not quite gone yet. */
static bool sign_in(struct tmk_sharing *sharing)
{
    bool locked = tmk_ledger_lock(sharing, true), is_open = !TMK_GET(sharing->ledger->finished);
    if (locked) {
        if (sharing->spec.private_counters)
            sample(sharing, (uint64_t[TMK_MOST_SHARED_VALUES]){});
        tmk_ledger_unlock(sharing);
    }
    return is_open;
}

static const char *enter(struct tmk_sharing *sharing)
{
    size_t size = ledger_offset(sharing) + sizeof(struct tmk_ledger);
    for (int attempt = 0; attempt < JOIN_ATTEMPTS; attempt++) {
        TMK_SET(sharing->offset_lag, UINT64_MAX);
        struct tmk_node_memory *memory =
            tmk_node_memory_join(sharing->spec.name, size, start_ledger, sharing);
        if (!memory)
            return "no shared memory could be made; check ulimit -f, -n and -v";
        const char *isolation = memory->isolation;
        if (!isolation && !memory->made_here)
            attach(sharing, memory);
        if (!isolation && sign_in(sharing))
            return nullptr;
        tmk_node_memory_leave(memory);
        if (isolation)
            return isolation;
        nap(100 * NAP_NS);
    }
    return "an earlier program of this job is still ending";
}

struct tmk_sharing *tmk_sharing_join(const struct tmk_sharing_spec *spec,
                                     char reason[TMK_REASON_SIZE])
{
    if (spec->count > TMK_MOST_SHARED_VALUES) {
        tmk_refuse(reason, "more than %d socket counters were asked for; count fewer events",
                   TMK_MOST_SHARED_VALUES);
        return nullptr;
    }
    struct tmk_sharing *sharing = calloc(1, sizeof *sharing);
    const char *trouble = "out of memory";
    if (sharing) {
        tmk_clock_start();
        sharing->ticks_per_ms = (uint64_t)(1e6 / tmk_clock_ns_per_tick());
        pthread_mutex_init(&sharing->splits_mutex, nullptr);
        sharing->spec = *spec;
        memcpy(sharing->values, spec->values, spec->count * sizeof *spec->values);
        trouble = enter(sharing);
    }
    if (trouble) {
        tmk_refuse(reason, "this rank cannot share the node's counters with its job: %s", trouble);
        free(sharing);
        return nullptr;
    }
    tmk_territory_survey(sharing);
    tmk_farewell_plan(&sharing->farewell, retire, sharing);
    return sharing;
}

void tmk_sharing_leave(struct tmk_sharing *sharing)
{
    if (!sharing)
        return;
    tmk_farewell_run(&sharing->farewell);
    tmk_node_memory_leave(sharing->memory);
    free(sharing);
}
