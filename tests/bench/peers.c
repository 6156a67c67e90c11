/* The other tools, each with its fastest documented settings. */
#include "config.h"
#include "tests/bench/workload.h"

#include <dlfcn.h>
#include <string.h>

#ifdef HAVE_GPTL
#include <gptl.h>

PAIR_LOOP(gptl_by_name, (GPTLstart(name), GPTLstop(name)))
PAIR_LOOP(gptl_by_handle,
          (GPTLstart_handle(name, (int *)walk.own + i), GPTLstop_handle(name, (int *)walk.own + i)))

void ready_gptl(const struct workload *workload, struct contender *by_handle,
                struct contender *by_name)
{
    enum { LONGEST_NAME = 63 };
    if (strlen(name_of(workload, 0)) > LONGEST_NAME || GPTLsetutr(GPTLnanotime) ||
        GPTLsetoption(GPTLcpu, 0) || GPTLsetoption(GPTLtablesize, 4 * workload->regions + 1023) ||
        GPTLinitialize())
        return;
    for (int level = 1; level < workload->depth; level++)
        GPTLstart((char[]){'L', (char)('0' + level), 0});
    by_name->run = gptl_by_name;
    by_handle->run = gptl_by_handle;
    ((struct walk *)by_handle->context)->own = calloc((size_t)workload->regions, sizeof(int));
}
#else
void ready_gptl(const struct workload *, struct contender *, struct contender *) {}
#endif

#ifdef HAVE_CALIPER
#include <caliper/cali.h>

PAIR_LOOP(caliper_by_name, (cali_begin_region(name), cali_end_region(name)))

void ready_caliper(const struct workload *workload, struct contender *by_name)
{
    cali_config_set("CALI_SERVICES_ENABLE", "aggregate,event,timer");
    cali_config_set("CALI_EVENT_ENABLE_SNAPSHOT_INFO", "false");
    cali_init();
    for (int level = 1; level < workload->depth; level++)
        cali_begin_region((char[]){'L', (char)('0' + level), 0});
    by_name->run = caliper_by_name;
}
#else
void ready_caliper(const struct workload *, struct contender *) {}
#endif

/* PAPI is loaded at run time, so that any installation can be the peer. */
static int (*papi_begin)(const char *), (*papi_end)(const char *), (*papi_read)(int, long long *);
static int papi_set = -1;
static long long papi_values[2];

PAIR_LOOP(papi_high_level, (papi_begin(name), papi_end(name)))
PAIR_LOOP(papi_low_level, (papi_read(papi_set, papi_values), papi_read(papi_set, papi_values)))

#define PAPI(type, name) ((int(*) type)dlsym(library, "PAPI_" #name))

void ready_papi(const struct workload *, struct contender *contender, int high_level)
{
    char path[4096] = "libpapi.so";
    if (getenv("PEER_PAPI"))
        snprintf(path, sizeof path, "%s/lib/libpapi.so", getenv("PEER_PAPI"));
    setenv("PAPI_EVENTS", "perf::TASK-CLOCK,perf::PAGE-FAULTS", 1);
    void *library = dlopen(path, RTLD_NOW | RTLD_DEEPBIND);
    if (!library)
        return;
    papi_begin = PAPI((const char *), hl_region_begin);
    papi_end = PAPI((const char *), hl_region_end);
    papi_read = PAPI((int, long long *), read);
    /* The low-level calls prove that it counts, which the high-level ones do not tell. */
    if (papi_begin("start") || papi_end("start") || PAPI((void), hl_stop)() ||
        PAPI((int *), create_eventset)(&papi_set) ||
        PAPI((int, const char *), add_named_event)(papi_set, "perf::TASK-CLOCK") ||
        PAPI((int, const char *), add_named_event)(papi_set, "perf::PAGE-FAULTS"))
        return;
    if (high_level ? !papi_begin("again") && !papi_end("again") : !PAPI((int), start)(papi_set))
        contender->run = high_level ? papi_high_level : papi_low_level;
}
