/* Vector primitives for AVX-512, AVX2 with FMA, and portable 128-bit vectors (GCC and Clang).
 *
 * `vec` holds LANES doubles and supports + - * /. `mask` holds one truth value per lane and
 * supports & | ^ ~. Every macro accepts a plain double wherever it accepts a `vec`.
 */
#ifndef UMPBT_VECTOR_H
#define UMPBT_VECTOR_H

#include <stdint.h>

#if defined(UMPBT_AVX512)
#define LANES 8
#elif defined(UMPBT_AVX2)
#define LANES 4
#else
#define LANES 2
#endif

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

typedef double vec __attribute__((vector_size(8 * LANES)));
typedef double unaligned_vec __attribute__((vector_size(8 * LANES), aligned(8)));
typedef unaligned_vec *Output;
typedef uint64_t vec_bits __attribute__((vector_size(8 * LANES)));

/* Return type of a loop: compiled once, with the formulas that it calls inlined. */
#if defined(UMPBT_ONE_ELEMENT)
#define ONE_ELEMENT 1
#define routine __attribute__((flatten, unused)) void
#else
#define ONE_ELEMENT 0
#define routine __attribute__((noinline, flatten, unused)) void
#endif

/* Return type of a formula for extreme arguments, kept out of the loops that seldom need it. */
#define rare_vec __attribute__((noinline, cold, unused)) vec

#define v_splat(x) ((x) - (vec){0})
#define v_load(p) ((vec)(*(const unaligned_vec *)(p)))
#define v_store(p, x) (*(unaligned_vec *)(p) = v_splat(x))
#define v_prefetch(p) __builtin_prefetch(p, 0, 2)
#define v_lane(x, i) ((x)[i])
#define v_abs(x) ((vec)((vec_bits)(x) & INT64_MAX))
#define v_copysign(x, s) ((vec)((vec_bits)v_abs(v_splat(x)) | ((vec_bits)(s) & (1ULL << 63))))

#if defined(UMPBT_AVX512)

typedef __mmask8 mask;
#define v_compare(a, b, op, name, code) _mm512_cmp_pd_mask(v_splat(a), v_splat(b), code)
#define v_select(m, a, b) ((vec)_mm512_mask_blend_pd(m, v_splat(b), v_splat(a)))
#define v_bits(m) ((int)(mask)(m))
#define v_fma(a, b, c) ((vec)_mm512_fmadd_pd(v_splat(a), v_splat(b), v_splat(c)))
#define v_sqrt(x) ((vec)_mm512_sqrt_pd(x))
#define v_min(a, b) ((vec)_mm512_min_pd(v_splat(b), v_splat(a)))
#define v_max(a, b) ((vec)_mm512_max_pd(v_splat(b), v_splat(a)))
#define v_floor(x) ((vec)_mm512_roundscale_pd(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC))
#define v_exponent(x) ((vec)_mm512_getexp_pd(x))
#define v_ldexp(x, k) ((vec)_mm512_scalef_pd(v_splat(x), k))
#define v_pack(p, m, x) v_store(p, (vec)_mm512_mask_compress_pd(x, m, x))
#define v_unpack(p, m, rest) ((vec)_mm512_mask_expand_pd(rest, m, v_load(p)))

#else

typedef int64_t mask __attribute__((vector_size(8 * LANES)));
/* Adding 2^52 moves a small integer between a double's value and its low bits. */
#define v_exponent(x) ((vec)((vec_bits)(x) >> 52 | 0x4330000000000000) - (0x1p52 + 1023))
#define v_ldexp(x, k) ((x) * (vec)((vec_bits)((k) + (0x1p52 + 1023)) << 52))

#if defined(UMPBT_AVX2)

#define v_compare(a, b, op, name, code) ((mask)(v_splat(a) op v_splat(b)))
#define v_select(m, a, b) ((vec)_mm256_blendv_pd(v_splat(b), v_splat(a), (vec)(m)))
#define v_bits(m) _mm256_movemask_pd((vec)(m))
#define v_fma(a, b, c) ((vec)_mm256_fmadd_pd(v_splat(a), v_splat(b), v_splat(c)))
#define v_sqrt(x) ((vec)_mm256_sqrt_pd(x))
#define v_min(a, b) ((vec)_mm256_min_pd(v_splat(b), v_splat(a)))
#define v_max(a, b) ((vec)_mm256_max_pd(v_splat(b), v_splat(a)))
#define v_floor(x) ((vec)_mm256_floor_pd(x))

