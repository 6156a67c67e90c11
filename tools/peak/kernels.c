/* Built with optimisation whatever CFLAGS says: see local.mk. */
#include "tools/peak/kernels.h"

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

/* Chains are variables and not an array, since SVE's vectors cannot be array elements. */
/* clang-format off */
#define EACH_OF_12(F, t) F(t, 0) F(t, 1) F(t, 2) F(t, 3) F(t, 4) F(t, 5) \
                         F(t, 6) F(t, 7) F(t, 8) F(t, 9) F(t, 10) F(t, 11)
#define EACH_OF_24(F, t) EACH_OF_12(F, t) F(t, 12) F(t, 13) F(t, 14) F(t, 15) F(t, 16) F(t, 17) \
                         F(t, 18) F(t, 19) F(t, 20) F(t, 21) F(t, 22) F(t, 23)
/* clang-format on */
#define EACH_CHAIN(F, type) JOIN(EACH_OF_, CHAINS)(F, type)

static volatile float one =
    1; /* read anew for each chain, so that the compiler cannot merge them */

#define DECLARE(type, n) type x##n = SPLAT(type, one);
#define GATHER(type, n) sum = MULADD(type, x##n, SPLAT(type, 1), sum);

#define FLOP_KERNEL(function, type, element)                                                       \
    TARGET static double function(size_t steps, double growth)                                     \
    {                                                                                              \
        type rate = SPLAT(type, (element)growth), sum = SPLAT(type, 0);                            \
        EACH_CHAIN(DECLARE, type)                                                                  \
        for (; steps; steps--) {                                                                   \
            EACH_CHAIN(STEP, type)                                                                 \
        }                                                                                          \
        EACH_CHAIN(GATHER, type)                                                                   \
        alignas(64) element lanes[256 / sizeof(element)];                                          \
        *(type *)lanes = sum;                                                                      \
        double total = 0;                                                                          \
        for (size_t lane = 0; lane < BYTES / sizeof(element); lane++)                              \
            total += lanes[lane];                                                                  \
        return total;                                                                              \
    }

#define AT(address) (*(DOUBLES *)(address))
#define TOUCH(address) (void)*(volatile const DOUBLES *)(address)

#define SWEEP_KERNEL(function, statement)                                                          \
    TARGET static void function(double *a, [[maybe_unused]] const double *b,                       \
                                [[maybe_unused]] const double *c, double s, size_t length,         \
                                size_t passes)                                                     \
    {                                                                                              \
        const size_t lanes = BYTES / sizeof(double);                                               \
        [[maybe_unused]] DOUBLES scale = SPLAT(DOUBLES, s);                                        \
        for (const double *end = a + length; passes; passes--) {                                   \
            do {                                                                                   \
                _Pragma("GCC unroll 8") for (int copy = 0; copy < 8; copy++)                       \
                {                                                                                  \
                    statement;                                                                     \
                    a += lanes, b += lanes, c += lanes;                                            \
                }                                                                                  \
            } while (a < end);                                                                     \
            a -= length, b -= length, c -= length;                                                 \
            __asm__ volatile("" ::: "memory"); /* each pass must really be made */                 \
        }                                                                                          \
    }

#define SPLAT(type, x) ((type){} + (x))

typedef double portable_doubles_t [[gnu::vector_size(16)]];
typedef float portable_singles_t [[gnu::vector_size(16)]];

#define SET portable
#define NAME "portable C"
#define TARGET
#define DOUBLES portable_doubles_t
#define SINGLES portable_singles_t
#define BYTES 16
#define CHAINS 12
#define MULADD(type, a, b, c) ((a) * (b) + (c))
#include "tools/peak/kernels_template.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define SET sse2
#define NAME "SSE2"
#define TARGET
#define DOUBLES __m128d
#define SINGLES __m128
#define BYTES 16
#define CHAINS 12
#define SEPARATE_UNITS
#define MULADD(type, a, b, c) ((a) * (b) + (c))
#define STREAM _mm_stream_pd
#include "tools/peak/kernels_template.h"

