"""Simulating any design from its own model."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Design, require_design
from umpbt._support.typing import Float
from umpbt._support.validation import common_shape, refuse
from umpbt.simulation._chunks import Study, TestedDraws
from umpbt.simulation._driver import Seed, check_extent, run
from umpbt.simulation._results import Simulation


class Draws(NamedTuple):
    """The whole grid as one source. Its shape is 1 along each axis on which only the threshold varies."""

    design: Design
    theta: Float
    shape: tuple[int, ...]

    def blocks(self, sizes: Iterable[int], total: int, generator: np.random.Generator) -> Iterator[TestedDraws]:
        """Draw from the model, and apply the design."""
        replicates_last = (*range(1, len(self.shape) + 1), 0)
        for size in sizes:
            y = self.design.model.draw(self.theta, (size, *self.shape), generator)
            # Kernels are fastest along the longer direction.
            y = np.asarray(y, float, "F" if size * size > y.size else "C")
            log_bf = np.asarray(self.design.unchecked_log_bf(y))
            reject = log_bf > self.design.log_gamma
            yield TestedDraws(log_bf.transpose(replicates_last), reject.transpose(replicates_last))


def simulate(
    design: Design,
    theta: ArrayLike,
    *,
    replicates: int = 100_000,
    rng: Seed = None,
    workers: int | Executor = 1,
    progress: bool | None = None,
    keep_log_bf: bool = False,
) -> Simulation:
    """Simulate a design's operating characteristics.

    The model's parameters, the threshold and `theta` broadcast to a grid. Points that differ only
    in their threshold share their draws.

    Parameters
    ----------
    design : Design
        The test to study.
    theta : array_like
        The true parameter.
    replicates : int, default 100000
        Draws at each point. Memory does not grow with it.
    rng : int or numpy.random.Generator, optional
        The source of randomness. One seed gives the same numbers whatever `workers` is.
    workers : int or concurrent.futures.Executor, default 1
        Threads, where -1 means every core, or an executor such as Dask's ``client.get_executor()``.
    progress : bool, optional
        Whether to show a progress bar. By default, runs of over a second show one on a terminal or
        in a notebook.
    keep_log_bf : bool, default False
        Keep each replicate's log Bayes factor, as `log_bf`.

    Returns
    -------
    Simulation

    Examples
    --------
    >>> design = umpbt.ChiSquared(6).design(alpha=0.05)
    >>> umpbt.simulate(design, [0, 10], replicates=10**6, rng=1).rate.round(2)
    array([0.05, 0.64])
    """
    require_design(design)
    if not design.model.has_distribution:
        raise ValueError("design cannot be simulated, because its model was given no distribution for y")
    for name, value in design.model.parameters.items():
        refuse(np.isnan(value), name, value, "known for the design to be simulated")
    theta = design.aligned(theta=theta)[1]["theta"]
    truth = design.model.theta_domain.view(theta, "theta") + 0.0  # a copy, without the −0 that samplers refuse
    grid = common_shape(design=design, theta=truth)
    count = check_extent(grid, replicates)
    drawn = common_shape(**design.model.parameters, theta=truth) if grid else ()
    draws = Draws(design, truth, (1,) * (len(grid) - len(drawn)) + drawn)
    study = Study((1, *grid), design.model.draw_cost(math.prod(grid)), count, keep_log_bf)
    totals = run(study, lambda _: draws, rng, workers, progress)
    return Simulation(design, truth, count, {name: values[0] for name, values in totals.items()})
