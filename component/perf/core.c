/* The source for hardware events of a thread, and for breakpoints and tracepoints. */
#include "component/perf/core.h"

#include "component/perf/user_read.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TIME_WORDS = TMK_RUNNING_WORDS + TMK_MAX_CORE_KINDS };

/* The groups of a hybrid slot are read one after another, so their times disagree a little. */
enum { HYBRID_SLACK_NS = 50000 };

struct open_slot {
    struct tmk_capture capture;
    _Atomic uint64_t floors[MOST_TIME_WORDS];
    size_t live_kind;        /* the kind of core that the capture is of */
    uint64_t time_elsewhere; /* the time enabled, less the time on that kind */
    const struct tmk_slot *slot;
    bool on_cpus;
    struct tmk_group groups[TMK_MAX_CORE_KINDS];
};

struct state {
    const struct tmk_core_layout *layout;
    struct open_slot slots[];
};

static size_t time_words(const struct tmk_slot *slot) { return slot->count_words[0]; }

static void fill_words(const struct open_slot *open, const struct tmk_group_sample *samples,
                       uint64_t *words)
{
    const struct tmk_slot *slot = open->slot;
    uint64_t enabled = 0, running = 0;
    for (size_t kind = 0; kind < slot->kind_count; kind++) {
        const struct tmk_group_sample *sample = &samples[kind];
        /* A task has every kind's group enabled all the time; a CPU has only its own kind's. */
        enabled = open->on_cpus ? enabled + sample->enabled : tmk_larger(enabled, sample->enabled);
        running += sample->running;
        if (slot->kind_count > 1)
            words[TMK_RUNNING_WORDS + kind] = sample->running;
        memcpy(words + slot->count_words[kind], sample->counts,
               open->groups[kind].count * sizeof *words);
    }
    words[TMK_ENABLED_WORD] = enabled;
    words[TMK_MISSED_WORD] = enabled > running ? enabled - running : 0;
    for (size_t word = 0; word < time_words(slot); word++)
        words[word] = tmk_at_least(&open->floors[word], words[word]);
}

TMK_COLD static void refresh(struct open_slot *open, uint64_t *words)
{
    const struct tmk_slot *slot = open->slot;
    struct tmk_group_sample samples[TMK_MAX_CORE_KINDS];
    size_t first = open->live_kind;
    open->capture.anchor.rate.span = 0;
    for (size_t i = 1; i <= slot->kind_count; i++) { /* the likeliest last, for a fresh capture */
        size_t kind = (first + i) % slot->kind_count;
        if (tmk_read_and_capture(&open->groups[kind], slot->kind_count > 1, &samples[kind],
                                 &open->capture))
            open->live_kind = kind;
    }
    uint64_t earlier[TMK_MAX_CORE_KINDS * TMK_GROUP_LIMIT], *counts = words + time_words(slot);
    size_t last = slot->kind_count - 1;
    size_t count = slot->count_words[last] + open->groups[last].count - time_words(slot);
    memcpy(earlier, counts, count * sizeof *counts);
    fill_words(open, samples, words);
    for (size_t i = 0; i < count; i++) /* a group whose descriptor is lost reads stale */
        counts[i] = tmk_larger(counts[i], earlier[i]);
    for (size_t word = 0; word < time_words(slot); word++)
        tmk_publish(&open->floors[word], words[word]);
    open->capture.anchor.ns = words[TMK_ENABLED_WORD];
    if (slot->kind_count > 1)
        open->time_elsewhere = words[TMK_ENABLED_WORD] - words[TMK_RUNNING_WORDS + open->live_kind];
}

[[gnu::always_inline]] static inline void read_slot(struct open_slot *open, uint64_t now,
                                                    uint64_t *words, bool hybrid)
{
    const struct tmk_anchor *anchor = &open->capture.anchor;
    size_t counts = hybrid ? open->slot->count_words[open->live_kind] : TMK_RUNNING_WORDS;
    if (!TMK_LIKELY(tmk_anchor_holds(anchor, now) &&
                    tmk_read_captured(&open->capture, words + counts))) {
        refresh(open, words);
        return;
    }
    uint64_t enabled = tmk_anchor_ns(anchor, now);
    words[TMK_ENABLED_WORD] = tmk_publish(&open->floors[TMK_ENABLED_WORD], enabled);
    if (hybrid) {
        size_t word = TMK_RUNNING_WORDS + open->live_kind;
        words[word] = tmk_publish(&open->floors[word], enabled - open->time_elsewhere);
    }
}

static void read_only_slot(void *opaque, uint64_t now, uint64_t, uint64_t *words)
{
    read_slot(((struct state *)opaque)->slots, now, words, false);
}

static void read_slots(void *opaque, uint64_t now, uint64_t, uint64_t *words)
{
    struct state *state = opaque;
    for (size_t i = 0; i < state->layout->slot_count; i++) {
        const struct tmk_slot *slot = state->slots[i].slot;
        read_slot(&state->slots[i], now, words + slot->first_word, slot->kind_count > 1);
    }
}

