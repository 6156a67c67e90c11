/* One thread's side of sharing: it publishes where it is, decides when a marker is worth a new
 * reading, and turns its account into words. */
#include "component/uncore/sharing/split.h"

#include "component/clock.h"
#include "component/job.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The first word is the time, as of the last marker that took the slow path. The next two are the
 * parts of it that regions vouched for as they ended: all but the age of the readings at their
 * edges, and all but what they shared with others. Counting the good part lets a long region be
 * exact although its short children are not. */
enum { COVERED, SHARP, CLEAN, FIRST_VALUE };

enum {
    SHORT_COSTS = 64,   /* a region shorter than this many readings never asks for one */
    EDGE_SHARE = 256,   /* a longer one wants a reading within this fraction of its length */
    RESOLUTION = 50,    /* a figure is marked if more than this fraction is in doubt */
    BURST = 32,         /* readings that a thread may take ahead of paying for them */
    AFFINITY_MS = 10,   /* between looks at the thread's CPUs */
    MEMORY_BITS = 11,   /* of a place, to find the length of its last visit */
    LENGTH_MASK = 0x3f, /* of an entry: log2 of that length, or 0 if short. The rest is a tag */
};
enum { MOST_PERIODS_PER_MS = 2, MOST_EPOCHS_PER_MS = 20 };

/* An open region, as it stood when it began. */
struct frame {
    uint64_t slack; /* the age of the reading */
    uint64_t words[FIRST_VALUE];
    uint64_t muddled; /* since then */
};

struct sharer {
    void *context;

    /* All that a marker touches while the reading stands. */
    const _Atomic uint64_t *ledger_stamp;
    struct tmk_account *account;
    uint64_t stamp, due, short_ticks, thrifty_until;
    unsigned framed; /* regions down to this depth have their frame filled in */
    uint64_t entered[TMK_LEVELS];
    uint16_t visits[1 << MEMORY_BITS];

    struct tmk_sharing *sharing;
    _Atomic uint64_t origin; /* just before the first reading, or 0 */
    _Atomic uint64_t paid_until, peeked_clean;
    uint64_t last_wait, affinity_due;
    bool is_main, has_account;
    struct frame frames[TMK_LEVELS]; /* the first is for the stretch since the last slow marker */
    uint64_t inside[TMK_MOST_SHARED_VALUES];
    struct tmk_split *split;  /* null unless cache misses are counted */
    struct tmk_account spare; /* stands in when the ledger has no room */
};

static uint16_t *visit_of(struct sharer *sharer, uint64_t place)
{
    return &sharer->visits[place * 0x9e3779b97f4a7c15 >> (64 - MEMORY_BITS)];
}

static uint16_t short_visit(uint64_t place)
{
    return (uint16_t)((place * 0x9e3779b97f4a7c15 >> 32 | (LENGTH_MASK + 1)) & ~LENGTH_MASK);
}

/* A region never seen before gets the benefit of the doubt. */
static uint64_t expected_length(struct sharer *sharer, uint64_t place)
{
    uint16_t visit = *visit_of(sharer, place);
    if ((visit & ~LENGTH_MASK) != short_visit(place))
        return sharer->short_ticks;
    return visit & LENGTH_MASK ? UINT64_C(1) << (visit & LENGTH_MASK) : 0;
}

/* A long visit fades slowly, so a region that is long only now and then still gets sharp edges. */
static void remember_length(struct sharer *sharer, uint64_t place, uint64_t length)
{
    length = tmk_larger(length, expected_length(sharer, place) / 2);
    unsigned bits = length < sharer->short_ticks ? 0 : 63 - __builtin_clzll(length | 1);
    *visit_of(sharer, place) = short_visit(place) | bits;
}

/* Whether a region was short last time, or is new while the thread has no readings to spare. */
static bool is_routine(struct sharer *sharer, uint64_t place, uint64_t now)
{
    unsigned unlike = *visit_of(sharer, place) ^ short_visit(place);
    return !unlike || (unlike > LENGTH_MASK && now < sharer->thrifty_until);
}

static uint64_t period_of(const struct tmk_sharing *sharing)
{
    return tmk_larger(TMK_ROUTINE_PAYBACK * TMK_GET(sharing->ledger->cost),
                      sharing->ticks_per_ms / MOST_PERIODS_PER_MS);
}

/* At the edge of an interval of this length. The job renews its reading once a period; on top of
 * that a thread may spend 1/TMK_EDGE_PAYBACK of its time on sharp edges, the longest regions first.
 */
