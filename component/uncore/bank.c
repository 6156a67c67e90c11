#include "component/uncore/bank.h"

#include "component/clock.h"
#include "component/machine.h"

/* More than any box counts in a nanosecond. */
enum { FASTEST_RATE = 8 };

void tmk_bank_open(struct tmk_uncore *uncore)
{
    for (size_t i = 0; i < uncore->feed_count; i++) {
        struct tmk_feed *feed = &uncore->bank->feeds[i];
        feed->first = uncore->taps.count;
        if (tmk_boxes_open(&uncore->requests[i], &uncore->taps, feed->reason) == TMK_REACH_OPEN)
            feed->reason[0] = '\0';
        if (uncore->taps.count > TMK_MOST_TAPS) {
            tmk_taps_drop(&uncore->taps, feed->first, true);
            tmk_refuse(feed->reason, "more than %d box counters were asked for; count fewer events",
                       TMK_MOST_TAPS);
        }
        feed->end = uncore->taps.count;
    }
    for (size_t tap = 0; tap < uncore->taps.count; tap++)
        tmk_bank_read(uncore, tap);
}

void tmk_bank_restore(void *uncore)
{
    const struct tmk_taps *taps = &((struct tmk_uncore *)uncore)->taps;
    for (size_t i = 0; i < taps->count; i++)
        if (taps->items[i].kind == TMK_TAP_PCI)
            tmk_pci_tap_restore(&taps->items[i]);
}

static void raise_to(_Atomic uint64_t *value, uint64_t least)
{
    uint64_t seen = atomic_load(value);
    while (seen < least && !atomic_compare_exchange_weak(value, &seen, least))
        continue;
}

/* `before` was loaded ahead of the register, so the step between them is forward. */
static uint64_t widen(struct tmk_gauge *gauge, uint32_t width, uint64_t before, uint64_t raw)
{
    uint64_t range = UINT64_C(1) << width, step = (raw + gauge->skew - before) & (range - 1);
    uint64_t now = tmk_monotonic_ns(), then = atomic_exchange(&gauge->read_at_ns, now);
    if (then && now > then && now - then >= range / FASTEST_RATE)
        gauge->doubts |= TMK_DOUBT_LOWER_BOUND; /* a whole turn may have passed unseen */
    if (then && step < range / 2)
        return before + step;
    if (then) /* somebody reset it */
        gauge->doubts |= TMK_DOUBT_INCOMPLETE;
    gauge->skew = before - raw;
    return before;
}

void tmk_bank_read(const struct tmk_uncore *uncore, size_t index)
{
    const struct tmk_tap *tap = &uncore->taps.items[index];
    struct tmk_gauge *gauge = &uncore->bank->gauges[index];
    struct tmk_tap_sample sample;
    uint64_t before = gauge->count;
    if (tap->state != TMK_TAP_OPEN)
        return;
    bool answered = tmk_tap_read(tap, &sample);
    atomic_store(&gauge->is_silent, !answered);
    if (!answered) {
        gauge->doubts |= TMK_DOUBT_INCOMPLETE;
        return;
    }
    raise_to(&gauge->count,
             tap->width < 64 ? widen(gauge, tap->width, before, sample.count) : sample.count);
    raise_to(&gauge->enabled_ns, sample.enabled_ns);
    raise_to(&gauge->running_ns, sample.running_ns);
}

static unsigned doubts_on_socket(const struct tmk_uncore *uncore, size_t feed, int socket)
{
    unsigned doubts = 0;
    bool has_tap = false;
    for (size_t i = uncore->bank->feeds[feed].first; i < uncore->bank->feeds[feed].end; i++) {
        const struct tmk_tap *tap = &uncore->taps.items[i];
        if (tap->socket != socket)
            continue;
        has_tap = true;
        doubts |= tap->doubts | uncore->bank->gauges[i].doubts;
        if (tap->state == TMK_TAP_FAILED)
            doubts |= TMK_DOUBT_INCOMPLETE;
    }
    /* Every socket has memory and power, but any other PMU may serve the node from one. */
    const struct tmk_box_request *request = &uncore->requests[feed];
    if (!has_tap && request->counter != TMK_BOX_RAW && request->box == TMK_BOX_ANY)
        doubts |= TMK_DOUBT_INCOMPLETE;
    return doubts;
}

unsigned tmk_bank_doubts(const struct tmk_uncore *uncore, size_t feed, int socket)
{
    unsigned doubts = 0;
    for (int each = 0; each < tmk_socket_count(); each++)
        if (socket == TMK_BOX_ANY || socket == each)
            doubts |= doubts_on_socket(uncore, feed, each);
    return doubts;
}

void tmk_bank_explain(const struct tmk_uncore *uncore, const struct tmk_outlet *outlet,
                      struct tmk_figure *figure)
{
    static const char *const silences[] = {
        [TMK_TAP_PERF] = "the kernel stopped answering for the boxes; was a CPU taken offline?",
        [TMK_TAP_PCI] = "another program took the boxes over; stop it, and run again",
        [TMK_TAP_RELAYED] = "tallymarkd stopped answering; ask the administrator to restart it"};
    const struct tmk_feed *feed = &uncore->bank->feeds[outlet->feed];
    for (size_t i = feed->first; i < feed->end && figure->value == 0; i++)
        if (tmk_tap_is_on(&uncore->taps.items[i], outlet->socket) &&
            atomic_load(&uncore->bank->gauges[i].is_silent))
            figure->reason = silences[uncore->taps.items[i].kind];
    if (figure->possible && !figure->observed)
        figure->reason = "the boxes' counters were all taken, so the event never ran; count fewer "
                         "events, or stop other monitoring tools";
}
