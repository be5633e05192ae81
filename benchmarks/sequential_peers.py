"""One-sided modified SPRTs with a look after every observation, as a capable user would write them in NumPy.

Each gives the power at θ, and calibrates the last threshold on the way. The R package MSPRT does so by simulation.
"""

import numpy as np
from scipy import optimize, special, stats

BETA = 0.2
NODES, WEIGHTS = special.roots_legendre(40)  # enough for 1e-9 up to about 60 looks


def wald(alpha):
    """The logs of the thresholds for accepting and rejecting."""
    return np.log(BETA / (1 - alpha)), np.log((1 - BETA) / alpha)


def z_power(looks, alpha, theta):
    """By Gauss–Legendre quadrature on the running sum, under the null and θ together."""
    point, means = -special.ndtri(alpha) / np.sqrt(looks), np.array([[0], [theta]])
    sums, masses, rejected = np.zeros(1), np.ones((2, 1)), np.zeros(2)

    def crossing(edge):
        return (masses * special.ndtr(sums + means - edge)).sum(axis=1)

    for n in range(1, looks):
        low, high = np.array(wald(alpha)) / point + n * point / 2
        rejected += crossing(high)
        later = (low + high) / 2 + (high - low) / 2 * NODES
        kernel = np.exp(-0.5 * (later - (sums + means)[..., None]) ** 2)
        sums, masses = later, (masses[:, None] @ kernel)[:, 0] * WEIGHTS * (high - low) / np.sqrt(8 * np.pi)
    edge = optimize.brentq(lambda edge: rejected[0] + crossing(edge)[0] - alpha, 0, 2 * looks * point)
    return rejected[1] + crossing(edge)[1]


def binomial_power(looks, p0, alpha, theta):
    """By carrying the probabilities of the undecided counts."""

    def divergence(p):
        return looks * (special.rel_entr(p, p0) + special.rel_entr(1 - p, 1 - p0))

    point = optimize.brentq(lambda p: divergence(p) - special.ndtri(alpha) ** 2 / 2, p0, 1)
    slope, drift = special.logit(point) - special.logit(p0), np.log((1 - point) / (1 - p0))
    (low, high), counts, chances = wald(alpha), np.arange(looks + 1), np.array([[p0], [theta]])
    masses, rejected = np.zeros((2, looks + 1)), np.zeros(2)
    masses[:, 0] = 1
    for n in range(1, looks + 1):
        successes = masses[:, :-1] * chances
        masses *= 1 - chances
        masses[:, 1:] += successes
        if n < looks:
            log_bf = slope * counts + n * drift
            rejected += masses @ (log_bf > high)
            masses *= (log_bf >= low) & (log_bf <= high)
    totals = rejected[:, None] + np.cumsum(masses[:, ::-1], axis=1)
    return totals[1][totals[0] <= alpha][-1]


def t_power(looks, alpha, theta, points=300):
    """By carrying P(undecided | t) on a grid of angles atan(t / √df), which is good to about 1e-3."""

    def log_bf(t, df, shift):
        z = shift * t / np.sqrt(df + t * t)
        odd = np.sqrt(2) * z * special.poch((df + 1) / 2, 0.5) * special.hyp1f1(df / 2 + 1, 1.5, z * z / 2)
        return np.log(special.hyp1f1((df + 1) / 2, 0.5, z * z / 2) + odd) - shift**2 / 2

    critical = special.stdtrit(looks - 1, 1 - alpha)
    point = optimize.minimize_scalar(lambda x: -log_bf(critical, looks - 1, x), (critical / 2, critical)).x
    walls = np.linspace(-np.pi / 2, np.pi / 2, points + 1)
    angles = (walls[1:] + walls[:-1]) / 2
    running, rejected = np.ones(points), np.zeros(2)
    for n in range(2, looks + 1):
        t = np.sqrt(n - 1) * np.tan(walls)
        if n > 2:
            phi = NODES * min(np.pi / 2, 6 / np.sqrt(n))
            weights = WEIGHTS * np.cos(phi) ** (n - 3)
            before = (np.sqrt(n - 1) * np.tan(angles)[:, None] - np.sin(phi)) / (np.sqrt(n) * np.cos(phi))
            running = np.interp(np.arctan(before), angles, running) @ weights / weights.sum()
        densities = stats.t.pdf(middle := np.sqrt(n - 1) * np.tan(angles), n - 1) * np.sqrt(n - 1) / np.cos(angles) ** 2
        ratios = np.nan_to_num(np.exp([0 * middle, log_bf(middle, n - 1, theta * np.sqrt(n))]))
        masses = running * densities * ratios * np.pi / points
        if n < looks:
            evidence = np.nan_to_num(log_bf(t, n - 1, point * np.sqrt(n / looks)), nan=-99)
            low, high = (np.clip((evidence[1:] - x) / (np.abs(np.diff(evidence)) + 1e-300), 0, 1) for x in wald(alpha))
            rejected += masses @ high
            running = running * (low - high)
    totals = rejected[:, None] + np.cumsum(masses[:, ::-1], axis=1)
    return np.interp(alpha, *totals)
