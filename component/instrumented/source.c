/* The counts of code that `tallymark instrument` compiled, as a source of counters. */
#include "component/source.h"

#include "component/clock.h"
#include "component/instrumented/modules.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

enum word {
    FLOPS_DP,
    FLOPS_SP,
    FLOPS_VECTOR,
    READ,
    WRITTEN,
    EVENTS,
    TICKS = EVENTS,
    UNSEEN,
    UNSURE,
    WORDS
};

static const struct {
    const char *name, *unit, *description;
} events[EVENTS] = {
    {"instrumented::flops_dp", "FLOP", "double-precision operations in instrumented code"},
    {"instrumented::flops_sp", "FLOP", "single-precision operations in instrumented code"},
    {"instrumented::flops_vector", "FLOP",
     "operations of vector instructions in instrumented code"},
    {"instrumented::bytes_read", "B", "loaded by instrumented code; not DRAM traffic"},
    {"instrumented::bytes_written", "B", "stored by instrumented code; not DRAM traffic"}};

enum { VOUCH_KINDS = TMK_VOUCH_FOR_MARKER | TMK_VOUCH_FOR_RUNTIME };

static const double negligible_share = 0.01;
static const double most_unsure_share = 0.1; /* beyond it, the coverage is not known */

struct state {
    struct tmk_counted_thread *thread; /* null for a target other than the calling thread */
    const enum word *words;            /* by counter */
    bool is_main_thread;
    uint64_t place, opened;
};

static enum word word_of(const char *event)
{
    enum word word = 0;
    while (word < EVENTS && strcasecmp(event, events[word].name) != 0)
        word++;
    return word;
}

static bool is_wanted(void)
{
    const char *expected = getenv("TALLYMARK_INSTRUMENTED");
    uint64_t number;
    return (expected && tmk_parse_unsigned(expected, &number) && number) ||
           tmk_has_instrumented_code();
}

static enum tmk_claim claim(const char *event, struct tmk_counter *counter,
                            char reason[TMK_REASON_SIZE])
{
    enum word word = word_of(event);
    if (word == EVENTS)
        return TMK_CLAIM_NOT_MINE;
    if (!is_wanted()) {
        tmk_refuse(reason,
                   "no code is instrumented: compile and link with `tallymark instrument COMPILER` "
                   "(for a library that is loaded late, also set TALLYMARK_INSTRUMENTED=1)");
        return TMK_CLAIM_UNAVAILABLE;
    }
    counter->unit = events[word].unit;
    counter->description = events[word].description;
    return TMK_CLAIM_TAKEN;
}

static void list(tmk_event_fn *each, void *context)
{
    for (int word = 0; word < EVENTS && is_wanted(); word++)
        each(context, events[word].name, events[word].unit, events[word].description);
}

static void *prepare(const struct tmk_counter *const *counters, size_t count, enum tmk_plan_use,
                     size_t *width)
{
    enum word *words = calloc(count + 1, sizeof *words);
    for (size_t i = 0; words && i < count; i++)
        words[i] = word_of(counters[i]->event);
    *width = WORDS;
    return words;
}

/* Between calls the counts may run a little ahead or behind, which only another thread or a signal
 * handler can see. */
static inline void raise_to(uint64_t *word, uint64_t value)
{
    *word = (int64_t)value > (int64_t)*word ? value : *word;
}

static inline void fill(const struct state *state, uint64_t now, uint64_t *words)
{
    const struct tmk_counted_thread *thread = state->thread;
    const volatile uint64_t *counts = thread->counts;
    uint64_t vector_dp = counts[TMK_VECTOR_DP], vector_sp = counts[TMK_VECTOR_SP];
    raise_to(&words[FLOPS_DP], counts[TMK_SCALAR_DP] + vector_dp);
    raise_to(&words[FLOPS_SP], counts[TMK_SCALAR_SP] + vector_sp);
    raise_to(&words[FLOPS_VECTOR], vector_dp + vector_sp);
    raise_to(&words[READ], counts[TMK_BYTES_READ]);
    raise_to(&words[WRITTEN], counts[TMK_BYTES_WRITTEN]);
    raise_to(&words[TICKS], now - state->opened);
    words[UNSEEN] = thread->unseen;
    words[UNSURE] = thread->unsure;
}

