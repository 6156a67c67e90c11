/* Event strings, cut into names and encoded. */
#include "component/perf/names.h"
#include "component/planning.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *events = strndup((const char *)bytes, size);
    for (char *rest = events; rest;) {
        char *name = tmk_next_item(&rest), reason[TMK_REASON_SIZE] = "";
        struct tmk_perf_event event;
        if (tmk_perf_encode(name, &event, reason) == TMK_CLAIM_UNAVAILABLE && !*reason)
            abort();
    }
    free(events);
    return 0;
}
