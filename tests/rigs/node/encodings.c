/* What each event encoding counts, and which counters can count it. */
#include "tests/rigs/node/kernel.h"

#define BIT(n) (1ULL << (n))
#define ALL (~0U)

enum {
    DRAM = BIT(SIM_LOCAL_DRAM) | BIT(SIM_REMOTE_DRAM),
    DEMAND = BIT(SIM_LOAD) | BIT(SIM_STORE),
    INTO_L1 = DEMAND | BIT(SIM_L1_PREFETCH),
    INTO_L2 = INTO_L1 | BIT(SIM_L2_PREFETCH)
};

static uint64_t lines(const struct sim_work *work, unsigned requests, unsigned suppliers)
{
    uint64_t sum = 0;
    for (int request = 0; request < SIM_REQUESTS; request++)
        for (int supplier = 0; supplier < SIM_SUPPLIERS; supplier++)
            if (requests & BIT(request) && suppliers & BIT(supplier))
                sum += work->lines[request][supplier];
    return sum;
}

/* Instructions of one shape, with FMA counted twice. */
static uint64_t issued(const struct sim_work *work, int precision, int width, unsigned operations)
{
    uint64_t sum = 0;
    for (int operation = 0; operation < SIM_OPERATIONS; operation++)
        if (operations & BIT(operation))
            sum += work->fp[precision][width][operation] * (operation == SIM_FMA ? 2 : 1);
    return sum;
}

/* An SVE instruction is counted as if its vector had 128 bits. */
static uint64_t flops(const struct sim_work *work, unsigned precisions, unsigned widths,
                      unsigned operations)
{
    static const unsigned lanes[SIM_PRECISIONS][SIM_WIDTHS] = {{1, 4, 8, 16, 4}, {1, 2, 4, 8, 2}};
    uint64_t sum = 0;
    for (int precision = 0; precision < SIM_PRECISIONS; precision++)
        for (int width = 0; width < SIM_WIDTHS; width++)
            if (precisions & BIT(precision) && widths & BIT(width))
                sum += lanes[precision][width] * issued(work, precision, width, operations);
    return sum;
}

struct shape {
    unsigned umask;
    int precision, width;
};

static uint64_t by_shape(const struct sim_work *work, const struct shape *shapes, unsigned umask)
{
    uint64_t sum = 0;
    for (; shapes->umask; shapes++)
        if (umask & shapes->umask)
            sum += issued(work, shapes->precision, shapes->width, ALL);
    return sum;
}

static bool intel_fp(enum sim_design design, unsigned code, unsigned umask,
                     const struct sim_work *work, uint64_t *count)
{
    static const struct shape sse[] = {{0x10, SIM_DOUBLE, SIM_128},
                                       {0x20, SIM_SINGLE, SIM_SCALAR},
                                       {0x40, SIM_SINGLE, SIM_128},
                                       {0x80, SIM_DOUBLE, SIM_SCALAR},
                                       {0}};
    static const struct shape avx[] = {{1, SIM_SINGLE, SIM_256}, {2, SIM_DOUBLE, SIM_256}, {0}};
    static const struct shape big[] = {
        {0x01, SIM_DOUBLE, SIM_SCALAR}, {0x02, SIM_SINGLE, SIM_SCALAR}, {0x04, SIM_DOUBLE, SIM_128},
        {0x08, SIM_SINGLE, SIM_128},    {0x10, SIM_DOUBLE, SIM_256},    {0x20, SIM_SINGLE, SIM_256},
        {0x40, SIM_DOUBLE, SIM_512},    {0x80, SIM_SINGLE, SIM_512},    {0}};
    static const struct shape atom[] = {{0x01, SIM_SINGLE, SIM_SCALAR},
                                        {0x02, SIM_DOUBLE, SIM_SCALAR},
                                        {0x04, SIM_SINGLE, SIM_128},
                                        {0x08, SIM_DOUBLE, SIM_128},
                                        {0x10, SIM_SINGLE, SIM_256},
                                        {0x20, SIM_DOUBLE, SIM_256},
                                        {0}};
    if (design == SIM_SANDY_BRIDGE && (code == 0x10 || code == 0x11)) {
        /* These count at execution, so an operation that waits for memory counts again. */
        *count = by_shape(work, code == 0x10 ? sse : avx, umask);
        *count += lines(work, BIT(SIM_LOAD), DRAM) ? *count : 0;
    } else if (design >= SIM_BROADWELL && design <= SIM_LION_COVE && code == 0xC7) {
        *count = by_shape(work, big, umask);
    } else if (design >= SIM_CRESTMONT && code == 0xC7) {
        *count = by_shape(work, atom, umask);
    } else if (design >= SIM_CRESTMONT && code == 0xC8) {
        unsigned precisions = (umask & 1 ? BIT(SIM_DOUBLE) : 0) | (umask & 2 ? BIT(SIM_SINGLE) : 0);
        *count = flops(work, precisions, ALL, ALL);
    } else {
        return false;
    }
    return true;
}

