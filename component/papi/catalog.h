/* The events that PAPI sees: their names and codes, and what each is a sum of. */
#ifndef TMK_PAPI_CATALOG_H
#define TMK_PAPI_CATALOG_H

#include "component/papi/tallymark/tallymark_backend.h"

/* The weight also converts to the event's unit, whose counts are whole numbers. */
struct tmk_papi_term {
    const char *event; /* in TALLYMARK_EVENTS's spelling */
    double weight;
};

struct tmk_papi_definition {
    struct tmk_papi_term *terms;
    size_t count;
};

/* These four are the backend's entries, and any thread may call them. */
int tmk_papi_count_events(void);
int tmk_papi_find_event(const char *name);
int tmk_papi_describe_event(int code, struct tallymark_event *event);
int tmk_papi_next_qualifier(int code);

/* The terms last as long as the process. */
int tmk_papi_define_event(int code, struct tmk_papi_definition *definition);

/* A plan of totals that prints nothing. */
struct tmk_plan *tmk_papi_plan(const char *events);

/* Keeps the reason for tmk_papi_last_reason, and returns `status`. */
[[gnu::format(printf, 2, 3)]] int tmk_papi_fail(int status, const char *format, ...);
const char *tmk_papi_last_reason(void);

#endif
