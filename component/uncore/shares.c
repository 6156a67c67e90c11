#include "component/uncore/shares.h"

#include "component/clock.h"
#include "component/job.h"
#include "component/machine.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ENERGY_UPDATE_NS = 1000000, STARVED_NS = 100000000, SLOW_REFUSAL_NS = 50000000 };
enum { WHOLE_QUANTUM = 1 << 20 };
static const double least_quantum = 0x1p-22; /* keeps years of joules within a word */

/* A tap's count with the gaps of multiplexing filled in, and the gauge as of then. */
struct estimate {
    uint64_t count;
    uint64_t worth; /* of one count, where WHOLE_QUANTUM is the feed's quantum */
    struct tmk_tap_sample as_of;
};

/* The head of the node memory. */
struct common {
    struct tmk_bank bank;
    bool was_slow;
    size_t tap_count;
    struct tmk_tap taps[TMK_MOST_TAPS];
    struct estimate estimates[TMK_MOST_TAPS];
    double quanta[TMK_MOST_FEEDS]; /* what 1 in a feed's values stands for */
};

struct tmk_shares {
    struct tmk_sharing *sharing;
    struct common *common;
    size_t count, feeds[TMK_MOST_SHARED_VALUES + 1];
    struct tmk_shared_value values[TMK_MOST_SHARED_VALUES + 1];
};

static double quantum_of(const struct tmk_uncore *uncore, const struct tmk_feed *feed)
{
    double quantum = 0;
    for (const struct tmk_tap *tap = uncore->taps.items + feed->first;
         tap != uncore->taps.items + feed->end; tap++)
        if (tap->state == TMK_TAP_OPEN && (!quantum || tap->weight < quantum))
            quantum = tap->weight;
    return quantum > least_quantum ? quantum : least_quantum;
}

/* In the job's first process: the node memory takes over the descriptors, in the taps' order. */
static void open_for_all(void *context, struct tmk_node_memory *memory)
{
    struct tmk_uncore *uncore = context;
    struct common *common = memory->bytes;
    memory->descriptors = calloc(2 * TMK_MOST_TAPS, sizeof(int));
    if (!memory->descriptors)
        return;
    uint64_t start = tmk_monotonic_ns();
    uncore->bank = &common->bank;
    tmk_bank_open(uncore);
    common->was_slow = tmk_monotonic_ns() - start > SLOW_REFUSAL_NS;
    for (size_t feed = 0; feed < uncore->feed_count; feed++) {
        double quantum = common->quanta[feed] = quantum_of(uncore, &common->bank.feeds[feed]);
        for (size_t i = common->bank.feeds[feed].first; i < common->bank.feeds[feed].end; i++)
            common->estimates[i].worth =
                (uint64_t)llround(uncore->taps.items[i].weight / quantum * WHOLE_QUANTUM);
    }
    for (; common->tap_count < uncore->taps.count; common->tap_count++) {
        const struct tmk_tap *tap = &uncore->taps.items[common->tap_count];
        common->taps[common->tap_count] = *tap;
        if (tap->fd >= 0)
            memory->descriptors[memory->descriptor_count++] = tap->fd;
        if (tap->lease >= 0)
            memory->descriptors[memory->descriptor_count++] = tap->lease;
    }
}

static void adopt_taps(void *context, struct tmk_node_memory *memory)
{
    struct tmk_uncore *uncore = context;
    struct common *common = uncore->shares->common = memory->bytes;
    uncore->bank = &common->bank;
    uncore->taps.count = 0;
    const int *descriptor = memory->descriptors;
    for (size_t i = 0; i < common->tap_count; i++) {
        struct tmk_tap *tap = tmk_taps_add(&uncore->taps);
        if (!tap)
            return;
        *tap = common->taps[i];
        if (tap->fd >= 0)
            tap->fd = *descriptor++;
        if (tap->lease >= 0)
            tap->lease = *descriptor++;
    }
}

/* A tap that has been off the hardware since the last look is scaled once it has run again. */
static void update_estimate(struct estimate *estimate, struct tmk_gauge *gauge)
{
    struct tmk_tap_sample now = {gauge->count, gauge->enabled_ns, gauge->running_ns};
    uint64_t enabled = now.enabled_ns - estimate->as_of.enabled_ns;
    uint64_t running = now.running_ns - estimate->as_of.running_ns;
    uint64_t gain = now.count - estimate->as_of.count;
    if (running < enabled) {
        gauge->doubts |= !running && enabled > STARVED_NS ? TMK_DOUBT_INCOMPLETE : TMK_DOUBT_SCALED;
        if (!running)
            return;
        gain = tmk_scale(gain, enabled, running);
    }
    estimate->count += gain;
    estimate->as_of = now;
}

static bool sample(void *context, uint64_t *totals)
{
    const struct tmk_uncore *uncore = context;
    const struct tmk_shares *shares = uncore->shares;
    struct common *common = shares->common;
    if (uncore->taps.count < common->tap_count)
        return false;
    for (size_t value = 0; value < shares->count; value++) {
        const struct tmk_feed *feed = &common->bank.feeds[shares->feeds[value]];
        totals[value] = 0;
        for (size_t i = feed->first; i < feed->end; i++) {
            const struct tmk_tap *tap = &uncore->taps.items[i];
            if (tap->socket != shares->values[value].socket)
                continue;
            tmk_bank_read(uncore, i);
            update_estimate(&common->estimates[i], &common->bank.gauges[i]);
            totals[value] +=
                tmk_scale(common->estimates[i].count, common->estimates[i].worth, WHOLE_QUANTUM);
        }
    }
    return true;
}