static void consider_reading(struct tmk_sharing *sharing, _Atomic uint64_t *paid_until,
                             uint64_t now, uint64_t length)
{
    uint64_t cost = TMK_GET(sharing->ledger->cost), price = TMK_EDGE_PAYBACK * cost;
    uint64_t age = tmk_since(now, atomic_load(&sharing->ledger->stamp));
    uint64_t period = period_of(sharing), tolerance = tmk_larger(cost, length / EDGE_SHARE);
    tolerance = tmk_larger(tolerance, sharing->ticks_per_ms / MOST_EPOCHS_PER_MS);
    uint64_t credit = (length >= price ? BURST : BURST / 2) * price;
    if (length >= SHORT_COSTS * cost / 2 && age > tolerance && tolerance < period &&
        TMK_GET(*paid_until) <= now + credit) {
        TMK_SET(*paid_until, tmk_larger(TMK_GET(*paid_until), now) + price);
        tmk_ledger_refresh(sharing, now - tolerance, true);
    } else if (age >= period) {
        /* Moving on while another thread closes a long epoch would hand it to the wrong region. */
        tmk_ledger_refresh(sharing, now - period + 1, age >= 2 * period || tolerance >= period);
    }
    tmk_ledger_align(sharing, now);
}

/* The reading must be the one that stood when the level was entered. */
static void start_frame(struct sharer *sharer, unsigned level, const uint64_t *words)
{
    struct frame *frame = &sharer->frames[level];
    *frame = (struct frame){.slack = tmk_since(sharer->entered[level], sharer->stamp)};
    memcpy(frame->words, words, sizeof frame->words);
}

static void collect(struct sharer *sharer, unsigned depth, uint64_t now, uint64_t *words)
{
    const struct tmk_sharing *sharing = sharer->sharing;
    struct tmk_account *account = sharer->account;
    sharer->stamp = atomic_load(sharer->ledger_stamp);
    if (!TMK_GET(sharer->origin))
        TMK_SET(sharer->origin, now - 1);
    words[COVERED] = tmk_larger(words[COVERED], tmk_since(now, TMK_GET(sharer->origin)));
    for (unsigned level = 0; level <= depth; level++) {
        uint64_t ticks =
            TMK_GET(account->muddled[level]) ? atomic_exchange(&account->muddled[level], 0) : 0;
        sharer->frames[level].muddled += ticks;
        sharer->frames[0].muddled = ticks;
    }
    for (size_t i = 0; i < sharing->spec.count; i++) {
        /* Credit that just missed the end of a region waits for the next, which for an OpenMP
         * worker is mostly the same one. */
        if (depth)
            sharer->inside[i] = TMK_GET(account->credits[i].inside);
        words[FIRST_VALUE + i] = sharer->inside[i] + TMK_GET(account->credits[i].outside);
    }
    if (sharer->split)
        tmk_split_collect(sharer->split, words, words + FIRST_VALUE + sharing->spec.count);
}

static uint64_t vouched(const struct frame *frame, int word, uint64_t covered, uint64_t doubtful)
{
    return frame->words[word] + tmk_since(tmk_since(covered, frame->words[COVERED]), doubtful);
}

static void vouch(struct sharer *sharer, unsigned level, uint64_t now, uint64_t *words)
{
    const struct tmk_sharing *sharing = sharer->sharing;
    const struct frame *frame = &sharer->frames[level];
    uint64_t slack = frame->slack + tmk_since(now, sharer->stamp) + TMK_GET(sharing->ledger->cost) +
                     sharing->spec.update_ns / 2 * sharing->ticks_per_ms / 1000000;
    words[SHARP] = tmk_larger(words[SHARP], vouched(frame, SHARP, words[COVERED], slack));
    words[CLEAN] = tmk_larger(words[CLEAN], vouched(frame, CLEAN, words[COVERED], frame->muddled));
}

static void enter(struct sharer *sharer, unsigned level, uint64_t now, uint64_t place)
{
    sharer->entered[level] = now;
    TMK_SET(sharer->account->path[level], place);
    TMK_SET(sharer->account->depth, level);
}

static void plan_ahead(struct sharer *sharer, uint64_t now)
{
    struct tmk_sharing *sharing = sharer->sharing;
    uint64_t cost = TMK_GET(sharing->ledger->cost), period = period_of(sharing);
    sharer->due = sharer->stamp + period > now ? sharer->stamp + period : now + period / 4;
    sharer->short_ticks = SHORT_COSTS * cost;
    sharer->thrifty_until =
        tmk_since(TMK_GET(sharer->paid_until), BURST / 2 * TMK_EDGE_PAYBACK * cost);
    if (now >= sharer->affinity_due) {
        TMK_SET(sharer->account->socket, tmk_territory_claim(sharing));
        sharer->affinity_due = now + AFFINITY_MS * sharing->ticks_per_ms;
    }
}

