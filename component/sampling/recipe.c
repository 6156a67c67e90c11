#include "component/sampling/recipe.h"

#include "component/perf/names.h"

#include <stdio.h>
#include <strings.h>

/* Periods are fixed: at a fixed frequency every event would be sampled in proportion to time. They
 * are prime where the hardware allows, so as not to fall in step with a loop. */
enum {
    NS_PERIOD = 1000003,
    CYCLE_PERIOD = 3000017,
    EVENT_PERIOD = 100003,
    SLOW_LOAD_PERIOD = 2003,
    IBS_STEP = 16,
    IBS_PERIOD = IBS_STEP * 125003
};

enum { MEMORY_FIELDS = PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC };

static uint64_t usual_period(const struct perf_event_attr *attr)
{
    if (attr->type == PERF_TYPE_SOFTWARE)
        return attr->config <= PERF_COUNT_SW_TASK_CLOCK ? NS_PERIOD : 1;
    if (attr->type == PERF_TYPE_BREAKPOINT || attr->type == PERF_TYPE_TRACEPOINT)
        return 1;
    uint32_t id = (uint32_t)attr->config;
    bool every_cycle = id == PERF_COUNT_HW_CPU_CYCLES || id == PERF_COUNT_HW_INSTRUCTIONS ||
                       id == PERF_COUNT_HW_REF_CPU_CYCLES ||
                       id == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
    return attr->type == PERF_TYPE_HARDWARE && every_cycle ? CYCLE_PERIOD : EVENT_PERIOD;
}

static uint64_t fields_of(const struct perf_event_attr *attr)
{
    bool is_fault =
        attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
                                             attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
                                             attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
    bool is_precise = attr->precise_ip && attr->type != PERF_TYPE_HARDWARE;
    return PERF_SAMPLE_IP | (is_precise ? MEMORY_FIELDS : is_fault ? PERF_SAMPLE_ADDR : 0);
}

static void add(struct tmk_recipe *recipe, struct perf_event_attr attr, uint64_t period)
{
    attr.sample_period = period;
    attr.sample_type = period ? recipe->sample_type : 0;
    recipe->events[recipe->event_count++] = attr;
}

static bool named_event(const char *name, uint64_t period, struct tmk_recipe *recipe,
                        char reason[TMK_REASON_SIZE])
{
    struct tmk_perf_event event;
    enum tmk_claim claim = tmk_perf_encode(name, &event, reason);
    if (claim == TMK_CLAIM_NOT_MINE)
        return tmk_refuse(reason, "that is not the name of one event of a thread; try cpu-clock, "
                                  "page-faults, cycles or memory, or see tallymark list");
    if (claim != TMK_CLAIM_TAKEN)
        return false;
    struct perf_event_attr attr = event.attr;
    struct tmk_core_pmu pmus[TMK_MAX_CORE_KINDS];
    bool generic = attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE;
    size_t kinds = generic && !(attr.config >> 32) ? tmk_core_pmus(pmus) : 0;
    recipe->sample_type = fields_of(&attr);
    for (size_t i = 0; i == 0 || i < kinds; i++) {
        attr.config = event.attr.config | (kinds > 1 ? (uint64_t)pmus[i].type << 32 : 0);
        add(recipe, attr, period ? period : usual_period(&attr));
    }
    return true;
}

static bool pebs_event(const char *pmu, const char *terms, uint64_t period,
                       struct tmk_recipe *recipe, char reason[TMK_REASON_SIZE])
{
    struct tmk_pmu_event event;
    if (!tmk_pmu_encode(pmu, terms, &event, reason))
        return false;
    event.attr.exclude_kernel = event.attr.exclude_hv = 1;
    event.attr.precise_ip = period ? 2 : 0;
    add(recipe, event.attr, period);
    return true;
}

static bool pebs(const char *pmu, uint64_t period, struct tmk_recipe *recipe,
                 char reason[TMK_REASON_SIZE])
{
    char terms[TMK_TERMS_SIZE];
    snprintf(terms, sizeof terms, "mem-loads,ldlat=%d", TMK_SLOW_LOAD_CYCLES);
    /* Some cores tell where a load was served only while this event leads the group. */
    if (tmk_pmu_has(pmu, "events/mem-loads-aux") &&
        !pebs_event(pmu, "mem-loads-aux", 0, recipe, reason))
        return false;
    return pebs_event(pmu, terms, period ? period : SLOW_LOAD_PERIOD, recipe, reason);
}

/* IBS samples the kernel too, which takes privilege unless the driver can filter it out. */
static bool ibs(uint64_t period, struct tmk_recipe *recipe, char reason[TMK_REASON_SIZE])
{
    struct tmk_pmu_event event;
    char terms[TMK_TERMS_SIZE];
    bool filters = tmk_pmu_has("ibs_op", "format/swfilt");
    snprintf(terms, sizeof terms, "%s%s",
             tmk_pmu_has("ibs_op", "format/cnt_ctl") ? "cnt_ctl=1" : "config=0",
             filters ? ",swfilt=1" : "");
    if (!tmk_pmu_encode("ibs_op", terms, &event, reason))
        return false;
    event.attr.exclude_kernel = filters;
    recipe->picks_slow_loads = true;
    add(recipe, event.attr, period ? (period + IBS_STEP - 1) / IBS_STEP * IBS_STEP : IBS_PERIOD);
    return true;
}

static bool memory(uint64_t period, struct tmk_recipe *recipe, char reason[TMK_REASON_SIZE])
{
    struct tmk_core_pmu pmus[TMK_MAX_CORE_KINDS];
    size_t kinds = tmk_core_pmus(pmus);
    recipe->sample_type = PERF_SAMPLE_IP | MEMORY_FIELDS;
    if (tmk_pmu_has("ibs_op", "type"))
        return ibs(period, recipe, reason);
    for (size_t i = 0; i < kinds; i++)
        if (tmk_pmu_has(pmus[i].name, "events/mem-loads") &&
            !pebs(pmus[i].name, period, recipe, reason))
            return false;
    return recipe->event_count > 0 ||
           tmk_refuse(reason, "this machine offers neither Intel's PEBS nor AMD's IBS; use a "
                              "bare-metal x86 node, or sample page-faults");
}

bool tmk_recipe_for(const char *event, uint64_t period, struct tmk_recipe *recipe,
                    char reason[TMK_REASON_SIZE])
{
    *recipe = (struct tmk_recipe){};
    return strcasecmp(event, "memory") == 0 ? memory(period, recipe, reason)
                                            : named_event(event, period, recipe, reason);
}
