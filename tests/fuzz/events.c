/* One event's name, through the encoder. */
#include "component/perf/names.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *name = strndup((const char *)bytes, size), reason[TMK_REASON_SIZE] = "";
    struct tmk_perf_event event;
    if (name && tmk_perf_encode(name, &event, reason) == TMK_CLAIM_UNAVAILABLE && !*reason)
        abort();
    free(name);
    return 0;
}
