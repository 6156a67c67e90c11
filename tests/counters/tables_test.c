/* The built-in raw codes against libpfm4's tables, for the CPUs that it knows. */
#include "component/groups/catalog.h"
#include "component/perf/names.h"
#include "tests/counters/counting.h"

static const struct row {
    const char *pmu, *vendor;
    unsigned family, model;
    const char *metric, *event; /* the event is one of the metric's terms */
} rows[] = {
#if defined(__x86_64__)
    {"snb_ep", "intel", 6, 0x2d, "l1_misses", "L1D:REPLACEMENT"},
    {"snb_ep", "intel", 6, 0x2d, "l2_misses", "L2_LINES_IN:ANY"},
    {"ivb_ep", "intel", 6, 0x3e, "flops_sp", "SIMD_FP_256:PACKED_SINGLE"},
    {"hsw_ep", "intel", 6, 0x3f, "l2_misses", "L2_LINES_IN:ALL"},
    {"bdw_ep", "intel", 6, 0x4f, "l2_misses", "L2_LINES_IN:ALL"},
    {"bdw", "intel", 6, 0x3d, "flops_dp", "FP_ARITH:256B_PACKED_DOUBLE"},
    {"skl", "intel", 6, 0x5e, "flops_sp", "FP_ARITH:256B_PACKED_SINGLE"},
    {"skx", "intel", 6, 0x55, "l1_misses", "L1D:REPLACEMENT"},
    {"skx", "intel", 6, 0x55, "l2_misses", "L2_LINES_IN:ALL"},
    {"icl", "intel", 6, 0x7e, "flops_dp", "FP_ARITH_INST_RETIRED:512B_PACKED_DOUBLE"},
    {"icx", "intel", 6, 0x6a, "l2_misses", "L2_LINES_IN:ALL"},
    {"spr", "intel", 6, 0x8f, "l1_misses", "L1D:REPLACEMENT"},
    {"spr", "intel", 6, 0x8f, "l2_misses", "L2_LINES_IN:ALL"},
    {"amd64_fam17h_zen1", "amd", 0x17, 0x01, "l2_misses",
     "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C"},
    {"amd64_fam17h_zen2", "amd", 0x17, 0x31, "l2_misses",
     "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C"},
    {"amd64_fam19h_zen3", "amd", 0x19, 0x01, "l2_misses",
     "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C"},
    {"amd64_fam19h_zen3", "amd", 0x19, 0x01, "l1_misses",
     "ANY_DATA_CACHE_FILLS_FROM_SYSTEM:LCL_L2:INT_CACHE:EXT_CACHE_LCL:MEM_IO_LCL:EXT_CACHE_RMT:MEM_"
     "IO_RMT"},
    {"amd64_fam19h_zen4", "amd", 0x19, 0x11, "l2_misses",
     "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C"},
#elif defined(__aarch64__)
    {"arm_n1", "arm", 0x41, 0xd0c, "llc_misses", "LL_CACHE_MISS_RD"},
    {"arm_v1", "arm", 0x41, 0xd40, "branch_misses", "BR_MIS_PRED_RETIRED"},
    {"arm_a64fx", "arm", 0x46, 0x001, "bytes_written", "L2D_CACHE_WB"},
#endif
    {nullptr, nullptr, 0, 0, nullptr, nullptr}};

static const struct row *row;

static uint64_t code_of(const char *name)
{
    struct tmk_perf_event event;
    char reason[TMK_REASON_SIZE] = "unknown";
    if (tmk_perf_encode(name, &event, reason) != TMK_CLAIM_TAKEN)
        FAIL("%s on %s: %s", name, row->pmu, reason);
    return event.attr.config & 0xffff;
}

static void check_row(void)
{
    struct tmk_cpu cpu = {.vendor = row->vendor, .family = row->family, .model = row->model};
    struct tmk_catalog catalog = {};
    char error[TMK_REASON_SIZE];
    setenv("LIBPFM_FORCE_PMU", row->pmu, 1);
    for (const struct tmk_built_in_file *file = tmk_built_in_files; file->name; file++)
        if (!tmk_catalog_parse(&catalog, file->name, file->text, strlen(file->text), &cpu, false,
                               error))
            FAIL("%s", error);
    const struct tmk_definition *first = catalog.definitions;
    while (first && strcmp(first->metric.name, row->metric) != 0)
        first = first->next;
    CHECK(first);
    for (const struct tmk_written_term *term = first->terms; term; term = term->next)
        if (code_of(term->event) == code_of(row->event))
            return;
    FAIL("%s on %s lacks %s", row->metric, row->pmu, row->event);
}

int main(void)
{
    if (!rows[0].pmu)
        SKIP("there are no tables for this architecture");
    for (row = rows; row->pmu; row++)
        in_child(check_row);
    return 0;
}
