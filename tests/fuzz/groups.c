/* Group files: parsed, and then every name in them planned. */
#include "component/planning.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const struct tmk_cpu cpu = {.vendor = "intel", .family = 6, .model = 0x55};
    struct tmk_plan *plan = calloc(1, sizeof *plan);
    char error[TMK_REASON_SIZE];
    if (!plan)
        return 0;
    struct tmk_catalog *catalog = &plan->catalog;
    if (!tmk_catalog_parse(catalog, "f", (const char *)bytes, size, &cpu, true, error) &&
        (catalog->definitions || catalog->entries))
        abort();
    for (const struct tmk_entry *entry = catalog->entries; entry; entry = entry->next)
        tmk_plan_add_item(plan, entry->name);
    for (const struct tmk_definition *each = catalog->definitions; each; each = each->next)
        tmk_plan_add_item(plan, each->metric.name);
    tmk_plan_free(plan);
    return 0;
}
