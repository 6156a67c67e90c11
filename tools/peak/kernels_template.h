/* One instruction set's kernels. kernels.c includes this with these defined:
 *   SET, NAME, TARGET     a prefix for the functions, a name for people, and their attributes
 *   DOUBLES, SINGLES      the vector types, of BYTES bytes
 *   CHAINS                12 or 24: enough to hide the latency, and few enough for the registers
 *   SPLAT(type, x)        a vector of x
 *   MULADD(type, a, b, c) a * b + c
 *   STREAM(address, v)    a store that bypasses the caches; optional
 *   SEPARATE_UNITS        if the adder and the multiplier are best fed with chains of their own */

#ifndef STREAM
#define STREAM(address, v) (AT(address) = (v))
#endif

#ifdef SEPARATE_UNITS
#define FLOPS_PER_LANE 1
#define STEP(type, n) x##n = n % 2 ? x##n + rate : x##n * (rate + 1);
#else
#define FLOPS_PER_LANE 2
#define STEP(type, n) x##n = MULADD(type, x##n, rate, x##n);
#endif

TARGET static size_t JOIN(SET, _bytes)(void) { return BYTES; }

FLOP_KERNEL(JOIN(SET, _doubles), DOUBLES, double)
FLOP_KERNEL(JOIN(SET, _singles), SINGLES, float)

SWEEP_KERNEL(JOIN(SET, _read), TOUCH(a))
SWEEP_KERNEL(JOIN(SET, _read_three), TOUCH(a); TOUCH(b); TOUCH(c))
SWEEP_KERNEL(JOIN(SET, _update), AT(a) = MULADD(DOUBLES, AT(a), scale, AT(a)))
SWEEP_KERNEL(JOIN(SET, _triad), AT(a) = MULADD(DOUBLES, AT(c), scale, AT(b)))
SWEEP_KERNEL(JOIN(SET, _streaming), STREAM(a, MULADD(DOUBLES, AT(c), scale, AT(b))))

static const struct tmk_instruction_set SET = {
    .name = NAME,
    .chains = CHAINS,
    .flops_per_lane = FLOPS_PER_LANE,
    .vector_bytes = JOIN(SET, _bytes),
    .doubles = JOIN(SET, _doubles),
    .singles = JOIN(SET, _singles),
    .sweeps = {JOIN(SET, _read), JOIN(SET, _read_three), JOIN(SET, _update), JOIN(SET, _triad),
               JOIN(SET, _streaming)},
};

#undef SET
#undef NAME
#undef TARGET
#undef DOUBLES
#undef SINGLES
#undef BYTES
#undef CHAINS
#undef MULADD
#undef STREAM
#undef SEPARATE_UNITS
#undef FLOPS_PER_LANE
#undef STEP
