/* The loops that `tallymark peak` times, once for each instruction set. */
#ifndef TMK_PEAK_KERNELS_H
#define TMK_PEAK_KERNELS_H

#include <stddef.h>

/* Arrays start on a multiple of this many bytes, and are a multiple of it long. */
enum { TMK_PEAK_BLOCK = 4096 };

/* Steps `chains` vectors of ones, in registers, towards x + x * growth; returns the sum of them. */
typedef double tmk_flop_kernel(size_t steps, double growth);

/* Goes `passes` times over `length` elements. */
typedef void tmk_sweep_kernel(double *a, const double *b, const double *c, double s, size_t length,
                              size_t passes);

enum tmk_sweep {
    TMK_SWEEP_READ,       /* loads a */
    TMK_SWEEP_READ_THREE, /* loads a, b and c */
    TMK_SWEEP_UPDATE,     /* a += s * a */
    TMK_SWEEP_TRIAD,      /* a = b + s * c */
    TMK_SWEEP_STREAMING,  /* the same, with stores that bypass the caches where the CPU has them */
    TMK_SWEEPS
};

struct tmk_instruction_set {
    const char *name;
    unsigned chains, flops_per_lane; /* in one step */
    size_t (*vector_bytes)(void);
    tmk_flop_kernel *doubles, *singles;
    tmk_sweep_kernel *sweeps[TMK_SWEEPS];
};

/* Those that this CPU and kernel can run, widest first, and then null. The last is portable C. */
const struct tmk_instruction_set *const *tmk_instruction_sets(void);

#endif
