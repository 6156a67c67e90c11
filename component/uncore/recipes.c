/* Encodings are those of Intel's perfmon lists, and of the AMD and Arm tables in Linux. A box is
 * recognised by what sysfs says of it; the CPU's model decides only what sysfs cannot. */
#include "component/uncore/recipes.h"

#include "component/machine.h"
#include "component/perf/pmu.h"

#include <stdio.h>
#include <string.h>

struct recipe {
    const char *kind;
    bool (*holds)(void); /* optional */
    const char *alias;   /* optional: some box of the kind must have it */
    const char *umask;   /* optional: the format that tells generations apart */
    /* The events to add up, with spaces between. */
    const char *terms[TMK_BOX_COUNTERS];
    double bytes, bytes_written; /* 64, and the same, unless given */
    int (*channels)(void);       /* AMD's fabric has one event code for each channel */
    unsigned first_channel, doubts;
};

#define MEMORY(read, written)                                                                      \
    .terms = {[TMK_BOX_MEMORY_READ] = (read), [TMK_BOX_MEMORY_WRITTEN] = (written)}

static bool cpu_is(const char *vendor, unsigned family, unsigned first, unsigned last)
{
    const struct tmk_cpu *cpu = tmk_cpu();
    return !strcmp(cpu->vendor, vendor) && cpu->family == family && cpu->model >= first &&
           cpu->model <= last;
}

static bool is_sapphire_rapids(void)
{
    return cpu_is("intel", 6, 0x8f, 0x8f) || cpu_is("intel", 6, 0xcf, 0xcf);
}

/* Granite Rapids and its kin, which alone have B2CMI boxes. */
static bool has_two_subchannels(void)
{
    return tmk_pmu_has("uncore_b2cmi_0", "type") || cpu_is("intel", 6, 0xad, 0xaf) ||
           cpu_is("intel", 6, 0xdd, 0xdd);
}

/* Sandy Bridge, whose home agent cannot count reads, has only one. */
static bool has_several_home_agents(void) { return !tmk_pmu_has("uncore_ha", "type"); }

static bool is_zen5_server(void) { return cpu_is("amd", 0x1a, 0x00, 0x1f); }

static bool is_zen4_server(void)
{
    return cpu_is("amd", 0x19, 0x10, 0x1f) || cpu_is("amd", 0x19, 0xa0, 0xaf);
}

/* A kernel older than Zen 4 shows its fabric in the earlier format, whose events it lacks. */
static bool is_early_zen(void)
{
    return cpu_is("amd", 0x17, 0x00, 0xff) || cpu_is("amd", 0x19, 0x00, 0x0f) ||
           cpu_is("amd", 0x19, 0x20, 0x5f);
}

static int twelve_channels(void) { return 12; }

/* Zen 1 has a fabric for each die; it and the desktop parts have two channels in each. */
static int early_zen_channels(void)
{
    return cpu_is("amd", 0x17, 0x00, 0x2f) || cpu_is("amd", 0x17, 0x40, 0xff) ||
                   cpu_is("amd", 0x19, 0x20, 0x5f)
               ? 2
               : 8;
}

/* In each list the first recipe that fits is used alone, since the others see the same traffic. */
static const struct recipe memory[] = {
    {"uncore_imc", .alias = "cas_count_read_sch0",
     MEMORY("cas_count_read_sch0 cas_count_read_sch1",
            "cas_count_write_sch0 cas_count_write_sch1")},
    /* Older kernels' aliases cover the first sub-channel only. */
    {"uncore_imc", has_two_subchannels, "cas_count_read",
     MEMORY("cas_count_read cas_count_read,event=0x06",
            "cas_count_write cas_count_write,event=0x06")},
    {"uncore_imc", .alias = "cas_count_read", MEMORY("cas_count_read", "cas_count_write")},
    {"uncore_imc", .alias = "data_reads", MEMORY("data_reads", "data_writes")},
    {"uncore_imc_free_running", .alias = "read", MEMORY("read", "write")},
    {"uncore_imc_free_running", .alias = "data_read", MEMORY("data_read", "data_write")},
    /* A kernel older than its CPU names boxes by the type in their discovery table. */
    {"uncore_type_6", is_sapphire_rapids, MEMORY("event=0x05,umask=0xcf", "event=0x05,umask=0xf0")},
    {"uncore_type_6", has_two_subchannels,
     MEMORY("event=0x05,umask=0xcf event=0x06,umask=0xcf",
            "event=0x05,umask=0xf0 event=0x06,umask=0xf0")},
    {"uncore_m2m", .umask = "config:8-15",
     MEMORY("event=0x37,umask=0x04", "event=0x38,umask=0x10")},
    {"uncore_m2m", .umask = "config:8-15,32-39",
     MEMORY("event=0x37,umask=0x704", "event=0x38,umask=0x1c10")},
    {"uncore_m2m", .umask = "config:8-15,32-55",
     MEMORY("event=0x24,umask=0x304", "event=0x25,umask=0x1810")},
    {"uncore_ha", has_several_home_agents,
     MEMORY("event=0x17,umask=0x01", "event=0x1a,umask=0x0f")},
    {"amd_umc", MEMORY("event=0x0a,rdwrmask=1", "event=0x0a,rdwrmask=2")},
    {"amd_df", is_zen5_server, .umask = "config:8-15,24-27", MEMORY("umask=0xffe", "umask=0xfff"),
     .channels = twelve_channels, .first_channel = 0x1f},
    {"amd_df", is_zen4_server, .umask = "config:8-15,24-27",
     MEMORY("umask=0x7fe umask=0xbfe", "umask=0x7ff umask=0xbff"), .channels = twelve_channels,
     .first_channel = 0x1f},
    {"amd_df", is_early_zen, .umask = "config:8-15", .terms[TMK_BOX_MEMORY_UNSPLIT] = "umask=0x38",
     .channels = early_zen_channels, .first_channel = 0x07, .doubts = TMK_DOUBT_ESTIMATE},
    {"nvidia_scf_pmu", MEMORY("event=0x1a5", "event=0x1db"), .bytes = 32, .bytes_written = 1},
    /* Requests that the controller turned away are counted again when they are retried. */
    {"arm_cmn", .alias = "hnf_mc_reqs", .terms[TMK_BOX_MEMORY_UNSPLIT] = "hnf_mc_reqs",
     .doubts = TMK_DOUBT_UPPER_BOUND},
    {},
};

