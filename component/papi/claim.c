#include "component/papi/claim.h"

#include "config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool tmk_is_papi_event(const char *event)
{
    return strncasecmp(event, "PAPI_", 5) == 0 || strstr(event, ":::");
}

#ifdef TMK_LIBPAPI
#include "component/papi/libpapi.h"

/* PAPI does not say what a component covers. Any other is taken to count the whole node. */
static enum tmk_papi_reach reach_of(const char *component)
{
    static const char *const in_process[] = {"sde",  "io",       "appio",     "cuda",
                                             "rocm", "rocp_sdk", "intel_gpu", "example"};
    for (size_t i = 0; i < sizeof in_process / sizeof *in_process; i++)
        if (strcmp(component, in_process[i]) == 0)
            return TMK_PAPI_PROCESS;
    return strcmp(component, "perf_event") == 0 ? TMK_PAPI_THREAD : TMK_PAPI_NODE;
}

static bool explain_absence(const struct tmk_libpapi *papi, const char *event, char *reason)
{
    char name[PAPI_MAX_STR_LEN] = "perf_event";
    const char *end = strstr(event, ":::");
    if (end)
        snprintf(name, sizeof name, "%.*s", (int)(end - event), event);
    int index = papi->get_component_index(name);
    const PAPI_component_info_t *component = index < 0 ? nullptr : papi->get_component_info(index);
    if (!component)
        return tmk_refuse(
            reason, "this PAPI has no component %s; set TALLYMARK_LIBPAPI to one that has", name);
    return tmk_refuse(reason, "PAPI does not offer it here; %s tells why",
                      end ? "papi_native_avail or papi_component_avail"
                          : "papi_avail or papi_component_avail");
}

static bool encode(const char *event, struct tmk_counter *counter, char reason[TMK_REASON_SIZE])
{
    if (strncmp(event, "tallymark:::", 12) == 0)
        return tmk_refuse(reason, "that is tallymark's own event; see tallymark list for its name");
    const struct tmk_libpapi *papi = tmk_libpapi(reason);
    if (!papi)
        return false;
    union tmk_papi_answer *answer = calloc(1, sizeof *answer);
    struct tmk_papi_encoding found, *encoding = malloc(sizeof *encoding);
    bool counts = false;
    if (!answer || !encoding)
        tmk_refuse(reason, "there is no memory for it");
    else if (papi->event_name_to_code(event, &found.code) != PAPI_OK ||
             (found.component = papi->get_event_component(found.code)) < 0 ||
             papi->get_event_info(found.code, &answer->info) != PAPI_OK ||
             (found.code & PAPI_PRESET_MASK && papi->query_event(found.code) != PAPI_OK))
        explain_absence(papi, event, reason);
    else if (answer->info.value_type == PAPI_VALUETYPE_ABSOLUTE ||
             answer->info.data_type == PAPI_DATATYPE_FP64)
        tmk_refuse(reason, "it is a level; only counts that grow can be charged to regions");
    else
        counts = true;
    if (counts) {
        found.reach = reach_of(papi->get_component_info(found.component)->name);
        *encoding = found;
        counter->encoding = encoding;
        counter->unit = tmk_intern(answer->info.units);
        counter->description = tmk_intern(answer->info.long_descr);
    } else {
        free(encoding);
    }
    free(answer);
    return counts;
}
#else
static bool encode(const char *, struct tmk_counter *, char reason[TMK_REASON_SIZE])
{
    return tmk_refuse(reason, "tallymark was built without PAPI; install PAPI and rebuild it");
}
#endif

enum tmk_claim tmk_papi_claim(const char *event, struct tmk_counter *counter,
                              char reason[TMK_REASON_SIZE])
{
    if (!tmk_is_papi_event(event))
        return TMK_CLAIM_NOT_MINE;
    return encode(event, counter, reason) ? TMK_CLAIM_TAKEN : TMK_CLAIM_UNAVAILABLE;
}
