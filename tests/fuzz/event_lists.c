/* Event strings, through the whole planner. It asks the kernel, so it is slow. */
#include "component/plan.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void check_notice(void *, const char *text)
{
    if (!*text || strpbrk(text, "\n\033"))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *events = strndup((const char *)bytes, size);
    struct tmk_plan *plan =
        events ? tmk_plan_new(events, TMK_PLAN_TOTALS, check_notice, nullptr) : nullptr;
    for (size_t i = 0; plan && i < tmk_plan_metric_count(plan); i++) {
        const struct tmk_metric *metric = tmk_plan_metric(plan, i);
        if (!metric->reason && !metric->numerator && metric->term_count == 0)
            abort();
    }
    tmk_plan_free(plan);
    free(events);
    return 0;
}
