/* How the kernel's PMUs count each named counter. */
#ifndef TMK_UNCORE_RECIPES_H
#define TMK_UNCORE_RECIPES_H

#include "component/uncore/boxes.h"

/* The N of KIND_N, 0 for KIND itself, and -1 for any other PMU. */
int tmk_box_number(const char *pmu, const char *kind);

/* One event, to be opened on each CPU of a PMU's mask. */
struct tmk_ingredient {
    const char *pmu, *terms;
    int box;
    double bytes; /* for each count, unless sysfs gives a scale; 0 keeps sysfs's unit */
    unsigned doubts;
};

typedef void tmk_ingredient_fn(void *context, const struct tmk_ingredient *ingredient);

/* Names the events behind a request, on all sockets; none if the kernel has no such box. */
void tmk_each_ingredient(const struct tmk_box_request *request, tmk_ingredient_fn *each,
                         void *context);

typedef void tmk_box_cpu_fn(void *context, int cpu, int socket);

/* The CPUs of a PMU's mask: one for each socket or die that has such a box. */
void tmk_each_box_cpu(const char *pmu, tmk_box_cpu_fn *each, void *context);

#endif
