"""Albert's Bayes factor, an integral over a table's row and column probabilities a and b.

The Bayes factor is the mean, over the null posterior of (a, b), of the Dirichlet-multinomial probability of
the table divided by the multinomial one. Each of a and b is written as w³ / Σw³, with a gamma law for Σw³.
The integrand is then nearly Gaussian in w even for the smallest counts (Wilson and Hilferty), so Gaussians
at its modes make an efficient importance sampler. It has several modes if a large precision meets a table
that is far from independent.
"""

from itertools import islice

import numpy as np

from umpbt import _core
from umpbt._support.typing import FloatArray
from umpbt.bayes._dirichlet.importance import Gaussians, log_integral

MOST_LINES = 60  # the integral has a dimension for each row and column
MOST_STEPS = 200  # of a search; those for a mode or for the best precision usually take a few
LONGEST_STEP = 2  # towards a mode, in the log of a probability
CLOSE_ENOUGH = 1e-3  # a squared step, in variances
LEAST_CURVATURE = 0.1  # of a mode, relative to its diagonal: along a ridge there is almost none
FEW_STARTS, MANY_STARTS = 2**6, 2**10  # every set of up to 6 rows, and of up to 10
NEGLECTED = 1e-3  # the weight of a line that a start does not favour
SPACING = 0.1  # of the three values of log(1 + n / K) that a parabola goes through