static void peek(void *opaque, uint64_t *words)
{
    struct state *state = opaque;
    for (size_t i = 0; i < state->layout->slot_count; i++) {
        struct open_slot *open = &state->slots[i];
        struct tmk_group_sample samples[TMK_MAX_CORE_KINDS];
        for (size_t kind = 0; kind < open->slot->kind_count; kind++)
            tmk_group_read(&open->groups[kind], &samples[kind]);
        fill_words(open, samples, words + open->slot->first_word);
    }
}

static void pause_slots(void *opaque, bool paused)
{
    struct state *state = opaque;
    for (size_t i = 0; i < state->layout->slot_count; i++)
        for (size_t kind = 0; kind < TMK_MAX_CORE_KINDS; kind++)
            tmk_group_pause(&state->slots[i].groups[kind], paused);
}

static void close_state(void *opaque, bool forked)
{
    struct state *state = opaque;
    for (size_t i = 0; i < state->layout->slot_count; i++)
        for (size_t kind = 0; kind < TMK_MAX_CORE_KINDS; kind++)
            tmk_group_close(&state->slots[i].groups[kind], forked);
    free(state);
}

static bool open_state(void *opaque, struct tmk_target target, struct tmk_reader_part *part)
{
    const struct tmk_core_layout *layout = opaque;
    struct tmk_group_request request;
    struct state *state = calloc(1, sizeof *state + layout->slot_count * sizeof *state->slots);
    if (!state)
        return false;
    state->layout = layout;
    for (size_t i = 0; i < layout->slot_count; i++) {
        struct open_slot *open = &state->slots[i];
        open->slot = &layout->slots[i];
        open->on_cpus = tmk_target_is_cpus(target);
        for (size_t kind = 0; kind < open->slot->kind_count; kind++) {
            tmk_slot_request(open->slot, kind, target, &request);
            if (!tmk_group_open(&open->groups[kind], &request, target)) {
                close_state(state, false);
                return false;
            }
        }
    }
    bool simple = layout->slot_count == 1 && layout->slots[0].kind_count == 1;
    part->read = simple ? read_only_slot : read_slots;
    part->state = state;
    return true;
}

static void scale(struct tmk_figure *figure, const struct tmk_slot *slot, const uint64_t *words)
{
    uint64_t enabled = words[TMK_ENABLED_WORD], missed = words[TMK_MISSED_WORD];
    if (slot->kind_count > 1 && (figure->ran_on || !missed) && missed < HYBRID_SLACK_NS)
        missed = 0;
    uint64_t running = missed < enabled ? enabled - missed : 0;
    if (missed && slot->kind_count > 1 && !figure->ran_on)
        running = 0;
    figure->observed = (double)running;
    figure->possible = (double)enabled;
    if (!missed)
        return;
    figure->doubts |= TMK_DOUBT_SCALED;
    if (running)
        figure->value *= figure->possible / figure->observed;
    else if (!figure->reason)
        figure->reason = "the event never got a hardware counter while it was measured; count "
                         "fewer events at once, or measure for longer";
}

static struct tmk_figure evaluate(const void *opaque, size_t index, const uint64_t *differences)
{
    const struct state *state = opaque;
    struct tmk_seat seat = state->layout->seats[index];
    const struct open_slot *open = &state->slots[seat.slot];
    const struct tmk_slot *slot = open->slot;
    const uint64_t *words = differences + slot->first_word;
    struct tmk_figure figure = {};
    for (size_t kind = 0; kind < slot->kind_count; kind++) {
        const struct tmk_group *group = &open->groups[kind];
        int member = tmk_slot_member(slot, kind, seat.event);
        if (slot->kind_count > 1 && words[TMK_RUNNING_WORDS + kind])
            figure.ran_on |= 1U << kind;
        if (group->incomplete)
            figure.doubts |= TMK_DOUBT_INCOMPLETE;
        if (member < 0)
            continue;
        figure.counted_on |= 1U << kind;
        figure.value += (double)words[slot->count_words[kind] + (size_t)member];
        if (group->reasons[member])
            figure.reason = group->reasons[member];
    }
    figure.value *= slot->events[seat.event]->event.scale;
    scale(&figure, slot, words);
    return figure;
}

static bool plain(const void *opaque, size_t index, struct tmk_plain *form)
{
    const struct state *state = opaque;
    struct tmk_seat seat = state->layout->seats[index];
    const struct open_slot *open = &state->slots[seat.slot];
    const struct tmk_slot *slot = open->slot;
    if (slot->kind_count > 1)
        return false;
    size_t member = (size_t)tmk_slot_member(slot, 0, seat.event);
    *form = (struct tmk_plain){slot->first_word + TMK_RUNNING_WORDS + member,
                               slot->first_word + TMK_MISSED_WORD,
                               slot->events[seat.event]->event.scale, &open->capture, member};
    return !open->groups[0].reasons[member];
}

const struct tmk_source tmk_core_source = {
    .name = "core",
    .order = 90,
    .claim = tmk_core_claim,
    .list = tmk_perf_list_hardware,
    .fits = tmk_core_fits,
    .prepare = tmk_core_prepare,
    .release = tmk_core_release,
    .open = open_state,
    .peek = peek,
    .pause = pause_slots,
    .evaluate = evaluate,
    .plain = plain,
    .close = close_state,
};
