/* Event strings, spellings and group files. Expected codes are the kernel's own constants. */
#include "component/groups/catalog.h"
#include "component/perf/names.h"
#include "tests/counters/counting.h"

#include <linux/hw_breakpoint.h>

static char notices[8192];
static int notice_count;

static void take_notice(void *, const char *text)
{
    notice_count++;
    snprintf(notices, sizeof notices, "%s", text);
}

/* The names of a plan's metrics, joined by |. */
static const char *names_of(const char *events)
{
    static char names[8192];
    notice_count = 0;
    struct tmk_plan *plan = tmk_plan_new(events, TMK_PLAN_TOTALS, take_notice, nullptr);
    CHECK(plan);
    names[0] = '\0';
    for (size_t i = 0, used = 0; i < tmk_plan_metric_count(plan); i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? "|" : "",
                                 tmk_plan_metric(plan, i)->name);
    tmk_plan_free(plan);
    return names;
}

#define CHECK_NAMES(events, expected)                                                              \
    (strcmp(names_of(events), expected) ? FAIL("%s gives %s", events, names_of(events)) : (void)0)

static void strings_split_into_items(void)
{
    CHECK_NAMES("none", "");
    CHECK_NAMES(" NONE ", "");
    CHECK_NAMES(" faults , task-clock,,faults,", "faults|task-clock");
    CHECK_NAMES("{faults,task-clock}\r\n", "faults|task-clock");
    CHECK_NAMES("cpu/event=1,umask=2/u,faults", "cpu/event=1,umask=2/u|faults");
    CHECK_NAMES("{ cs\tcpu/event=1, umask=2/u faults }", "cs|cpu/event=1, umask=2/u|faults");
    CHECK_NAMES("cs part:::Core 0 ,faults", "cs|part:::Core 0|faults");
    CHECK_NAMES("SYSTEM,page_faults", "cpu_time|page_faults|switches|cpu_moves");
    CHECK_NAMES("flops:hardware", "flops");
    CHECK_CONTAINS(names_of("FLOPS_DP"), "flops_dp");
    CHECK_CONTAINS(names_of(" "), "flops|");
    CHECK_CONTAINS(names_of("ipc"), "ipc");
}

static void a_misspelling_gets_one_message(void)
{
    static const char *const cases[][2] = {{"page-fault", "is page-faults"},
                                           {"rofline", "is roofline"},
                                           {"instrucions", "is instructions"},
                                           {"L1-dcache-load-miss", "is L1-dcache-load-misses"},
                                           {"x\033[2J", "x?[2J"},
                                           {"cs:u", "only in the kernel"},
                                           {"no_such:tracepoint", "/sys/kernel/tracing"},
                                           {"bytes:uncor", "is bytes"},
                                           {"cycls:u", "is cycles"},
                                           {"mem:banana", "mem:ADDRESS"},
                                           {"nosuch/event=1/", "no PMU named nosuch"}};
    char events[128];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        snprintf(events, sizeof events, "%s,task-clock,%s", cases[i][0], cases[i][0]);
        CHECK_CONTAINS(names_of(events), "|task-clock");
        CHECK_EQUAL(notice_count, 1);
        CHECK_CONTAINS(notices, cases[i][1]);
    }
}

static void an_endless_string_is_cut_short(void)
{
    enum { ITEMS = 100000 };
    char *events = malloc(ITEMS * 8), *end = events;
    CHECK(events);
    for (int i = 0; i < ITEMS; i++)
        end += sprintf(end, "x%d,", i);
    CHECK_CONTAINS(names_of(events), "|x255");
    CHECK(notice_count < 20);
    free(events);
}

static struct perf_event_attr attr_of(const char *name)
{
    struct tmk_perf_event event;
    char reason[TMK_REASON_SIZE] = "";
    if (tmk_perf_encode(name, &event, reason) != TMK_CLAIM_TAKEN)
        FAIL("%s: %s", name, reason);
    return event.attr;
}