class Integrand:
    """The integrand of one table without empty lines. Precisions K come as a vector, one to a problem."""

    def __init__(self, table: FloatArray) -> None:
        table = table.T if table.shape[0] > table.shape[1] else table  # fewer rows make fewer sets of them
        self.table, self.total = table, table.sum()
        self.margins = table.sum(axis=1), table.sum(axis=0)
        self.sides = slice(len(table)), slice(len(table), None)
        self.constant = sum(self._log_dirichlet_peak(margin) + len(margin) * np.log(3) for margin in self.margins)

    def _log_dirichlet_peak(self, margin: FloatArray) -> float:
        """The log density of a margin's null posterior at its mode."""
        whole = _core.log_gamma_excess(self.total) + np.log(self.total + np.arange(len(margin))).sum()
        return float(whole - (_core.log_gamma_excess(margin) + np.log(margin)).sum())

    def information(self, precision: FloatArray, a: FloatArray, b: FloatArray) -> FloatArray:
        """About how many observations the table is worth near (a, b), which sets the shape of Σw³."""
        first, second = self._slopes(precision, a, b)
        return (first - second).sum(axis=(1, 2))  # type: ignore[no-any-return]

    def __call__(self, w: FloatArray, precision: FloatArray, information: FloatArray) -> FloatArray:
        """The log integrand at each column of `w`."""
        inside = (w > 0).all(axis=0)
        w = np.where(inside, w, 1)
        value = self.constant - (_core.log_gamma_excess(precision + self.total) - _core.log_gamma_excess(precision))
        value = value + 2 * np.log(w).sum(axis=0)  # the Jacobian 3 w², whose 3 is in the constant
        means = []
        for side, margin in zip(self.sides, self.margins, strict=True):
            cubes = w[side] * w[side] * w[side]
            scale, shape = cubes.sum(axis=0), information + len(margin)
            means.append(cubes * (self.total / scale))
            value += margin @ np.log(means[-1] / margin[:, None])
            value += information * np.log(scale) - shape * (scale - 1) - _core.log_gamma_excess(shape)
        expected = means[0][:, None] * (means[1] / self.total)
        value += _core.dirichlet_term(self.table[:, :, None], expected, precision / self.total).sum(axis=(0, 1))
        return np.where(inside, value, -np.inf)

    def _slopes(self, precision: FloatArray, a: FloatArray, b: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Two derivatives of log Γ(p + y) − log Γ(p) in log p, for p = K a b, by the midpoint rule."""
        p = (precision[:, None] * a)[:, :, None] * b[:, None, :]
        ratio = np.maximum(self.table - 1, 0) / (p + 0.5)
        rest = p * np.log1p(ratio)
        return rest + (self.table > 0), rest - p * (p / (p + 0.5)) * ratio / (1 + ratio)

    def climb(self, precision: FloatArray, a: FloatArray, b: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The modes uphill from (a, b), by Newton steps on a and b in turn towards a ∝ Σⱼ slope + 2/3.

        The 2/3 is the Jacobian's power of w³.
        """
        point = [a, b]
        for _ in range(MOST_STEPS):
            moved = 0.0
            for side, axis in enumerate((2, 1)):
                first, second = (slope.sum(axis=axis) for slope in self._slopes(precision, *point))
                count = first + 2 / 3
                gain, gap = count / (count - second), np.log(count / point[side])
                weight = gain * point[side]
                step = gain * (gap - (weight * gap).sum(axis=1, keepdims=True) / weight.sum(axis=1, keepdims=True))
                point[side] = _normalised(point[side] * np.exp(step.clip(-LONGEST_STEP, LONGEST_STEP)))
                moved = max(moved, (step * step * (count - second)).max())
            if moved < CLOSE_ENOUGH:
                break
        return point[0], point[1]

    def laplace(self, precision: FloatArray, information: FloatArray, a: FloatArray, b: FloatArray) -> Gaussians:
        """A Gaussian at each mode, weighted by Laplace's approximation to the integral around it."""
        first, second = self._slopes(precision, a, b)
        rows, columns = self.sides
        size = sum(self.table.shape)
        cells, centring, scales = np.zeros((3, len(a), size, size))  # the parts of the Hessian in log w³
        cells[:, rows, columns], cells[:, columns, rows] = second, second.mT
        w = np.empty((len(a), size))
        for side, shares, axis in ((rows, a, 2), (columns, b, 1)):
            lines = shares.shape[1]
            unit, worth = np.eye(lines), information[:, None, None]
            w[:, side] = np.cbrt(shares * (1 - lines / (3 * (worth[:, 0] + lines))))  # the shares of Σw³ at its mode
            cells[:, side, side] = unit * second.sum(axis=axis)[:, None]
            centring[:, side, side] = unit - shares[:, None]
            surplus = worth - first.sum(axis=(1, 2), keepdims=True)
            per_share = surplus * centring[:, side, side] - (worth + 2 * lines / 3) * unit
            scales[:, side, side] = per_share * shares[:, :, None]
        own = first - second
        unit_step = (np.concatenate([own.sum(axis=2), own.sum(axis=1)], axis=1) + 2 / 3) ** -0.5
        hessian = (centring.mT @ cells @ centring + scales) * unit_step[:, :, None] * unit_step[:, None]
        curvatures, axes = np.linalg.eigh(-hessian)
        spread = (unit_step * w / 3)[:, :, None] * axes / np.sqrt(curvatures.clip(LEAST_CURVATURE))[:, None]
        found = Gaussians(self(w.T, precision, information), w, np.linalg.cholesky(spread @ spread.mT))
        return found._replace(log_weight=found.log_weight - found.log_peaks())

    def starts(self, most: int) -> tuple[FloatArray, FloatArray]:
        """The margins, a start that favours each column, and up to `most` that favour sets of rows."""
        table = self.table + 0.5  # so that no start has a probability of 0
        rows, columns = table.shape
        if 2**rows <= most:
            sets = np.arange(1, 2**rows - 1)[:, None] >> np.arange(rows) & 1
        else:  # each row, all but each, and sets of from a tenth to nine tenths of the rows
            scattered = np.random.default_rng(0).random((most, rows)) < np.linspace(0.1, 0.9, most)[:, None]
            sets = np.vstack([np.eye(rows), 1 - np.eye(rows), scattered])
        a = np.vstack([table.sum(axis=1), table.T, sets + NEGLECTED])
        b = np.vstack([table.sum(axis=0), np.eye(columns) + NEGLECTED, (sets + NEGLECTED) @ _normalised(table)])
        return _normalised(a), _normalised(b)


def _normalised(rows: FloatArray) -> FloatArray:
    return rows / rows.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]


