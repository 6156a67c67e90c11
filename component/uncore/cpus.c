/* Apart from kernel.c, so that the daemon can link that without hwloc. */
#include "component/uncore/recipes.h"

#include "component/machine.h"
#include "component/perf/pmu.h"

void tmk_each_box_cpu(const char *pmu, tmk_box_cpu_fn *each, void *context)
{
    hwloc_bitmap_t cpus = tmk_pmu_cpus(pmu);
    for (int cpu = cpus ? hwloc_bitmap_first(cpus) : -1; cpu >= 0;
         cpu = hwloc_bitmap_next(cpus, cpu))
        each(context, cpu, tmk_socket_of_cpu(cpu) < 0 ? 0 : tmk_socket_of_cpu(cpu));
    hwloc_bitmap_free(cpus);
}