static void spellings_give_the_kernels_codes(void)
{
    static const struct {
        const char *name;
        uint32_t type;
        uint64_t config;
    } cases[] = {
        {"CPU-Cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"r100004865", PERF_TYPE_RAW, 0x100004865},
        {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
        {"dTLB-store-misses", PERF_TYPE_HW_CACHE,
         PERF_COUNT_HW_CACHE_DTLB | PERF_COUNT_HW_CACHE_OP_WRITE << 8 |
             PERF_COUNT_HW_CACHE_RESULT_MISS << 16},
        {"node-prefetches", PERF_TYPE_HW_CACHE,
         PERF_COUNT_HW_CACHE_NODE | PERF_COUNT_HW_CACHE_OP_PREFETCH << 8},
        {"perf::TASK-CLOCK", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
        {"PERF_COUNT_SW_PAGE_FAULTS_MIN", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
        {"software/config=0x2/", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct perf_event_attr attr = attr_of(cases[i].name);
        CHECK(attr.type == cases[i].type && attr.config == cases[i].config);
        CHECK(!attr.exclude_user && attr.exclude_kernel);
    }
    CHECK(attr_of("cycles:k").exclude_user && !attr_of("cycles:k").exclude_kernel);
    CHECK(!attr_of("r1:uk").exclude_user && !attr_of("r1:uk").exclude_kernel);
    CHECK(attr_of("cycles:pp").precise_ip == 2 && attr_of("cycles:pp").exclude_kernel);
    CHECK(!attr_of("PERF_COUNT_SW_CONTEXT_SWITCHES").exclude_kernel);
    CHECK(attr_of("PERF_COUNT_SW_PAGE_FAULTS:k=1").exclude_user);
    struct perf_event_attr watch = attr_of("mem:0x1000/8:w");
    CHECK(watch.bp_addr == 0x1000 && watch.bp_len == 8 && watch.bp_type == HW_BREAKPOINT_W);
}

static void split_fields_fill_from_the_low_bits(void)
{
    struct perf_event_attr attr = {};
    CHECK(tmk_pmu_set_field(&attr, (char[]){"config:0-7,32-35"}, 0x165));
    CHECK(tmk_pmu_set_field(&attr, (char[]){"config:8-15"}, 0x48));
    CHECK(tmk_pmu_set_field(&attr, (char[]){"config1:0-63"}, UINT64_MAX));
    CHECK(attr.config == 0x100004865 && attr.config1 == UINT64_MAX);
    CHECK(!tmk_pmu_set_field(&attr, (char[]){"config:18"}, 2));
}

static const char *parse(const char *text, unsigned model, size_t *definitions)
{
    static char error[TMK_REASON_SIZE];
    struct tmk_catalog catalog = {};
    struct tmk_cpu cpu = {.vendor = "intel", .family = 6, .model = model};
    bool parsed = tmk_catalog_parse(&catalog, "f", text, strlen(text), &cpu, true, error);
    *definitions = 0;
    for (const struct tmk_definition *each = catalog.definitions; each; each = each->next)
        ++*definitions;
    tmk_pool_free(&catalog.pool);
    return parsed ? nullptr : error;
}

static void group_files_select_cpus_and_name_their_errors(void)
{
    static const char sections[] = "\xef\xbb\xbfMetric A\r\n\tTERM 1 x # note\r\n"
                                   "cpu intel 6 0x10-0x20\ncpu intel 6 85\nmetric b\n term 1 x\n"
                                   "cpu amd 6\nmetric c\n term 1 x";
    static const char *const errors[][2] = {{"metric a\n term 1 x\ntrem 1 y", "f:3: 'trem'"},
                                            {"metric a\n term 1,5 x", "f:2: write term"},
                                            {"metric a\n term nan x", "f:2: write term"},
                                            {"metric a\n\n", "the metric a needs"},
                                            {"term 1 x", "under a metric"},
                                            {"metric a guess", "f:1: the source is"},
                                            {"cpu intel six", "f:1: write cpu"},
                                            {"metric a/b\n term 1 x", "not a name"},
                                            {"metric a\n term 1 x\n doubt big", "f:3: a doubt"}};
    size_t count;
    CHECK(!parse(sections, 0x55, &count) && count == 2);
    CHECK(!parse(sections, 0x20, &count) && count == 2);
    CHECK(!parse(sections, 0x21, &count) && count == 1);
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        CHECK_CONTAINS(parse(errors[i][0], 0x55, &count), errors[i][1]);
        CHECK_EQUAL(count, 0);
    }
}

int main(void)
{
    setenv("XDG_CONFIG_HOME", "/nonexistent", 1);
    unsetenv("TALLYMARK_GROUPS");
    spellings_give_the_kernels_codes();
    split_fields_fill_from_the_low_bits();
    group_files_select_cpus_and_name_their_errors();
    need_event("task-clock");
    strings_split_into_items();
    a_misspelling_gets_one_message();
    an_endless_string_is_cut_short();
    return 0;
}