def _sampler(integrand: Integrand, precision: float, starts: int) -> tuple[Gaussians, FloatArray]:
    """Gaussians at all the modes, and the information that suits the highest."""
    a, b = integrand.climb(np.array([precision]), *integrand.starts(starts))
    # Modes are told apart by log a: a gap of 0.5 surely makes two, which may mean many, and one under 0.1 a repeat.
    if starts and np.ptp(np.log(a), axis=0).max() > 0.5:
        a, b = integrand.climb(np.array([precision]), *integrand.starts(MANY_STARTS))
    _, different = np.unique(np.log(a).round(1), axis=0, return_index=True)
    a, b = a[different], b[different]
    precisions = np.full(len(a), precision)
    information = integrand.information(precisions, a, b)
    highest = integrand.laplace(precisions, information, a, b).log_weight.argmax()
    information[:] = information[highest]
    return integrand.laplace(precisions, information, a, b).distinct(), information[:1]


def log_bf_at(integrand: Integrand, precision: float) -> float:
    """The log Bayes factor at one precision."""
    proposal, information = _sampler(integrand, precision, FEW_STARTS)
    return log_integral(lambda w: integrand(w, np.array([precision]), information), proposal)


def _rough_precision(integrand: Integrand) -> float:
    """The precision that maximises Laplace's approximation, on a grid from near 0 to far beyond the total."""
    grid = np.exp(np.arange(-4, np.log(integrand.total) + 10, 0.3))
    a, b = integrand.climb(grid, *(np.tile(margin / integrand.total, (len(grid), 1)) for margin in integrand.margins))
    return float(grid[integrand.laplace(grid, integrand.information(grid, a, b), a, b).log_weight.argmax()])


def largest_log_bf(integrand: Integrand) -> float:
    """The largest log Bayes factor, by parabolas in u = log(1 + n / K), where u = 0 is the null itself.

    Each goes through three estimates from one sample, whose errors then cancel. A solver would need a fixed function.
    """
    u = np.log1p(integrand.total / _rough_precision(integrand))
    for _ in range(MOST_STEPS):
        centre = max(u, 1.01 * SPACING)  # so that all three precisions are finite
        precisions = integrand.total / np.expm1(centre + SPACING * np.arange(-1, 2))
        proposal, information = _sampler(integrand, precisions[1], 0)
        points, log_density = map(np.hstack, zip(*islice(proposal.batches(), len(proposal.mean)), strict=True))
        logs = np.array([integrand(points, precision[None], information) for precision in precisions])
        left, middle, right = np.logaddexp.reduce(logs - log_density, axis=1)
        # The parabola's peak, in spacings. It is followed for up to 2 of them, and trusted within 1.5.
        shift = np.clip((right - left) / max(4 * middle - 2 * (left + right), 1e-100), -2, 2)
        u = centre + SPACING * shift
        if abs(shift) < 1.5 or u <= 0:
            break
    return max(log_bf_at(integrand, integrand.total / np.expm1(u)), 0) if u > 0 else 0


def log_bfs(tables: FloatArray, precisions: FloatArray | None) -> FloatArray:
    """The log Bayes factor of each table at its precision, or at the best one."""
    answers = np.empty(len(tables))
    for k, table in enumerate(tables):
        occupied = table[np.ix_(table.any(axis=1), table.any(axis=0))]
        if sum(occupied.shape) > MOST_LINES:
            raise ValueError(f"table must have at most {MOST_LINES} rows and columns together, not {occupied.shape}")
        integrand = Integrand(occupied)
        with np.errstate(under="ignore"):
            if precisions is None:
                answers[k] = largest_log_bf(integrand)
            else:
                answers[k] = log_bf_at(integrand, precisions[k])
    return answers
