"""Write the kernels' coefficient tables, and print the largest error of each fit.

Usage: python tools/generate_coefficients.py

Every table is a least-squares fit, at Chebyshev nodes, to values from mpmath.
"""

import textwrap
from collections.abc import Callable, Sequence
from itertools import accumulate, product
from pathlib import Path

from mpmath import mp, mpf

TARGET = Path(__file__).parents[1] / "src/umpbt/_kernels/coefficients.pxd"

# The power series of 0F1(; b; z²/4) serves up to z² = SERIES_REACH + SERIES_SLOPE·b.
SERIES_REACH = 700
SERIES_SLOPE = 28
STIRLING_FROM = 8
TEMME_FROM = 20
ERFC_CENTRE = 3

Sample = tuple[mpf, mpf, mpf, mpf]  # x, y, the value there, and the weight of an error in it


def nodes(low: mpf, high: mpf, count: int) -> list[mpf]:
    """Chebyshev nodes inside (low, high)."""
    return [low + (high - low) * (1 + mp.cospi(mpf(2 * k + 1) / (2 * count))) / 2 for k in range(count)]


def fit(name: str, samples: Sequence[Sample], lengths: Sequence[int]) -> list[float]:
    """Coefficients of the sum of x^i y^j over j < lengths[i], row by row."""
    powers = [(i, j) for i, length in enumerate(lengths) for j in range(length)]
    columns = [[weight * x**i * y**j for x, y, _, weight in samples] for i, j in powers]
    values = [weight * value for _, _, value, weight in samples]
    gram = mp.matrix([[mp.fdot(a, b) for a in columns] for b in columns])
    solution = [float(c) for c in mp.lu_solve(gram, [mp.fdot(a, values) for a in columns])]
    error = max(abs(mp.fdot(row, solution) - value) for *row, value in zip(*columns, values, strict=True))
    print(f"{name}: {len(solution)} coefficients, largest error {mp.nstr(error, 2)}")
    return solution


def array(kind: str, name: str, values: Sequence[float]) -> tuple[str, str]:
    """The C definition and Cython declaration of an array."""
    body = textwrap.fill(", ".join(map(repr, values)), 112, initial_indent="    ", subsequent_indent="    ")
    return f"static const {kind} {name}[] = {{\n{body}}};", f"const {kind} {name}[]"


def constant(name: str, value: float) -> tuple[str, str]:
    """The C definition and Cython declaration of a number."""
    return f"#define {name} {value!r}", f"const {'int' if isinstance(value, int) else 'double'} {name}"


def curve(name: str, function: Callable[[mpf], mpf], low: mpf, high: mpf, terms: int) -> list[tuple[str, str]]:
    """A table for `polynomial`."""
    samples = [(mpf(1), y, function(y), mpf(1)) for y in nodes(low, high, 4 * terms)]
    return [array("double", name, fit(name, samples, [terms])), constant(f"{name}_TERMS", terms)]


def surface(name: str, samples: Sequence[Sample], lengths: Sequence[int]) -> list[tuple[str, str]]:
    """A table for `bivariate`."""
    return [
        array("double", name, fit(name, samples, lengths)),
        array("int", f"{name}_STARTS", [0, *accumulate(lengths)]),
        constant(f"{name}_ROWS", len(lengths)),
    ]


def atanh_rest(square: mpf) -> mpf:
    """(2 atanh(s) − 2s) / s³."""
    s = mp.sqrt(square)
    return 2 * (mp.atanh(s) - s) / s**3


