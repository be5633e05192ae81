# The primitives of vector.h. Cython takes `vec` for a double, so formulas read as scalar maths.
#
# - Compare with `less` and its kin, never with `<`. Every comparison is false for NaN.
# - Cython casts a scalar operand of `/`, which C refuses: write `splat(1) / x`.
# - Nothing is fused unless `fma` says so, which keeps a formula's bits the same wherever it is
#   inlined. The x86 baseline has no fused instruction, so never rely on `fma` being exact.

cdef extern from "vector.h" nogil:
    ctypedef double vec
    ctypedef vec* Output  # may point into a caller's unaligned array, so never pass one as a `vec*`
    ctypedef int mask
    ctypedef void routine
    ctypedef double rare_vec
    enum: LANES
    const bint ONE_ELEMENT  # in scalar.pyx alone: all lanes are equal, so there is nothing to sort

    vec splat "v_splat"(double x)
    vec load "v_load"(const double* source)
    void store "v_store"(double* target, vec x)
    void prefetch "v_prefetch"(const void* address)
    double lane "v_lane"(vec x, int index)

    vec fma "v_fma"(vec a, vec b, vec c)
    vec sqrt "v_sqrt"(vec x)
    vec fabs "v_abs"(vec x)
    vec floor "v_floor"(vec x)
    vec copysign "v_copysign"(vec x, vec sign)
    vec minimum "v_min"(vec a, vec b)  # a, if either is NaN
    vec maximum "v_max"(vec a, vec b)  # a, if either is NaN
    vec exponent "v_exponent"(vec x)  # floor(log2 x), for normal x > 0
    vec ldexp "v_ldexp"(vec x, vec k)  # x 2^k, for whole |k| <= 1022

    mask less "v_less"(vec a, vec b)
    mask greater "v_greater"(vec a, vec b)
    mask at_most "v_at_most"(vec a, vec b)
    mask at_least "v_at_least"(vec a, vec b)
    mask equal "v_equal"(vec a, vec b)
    mask nowhere "v_nowhere"()
    vec select "v_select"(mask where, vec if_true, vec if_false)
    bint any_lane "v_any"(mask where)
    int tally "v_tally"(mask where)

    # Write the chosen lanes side by side, and read them back. Both may touch LANES doubles.
    void pack "v_pack"(double* target, mask where, vec x)
    vec unpack "v_unpack"(const double* source, mask where, vec rest)
