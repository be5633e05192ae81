"""Sequential tests worked out in other ways than the library's, from nothing but a plan's table of boundaries.

Each function gives the probabilities of rejecting, of ending inconclusive and of accepting, by look.
"""

import itertools

import numpy as np
from scipy import integrate, special, stats

REJECT, INCONCLUSIVE, ACCEPT = "reject", "inconclusive", "accept"
OUTCOMES = [REJECT, INCONCLUSIVE, ACCEPT]


class Protocol:
    """The rule as the manual states it. A state is the set of sides that are in."""

    def __init__(self, plan):
        self.rows = plan.to_frame().to_dict("records")
        self.start = frozenset({"two-sided": ["greater", "less"]}.get(plan.alternative, [plan.alternative]))
        self.sides_drop_out = "SPRT" in repr(plan)

    def edges(self, look):
        return sorted(value for name, value in self.rows[look].items() if name != "n" and np.isfinite(value))

    def move(self, look, sides, y):
        row = self.rows[look]
        if ("greater" in sides and y > row["reject_above"]) or ("less" in sides and y < row["reject_below"]):
            return REJECT
        kept = frozenset(s for s in sides if (y >= row["accept_below"] if s == "greater" else y <= row["accept_above"]))
        if not kept:
            return ACCEPT
        return INCONCLUSIVE if look == len(self.rows) - 1 else kept if self.sides_drop_out else sides


def gauss(low, high, width, order=14):
    nodes, weights = special.roots_legendre(order)
    walls = np.linspace(low, high, int((high - low) / width) + 2)
    half = np.diff(walls)[:, None] / 2
    return (walls[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()


def normal_rates(plan, theta):
    """Armitage's recursion: the density of the running sum under θ itself, for observations of variance 1."""
    rule, n = Protocol(plan), plan.looks
    spreads, rates = np.sqrt(np.diff(n, prepend=0)), np.zeros((3, len(n)))
    running = [(rule.start, np.zeros(1), np.ones(1))]
    for look, spread in enumerate(spreads):
        far = n[look] * theta + 25 * np.sqrt(n[look]) * np.array([-1, 1])
        walls, later = np.unique(np.clip([*far, *n[look] * np.array(rule.edges(look))], *far)), {}
        for (low, high), (sides, sums, masses) in itertools.product(itertools.pairwise(walls), running):
            means, fate = sums + theta * spread**2, rule.move(look, sides, (low + high) / 2 / n[look])
            if fate in OUTCOMES:
                a, b = (low - means) / spread, (high - means) / spread
                chances = np.where(a > 0, special.ndtr(-a) - special.ndtr(-b), special.ndtr(b) - special.ndtr(a))
                rates[OUTCOMES.index(fate), look] += masses @ chances
                continue
            nodes, weights = gauss(low, high, 3 * min(spreads[look : look + 2]))
            density = np.exp(-0.5 * ((nodes[:, None] - means) / spread) ** 2) @ masses / (spread * np.sqrt(2 * np.pi))
            later[fate, low] = nodes, later.get((fate, low), (0, 0))[1] + weights * density
        running = [(sides, *part) for (sides, _), part in later.items()]
    return rates


def count_rates(plan, increment):
    """Every count in turn. `increment(amount)` gives the probabilities of 0, 1, 2 and so on in one batch."""
    rule, rates = Protocol(plan), np.zeros((3, len(plan.looks)))
    running = {rule.start: np.ones(1)}
    for look, amount in enumerate(np.diff(plan.looks, prepend=0)):
        arrived, running = {sides: np.convolve(masses, increment(amount)) for sides, masses in running.items()}, {}
        for sides, masses in arrived.items():
            for count in np.flatnonzero(masses):
                if (fate := rule.move(look, sides, count)) in OUTCOMES:
                    rates[OUTCOMES.index(fate), look] += masses[count]
                else:
                    running.setdefault(fate, np.zeros(len(masses)))[count] += masses[count]
    return rates


def second_look_of_t(plan, d):
    """The probability that a one-sided t test rejects at its second look, for a positive boundary there.

    The first look has t = Z / (χ / √df). The later data add a normal W, which is shared between the numerator and
    the residual, and a χ² of pure error.
    """
    first, second = plan.to_frame().to_dict("records")[:2]
    (df, later_df), (information, later) = plan.model.df[:2], plan.model.effective_n[:2]
    c, s, drift = np.sqrt(information / later), np.sqrt(1 - information / later), d * np.sqrt(later - information)
    chi, weights = gauss(*stats.chi(df).ppf([1e-12, 1 - 1e-12]), 0.5)
    weights, k = weights * stats.chi.pdf(chi, df), later_df / second["reject_above"] ** 2

    def given_t(t):
        z = t * chi / np.sqrt(df)
        # The second look rejects if k (c z + s W)² − (s z − c W)² − χ² exceeds the pure error.
        a, b, constant = k * s * s - c * c, (k + 1) * c * s * z, (k * c * c - s * s) * z * z - chi**2
        root = np.sqrt(np.maximum(b * b - a * constant, 0))
        low, high = (root - b) / a, np.inf if a > 0 else (-root - b) / a
        high = np.where((a > 0) | (z > 0), high, low)
        if later_df == df + 1:
            chance = special.ndtr(high - drift) - special.ndtr(low - drift)
        else:
            low, high = (np.clip(end, drift - 8, drift + 8)[:, None] for end in (low, high))
            u, du = gauss(0, np.pi, 0.2)
            w, dw = low + (high - low) * np.sin(u / 2) ** 2, (high - low) * np.sin(u) / 2 * du
            room = np.maximum(a * w * w + 2 * b[:, None] * w + constant[:, None], 0)
            chance = (dw * stats.norm.pdf(w - drift) * special.chdtr(later_df - df - 1, room)).sum(axis=1)
        return weights @ (stats.norm.pdf(z - d * np.sqrt(information)) * chi / np.sqrt(df) * chance)

    return integrate.quad(given_t, first["accept_below"], first["reject_above"], epsabs=1e-8, epsrel=0, limit=200)[0]
