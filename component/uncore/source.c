/* The uncore source: counters of whole sockets, as totals or as each thread's share. */
#include "component/uncore/names.h"
#include "component/uncore/shares.h"
#include "component/uncore/totals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct tmk_uncore *uncore_of(const void *state)
{
    return *(struct tmk_uncore *const *)state;
}

/* Counters that differ only in their socket share one feed, and so one set of hardware counters. */
static void connect_outlet(struct tmk_uncore *uncore, struct tmk_outlet *outlet,
                           const struct tmk_box_request *wanted)
{
    outlet->socket = wanted->socket;
    for (outlet->feed = 0; outlet->feed < uncore->feed_count; outlet->feed++) {
        struct tmk_box_request *request = &uncore->requests[outlet->feed];
        if (request->counter == wanted->counter && request->box == wanted->box &&
            !strcmp(request->pmu, wanted->pmu) && !strcmp(request->terms, wanted->terms)) {
            if (request->socket != wanted->socket)
                request->socket = TMK_BOX_ANY;
            return;
        }
    }
    if (uncore->feed_count < TMK_MOST_FEEDS)
        memcpy(&uncore->requests[uncore->feed_count++], wanted, sizeof *wanted);
    else
        outlet->reason = "more than 64 uncore events were asked for; count fewer";
}

static const char *why_dry(const struct tmk_uncore *uncore, const struct tmk_outlet *outlet)
{
    const struct tmk_feed *feed = &uncore->bank->feeds[outlet->feed];
    for (size_t i = feed->first; i < feed->end; i++)
        if (uncore->taps.items[i].state == TMK_TAP_OPEN &&
            tmk_tap_is_on(&uncore->taps.items[i], outlet->socket))
            return nullptr;
    return feed->reason[0] ? tmk_intern(feed->reason)
                           : "none of this socket's boxes could be opened; see tallymark info";
}

static void release(void *layout)
{
    struct tmk_uncore *uncore = layout;
    if (uncore->shares)
        tmk_shares_release(uncore);
    else
        tmk_totals_release(uncore);
    free(uncore->outlets);
    free(uncore);
}

static void *prepare(const struct tmk_counter *const *counters, size_t count, enum tmk_plan_use use,
                     size_t *width)
{
    struct tmk_uncore *uncore = calloc(1, sizeof *uncore);
    if (!uncore)
        return nullptr;
    uncore->self = uncore;
    uncore->outlets = calloc(count, sizeof *uncore->outlets);
    for (; uncore->outlets && uncore->outlet_count < count; uncore->outlet_count++)
        connect_outlet(uncore, &uncore->outlets[uncore->outlet_count],
                       counters[uncore->outlet_count]->encoding);
    if (!uncore->outlets ||
        !(use == TMK_PLAN_SHARES ? tmk_shares_prepare : tmk_totals_prepare)(uncore, width)) {
        release(uncore);
        return nullptr;
    }
    for (struct tmk_outlet *outlet = uncore->outlets; outlet != uncore->outlets + count; outlet++)
        if (!outlet->reason)
            outlet->reason = why_dry(uncore, outlet);
    return uncore;
}

static const char *refusal(const void *layout, size_t index)
{
    return uncore_of(layout)->outlets[index].reason;
}

static bool is_first_to_say(const struct tmk_taps *taps, const struct tmk_tap *tap)
{
    for (const struct tmk_tap *other = taps->items; other != tap; other++)
        if (other->state == tap->state && other->socket == tap->socket &&
            !strcmp(other->box, tap->box))
            return false;
    return true;
}

static void notices(const void *layout, tmk_notice_fn *notice, void *context)
{
    const struct tmk_taps *taps = &uncore_of(layout)->taps;
    for (size_t i = 0; i < taps->count; i++) {
        const struct tmk_tap *tap = &taps->items[i];
        char text[TMK_REASON_SIZE];
        if (tap->state == TMK_TAP_OPEN || !is_first_to_say(taps, tap))
            continue;
        snprintf(text, sizeof text, "%s on socket %d %s (%s)%s", tap->box, tap->socket,
                 tap->state == TMK_TAP_PHANTOM ? "is left out" : "cannot be read", tap->trouble,
                 tap->state == TMK_TAP_PHANTOM ? "" : ", so totals that include it are incomplete");
        notice(context, text);
    }
}

static void will_follow(void *layout, size_t *width)
{
    struct tmk_sharing *sharing = tmk_shares_sharing(layout);
    if (sharing) {
        tmk_sharing_will_follow(sharing);
        *width = tmk_sharing_width(sharing);
    }
}

static bool open_reader(void *layout, struct tmk_target target, struct tmk_reader_part *part)
{
    struct tmk_sharing *sharing = tmk_shares_sharing(layout);
    if (sharing)
        return tmk_sharing_open(sharing, target, part);
    part->read = tmk_totals_read;
    part->state = layout;
    return true;
}

static bool is_shared(const void *state) { return state != uncore_of(state); }

static void follow(void *state, const struct tmk_reader *reader, size_t metric, size_t first_word)
{
    if (is_shared(state))
        tmk_sharing_follow(state, reader, metric, first_word);
}

static void peek(void *state, uint64_t *words)
{
    if (is_shared(state))
        tmk_sharing_peek(state, words);
    else
        tmk_totals_read(state, 0, TMK_PLACE_OUTSIDE, words);
}

static void wait_in_mpi(void *state, uint64_t now, bool waiting)
{
    if (is_shared(state))
        tmk_sharing_wait(state, now, waiting);
}

static struct tmk_figure evaluate(const void *state, size_t index, const uint64_t *differences)
{
    const struct tmk_uncore *uncore = uncore_of(state);
    const struct tmk_outlet *outlet = &uncore->outlets[index];
    if (outlet->reason)
        return (struct tmk_figure){.reason = outlet->reason};
    return is_shared(state) ? tmk_shares_evaluate(uncore, state, outlet, differences)
                            : tmk_totals_evaluate(uncore, outlet, differences);
}

static void close_reader(void *state, bool forked)
{
    if (is_shared(state))
        tmk_sharing_close(state, forked);
}

const struct tmk_source tmk_uncore_source = {
    .name = "uncore",
    .order = 30,
    .claim = tmk_uncore_claim,
    .list = tmk_uncore_list,
    .prepare = prepare,
    .refusal = refusal,
    .notices = notices,
    .will_follow = will_follow,
    .release = release,
    .open = open_reader,
    .follow = follow,
    .peek = peek,
    .wait = wait_in_mpi,
    .evaluate = evaluate,
    .close = close_reader,
};