[[gnu::noinline]] static void read_slowly(struct sharer *sharer, uint64_t now, uint64_t place,
                                          uint64_t *words)
{
    struct tmk_account *account = sharer->account;
    unsigned depth = TMK_GET(account->depth), kept = depth;
    while (sharer->framed < depth)
        start_frame(sharer, ++sharer->framed, words);
    while (kept && TMK_GET(account->path[kept]) != place)
        kept--;
    bool is_new = TMK_GET(account->path[kept]) != place;
    if (is_new)
        kept = depth < TMK_LEVELS - 1 ? depth : depth - 1;

    /* A marker that moves nowhere ends a region that overlapped its parent's end, or was
     * re-entered. All that is known of it is the stretch since the last slow marker. */
    bool stays = !is_new && kept == depth;
    uint64_t length = is_new ? expected_length(sharer, place)
                             : tmk_since(now, sharer->entered[stays ? 0 : kept + 1]);
    /* A newcomer must not be credited with an epoch that it was not there for. */
    bool joins = !TMK_GET(account->counts) && (is_new || sharer->is_main);
    if (joins)
        length = SHORT_COSTS * TMK_GET(sharer->sharing->ledger->cost);
    else if (kept < depth && expected_length(sharer, TMK_GET(account->path[kept + 1])))
        length = tmk_larger(length, sharer->short_ticks); /* it began with a reading */
    if (is_new && !sharer->entered[1]) /* threads often bind themselves just before their work */
        sharer->affinity_due = 0;
    consider_reading(sharer->sharing, &sharer->paid_until, now, length);
    collect(sharer, depth, now, words);
    plan_ahead(sharer, now);

    if (stays || !depth)
        vouch(sharer, 0, now, words);
    if (depth && is_new)
        vouch(sharer, depth, now, words);
    for (unsigned level = depth; level > kept; level--) {
        vouch(sharer, level, now, words);
        remember_length(sharer, TMK_GET(account->path[level]),
                        tmk_since(now, sharer->entered[level]));
    }
    sharer->framed = kept;
    sharer->entered[0] = now;
    start_frame(sharer, 0, words);
    if (is_new)
        enter(sharer, kept + 1, now, place);
    else
        TMK_SET(account->depth, kept);
    if (joins)
        atomic_store(&account->counts, true);
}

static void read_share(void *state, uint64_t now, uint64_t place, uint64_t *words)
{
    struct sharer *sharer = state;
    struct tmk_account *account = sharer->account;
    unsigned depth = TMK_GET(account->depth);
    if (__builtin_expect(TMK_GET(*sharer->ledger_stamp) == sharer->stamp && now < sharer->due, 1)) {
        uint64_t here = TMK_GET(account->path[depth]);
        if (depth && place == TMK_GET(account->path[depth - 1])) {
            if (depth > sharer->framed && now - sharer->entered[depth] < sharer->short_ticks &&
                is_routine(sharer, here, now)) {
                *visit_of(sharer, here) = short_visit(here);
                TMK_SET(account->depth, depth - 1);
                return;
            }
        } else if (place == here) {
            if (now - sharer->entered[0] < sharer->short_ticks)
                return;
        } else if (place != TMK_PLACE_OUTSIDE && depth < TMK_LEVELS - 1 &&
                   is_routine(sharer, place, now)) {
            enter(sharer, depth + 1, now, place);
            return;
        }
    }
    read_slowly(sharer, now, place, words);
}

size_t tmk_sharing_width(const struct tmk_sharing *sharing)
{
    return FIRST_VALUE + sharing->spec.count * (sharing->follows_core ? 2 : 1);
}

void tmk_sharing_will_follow(struct tmk_sharing *sharing)
{
    for (size_t i = 0; i < sharing->spec.count; i++)
        sharing->follows_core |= sharing->values[i].is_memory_traffic;
}

bool tmk_sharing_open(struct tmk_sharing *sharing, struct tmk_target target,
                      struct tmk_reader_part *part)
{
    struct sharer *sharer = aligned_alloc(alignof(struct sharer), sizeof *sharer);
    if (!sharer)
        return false;
    memset(sharer, 0, sizeof *sharer);
    sharer->context = sharing->spec.context;
    sharer->sharing = sharing;
    sharer->ledger_stamp = &sharing->ledger->stamp;
    sharer->paid_until = TMK_GET(sharing->heirs_paid_until);
    sharer->is_main = syscall(SYS_gettid) == getpid();
    /* Only a thread that passes its own markers can say where it is. */
    bool is_self = target.kind == TMK_TARGET_SELF;
    struct tmk_account *account = is_self ? tmk_ledger_open_account(sharing) : nullptr;
    sharer->has_account = account != nullptr;
    sharer->account = account ? account : &sharer->spare;
    pthread_getcpuclockid(pthread_self(), &sharer->account->cpu_clock);
    part->read = is_self ? read_share : tmk_read_nothing;
    part->state = sharer;
    return true;
}

