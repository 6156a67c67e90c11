#include "component/perf/pfm.h"

#include <ctype.h>
#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

// clang-format off
#define FUNCTIONS(X) X(initialize) X(strerror) X(get_os_event_encoding) X(get_pmu_info) \
    X(get_event_info) X(get_event_attr_info) X(get_event_next)
// clang-format on
#define DECLARE(name) typeof(pfm_##name) *name;
#define FIND(name) &&(pfm.name = (typeof(pfm.name))dlsym(library, "pfm_" #name))

/* Loaded on first use: relocating its tables would cost every process 300 page faults. */
static struct {
    FUNCTIONS(DECLARE)
    bool loaded;
} pfm;

/* The library is shared with PAPI and counts no references. So it is never terminated here, and is
 * initialised before each use in case somebody else has terminated it. */
static bool start_library(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!pfm.loaded) {
        void *library = dlopen("libpfm.so.4", RTLD_LAZY);
        pfm.loaded = library FUNCTIONS(FIND);
    }
    bool ready = pfm.loaded && pfm.initialize() == PFM_SUCCESS;
    pthread_mutex_unlock(&lock);
    return ready;
}

enum tmk_claim tmk_pfm_encode(const char *name, struct perf_event_attr *attr, size_t size,
                              struct tmk_pfm_facts *facts, char reason[TMK_REASON_SIZE])
{
    struct perf_event_attr encoded = {};
    pfm_perf_encode_arg_t request = {.attr = &encoded, .size = sizeof request};
    pfm_event_info_t event = {.size = sizeof event};
    pfm_pmu_info_t pmu = {.size = sizeof pmu};
    if (strchr(name, ','))
        return TMK_CLAIM_NOT_MINE;
    if (!start_library()) {
        tmk_refuse(reason, "libpfm.so.4, which knows the vendors' event names, cannot be loaded; "
                           "put its folder on LD_LIBRARY_PATH, or use perf's spelling");
        return isupper((unsigned char)*name) || strstr(name, "::") ? TMK_CLAIM_UNAVAILABLE
                                                                   : TMK_CLAIM_NOT_MINE;
    }
    int status = pfm.get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    if (status == PFM_ERR_NOTFOUND || status == PFM_ERR_ATTR)
        return TMK_CLAIM_NOT_MINE;
    if (status == PFM_SUCCESS)
        status = pfm.get_event_info(request.idx, PFM_OS_NONE, &event);
    if (status == PFM_SUCCESS)
        status = pfm.get_pmu_info(event.pmu, &pmu);
    if (status != PFM_SUCCESS) {
        tmk_refuse(reason, "libpfm4 cannot encode it (%s); see tallymark list",
                   pfm.strerror(status));
        return TMK_CLAIM_UNAVAILABLE;
    }
    memcpy(attr, &encoded, size < sizeof encoded ? size : sizeof encoded);
    *facts = (struct tmk_pfm_facts){pmu.type == PFM_PMU_TYPE_UNCORE,
                                    tmk_intern(event.desc ? event.desc : "")};
    return TMK_CLAIM_TAKEN;
}

static void list_event(int index, tmk_event_fn *each, void *context)
{
    pfm_event_info_t event = {.size = sizeof event};
    bool has_masks = false;
    if (pfm.get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        char name[256];
        if (pfm.get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        snprintf(name, sizeof name, "%s:%s", event.name, mask.name);
        each(context, name, "", mask.desc);
        has_masks = true;
    }
    if (!has_masks)
        each(context, event.name, "", event.desc);
}

void tmk_pfm_list(tmk_event_fn *each, void *context)
{
    if (!start_library())
        return;
    /* A newer library than the header's has more PMUs than PFM_PMU_MAX. */
    for (int id = PFM_PMU_NONE; id < 4 * PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (pfm.get_pmu_info((pfm_pmu_t)id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type != PFM_PMU_TYPE_CORE)
            continue;
        for (int index = pmu.first_event; index != -1; index = pfm.get_event_next(index))
            list_event(index, each, context);
    }
}
