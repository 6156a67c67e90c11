/* The kernel's PMUs as sysfs describes them, and events written as pmu/term=value,alias/. */
#ifndef TMK_PERF_PMU_H
#define TMK_PERF_PMU_H

#include "component/text.h"

#include <linux/perf_event.h>

#define TMK_PMU_FOLDER "/sys/bus/event_source/devices"

enum { TMK_PMU_NAME_SIZE = 64, TMK_TERMS_SIZE = 256, TMK_MAX_CORE_KINDS = 3 };

typedef void tmk_name_fn(void *context, const char *name);

/* Both go in natural order, so uncore_imc_2 comes before uncore_imc_10. */
void tmk_pmu_each(tmk_name_fn *each, void *context);
void tmk_pmu_each_alias(const char *pmu, tmk_name_fn *each, void *context);

/* Whether the PMU has a file such as "type", "cpumask" or "events/cas_count_read". */
bool tmk_pmu_has(const char *pmu, const char *file);

struct tmk_pmu_spelling {
    char pmu[TMK_PMU_NAME_SIZE], terms[TMK_TERMS_SIZE], modifiers[16];
};

/* False unless the event has the form pmu/terms/modifiers. */
bool tmk_pmu_split(const char *event, struct tmk_pmu_spelling *spelling);

struct tmk_pmu_event {
    struct perf_event_attr attr; /* type and the config words; the rest is zero */
    double scale;                /* the alias's, else 1 */
    char unit[32];               /* the alias's, else empty */
};

/* `terms` is a comma-separated list of aliases, format fields and config, config1 or config2. */
bool tmk_pmu_encode(const char *pmu, const char *terms, struct tmk_pmu_event *event,
                    char reason[TMK_REASON_SIZE]);

/* A format such as config:0-7,32-35, which is consumed, takes the value's low bits first. False if
 * the value does not fit. */
bool tmk_pmu_set_field(struct perf_event_attr *attr, char *format, uint64_t value);

/* The PMU of one kind of core. Hybrid CPUs have several. */
struct tmk_core_pmu {
    char name[TMK_PMU_NAME_SIZE];
    uint32_t type;
};

size_t tmk_core_pmus(struct tmk_core_pmu pmus[TMK_MAX_CORE_KINDS]);

#endif
