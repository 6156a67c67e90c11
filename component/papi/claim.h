/* Which event names are PAPI's, and whose doings each one counts. */
#ifndef TMK_PAPI_CLAIM_H
#define TMK_PAPI_CLAIM_H

#include "component/source.h"

enum tmk_papi_reach { TMK_PAPI_THREAD, TMK_PAPI_PROCESS, TMK_PAPI_NODE };

struct tmk_papi_encoding {
    int code, component;
    enum tmk_papi_reach reach;
};

/* Presets, and names that start with a component's. */
bool tmk_is_papi_event(const char *event);

enum tmk_claim tmk_papi_claim(const char *event, struct tmk_counter *counter,
                              char reason[TMK_REASON_SIZE]);
struct tmk_written_term *tmk_papi_restate(const struct tmk_counter *counter, struct tmk_pool *pool);

#endif
