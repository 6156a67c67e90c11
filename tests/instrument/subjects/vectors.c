/* Vector instructions of every width that the target has: broadcasts, gathers and masks. */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

static _Alignas(64) double doubles[64];
static _Alignas(64) float floats[64];
static _Alignas(64) int narrow[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
static _Alignas(64) long long wide[8] = {2, 7, 1, 8, 2, 8, 1, 8};
static volatile int rounds = 3;

static void sse(void)
{
    __m128d d = _mm_load_pd(doubles);
    __m128 f = _mm_load_ps(floats);
    d = _mm_max_pd(_mm_sqrt_pd(d), _mm_div_sd(d, _mm_load1_pd(doubles + 5)));
    f = _mm_min_ss(_mm_rcp_ps(f), _mm_rsqrt_ss(f));
#ifdef __SSE4_1__
    d = _mm_dp_pd(_mm_hadd_pd(d, d), _mm_addsub_pd(d, d), 0x33);
    f = _mm_dp_ps(f, _mm_hsub_ps(f, f), 0xff);
#endif
    _mm_prefetch((const char *)doubles, _MM_HINT_T0);
    _mm_stream_pd(doubles + 2, d);
    _mm_storel_pi((__m64 *)(floats + 4), f);
}

static void avx2(void)
{
#if defined(__AVX2__) && defined(__FMA__)
    __m128i half = _mm_load_si128((const __m128i *)narrow);
    __m256i indices = _mm256_load_si256((const __m256i *)wide);
    __m256d d =
        _mm256_fmaddsub_pd(_mm256_i32gather_pd(doubles, half, 8), _mm256_broadcast_sd(doubles + 9),
                           _mm256_i64gather_pd(doubles, indices, 8));
    _mm256_maskstore_pd(doubles + 8, _mm256_set_epi64x(-1, 0, 0, -1), d);
    _mm_store_ps(floats + 8, _mm_fnmsub_ss(_mm256_i64gather_ps(floats, indices, 4),
                                           _mm_i64gather_ps(floats, _mm_set_epi64x(1, rounds), 4),
                                           _mm_maskload_ps(floats, half)));
    _mm_store_pd(doubles + 12, _mm_i32gather_pd(doubles, half, 8));
#endif
}

static void avx512(void)
{
#if defined(__AVX512F__) && defined(__AVX512VL__)
    __m512i indices = _mm512_load_si512(narrow);
    __mmask8 some = 0x11 * rounds;
    __m512d d = _mm512_mask_i32gather_pd(_mm512_load_pd(doubles), some,
                                         _mm512_castsi512_si256(indices), doubles, 8);
    d = _mm512_maskz_fmadd_pd(some, d, d, _mm512_set1_pd(doubles[rounds]));
    d = _mm512_add_round_pd(d, _mm512_rcp14_pd(d), _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
    _mm512_mask_store_pd(doubles + 16, some, d);
    _mm512_mask_compressstoreu_pd(doubles + 24, some, d);
    __m512 f = _mm512_mul_ps(_mm512_i32gather_ps(indices, floats, 4), _mm512_set1_ps(floats[1]));
    _mm512_i32scatter_ps(floats + 16, indices, f, 4);
    _mm512_i64scatter_ps(floats + 32, _mm512_load_si512(wide), _mm512_castps512_ps256(f), 4);
#endif
}

uint64_t subject(void (*checkpoint)(void))
{
    for (int i = 0; i < 64; i++)
        floats[i] = (float)(doubles[i] = 1 + i * 0.125);
    void (*volatile parts[])(void) = {sse, avx2, avx512};
    for (int i = 0; i < 3 * rounds; i++) {
        parts[i % 3]();
        checkpoint();
    }
    uint64_t hash = 0;
    for (int i = 0; i < 64; i++) {
        uint64_t bits;
        double both = doubles[i] + floats[i];
        memcpy(&bits, &both, sizeof bits);
        hash = hash * 31 + bits;
    }
    return hash;
}
