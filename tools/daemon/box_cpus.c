/* What component/uncore/cpus.c does through hwloc, which the daemon must not link. */
#include "component/pci/packages.h"
#include "component/perf/pmu.h"
#include "component/uncore/recipes.h"

#include <stdlib.h>
#include <string.h>

void tmk_each_box_cpu(const char *pmu, tmk_box_cpu_fn *each, void *context)
{
    char list[4096], *rest = list;
    if (!tmk_read_text(list, sizeof list, TMK_PMU_FOLDER "/%s/cpumask", pmu) || !*list)
        return;
    for (char *range; (range = strsep(&rest, ","));) {
        long first = strtol(range, &range, 10);
        long last = *range == '-' ? strtol(range + 1, nullptr, 10) : first;
        for (long cpu = first; cpu <= last; cpu++) {
            int socket = tmk_socket_of_package(tmk_package_of_cpu(cpu));
            each(context, (int)cpu, socket < 0 ? 0 : socket);
        }
    }
}
