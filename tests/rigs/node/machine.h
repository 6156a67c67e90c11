/* The simulated hardware. Its facts come from Intel's perfmon tables and from Linux's pmu-events
 * and drivers, never from tallymark's groups: otherwise a test would prove nothing. */
#ifndef SIM_MACHINE_H
#define SIM_MACHINE_H

#include "tests/rigs/node/sim.h"

enum sim_vendor { SIM_INTEL, SIM_AMD, SIM_ARM };

/* In order of age within each line of descent. */
enum sim_design {
    SIM_SANDY_BRIDGE,
    SIM_HASWELL,
    SIM_BROADWELL,
    SIM_SKYLAKE,
    SIM_ICE_LAKE,
    SIM_GOLDEN_COVE,
    SIM_REDWOOD_COVE,
    SIM_LION_COVE,
    SIM_GRACEMONT,
    SIM_CRESTMONT,
    SIM_SKYMONT,
    SIM_ZEN1,
    SIM_ZEN2,
    SIM_ZEN3,
    SIM_ZEN4,
    SIM_ZEN5,
    SIM_NEOVERSE_N1,
    SIM_NEOVERSE_V,
    SIM_A64FX
};

struct sim_core {
    enum sim_design design;
    int general, fixed; /* counters of a thread, with SMT on */
};

struct sim_model {
    const char *name;
    enum sim_vendor vendor;
    unsigned family, model, stepping; /* on Arm: implementer, part and revision */
    enum sim_width widest;
    struct sim_core cores[2]; /* the second is a hybrid's E-core */
};

/* simnode's options, which reach the library as bytes in the file SIM_SETTINGS_PATH. */
struct sim_settings {
    int model, cpus, sockets, real_cpus;
    int smt, watchdog, rdpmc, user_time, paranoid, capable;
    int preempt, taken, refuse, busy, no_pmu, ibs_filter;
    int reference_mhz;
};
#define SIM_SETTINGS_PATH "/sys/simnode"

enum { SIM_ATOM_TYPE = 10, SIM_IBS_TYPE = 11, SIM_ARM_TYPE = 8 };

/* A set of counters: general ones from bit 0, fixed ones from bit SIM_FIXED. */
enum { SIM_FIXED = 32, SIM_SLOTS = SIM_FIXED + 3, SIM_METRICS = 48 };

extern const struct sim_model sim_models[]; /* ends with a null name */

static inline bool sim_is_hybrid(const struct sim_model *model) { return model->cores[1].general; }
static inline bool sim_is_atom(enum sim_design design)
{
    return design >= SIM_GRACEMONT && design <= SIM_SKYMONT;
}
static inline bool sim_has_topdown(enum sim_design design)
{
    return design >= SIM_ICE_LAKE && design <= SIM_LION_COVE;
}

/* An event as programmed. */
struct sim_selector {
    const struct sim_model *model;
    enum sim_design design;
    uint64_t config, config1;
};

/* The kernel's encoding of a PERF_TYPE_HARDWARE or PERF_TYPE_HW_CACHE event; 0 if it has none. */
uint64_t sim_generic_config(const struct sim_selector *on, bool cache, uint64_t id);
/* False if the model does not know what the event counts. */
bool sim_count(const struct sim_selector *event, const struct sim_work *work, uint64_t *count);
uint64_t sim_usable_counters(const struct sim_selector *event, int general, int fixed);
bool sim_is_offcore(const struct sim_selector *event);
bool sim_is_paired(const struct sim_selector *event);
bool sim_is_topdown_metric(const struct sim_selector *event);

#endif
