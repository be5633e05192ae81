"""Pearson's r from Hotelling's density: in mpmath, and as a SciPy distribution."""

import mpmath as mp
import numpy as np
from scipy import integrate, special, stats


def hotelling_factor(x, n):
    """The transformations that mpmath uses near 1 are slow for a large n, where the series itself is quick."""
    c, z = n - mp.mpf(0.5), (1 + x) / 2
    if n < 60:
        return mp.hyp2f1(0.5, 0.5, c, z)
    term = total = mp.mpf(1)
    for k in range(1000):
        term *= (k + 0.5) ** 2 * z / ((k + 1) * (c + k))
        total += term
        if term < mp.eps:
            return total
    raise AssertionError


def log_g(r, n, rho):
    """At mpmath's working precision."""
    r, n, rho = map(mp.mpf, (r, n, rho))
    ratio = hotelling_factor(rho * r, n) / hotelling_factor(mp.mpf(0), n)
    return (n - 1) / 2 * mp.log1p(-(rho**2)) + (1.5 - n) * mp.log1p(-rho * r) + mp.log(ratio)


@mp.workdps(45)
def upper_tail(r, n, rho):
    """P(R > r), by Gauss-Legendre panels in Fisher's z that the density falls across by about e^3."""
    if r < rho:
        return 1 - upper_tail(-r, n, -rho)
    n = mp.mpf(n)

    def density(z):
        return mp.exp(log_g(mp.tanh(z), n, rho)) * mp.sech(z) ** (n - 2)

    z, total, (nodes, weights) = mp.atanh(r), 0, np.polynomial.legendre.leggauss(12)
    while True:
        half = min(0.5, 1.5 / ((n - 2) * mp.tanh(z - mp.atanh(rho)) + mp.sqrt(n)))
        panel = half * mp.fsum(w * density(z + half + half * x) for x, w in zip(nodes, weights, strict=True))
        z, total = z + 2 * half, total + panel
        if panel < 1e-16 * total:
            return total / mp.beta(0.5, n / 2 - 1)


class Pearson(stats.rv_continuous):
    def _argcheck(self, n, rho):
        return np.abs(rho) < 1

    def _pdf(self, r, n, rho):
        factor = (n - 2) * special.gamma(n - 1) / (np.sqrt(2 * np.pi) * special.gamma(n - 0.5))
        powers = (1 - rho**2) ** ((n - 1) / 2) * (1 - r**2) ** (n / 2 - 2) * (1 - rho * r) ** (1.5 - n)
        return factor * powers * special.hyp2f1(0.5, 0.5, n - 0.5, (1 + rho * r) / 2)

    def _cdf(self, r, n, rho):
        r, n, rho = (np.asarray(each)[..., None] for each in (r, n, rho))
        return integrate.fixed_quad(lambda u: (1 + r) * self._pdf((1 + r) * u - 1, n, rho), 0, 1, n=60)[0]

    def _sf(self, r, n, rho):
        return self._cdf(-r, n, -rho)


def pearson(n, rho):
    """For a modest and even n."""
    return Pearson(a=-1, b=1)(n, rho) if rho else stats.beta(n / 2 - 1, n / 2 - 1, loc=-1, scale=2)
