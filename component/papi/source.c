/* PAPI as a counter source. A reading has one word for each counter, and then the sharing layer's.
 *
 * Thread events run in a bank of each reader's own. Process and node events run once, in the
 * layout. So that sums over threads count them once, a reader takes from a process event what no
 * other has taken yet, and node events go through the sharing layer. */
#include "component/papi/claim.h"

#include "config.h"

#ifdef TMK_LIBPAPI
#include "component/job.h"
#include "component/papi/bank.h"
#include "component/uncore/sharing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COUNTERS = TMK_BANK_CAPACITY, NODE_UPDATE_NS = 1000000 };

struct layout {
    size_t count, bank_count;
    bool shares;
    struct slot {
        enum tmk_papi_reach reach;
        size_t bank, event, shared_value;
        _Atomic uint64_t taken;
    } slots[MOST_COUNTERS];
    struct tmk_sharing *sharing;
    char sharing_failure[TMK_REASON_SIZE];
    _Atomic unsigned readers;
    struct tmk_bank thread_pattern, banks[];
};

struct state {
    struct layout *layout;
    bool in_process;
    struct tmk_reader_part shared;
    _Atomic uint64_t portions[MOST_COUNTERS];
    struct tmk_bank own;
};

static bool is_shared(const struct layout *layout, const struct slot *slot)
{
    return layout->shares && slot->reach == TMK_PAPI_NODE;
}

static uint64_t total_of(const struct layout *layout, const struct slot *slot)
{
    return layout->banks[slot->bank].events[slot->event].total;
}

/* Samples the banks whose events are shared through the node, or all the others. */
static void sample_banks(struct layout *layout, bool shared)
{
    for (const struct slot *slot = layout->slots; slot != layout->slots + layout->count; slot++)
        if (slot->reach != TMK_PAPI_THREAD && slot->event == 0 && is_shared(layout, slot) == shared)
            tmk_bank_sample(&layout->banks[slot->bank]);
}

static bool sample_node(void *context, uint64_t *totals)
{
    struct layout *layout = context;
    sample_banks(layout, true);
    for (const struct slot *slot = layout->slots; slot != layout->slots + layout->count; slot++)
        if (is_shared(layout, slot))
            totals[slot->shared_value] = total_of(layout, slot);
    return true;
}

static void join_node(struct layout *layout, const struct tmk_counter *const *counters)
{
    struct tmk_shared_value values[MOST_COUNTERS];
    size_t count = 0;
    uint64_t key = 0;
    for (size_t i = 0; i < layout->count; i++) {
        if (!is_shared(layout, &layout->slots[i]))
            continue;
        key = tmk_key_mix(key, counters[i]->event, strlen(counters[i]->event) + 1);
        layout->slots[i].shared_value = count;
        values[count++] = (struct tmk_shared_value){.socket = TMK_WHOLE_NODE};
    }
    if (count == 0)
        return;
    char name[32];
    snprintf(name, sizeof name, "papi-%016llx", (unsigned long long)key);
    struct tmk_sharing_spec spec = {.name = name,
                                    .values = values,
                                    .count = count,
                                    .update_ns = NODE_UPDATE_NS,
                                    .sample = sample_node,
                                    .private_counters = true,
                                    .context = layout};
    layout->sharing = tmk_sharing_join(&spec, layout->sharing_failure);
}

static void place(struct layout *layout, struct slot *slot, const struct tmk_papi_encoding *event)
{
    struct tmk_bank *bank = &layout->thread_pattern;
    slot->reach = event->reach;
    if (event->reach != TMK_PAPI_THREAD) {
        while (slot->bank < layout->bank_count &&
               layout->banks[slot->bank].component != event->component)
            slot->bank++;
        layout->bank_count += slot->bank == layout->bank_count;
        bank = &layout->banks[slot->bank];
    }
    bank->component = event->component;
    slot->event = bank->count++;
    bank->events[slot->event].code = event->code;
}

static void *prepare(const struct tmk_counter *const *counters, size_t count, enum tmk_plan_use use,
                     size_t *width)
{
    count = count < MOST_COUNTERS ? count : MOST_COUNTERS;
    struct layout *layout = calloc(1, sizeof *layout + count * sizeof *layout->banks);
    if (!layout)
        return nullptr;
    layout->count = count;
    layout->shares = use == TMK_PLAN_SHARES;
    for (size_t i = 0; i < count; i++)
        place(layout, &layout->slots[i], counters[i]->encoding);
    for (size_t i = 0; i < layout->bank_count; i++) {
        tmk_bank_start(&layout->banks[i], nullptr);
        tmk_bank_sample(&layout->banks[i]);
    }
    join_node(layout, counters);
    *width = count + (layout->sharing ? tmk_sharing_width(layout->sharing) : 0);
    return layout;
}

