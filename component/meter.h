/* A reader with running totals, for callers that want figures by name rather than words. */
#ifndef TMK_METER_H
#define TMK_METER_H

#include "component/reader.h"

struct tmk_meter {
    const struct tmk_plan *plan;
    struct tmk_reader *reader;
    uint64_t ns, last_ns; /* the time that the totals cover, and when they were last added to */
    uint64_t *totals, *last, *reading, *peeked;
};

/* The totals start at zero, from now. Null when memory runs out. */
struct tmk_meter *tmk_meter_open(const struct tmk_plan *plan, struct tmk_target target);
void tmk_meter_close(struct tmk_meter *meter, bool forked);

/* Takes a reading, and if `add`, adds what happened since the last one to the totals. */
void tmk_meter_advance(struct tmk_meter *meter, bool on_opening_thread, bool add);
void tmk_meter_clear(struct tmk_meter *meter);

/* The total of one of the plan's weighted sums. */
static inline struct tmk_figure tmk_meter_total(const struct tmk_meter *meter, size_t metric)
{
    return tmk_reader_evaluate(meter->reader, metric, meter->totals);
}

/* The total of a metric, or a ratio of totals, from the best origin that has one. If `metric` is
 * not null it receives that origin's metric, or null if the plan has none of that name. */
struct tmk_figure tmk_meter_figure(const struct tmk_meter *meter, const char *name,
                                   const struct tmk_metric **metric);

struct tmk_figure tmk_figure_ratio(struct tmk_figure above, struct tmk_figure below, double factor);

#endif