static bool is_wanted(const struct tmk_uncore *uncore, size_t feed, int socket)
{
    for (const struct tmk_outlet *outlet = uncore->outlets;
         outlet != uncore->outlets + uncore->outlet_count; outlet++)
        if (!outlet->reason && outlet->feed == feed &&
            (outlet->socket == TMK_BOX_ANY || outlet->socket == socket))
            return true;
    return false;
}

/* One value too many is kept, for the sharing layer to refuse. */
static void lay_out_values(const struct tmk_uncore *uncore, struct tmk_shares *shares)
{
    for (size_t feed = 0; feed < uncore->feed_count; feed++) {
        for (int socket = 0; socket < tmk_socket_count(); socket++) {
            if (!is_wanted(uncore, feed, socket) || shares->count > TMK_MOST_SHARED_VALUES)
                continue;
            shares->feeds[shares->count] = feed;
            shares->values[shares->count++] = (struct tmk_shared_value){
                socket, uncore->requests[feed].counter <= TMK_BOX_MEMORY_UNSPLIT};
        }
    }
}

static bool counts_energy(const struct tmk_uncore *uncore)
{
    for (const struct tmk_box_request *request = uncore->requests;
         request != uncore->requests + uncore->feed_count; request++)
        if (request->counter == TMK_BOX_RAW ? !strcmp(request->pmu, "power")
                                            : tmk_box_counters[request->counter].is_energy)
            return true;
    return false;
}

static void give_up(struct tmk_uncore *uncore, const char *reason)
{
    for (struct tmk_outlet *outlet = uncore->outlets;
         outlet != uncore->outlets + uncore->outlet_count; outlet++)
        if (!outlet->reason)
            outlet->reason = tmk_intern(reason ? reason : uncore->bank->feeds[outlet->feed].reason);
    tmk_shares_release(uncore);
}

bool tmk_shares_prepare(struct tmk_uncore *uncore, size_t *width)
{
    struct tmk_shares *shares = uncore->shares = calloc(1, sizeof *shares);
    if (!shares)
        return false;
    lay_out_values(uncore, shares);
    uint64_t key = tmk_key_mix(0, uncore->requests, uncore->feed_count * sizeof *uncore->requests);
    for (size_t value = 0; value < shares->count; value++)
        key = tmk_key_mix(key, &shares->values[value].socket, sizeof(int));
    char name[32], reason[TMK_REASON_SIZE];
    snprintf(name, sizeof name, "uncore %" PRIx64, key);
    shares->sharing = tmk_sharing_join(
        &(struct tmk_sharing_spec){.name = name,
                                   .values = shares->values,
                                   .count = shares->count,
                                   .update_ns = counts_energy(uncore) ? ENERGY_UPDATE_NS : 0,
                                   .sample = sample,
                                   .extra_size = sizeof(struct common),
                                   .prepare = open_for_all,
                                   .joined = adopt_taps,
                                   .finish = tmk_bank_restore,
                                   .context = uncore},
        reason);
    *width = 0;
    if (!shares->sharing)
        give_up(uncore, reason);
    else if (uncore->taps.count)
        *width = tmk_sharing_width(shares->sharing);
    /* A refusal that took long is kept for the other ranks, so that each does not wait in turn. */
    else if (!shares->common->was_slow)
        give_up(uncore, nullptr);
    return true;
}

void tmk_shares_release(struct tmk_uncore *uncore)
{
    tmk_sharing_leave(uncore->shares->sharing);
    free(uncore->shares);
    free(uncore->taps.items);
    uncore->shares = nullptr;
    uncore->bank = nullptr;
    uncore->taps = (struct tmk_taps){nullptr, 0};
}

struct tmk_sharing *tmk_shares_sharing(const struct tmk_uncore *uncore)
{
    return uncore->shares && uncore->taps.count ? uncore->shares->sharing : nullptr;
}

/* The share of the run so far in which the taps were on the hardware. */
static void add_coverage(const struct tmk_uncore *uncore, size_t feed, int socket,
                         struct tmk_figure *figure)
{
    for (size_t i = uncore->bank->feeds[feed].first; i < uncore->bank->feeds[feed].end; i++) {
        if (uncore->taps.items[i].socket == socket) {
            figure->observed += (double)uncore->bank->gauges[i].running_ns;
            figure->possible += (double)uncore->bank->gauges[i].enabled_ns;
        }
    }
}

struct tmk_figure tmk_shares_evaluate(const struct tmk_uncore *uncore, const void *state,
                                      const struct tmk_outlet *outlet, const uint64_t *differences)
{
    const struct tmk_shares *shares = uncore->shares;
    struct tmk_figure figure = {.reason =
                                    "the job has no thread and no bound memory on this socket"};
    for (size_t value = 0; value < shares->count; value++) {
        int socket = shares->values[value].socket;
        if (shares->feeds[value] != outlet->feed || !tmk_sharing_uses(shares->sharing, value) ||
            (outlet->socket != TMK_BOX_ANY && outlet->socket != socket))
            continue;
        struct tmk_figure part = tmk_sharing_evaluate(state, value, differences);
        figure.reason = figure.value ? nullptr : part.reason;
        figure.value += part.value * shares->common->quanta[outlet->feed];
        figure.doubts |= part.doubts | tmk_bank_doubts(uncore, outlet->feed, socket);
        add_coverage(uncore, outlet->feed, socket, &figure);
    }
    tmk_bank_explain(uncore, outlet, &figure);
    if (!(figure.doubts & TMK_DOUBT_SCALED))
        figure.observed = figure.possible = 0;
    return figure;
}