void tmk_sharing_follow(void *state, const struct tmk_reader *reader, size_t metric,
                        size_t first_word)
{
    struct sharer *sharer = state;
    if (sharer->sharing->follows_core && sharer->has_account)
        sharer->split = tmk_split_new(sharer->sharing, sharer->account, reader, metric, first_word);
}

/* A peek ends the whole run, or looks at regions still open, so it always vouches for its edge. */
void tmk_sharing_peek(void *state, uint64_t *words)
{
    struct sharer *sharer = state;
    struct tmk_sharing *sharing = sharer->sharing;
    struct tmk_account *account = sharer->account;
    uint64_t origin = TMK_GET(sharer->origin);
    memset(words, 0, tmk_sharing_width(sharing) * sizeof *words);
    if (!origin)
        return;
    uint64_t now = tmk_clock_now();
    consider_reading(sharing, &sharing->peeks_paid_until, now,
                     TMK_EDGE_PAYBACK * TMK_GET(sharing->ledger->cost));
    uint64_t covered = tmk_since(now, origin), clean = covered;
    if (TMK_GET(account->depth)) {
        const struct frame *outermost = &sharer->frames[sharer->framed ? 1 : 0];
        clean =
            vouched(outermost, CLEAN, covered, outermost->muddled + TMK_GET(account->muddled[1]));
    }
    TMK_SET(sharer->peeked_clean, tmk_larger(clean, TMK_GET(sharer->peeked_clean)));
    words[COVERED] = words[SHARP] = covered;
    words[CLEAN] = TMK_GET(sharer->peeked_clean);
    for (size_t i = 0; i < sharing->spec.count; i++)
        words[FIRST_VALUE + i] =
            TMK_GET(account->credits[i].inside) + TMK_GET(account->credits[i].outside);
    if (sharer->split)
        tmk_split_collect(sharer->split, words, words + FIRST_VALUE + sharing->spec.count);
}

void tmk_sharing_wait(void *state, uint64_t now, bool waiting)
{
    struct sharer *sharer = state;
    uint64_t length = now - sharer->last_wait;
    sharer->last_wait = now;
    if (TMK_GET(sharer->account->counts) && (length >= sharer->short_ticks || now >= sharer->due)) {
        consider_reading(sharer->sharing, &sharer->paid_until, now, length);
        if (now >= sharer->due)
            sharer->due = now + period_of(sharer->sharing) / 4;
    }
    TMK_SET(sharer->account->waiting, waiting);
}

struct tmk_figure tmk_sharing_evaluate(const void *state, size_t value, const uint64_t *differences)
{
    struct sharer *sharer = (struct sharer *)state;
    struct tmk_sharing *sharing = sharer->sharing;
    struct tmk_figure figure = {.value = (double)differences[FIRST_VALUE + value],
                                .doubts = TMK_GET(sharing->ledger->doubts)};
    uint64_t weight = sharer->split ? differences[FIRST_VALUE + sharing->spec.count + value] : 0;
    if (weight) {
        unsigned doubts = TMK_DOUBT_ESTIMATE;
        double part = (double)weight * tmk_split_rate(sharer->split, value, &doubts);
        figure.value += part;
        if (part * RESOLUTION > figure.value)
            figure.doubts |= doubts;
    }
    if (figure.value == 0 && figure.doubts & TMK_DOUBT_INCOMPLETE)
        figure.reason = tmk_node_memory_intact(sharing->memory)
                            ? "the socket's counters could not be read while the region ran"
                            : "the program closed tallymark's file descriptors";
    uint64_t least = differences[COVERED] - differences[COVERED] / RESOLUTION;
    if (least ? differences[SHARP] < least : TMK_GET(sharer->account->counts))
        figure.doubts |= TMK_DOUBT_UNRESOLVED;
    if (differences[CLEAN] < least ||
        !tmk_territory_is_whole(sharing, sharing->values[value].socket) ||
        (int)TMK_GET(sharing->ledger->seats) < tmk_job()->local_size)
        figure.doubts |= TMK_DOUBT_SHARED;
    return figure;
}

void tmk_sharing_close(void *state, bool forked)
{
    struct sharer *sharer = state;
    tmk_split_free(sharer->split, forked);
    if (sharer->has_account && !forked) {
        /* Or else a stream of short-lived threads would each get readings in advance. */
        struct tmk_sharing *sharing = sharer->sharing;
        TMK_SET(sharing->heirs_paid_until,
                tmk_larger(TMK_GET(sharing->heirs_paid_until), TMK_GET(sharer->paid_until)));
        atomic_store(&sharer->account->counts, false);
        atomic_store(&sharer->account->seat, 0);
    }
    free(sharer);
}