/* The response register selects requests with its low 16 bits, and suppliers with the rest. */
static uint64_t offcore(const struct sim_selector *event, const struct sim_work *work)
{
    enum sim_design design = event->design;
    uint64_t mask = event->config1;
    int request_bits[] = {[SIM_LOAD] = 0,
                          [SIM_STORE] = 1,
                          [SIM_L1_PREFETCH] = design < SIM_SKYLAKE ? 0 : 10,
                          [SIM_L2_PREFETCH] = 4,
                          [SIM_L3_PREFETCH] = 7,
                          [SIM_STREAMING_STORE] = 11};
    bool lunar = design == SIM_LION_COVE || design == SIM_SKYMONT;
    int supplier_bits[] = {[SIM_L3] = 19,
                           [SIM_LOCAL_DRAM] = lunar                    ? 31
                                              : design < SIM_BROADWELL ? 22
                                                                       : 26,
                           [SIM_REMOTE_DRAM] = 28};
    bool any = mask & BIT(16), snoop_chosen = design >= SIM_ICE_LAKE || mask >> 31;
    unsigned requests = 0, suppliers = 0;
    for (int request = 0; request <= SIM_STREAMING_STORE; request++)
        requests |= mask & BIT(request_bits[request]) ? BIT(request) : 0;
    for (int supplier = 0; supplier < SIM_SUPPLIERS; supplier++)
        suppliers |=
            any || (snoop_chosen && mask & BIT(supplier_bits[supplier])) ? BIT(supplier) : 0;
    return lines(work, requests, suppliers);
}

static bool intel(const struct sim_selector *event, const struct sim_work *work, uint64_t *count)
{
    unsigned config = event->config & 0xFFFF;
    unsigned reaching_l3 = INTO_L2 | (event->design < SIM_ICE_LAKE ? BIT(SIM_L3_PREFETCH) : 0);
    if (sim_is_offcore(event))
        *count = offcore(event, work);
    else if (sim_is_topdown_metric(event))
        *count = work->ns * SIM_CORE_GHZ; /* a quarter of the slots each */
    else if (config == 0x0400 && sim_has_topdown(event->design))
        *count = work->ns * SIM_CORE_GHZ * 4;
    else if (config == 0x0300 || config == 0x013C)
        *count = work->ns * sim_settings.reference_mhz / 1000;
    else if (config == 0x412E || config == 0x4F2E)
        *count = lines(work, reaching_l3, config == 0x412E ? DRAM : ALL);
    else if (config == 0x81D0 || config == 0x82D0)
        *count = config == 0x81D0 ? work->loads : work->stores;
    else if (config == 0x0151)
        *count = lines(work, INTO_L1, ALL);
    else
        return intel_fp(event->design, config & 0xFF, config >> 8, work, count);
    return true;
}

static uint64_t amd_flops(enum sim_design design, unsigned umask, const struct sim_work *work)
{
    unsigned operations = umask & 0xF, packed = ALL & ~BIT(SIM_SCALAR);
    if (design == SIM_ZEN1)
        return flops(work, BIT(SIM_SINGLE), ALL, operations) +
               flops(work, BIT(SIM_DOUBLE), ALL, umask >> 4);
    /* Zen 5's top three bits choose one type; they are no mask. */
    unsigned type = design == SIM_ZEN5 ? umask >> 5 : 0;
    if (type == 0)
        return flops(work, ALL, ALL, operations);
    if (type < 2 || type > 5)
        return 0;
    return flops(work, type < 4 ? BIT(SIM_SINGLE) : BIT(SIM_DOUBLE),
                 type % 2 ? packed : BIT(SIM_SCALAR), operations);
}