#define SET avx
#define NAME "AVX"
#define TARGET [[gnu::target("avx")]]
#define DOUBLES __m256d
#define SINGLES __m256
#define BYTES 32
#define CHAINS 12
#define SEPARATE_UNITS
#define MULADD(type, a, b, c) ((a) * (b) + (c))
#define STREAM _mm256_stream_pd
#include "tools/peak/kernels_template.h"

#define SET avx_fma
#define NAME "AVX FMA"
#define TARGET [[gnu::target("avx,fma")]]
#define DOUBLES __m256d
#define SINGLES __m256
#define BYTES 32
#define CHAINS 12
#define MULADD(type, a, b, c)                                                                      \
    _Generic(a, __m256d: _mm256_fmadd_pd, __m256: _mm256_fmadd_ps)(a, b, c)
#define STREAM _mm256_stream_pd
#include "tools/peak/kernels_template.h"

#define SET avx512
#define NAME "AVX-512 FMA"
#define TARGET [[gnu::target("avx512f")]]
#define DOUBLES __m512d
#define SINGLES __m512
#define BYTES 64
#define CHAINS 24
#define MULADD(type, a, b, c)                                                                      \
    _Generic(a, __m512d: _mm512_fmadd_pd, __m512: _mm512_fmadd_ps)(a, b, c)
#define STREAM _mm512_stream_pd
#include "tools/peak/kernels_template.h"

const struct tmk_instruction_set *const *tmk_instruction_sets(void)
{
    static const struct tmk_instruction_set *const sets[] = {&avx512, &avx_fma,  &avx,
                                                             &sse2,   &portable, nullptr};
    return sets + (!__builtin_cpu_supports("avx")       ? 3
                   : !__builtin_cpu_supports("fma")     ? 2
                   : !__builtin_cpu_supports("avx512f") ? 1
                                                        : 0);
}

#elif defined(__aarch64__)
#include <arm_neon.h>
#include <sys/auxv.h>

#define SET neon
#define NAME "NEON FMA"
#define TARGET
#define DOUBLES float64x2_t
#define SINGLES float32x4_t
#define BYTES 16
#define CHAINS 24
#define MULADD(type, a, b, c) ((a) * (b) + (c))
#include "tools/peak/kernels_template.h"

/* Clang before 16 offers SVE only to a file that is compiled for it throughout. */
#if defined(__ARM_FEATURE_SVE) || __GNUC__ >= 10 || __clang_major__ >= 16
#include <arm_sve.h>
#define HAS_SVE_KERNELS

#undef SPLAT
#define SPLAT(type, x) _Generic((type *)0, svfloat64_t *: svdup_n_f64(x), default: svdup_n_f32(x))
#define SET sve
#define NAME "SVE FMA"
#define TARGET [[gnu::target("+sve")]]
#define DOUBLES svfloat64_t
#define SINGLES svfloat32_t
#define BYTES svcntb()
#define CHAINS 24
#define MULADD(type, a, b, c) svmla_x(svptrue_b8(), c, a, b)
#define STREAM(address, v) svstnt1(svptrue_b8(), address, v)
#include "tools/peak/kernels_template.h"
#endif

const struct tmk_instruction_set *const *tmk_instruction_sets(void)
{
#ifdef HAS_SVE_KERNELS
    static const struct tmk_instruction_set *const with_sve[] = {&sve, &neon, &portable, nullptr};
    /* Eight vectors must divide a block; the architecture once allowed lengths such as 384 bits. */
    if ((getauxval(AT_HWCAP) & HWCAP_SVE) && TMK_PEAK_BLOCK % (8 * sve_bytes()) == 0)
        return with_sve;
#endif
    static const struct tmk_instruction_set *const sets[] = {&neon, &portable, nullptr};
    return sets;
}

#else

const struct tmk_instruction_set *const *tmk_instruction_sets(void)
{
    static const struct tmk_instruction_set *const sets[] = {&portable, nullptr};
    return sets;
}

#endif
