/* A known mix of operations, and its FLOPs by plain arithmetic. */
#ifndef SIM_MIX_H
#define SIM_MIX_H

#include "tests/rigs/node/sim.h"

#include <sys/prctl.h>

/* A different amount of every kind of instruction that the CPU has, so that no wrong weight or
 * missing event goes unseen. */
static inline struct sim_work mix_of_arithmetic(const struct sim_node *node)
{
    struct sim_work work = {.ns = 1000000,
                            .instructions = 5000011,
                            .kernel_instructions = 70001,
                            .branches = 400009,
                            .mispredictions = 3001,
                            .loads = 900001,
                            .stores = 300007};
    unsigned kind = 0;
    for (int precision = 0; precision < SIM_PRECISIONS; precision++)
        for (int width = 0; width < SIM_WIDTHS; width++)
            for (int operation = 0; operation < SIM_OPERATIONS; operation++, kind++)
                if (node->has(width, operation))
                    work.fp[precision][width][operation] = 10007 + 37 * kind * kind;
    return work;
}

static inline double mix_flops_of_width(const struct sim_work *work, int precision, int width)
{
    int element_bits = precision == SIM_DOUBLE ? 64 : 32;
    int bits = width == SIM_SCALAR ? element_bits
               : width == SIM_SVE  ? 8 * (prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK)
                                   : 64 << width;
    const uint64_t *counts = work->fp[precision][width];
    return (double)bits / element_bits *
           (double)(counts[SIM_ADD] + counts[SIM_MULTIPLY] + counts[SIM_DIVIDE] +
                    2 * counts[SIM_FMA]);
}

static inline double mix_flops(const struct sim_work *work, int precision)
{
    double sum = 0;
    for (int width = 0; width < SIM_WIDTHS; width++)
        sum += mix_flops_of_width(work, precision, width);
    return sum;
}

#endif
