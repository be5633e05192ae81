"""Bayes factors under g-priors by mpmath, from the formulas of Liang et al. (2008) and Johnson (2005)."""

from itertools import pairwise

import numpy as np
from mpmath import mp, mpf
from mpmath.calculus.quadrature import GaussLegendre

DIGITS = 50
RULE = GaussLegendre(mp).calc_nodes(3, 200)  # 12 points


def log_fixed(g, root, dfn, dfd, side):
    """Log G(g) for F = root², times twice the posterior probability of the side."""
    g, root, dfn = mpf(g), mpf(root), mpf(dfn)
    if dfd == np.inf:
        both = -dfn / 2 * mp.log1p(g) + dfn * root**2 / 2 * g / (1 + g)
        return both + mp.log(mp.erfc(-side * root * mp.sqrt(g / (1 + g) / 2))) if side else both
    unexplained = 1 / (1 + dfn * root**2 / dfd)
    both = dfd * mp.log1p(g) / 2 - (dfn + dfd) / 2 * mp.log1p(g * unexplained)
    if not side:
        return both
    log_tails = log_t_tails((1 - unexplained) * g / (1 + g * unexplained), mpf(dfd) + 1)
    return both + (mp.log(2 - mp.exp(log_tails)) if side * root > 0 else log_tails)


def log_t_tails(odds, df):
    """Log P(T² > df · odds): a series near 0, and otherwise Pfaff's transformation or its asymptotic series."""
    half = mpf(1) / 2
    log_beta = mp.loggamma(df / 2) + mp.loggamma(half) - mp.loggamma(df / 2 + half)
    share, log_power = odds / (1 + odds), -df / 2 * mp.log1p(odds)
    if odds < 1 and df * odds < 100:
        series = mp.hyp2f1(df / 2 + half, 1, 3 * half, share)
        return mp.log1p(-2 * mp.sqrt(share) * mp.exp(log_power - log_beta) * series)
    if odds >= 1:
        total = mp.hyp2f1(df / 2 + half, 1, df / 2 + 1, 1 / (1 + odds)) * share
    else:
        total = term = 1
        for k in range(50):
            term *= -(k + half) / (df / 2 + 1 + k) / odds
            total += term
    return log_power - log_beta + mp.log(2 * total / df / mp.sqrt(share))


def inverse_gamma(shape, scale):
    """The log density of s = log g, where g is shape · scale² over a gamma variable."""

    def log_density(s):
        x = shape * mpf(scale) ** 2 * mp.exp(-s)
        return shape * mp.log(x) - x - mp.loggamma(shape)

    return log_density


def hyper_g(a):
    return lambda s: mp.log(mpf(a) / 2 - 1) + s - mpf(a) / 2 * mp.log1p(mp.exp(s))


@mp.workdps(DIGITS)
def log_mixture(log_density, root, dfn, dfd, side=0, reach=120):
    """The mean over |log g| < reach, by Gauss–Legendre's rule on panels that are halved until it settles."""

    def log_integrand(s):
        return log_fixed(mp.exp(s), root, dfn, dfd, side) + log_density(s)

    def panel(low, high):
        half = (high - low) / 2
        return half * mp.fsum(w * mp.exp(log_integrand(low + half * (1 + x)) - top) for x, w in RULE)

    def settled(low, high, whole):
        middle = (low + high) / 2
        left, right = panel(low, middle), panel(middle, high)
        if abs(left + right - whole) < 1e-14 * width:
            return left + right
        return settled(low, middle, left) + settled(middle, high, right)

    values = {s: log_integrand(s) for s in map(mpf, range(-reach, reach, 2))}
    width = mpf(2)
    while True:  # close in on the peak, so that no panel can miss it
        peak, width = max(values, key=values.get), width / 2
        values |= {s: log_integrand(s) for s in (peak - width, peak + width)}
        if values[peak] - min(values[peak - width], values[peak + width]) < 1:
            break
    top = max(values.values())
    panels = [(a, b) for a, b in pairwise(sorted(values)) if max(values[a], values[b]) > top - 45]
    assert max(values[-reach], values[max(values)]) < top - 30
    return float(top + mp.log(mp.fsum(settled(a, b, panel(a, b)) for a, b in panels)))
