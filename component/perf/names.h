/* From an event's name, in perf's or libpfm4's spelling, to what perf_event_open takes. */
#ifndef TMK_PERF_NAMES_H
#define TMK_PERF_NAMES_H

#include "component/perf/pmu.h"
#include "component/source.h"

struct tmk_perf_event {
    /* Type, config words, precise_ip and exclude bits: user code only, unless the name has
     * modifiers or the event happens only in the kernel. */
    struct perf_event_attr attr;
    bool has_domain; /* the name says which privilege levels count */
    double scale;
    const char *unit, *description;
};

/* Covers the events that a thread can count; those of PMUs with a cpumask are not its business.
 * Opens nothing. `reason` is set for TMK_CLAIM_UNAVAILABLE. */
enum tmk_claim tmk_perf_encode(const char *name, struct tmk_perf_event *event,
                               char reason[TMK_REASON_SIZE]);

/* Why a name that nobody knows is no tracepoint either; null if it is not spelt like one. */
const char *tmk_perf_explain_tracepoint(const char *name);

/* Applies a target's tmk_domain, unless the name chose its own. */
struct perf_event_attr tmk_perf_attr_in(const struct tmk_perf_event *event, unsigned domain);

bool tmk_perf_is_kernel_only(const struct perf_event_attr *attr);

/* A source's claim on an event that it encoded: describes the counter, and gives it a zeroed
 * encoding of `size` bytes that starts with the event. */
enum tmk_claim tmk_perf_take(const struct tmk_perf_event *event, struct tmk_counter *counter,
                             size_t size, char reason[TMK_REASON_SIZE]);

/* The event behind a plan's counter, or null if it is not a per-thread perf event. */
const struct tmk_perf_event *tmk_perf_event_of(const struct tmk_counter *counter);

/* perf's generic hardware events, whether or not this machine has them. */
void tmk_perf_list_generic(tmk_event_fn *each, void *context);
void tmk_perf_list_software(tmk_event_fn *each, void *context);
/* Generic events that open here, the aliases of per-thread PMUs, and libpfm4's events. */
void tmk_perf_list_hardware(tmk_event_fn *each, void *context);

#endif
