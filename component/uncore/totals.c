#include "component/uncore/totals.h"

#include <errno.h>
#include <stdlib.h>

/* Each tap has words of its own, since each is multiplexed on its own. */
enum { COUNT, ENABLED, RUNNING, TAP_WORDS };

bool tmk_totals_prepare(struct tmk_uncore *uncore, size_t *width)
{
    uncore->bank = calloc(1, sizeof *uncore->bank);
    if (!uncore->bank)
        return false;
    tmk_bank_open(uncore);
    tmk_farewell_plan(&uncore->farewell, tmk_bank_restore, uncore);
    *width = TAP_WORDS * uncore->taps.count;
    return true;
}

void tmk_totals_release(struct tmk_uncore *uncore)
{
    tmk_farewell_run(&uncore->farewell);
    tmk_taps_close(&uncore->taps, false);
    free(uncore->bank);
}

void tmk_totals_read(void *state, uint64_t, uint64_t, uint64_t *words)
{
    const struct tmk_uncore *uncore = state;
    int saved_errno = errno;
    for (size_t tap = 0; tap < uncore->taps.count; tap++, words += TAP_WORDS) {
        const struct tmk_gauge *gauge = &uncore->bank->gauges[tap];
        tmk_bank_read(uncore, tap);
        words[COUNT] = gauge->count;
        words[ENABLED] = gauge->enabled_ns;
        words[RUNNING] = gauge->running_ns;
    }
    errno = saved_errno;
}

struct tmk_figure tmk_totals_evaluate(const struct tmk_uncore *uncore,
                                      const struct tmk_outlet *outlet, const uint64_t *differences)
{
    const struct tmk_feed *feed = &uncore->bank->feeds[outlet->feed];
    struct tmk_figure figure = {.doubts = tmk_bank_doubts(uncore, outlet->feed, outlet->socket)};
    for (size_t i = feed->first; i < feed->end; i++) {
        const struct tmk_tap *tap = &uncore->taps.items[i];
        const uint64_t *words = differences + TAP_WORDS * i;
        if (!tmk_tap_is_on(tap, outlet->socket))
            continue;
        double count = (double)words[COUNT];
        if (words[RUNNING] < words[ENABLED]) {
            figure.doubts |= words[RUNNING] ? TMK_DOUBT_SCALED : TMK_DOUBT_INCOMPLETE;
            count *= words[RUNNING] ? (double)words[ENABLED] / (double)words[RUNNING] : 0;
        }
        figure.value += count * tap->weight;
        figure.observed += (double)words[RUNNING];
        figure.possible += (double)words[ENABLED];
    }
    tmk_bank_explain(uncore, outlet, &figure);
    return figure;
}