static bool amd(const struct sim_selector *event, const struct sim_work *work, uint64_t *count)
{
    enum sim_design design = event->design;
    unsigned code = (event->config & 0xFF) | (event->config >> 24 & 0xF00);
    unsigned umask = event->config >> 8 & 0xFF;
    unsigned from = (umask & 0x02 ? BIT(SIM_L3) : 0) | (umask & 0x08 ? BIT(SIM_LOCAL_DRAM) : 0) |
                    (umask & 0x40 ? BIT(SIM_REMOTE_DRAM) : 0);
    if (code == 0x03)
        *count = amd_flops(design, umask, work);
    else if (code == 0x43)
        *count = lines(work, DEMAND, from);
    else if (code == 0x44 && design >= SIM_ZEN3)
        *count = lines(work, INTO_L1, from);
    else if (code == 0x59 && design >= SIM_ZEN2)
        *count = 0; /* software prefetches */
    else if (code == 0x5A && design >= SIM_ZEN2)
        *count = lines(work, BIT(SIM_L1_PREFETCH), from);
    else if (code == 0x71 || code == 0x72)
        *count = umask & 0x1F ? lines(work, BIT(SIM_L2_PREFETCH), code == 0x72 ? DRAM : 1) : 0;
    else if (code == 0x165 && design == SIM_ZEN5)
        *count = lines(work, INTO_L2, from);
    else if (code == 0x120 && design >= SIM_ZEN4)
        *count = work->ns * sim_settings.reference_mhz / 1000;
    else if (code == 0x40)
        *count = work->loads + work->stores;
    else if (code == 0x60 || code == 0x64)
        *count = lines(work, INTO_L1, ALL);
    else
        return false;
    return true;
}

static bool arm(const struct sim_selector *event, const struct sim_work *work, uint64_t *count)
{
    unsigned code = event->config & 0xFFFF;
    bool a64fx = event->design == SIM_A64FX;
    /* A64FX counts a refill twice when a demand access meets a prefetch in flight. */
    uint64_t swaps = a64fx ? lines(work, BIT(SIM_L2_PREFETCH), DRAM) / 4 : 0;
    unsigned widths = code % 2 ? ALL & ~BIT(SIM_SVE) : BIT(SIM_SVE);
    if ((code == 0x80C0 || code == 0x80C1) && event->design != SIM_NEOVERSE_N1)
        *count = flops(work, ALL, widths, ALL);
    else if (code >= 0x80C4 && code <= 0x80C7 && a64fx)
        *count = flops(work, code < 0x80C6 ? BIT(SIM_SINGLE) : BIT(SIM_DOUBLE), widths, ALL);
    else if (code == 0x37 && !a64fx)
        *count = lines(work, INTO_L2, DRAM);
    else if (code == 0x17)
        *count = lines(work, INTO_L2, a64fx ? DRAM : ALL) + 3 * swaps;
    else if (code == 0x18)
        *count = lines(work, BIT(SIM_WRITE_BACK), a64fx ? DRAM : ALL);
    else if ((code == 0x325 || code == 0x326) && a64fx)
        *count = code == 0x325 ? swaps : 2 * swaps;
    else if (code == 0x03)
        *count = lines(work, INTO_L1, ALL);
    else if (code == 0x04)
        *count = work->loads + work->stores;
    else
        return false;
    return true;
}