static const struct recipe high_bandwidth_memory[] = {
    {"uncore_hbm", MEMORY("event=0x05,umask=0xcf", "event=0x05,umask=0xf0"), .bytes = 32},
    {},
};

static const struct recipe links[] = {
    {"uncore_upi", .terms[TMK_BOX_LINK_SENT] = "event=0x02,umask=0x0f", .bytes = 64.0 / 9},
    {"uncore_qpi", .terms[TMK_BOX_LINK_SENT] = "event=0x00,umask=0x02", .bytes = 8},
    {},
};

static const struct recipe energy[] = {
    {"power",
     .terms = {[TMK_BOX_ENERGY_PACKAGE] = "energy-pkg", [TMK_BOX_ENERGY_DRAM] = "energy-ram"}},
    {},
};

int tmk_box_number(const char *pmu, const char *kind)
{
    size_t length = strlen(kind);
    uint64_t number;
    if (strncmp(pmu, kind, length) != 0)
        return -1;
    if (!pmu[length])
        return 0;
    return pmu[length] == '_' && tmk_parse_unsigned(pmu + length + 1, &number) && number < 1 << 20
               ? (int)number
               : -1;
}

struct search {
    const struct tmk_box_request *request;
    const struct recipe *list, *recipe;
    tmk_ingredient_fn *each;
    void *context;
};

static bool has_alias(const char *pmu, const char *alias)
{
    char file[TMK_BOX_TERMS_SIZE];
    snprintf(file, sizeof file, "events/%.*s", (int)strcspn(alias, ", "), alias);
    return tmk_pmu_has(pmu, file);
}

static bool fits(const struct recipe *recipe, const char *pmu)
{
    char umask[64];
    return tmk_box_number(pmu, recipe->kind) >= 0 && (!recipe->holds || recipe->holds()) &&
           (!recipe->alias || has_alias(pmu, recipe->alias)) &&
           (!recipe->umask ||
            (tmk_read_text(umask, sizeof umask, TMK_PMU_FOLDER "/%s/format/umask", pmu) &&
             !strcmp(umask, recipe->umask)));
}

static void prefer_earlier_recipe(void *context, const char *pmu)
{
    struct search *search = context;
    for (const struct recipe *recipe = search->list; recipe->kind && recipe != search->recipe;
         recipe++) {
        if (fits(recipe, pmu)) {
            search->recipe = recipe;
            return;
        }
    }
}

static void name_events(void *context, const char *pmu)
{
    const struct search *search = context;
    const struct recipe *recipe = search->recipe;
    enum tmk_box_counter counter = search->request->counter;
    char terms[TMK_BOX_TERMS_SIZE];
    struct tmk_ingredient ingredient = {pmu, terms, tmk_box_number(pmu, recipe->kind),
                                        recipe->bytes ? recipe->bytes : 64, recipe->doubts};
    if (ingredient.box < 0)
        return;
    if (counter == TMK_BOX_MEMORY_WRITTEN && recipe->bytes_written)
        ingredient.bytes = recipe->bytes_written;
    if (tmk_box_counters[counter].is_energy)
        ingredient.bytes = 0;
    int channels = recipe->channels ? recipe->channels() : 1;
    for (const char *rest = recipe->terms[counter]; *rest; rest += *rest == ' ') {
        int length = (int)strcspn(rest, " ");
        for (int channel = 0; channel < channels; channel++) {
            snprintf(terms, sizeof terms, "%.*s", length, rest);
            if (recipe->channels) {
                snprintf(terms + length, sizeof terms - length, ",event=%#x",
                         recipe->first_channel + 0x40 * channel);
                ingredient.box = channel;
            }
            search->each(search->context, &ingredient);
        }
        rest += length;
    }
}

static void name_raw_event(void *context, const char *pmu)
{
    const struct search *search = context;
    int box = tmk_box_number(pmu, search->request->pmu);
    if (box >= 0 && tmk_pmu_has(pmu, "cpumask"))
        search->each(search->context,
                     &(struct tmk_ingredient){pmu, search->request->terms, box, 0, 0});
}

void tmk_each_ingredient(const struct tmk_box_request *request, tmk_ingredient_fn *each,
                         void *context)
{
    struct search search = {.request = request, .each = each, .context = context};
    if (request->counter == TMK_BOX_RAW) {
        tmk_pmu_each(name_raw_event, &search);
        return;
    }
    const struct recipe *lists[] = {memory, high_bandwidth_memory, nullptr};
    if (request->counter >= TMK_BOX_LINK_SENT) {
        lists[0] = request->counter == TMK_BOX_LINK_SENT ? links : energy;
        lists[1] = nullptr;
    }
    for (const struct recipe **list = lists; *list; list++) {
        search.list = *list;
        search.recipe = nullptr;
        tmk_pmu_each(prefer_earlier_recipe, &search);
        if (search.recipe && search.recipe->terms[request->counter])
            tmk_pmu_each(name_events, &search);
    }
}