/* Judges the time since the last reading, unless a marker in instrumented code simply ended it. */
[[gnu::noinline]] static void settle(struct state *state, uint64_t now, uint64_t place)
{
    struct tmk_counted_thread *thread = state->thread;
    uint64_t kind = thread->vouch & VOUCH_KINDS;
    bool is_fresh = thread->vouch - kind == 4 * thread->counts[TMK_BYTES_READ];
    /* A worker's function may have ended in a tail call, so its word holds until the team ends. */
    bool is_vouched =
        (is_fresh && kind) || (!state->is_main_thread && kind == TMK_VOUCH_FOR_RUNTIME);
    /* A worker that runs nothing instrumented outside any region is waiting for work. */
    bool was_idle = !state->is_main_thread && state->place == TMK_PLACE_OUTSIDE && is_fresh &&
                    !kind && !thread->has_news;
    if (!was_idle)
        tmk_settle_time(thread, now, is_vouched);
    thread->doubtful =
        state->is_main_thread && !is_vouched && !thread->away && place != TMK_PLACE_OUTSIDE;
    if (!is_vouched || kind != TMK_VOUCH_FOR_RUNTIME || place == TMK_PLACE_OUTSIDE)
        thread->vouch = 4 * thread->counts[TMK_BYTES_READ];
}

static void read_counts(void *opaque, uint64_t now, uint64_t place, uint64_t *words)
{
    struct state *state = opaque;
    struct tmk_counted_thread *thread = state->thread;
    if (__builtin_expect(!tmk_clock_is_cycles, 0))
        now = tmk_cycles();
    uint64_t spent_vouch = 4 * thread->counts[TMK_BYTES_READ];
    if (__builtin_expect(thread->vouch == spent_vouch + TMK_VOUCH_FOR_MARKER && !thread->has_news &&
                             !thread->counts[TMK_UNCOUNTED],
                         1))
        thread->vouch = spent_vouch;
    else
        settle(state, now, place);
    thread->last_read = now;
    thread->unseen_at_read = thread->unseen;
    state->place = place;
    fill(state, now, words);
}

static bool open_counts(void *layout, struct tmk_target target, struct tmk_reader_part *part)
{
    struct state *state = part->state = calloc(1, sizeof *state);
    if (!state)
        return false;
    state->words = layout;
    part->read = tmk_read_nothing;
    if (target.kind != TMK_TARGET_SELF)
        return true;
    state->thread = tmk_start_counting();
    state->is_main_thread = syscall(SYS_gettid) == getpid();
    state->opened = tmk_cycles();
    if (!state->thread->last_read)
        state->thread->last_read = state->opened;
    part->read = read_counts;
    return true;
}

static void peek(void *opaque, uint64_t *words)
{
    struct state *state = opaque;
    if (!state->thread)
        return;
    uint64_t now = tmk_cycles();
    for (int word = 0; word < WORDS; word++)
        words[word] = 0;
    fill(state, now, words);
    words[UNSEEN] += tmk_time_away(state->thread, now);
    /* Only the thread's own peek comes at a moment when its code would have vouched for it. */
    const struct tmk_counted_thread *thread = state->thread;
    bool is_unvouched = state->is_main_thread && thread == tmk_start_counting() &&
                        !(thread->vouch & VOUCH_KINDS) && !thread->away;
    if (is_unvouched || thread->doubtful || thread->counts[TMK_UNCOUNTED])
        words[UNSURE] += now - thread->last_read;
}

static double amount(uint64_t difference)
{
    return (int64_t)difference > 0 ? (double)difference : 0;
}

static struct tmk_figure evaluate(const void *opaque, size_t index, const uint64_t *differences)
{
    const struct state *state = opaque;
    if (!state->thread)
        return (struct tmk_figure){.reason =
                                       "instrumented code can be read only from its own thread"};
    double ticks = amount(differences[TICKS]);
    double unseen = amount(differences[UNSEEN]), unsure = amount(differences[UNSURE]);
    struct tmk_figure figure = {.value = amount(differences[state->words[index]])};
    if (unseen + unsure > negligible_share * ticks)
        figure.doubts = TMK_DOUBT_LOWER_BOUND;
    if (unsure <= most_unsure_share * ticks) {
        figure.possible = ticks;
        figure.observed = !figure.doubts            ? ticks
                          : ticks > unseen + unsure ? ticks - unseen - unsure
                                                    : 0;
    }
    return figure;
}

static void close_counts(void *state, bool) { free(state); }

const struct tmk_source tmk_instrumented_source = {.name = "instrumented",
                                                   .order = 5,
                                                   .claim = claim,
                                                   .list = list,
                                                   .prepare = prepare,
                                                   .release = free,
                                                   .open = open_counts,
                                                   .peek = peek,
                                                   .evaluate = evaluate,
                                                   .close = close_counts};