uint64_t sim_generic_config(const struct sim_selector *on, bool cache, uint64_t id)
{
    /* Cycles, instructions, cache references and misses, branches and their misses. */
    static const uint64_t hardware[][6] = {[SIM_INTEL] = {0x3C, 0xC0, 0x4F2E, 0x412E, 0xC4, 0xC5},
                                           [SIM_AMD] = {0x76, 0xC0, 0xFF60, 0x0964, 0xC2, 0xC3},
                                           [SIM_ARM] = {0x11, 0x08, 0x04, 0x03, 0x21, 0x10}};
    static const uint64_t l1_reads[][2] = {
        [SIM_INTEL] = {0x81D0, 0x0151}, [SIM_AMD] = {0x40, 0xC860}, [SIM_ARM] = {0x04, 0x03}};
    enum sim_vendor vendor = on->model->vendor;
    if (cache)
        return id == 0 || id == BIT(16) ? l1_reads[vendor][id >> 16] : 0;
    if (id == PERF_COUNT_HW_REF_CPU_CYCLES && vendor == SIM_INTEL)
        return 0x0300;
    if (id == PERF_COUNT_HW_REF_CPU_CYCLES && vendor == SIM_AMD && on->design >= SIM_ZEN4)
        return 0x100000120;
    return id < 6 ? hardware[vendor][id] : 0;
}

static bool is_generic(const struct sim_selector *event, uint64_t id)
{
    return event->config == sim_generic_config(event, false, id);
}

bool sim_count(const struct sim_selector *event, const struct sim_work *work, uint64_t *count)
{
    enum sim_vendor vendor = event->model->vendor;
    /* Whatever an unknown encoding counts, it must not pass for a harmless zero. */
    *count = work->instructions / 3;
    if (is_generic(event, PERF_COUNT_HW_CPU_CYCLES))
        *count = work->ns * SIM_CORE_GHZ;
    else if (is_generic(event, PERF_COUNT_HW_INSTRUCTIONS))
        *count = work->instructions;
    else if (is_generic(event, PERF_COUNT_HW_BRANCH_INSTRUCTIONS))
        *count = work->branches;
    else if (is_generic(event, PERF_COUNT_HW_BRANCH_MISSES) ||
             (vendor == SIM_ARM && event->config == 0x22))
        *count = work->mispredictions;
    else if (vendor == SIM_ARM)
        return arm(event, work, count);
    else if (event->config >> 16 & 0xFF84) /* edge, invert or a threshold */
        return false;
    else
        return vendor == SIM_INTEL ? intel(event, work, count) : amd(event, work, count);
    return true;
}

bool sim_is_offcore(const struct sim_selector *event)
{
    unsigned config = event->config & 0xFFFF;
    if (event->model->vendor != SIM_INTEL)
        return false;
    if (sim_is_atom(event->design))
        return config == 0x01B7 || config == 0x02B7;
    if (event->design >= SIM_GOLDEN_COVE)
        return config == 0x012A || config == 0x012B;
    return config == 0x01B7 || config == 0x01BB;
}

bool sim_is_paired(const struct sim_selector *event)
{
    return event->model->vendor == SIM_AMD && (event->config & 0xF000000FF) == 0x03;
}

bool sim_is_topdown_metric(const struct sim_selector *event)
{
    return sim_has_topdown(event->design) && (event->config & ~0x0700ULL) == 0x8000;
}

uint64_t sim_usable_counters(const struct sim_selector *event, int general, int fixed)
{
    uint64_t any = BIT(general) - 1;
    unsigned code = event->config & 0xFF;
    bool cycles = is_generic(event, PERF_COUNT_HW_CPU_CYCLES);
    if (event->model->vendor == SIM_ARM)
        return any | (cycles ? BIT(SIM_FIXED) : 0);
    if (event->model->vendor == SIM_AMD)
        return sim_is_paired(event) ? any & 0x5555 : any;
    if (is_generic(event, PERF_COUNT_HW_INSTRUCTIONS) || cycles)
        return any | BIT(SIM_FIXED + cycles);
    if (event->config == 0x0300)
        return BIT(SIM_FIXED + 2);
    if (event->config == 0x0400 && fixed > 3)
        return BIT(SIM_SLOTS);
    if (sim_is_topdown_metric(event))
        return BIT(SIM_METRICS + (event->config >> 8 & 7));
    if (sim_is_atom(event->design) || event->design == SIM_LION_COVE)
        return any;
    /* From Ice Lake on, the lower event codes and the load events run on four counters only. */
    bool low = (code < 0x90 && code != 0x3C && code != 0x2E) || (code >= 0xD0 && code <= 0xD4);
    return sim_is_offcore(event) || (low && event->design >= SIM_ICE_LAKE) ? any & 0xF : any;
}