/* Permutes 32-bit halves; `order` holds the index of each source half, one per hex digit. */
static inline vec v_permute(vec x, uint32_t order) {
    __m256i shifts = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
    return (vec)_mm256_permutevar8x32_ps((__m256)x, _mm256_srlv_epi32(_mm256_set1_epi32(order), shifts));
}
static const uint32_t v_pack_order[16] = {
    0x0,  0x10,   0x32,   0x3210,   0x54,   0x5410,   0x5432,   0x543210,
    0x76, 0x7610, 0x7632, 0x763210, 0x7654, 0x765410, 0x765432, 0x76543210};
static const uint32_t v_unpack_order[16] = {
    0x0,        0x10,       0x1000,     0x3210,     0x100000,   0x320010,   0x321000,   0x543210,
    0x10000000, 0x32000010, 0x32001000, 0x54003210, 0x32100000, 0x54320010, 0x54321000, 0x76543210};
#define v_pack(p, m, x) v_store(p, v_permute(x, v_pack_order[v_bits(m)]))
#define v_unpack(p, m, rest) v_select(m, v_permute(v_load(p), v_unpack_order[v_bits(m)]), rest)

#else

static inline vec v_blend(mask m, vec a, vec b) { return (vec)((m & (mask)a) | (~m & (mask)b)); }
#define v_select(m, a, b) v_blend(m, v_splat(a), v_splat(b))
static inline vec v_floor(vec x) { return (vec){__builtin_floor(x[0]), __builtin_floor(x[1])}; }
static inline void v_pack(double *p, mask m, vec x) { p[0] = x[0], p[m[0] & 1] = x[1]; }
static inline vec v_unpack(const double *p, mask m, vec rest) {
    return v_blend(m, (vec){p[0], p[m[0] & 1]}, rest);
}

#if defined(__SSE2__)
/* With C's own comparisons, GCC would combine masks one lane at a time. */
#define v_compare(a, b, op, name, code) ((mask)_mm_cmp##name##_pd(v_splat(a), v_splat(b)))
#define v_bits(m) _mm_movemask_pd((vec)(m))
#define v_sqrt(x) ((vec)_mm_sqrt_pd(x))
#define v_min(a, b) ((vec)_mm_min_pd(v_splat(b), v_splat(a)))
#define v_max(a, b) ((vec)_mm_max_pd(v_splat(b), v_splat(a)))
#else
#define v_compare(a, b, op, name, code) ((mask)(v_splat(a) op v_splat(b)))
static inline int v_bits(mask m) { return (m[0] & 1) | (m[1] & 2); }
static inline vec v_sqrt(vec x) { return (vec){__builtin_sqrt(x[0]), __builtin_sqrt(x[1])}; }
#define v_min(a, b) v_select(v_less(b, a), b, a)
#define v_max(a, b) v_select(v_less(a, b), b, a)
#endif

#if defined(__aarch64__)
#define v_fma(a, b, c) \
    ((vec)vfmaq_f64((float64x2_t)v_splat(c), (float64x2_t)v_splat(a), (float64x2_t)v_splat(b)))
#else
#define v_fma(a, b, c) (v_splat(a) * (b) + (c))
#endif

#endif
#endif

#define v_less(a, b) v_compare(a, b, <, lt, _CMP_LT_OQ)
#define v_greater(a, b) v_less(b, a)
#define v_at_most(a, b) v_compare(a, b, <=, le, _CMP_LE_OQ)
#define v_at_least(a, b) v_at_most(b, a)
#define v_equal(a, b) v_compare(a, b, ==, eq, _CMP_EQ_OQ)
#define v_nowhere() ((mask){0})
#define v_any(m) (v_bits(m) != 0)
#if LANES == 2
#define v_tally(m) ((v_bits(m) + 1) / 2)
#else
#define v_tally(m) __builtin_popcount(v_bits(m))
#endif

#endif
