"""Deterministic importance sampling from a mixture of Gaussians, which adapts until the integral is accurate."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import scipy

from umpbt._support.typing import FloatArray

STANDARD_ERROR = 1.25e-3  # relative: a quarter of 0.5%, and blocks of one Sobol sequence overstate it
REPLICATES = 8  # blocks of the sample, whose spread gives that error
BATCH = 2**10  # points evaluated at once
BUDGET = 2**13  # batches
MOST_COMPONENTS = 32
GROWTH = 4  # of the sample from one try to the next: a power of 2, as Sobol's points need
FITTING_BATCHES = 8  # of each component, kept to improve the proposal

# The constants below shape the proposal. They were tuned for speed; any proposal gives an unbiased estimate.
SAME_MODE = 0.5**2  # a squared distance, in standard deviations
SLIGHT = 12  # a mode this far below the highest in log weight adds under 1e-5, and is dropped
SPARE_WEIGHT = 0.02  # added to the components' weights, in case a mode is heavier than it looks
UNCOVERED = 25  # a point with this many times the mean weight lies where the proposal is too thin
MOST_NEW = 3  # components put at such points in one try
NEW_WEIGHT = 0.1  # of each, relative to the mean of the others
INERTIA = 5  # in a refit the old component counts for this many effective points per dimension
WIDENING = 1.05  # of a fitted covariance, since too wide a proposal costs less than too narrow a one


class Gaussians(NamedTuple):
    """A mixture. The first axis runs over its components, and `root` is a covariance's Cholesky factor."""

    log_weight: FloatArray
    mean: FloatArray
    root: FloatArray

    def log_peaks(self) -> FloatArray:
        """Each component's own log density at its mean."""
        return -np.log(np.sqrt(2 * np.pi) * self.root.diagonal(axis1=1, axis2=2)).sum(axis=1)  # type: ignore[no-any-return]

    def distances(self, points: FloatArray) -> FloatArray:
        """The squared Mahalanobis distance from each component to each column of `points`."""
        whitened = np.linalg.inv(self.root) @ (points - self.mean[:, :, None])
        return np.einsum("kdn,kdn->kn", whitened, whitened)  # type: ignore[no-any-return]

    def batches(self) -> Iterator[tuple[FloatArray, FloatArray]]:
        """Columns of points from each component in turn, and the log of what divides the integrand at each.

        The points come from one fixed scrambling of Sobol's sequence.
        """
        sequence = scipy.stats.qmc.Sobol(self.mean.shape[1], rng=0)
        while True:
            normals = scipy.special.ndtri(sequence.random(BATCH).T + 2.0**-31)  # the middles of cells 2⁻³⁰ wide
            for log_weight, mean, root in zip(*self, strict=True):
                points = root @ normals + mean[:, None]
                yield points, np.logaddexp.reduce(self.log_parts(points)) - log_weight

    def log_parts(self, points: FloatArray) -> FloatArray:
        """The log of each component's share of the density at each column of `points`."""
        return (self.log_weight + self.log_peaks())[:, None] - self.distances(points) / 2

    def distinct(self) -> "Gaussians":
        """The components that matter, without repeats, and with weights that sum to 1."""
        order = np.argsort(-self.log_weight, kind="stable")
        ranked = Gaussians(*(part[order] for part in self))
        repeated = np.triu(ranked.distances(ranked.mean.T) < SAME_MODE, 1).any(axis=0)
        kept = ~repeated & (ranked.log_weight > ranked.log_weight[0] - SLIGHT)
        weight = np.exp(ranked.log_weight[kept] - ranked.log_weight[0]) + SPARE_WEIGHT
        return Gaussians(np.log(weight / weight.sum()), ranked.mean[kept], ranked.root[kept])

    def extended(self, points: FloatArray) -> "Gaussians":
        """The mixture with a component at each column of `points`, shaped like the nearest that it has."""
        log_weight = np.append(self.log_weight, np.full(points.shape[1], np.log(NEW_WEIGHT / len(self.mean))))
        roots = self.root[self.distances(points).argmin(axis=0)]
        return Gaussians(log_weight, np.vstack([self.mean, points.T]), np.vstack([self.root, roots]))

    def refitted(self, points: FloatArray, weights: FloatArray) -> "Gaussians":
        """One step of the EM algorithm towards a weighted sample, held back where the sample is thin."""
        shares = scipy.special.softmax(self.log_parts(points), axis=0) * (weights / weights.sum())
        means, roots = [], []
        for share, mean, root in zip(shares, self.mean, self.root, strict=True):
            # The two small numbers leave a component that has no points where it is.
            inertia = INERTIA * len(mean) * (share @ share) / (share.sum() + 1e-300) + 1e-9
            means.append(mean + (points - mean[:, None]) @ share / (share.sum() + inertia))
            centred = points - means[-1][:, None]
            scatter = (centred * share) @ centred.T + inertia * root @ root.T
            roots.append(np.linalg.cholesky(WIDENING * scatter / (share.sum() + inertia)))
        weight = shares.sum(axis=1) + SPARE_WEIGHT / len(shares)
        return Gaussians(np.log(weight / weight.sum()), np.array(means), np.array(roots))


def log_integral(log_integrand: Callable[[FloatArray], FloatArray], proposal: Gaussians) -> float:
    """The log of the integral. A sample that is too noisy improves the proposal for a larger one."""
    count, spent = 1, 0
    while (components := len(proposal.mean)) <= MOST_COMPONENTS and (spent := spent + count * components) <= BUDGET:
        sample: list[FloatArray] = []
        logs = []
        for points, log_density in islice(proposal.batches(), count * components):
            logs.append(log_integrand(points) - log_density)
            if len(sample) < FITTING_BATCHES * components:
                sample.append(points)
        shift = np.max(logs)
        weights = np.exp(np.array(logs) - shift)
        estimates = weights.reshape(count, components, -1).sum(axis=1).reshape(REPLICATES, -1).mean(axis=1)
        if estimates.std(ddof=1) <= np.sqrt(REPLICATES) * STANDARD_ERROR * estimates.mean():
            return float(shift + np.log(estimates.mean()))
        points, weights = np.hstack(sample), weights[: len(sample)].ravel()
        heaviest = np.argsort(-weights)[: min(MOST_NEW, MOST_COMPONENTS - components)]
        uncovered = heaviest[weights[heaviest] > UNCOVERED * estimates.mean()]
        proposal = proposal.extended(points[:, uncovered]).refitted(points, weights)
        if count == 1 or not len(uncovered):  # new components get a try before the sample grows
            count *= GROWTH
    raise RuntimeError("the integral over the margins did not converge: it has too many modes at this precision")
