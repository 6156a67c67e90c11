/* The only symbol that libtallymark-backend exports. */
#include "component/papi/catalog.h"
#include "component/papi/event_set.h"

[[gnu::visibility("default")]] const struct tallymark_backend tallymark_backend = {
    .version = TALLYMARK_BACKEND_VERSION,
    .size = sizeof(struct tallymark_backend),
    .count_events = tmk_papi_count_events,
    .find_event = tmk_papi_find_event,
    .describe_event = tmk_papi_describe_event,
    .next_qualifier = tmk_papi_next_qualifier,
    .open = tmk_set_open,
    .close = tmk_set_close,
    .start = tmk_set_start,
    .stop = tmk_set_stop,
    .read = tmk_set_read,
    .reset = tmk_set_reset,
    .set_overflow = tmk_set_overflow,
    .overflow_position = tmk_set_overflow_position,
    .last_reason = tmk_papi_last_reason,
};