static const char *refusal(const void *opaque, size_t index)
{
    const struct layout *layout = opaque;
    if (index >= layout->count)
        return "at most 64 PAPI events are counted at once; ask for fewer";
    const struct slot *slot = &layout->slots[index];
    if (is_shared(layout, slot) && !layout->sharing)
        return layout->sharing_failure;
    return slot->reach == TMK_PAPI_THREAD ? nullptr
                                          : layout->banks[slot->bank].events[slot->event].reason;
}

static void release(void *opaque)
{
    struct layout *layout = opaque;
    if (layout->sharing)
        tmk_sharing_leave(layout->sharing);
    for (size_t i = 0; i < layout->bank_count; i++)
        tmk_bank_stop(&layout->banks[i]);
    free(layout);
}

/* Returns the portion, grown by what was left. */
static uint64_t take(struct slot *slot, uint64_t total, _Atomic uint64_t *portion)
{
    uint64_t taken = slot->taken;
    while (taken < total && !atomic_compare_exchange_weak(&slot->taken, &taken, total))
        continue;
    uint64_t left = taken < total ? total - taken : 0;
    return atomic_fetch_add(portion, left) + left;
}

static void read_unshared(struct state *state, uint64_t *words)
{
    struct layout *layout = state->layout;
    tmk_bank_sample(&state->own);
    sample_banks(layout, false);
    for (size_t i = 0; i < layout->count; i++) {
        struct slot *slot = &layout->slots[i];
        if (slot->reach == TMK_PAPI_THREAD)
            words[i] = state->own.events[slot->event].total;
        else if (!layout->shares)
            words[i] = total_of(layout, slot);
        else if (slot->reach == TMK_PAPI_PROCESS)
            words[i] = take(slot, total_of(layout, slot), &state->portions[i]);
    }
}

static void read_counters(void *opaque, uint64_t now, uint64_t where, uint64_t *words)
{
    struct state *state = opaque;
    read_unshared(state, words);
    if (state->shared.read)
        state->shared.read(state->shared.state, now, where, words + state->layout->count);
}

static bool open_reader(void *opaque, struct tmk_target target, struct tmk_reader_part *part)
{
    struct layout *layout = opaque;
    struct state *state = calloc(1, sizeof *state);
    if (!state || (layout->sharing && !tmk_sharing_open(layout->sharing, target, &state->shared))) {
        free(state);
        return false;
    }
    state->layout = layout;
    state->in_process = target.kind == TMK_TARGET_SELF;
    layout->readers++;
    memcpy(&state->own, &layout->thread_pattern, sizeof state->own);
    if (state->own.count > 0) {
        tmk_bank_start(&state->own, &target);
        tmk_bank_sample(&state->own);
    }
    part->read = read_counters;
    part->state = state;
    return true;
}

static void peek(void *opaque, uint64_t *words)
{
    struct state *state = opaque;
    read_unshared(state, words);
    if (state->shared.read)
        tmk_sharing_peek(state->shared.state, words + state->layout->count);
}

static void note_wait(void *opaque, uint64_t now, bool waiting)
{
    struct state *state = opaque;
    if (state->shared.read)
        tmk_sharing_wait(state->shared.state, now, waiting);
}

static struct tmk_figure evaluate(const void *opaque, size_t index, const uint64_t *differences)
{
    const struct state *state = opaque;
    const struct layout *layout = state->layout;
    struct tmk_figure figure = {.reason = refusal(layout, index)};
    if (figure.reason)
        return figure;
    const struct slot *slot = &layout->slots[index];
    if (slot->reach == TMK_PAPI_PROCESS && !state->in_process)
        figure.reason = "it can be read only from inside the process; mark a region";
    else
        figure.reason = tmk_bank_reason(
            slot->reach == TMK_PAPI_THREAD ? &state->own : &layout->banks[slot->bank], slot->event);
    if (!figure.reason && is_shared(layout, slot))
        return tmk_sharing_evaluate(state->shared.state, slot->shared_value,
                                    differences + layout->count);
    figure.value = (double)differences[index];
    if (slot->reach == TMK_PAPI_PROCESS && layout->shares && layout->readers > 1)
        figure.doubts = TMK_DOUBT_SHARED;
    return figure;
}

static void close_reader(void *opaque, bool forked)
{
    struct state *state = opaque;
    if (state->shared.read)
        tmk_sharing_close(state->shared.state, forked);
    if (state->own.count > 0 && !forked)
        tmk_bank_stop(&state->own);
    free(state);
}
#endif

/* It lists nothing, which would load libpapi for everyone; papi_avail does that job. */
const struct tmk_source tmk_papi_source = {
    .name = "papi",
    .order = 5,
    .claim = tmk_papi_claim,
    .restate = tmk_papi_restate,
#ifdef TMK_LIBPAPI
    .prepare = prepare,
    .refusal = refusal,
    .release = release,
    .open = open_reader,
    .peek = peek,
    .wait = note_wait,
    .evaluate = evaluate,
    .close = close_reader,
#endif
};