def stirling_rest(inverse_square: mpf) -> mpf:
    """X μ(x)."""
    x = 1 / mp.sqrt(inverse_square)
    return x * (mp.loggamma(x + 1) - (x + 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


def erfc_rest(u: mpf) -> mpf:
    """h(x) = (1 / erfcx(x) − 1) / x, at u = (x − centre) / (x + centre)."""
    x = ERFC_CENTRE * (1 + u) / (1 - u)
    return (mp.exp(-x * x) / mp.erfc(x) - 1) / x


def debye_samples() -> tuple[list[Sample], list[Sample]]:
    """C(t, q) and E(t, q) of bessel_debye.pxd, beyond the series' reach."""
    logs, ratios = [], []
    for q, share in product(nodes(0, 1, 30), nodes(0, 1, 16)):
        p = mp.sqrt(q)
        half_slope = SERIES_SLOPE * p / 2
        least = (half_slope + mp.sqrt(half_slope**2 + SERIES_REACH * (1 - q))) / (1 - q)
        s = least / share
        v, z, t = p * s, mp.sqrt(1 - q) * s, 1 / s
        ratio, log_iv = bessel(v, z)
        rest = log_iv - s + v * mp.log((v + s) / z) + mp.log(2 * mp.pi * s) / 2
        logs.append((t, q, rest / t, t))
        ratios.append((t, q, ((1 / (v + s) - ratio / z) / t**2 - 0.5) / t, 2 * t**2))
    return logs, ratios


def bessel(v: mpf, z: mpf) -> tuple[mpf, mpf]:
    """I_{v+1}(z) / I_v(z) and log I_v(z)."""
    value = mp.besseli(v, z, maxterms=10**7, maxprec=10**6)
    return mp.besseli(v + 1, z, maxterms=10**7, maxprec=10**6) / value, mp.log(value)


def temme_samples() -> list[Sample]:
    """c(η, 1/a) of gamma_tail.pxd, for a/2 ≤ x ≤ 2a."""
    samples = []
    for inverse, log_ratio in product(nodes(0, mpf(1) / TEMME_FROM, 14), nodes(-mp.ln2, mp.ln2, 36)):
        a, sign = 1 / inverse, mp.sign(log_ratio)
        x = a * mp.exp(log_ratio)
        divergence = x - a - a * log_ratio
        tail = mp.gammainc(a, *((x, mp.inf) if sign > 0 else (0, x)), regularized=True)
        rest = sign * (tail - mp.erfc(mp.sqrt(divergence)) / 2) * mp.exp(divergence) * mp.sqrt(2 * mp.pi * a)
        samples.append((inverse, sign * mp.sqrt(2 * divergence / a), rest, mpf(1)))
    return samples


def tables() -> list[tuple[str, str]]:
    """Every definition and declaration."""
    logs, ratios = debye_samples()
    return [
        constant("SERIES_REACH", float(SERIES_REACH)),
        constant("SERIES_SLOPE", float(SERIES_SLOPE)),
        constant("STIRLING_FROM", STIRLING_FROM),
        constant("TEMME_FROM", float(TEMME_FROM)),
        constant("ERFC_CENTRE", float(ERFC_CENTRE)),
        constant("HALF_LOG_2PI", float(mp.log(2 * mp.pi) / 2)),
        *curve("ATANH", atanh_rest, 0, (3 - mp.sqrt(8)) ** 2, 7),
        *curve("EXPM1", lambda r: (mp.expm1(r) - r) / r**2, -mp.ln2 / 2, mp.ln2 / 2, 10),
        *curve("STIRLING", stirling_rest, 0, mpf(STIRLING_FROM) ** -2, 6),
        *curve("RECIPROCAL_GAMMA", lambda f: (mp.rgamma(1 + f) - 1) / f, -0.5, 0.5, 16),
        *curve("ERFC", erfc_rest, -1, 1, 26),
        *surface("DEBYE_LOG", logs, [2, 3, 4, 5, 6, 7, 8, 8, 7]),
        *surface("DEBYE_RATIO", ratios, [2, 3, 4, 5, 6, 7, 8, 8, 7]),
        *surface("TEMME", temme_samples(), [16, 14, 12, 11, 9, 7, 5, 3]),
    ]


def main() -> None:
    """Write the file."""
    mp.dps = 90
    definitions, declarations = zip(*tables(), strict=True)
    body = "\n".join(['"""', *definitions, '"""', *declarations])
    header = "# Generated by tools/generate_coefficients.py, which defines each table. Do not edit.\n\n"
    TARGET.write_text(f"{header}cdef extern from *:\n{textwrap.indent(body, '    ')}\n")


if __name__ == "__main__":
    main()
