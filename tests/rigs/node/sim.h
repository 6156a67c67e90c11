/* What a test program tells and asks the simulated node. docs/testing.md describes the node. */
#ifndef SIM_H
#define SIM_H

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum sim_precision { SIM_SINGLE, SIM_DOUBLE, SIM_PRECISIONS };
enum sim_width { SIM_SCALAR, SIM_128, SIM_256, SIM_512, SIM_SVE, SIM_WIDTHS };
enum sim_operation { SIM_ADD, SIM_MULTIPLY, SIM_DIVIDE, SIM_FMA, SIM_OPERATIONS };

/* Why a cache line left or entered the core's L2, and where it was found. */
enum sim_request {
    SIM_LOAD,
    SIM_STORE, /* a read for ownership */
    SIM_L1_PREFETCH,
    SIM_L2_PREFETCH,
    SIM_L3_PREFETCH,
    SIM_STREAMING_STORE,
    SIM_WRITE_BACK,
    SIM_REQUESTS
};
enum sim_supplier { SIM_L3, SIM_LOCAL_DRAM, SIM_REMOTE_DRAM, SIM_SUPPLIERS };

enum { SIM_CORE_GHZ = 3, SIM_REFERENCE_GHZ = 2, SIM_TICK_NS = 4000000 };

/* What a thread "executed" in user mode, spread evenly over `ns` of simulated time. */
struct sim_work {
    uint64_t ns;
    uint64_t instructions, kernel_instructions;
    uint64_t branches, mispredictions, loads, stores;
    uint64_t fp[SIM_PRECISIONS][SIM_WIDTHS][SIM_OPERATIONS]; /* instructions, not FLOPs */
    uint64_t lines[SIM_REQUESTS][SIM_SUPPLIERS];
};

/* One memory instruction that the precise-sampling hardware picks. */
struct sim_access {
    const void *instruction, *address; /* a null address: the instruction touches no memory */
    bool is_store, from_dram;          /* otherwise it hits in L1 */
    unsigned latency;
};

/* Totals for the process. */
struct sim_statistics {
    uint64_t open_events, system_calls; /* read and ioctl on simulated events */
    uint64_t rdpmcs, topdown_rdpmcs, preemptions, rotations;
    uint64_t unmodelled; /* opens of encodings whose meaning the model lacks */
};

struct sim_node {
    /* On the calling thread. Multiplexed groups rotate every SIM_TICK_NS of it. */
    void (*execute)(const struct sim_work *work);
    void (*access)(const struct sim_access *access);
    /* A context switch to that CPU. On a hybrid, the upper half of the CPUs are E-cores. */
    void (*migrate)(int cpu);
    /* Another user pins this many general counters on every CPU, from now on. */
    void (*take_counters)(int count);
    bool (*has)(enum sim_width width, enum sim_operation operation);
    struct sim_statistics (*statistics)(void);
};

static inline const struct sim_node *sim_node(void)
{
    const struct sim_node *node = dlsym(RTLD_DEFAULT, "sim_node_interface");
    if (!node) {
        fputs("this program runs under tests/rigs/simnode\n", stderr);
        exit(1);
    }
    return node;
}

#endif
