"""What a simulation of a design, or of tables, found."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umpbt._base import Design
from umpbt._base.priors import ChosenPrior, show_theta
from umpbt._interop.frames import tidy_frame
from umpbt._support.immutable import lazy
from umpbt._support.report import report, show, show_exp
from umpbt._support.typing import Float, FloatArray
from umpbt.simulation._engine.totals import Totals
from umpbt.simulation._layout import Layout
from umpbt.simulation._study import Study


def design_conditions(design: Design) -> dict[str, Any]:
    """The numbers that the design was made from."""
    prior = design.prior.columns() if isinstance(design.prior, ChosenPrior) else {}
    return {**design.model.parameters, **prior, design.threshold.keyword: design.threshold.value}


def table_conditions(n: Float, effect_size: Float, design: Design) -> dict[str, Any]:
    """The same for tables. Rounding gives independence an effect of exactly 0."""
    return {"n": n, "effect_size": effect_size.round(12), **design_conditions(design)}


class Simulation(Study):
    """A `Study` of one design on its own model, whose arrays have the grid's shape. `simulate` makes one.

    Attributes
    ----------
    log_bf : ndarray or None
        With ``keep_log_bf=True``, each replicate's log Bayes factor, along the last axis.
    design : Design
        The test that was studied.
    theta : float or ndarray
        The true parameter.

    Examples
    --------
    >>> study = umpbt.simulate(umpbt.ChiSquared(6).design(), 10, replicates=10**6, rng=1)
    >>> print(f"{study.rate:.2f} {study.standard_error:.4f} {study.power:.4f}")
    0.64 0.0005 0.6438
    """

    __module__ = "umpbt"

    log_bf: FloatArray | None
    design: Design
    theta: Float
    _layout: Layout

    def __init__(
        self, design: Design, theta: Float, replicates: int, layout: Layout, totals: Totals, **more: Any
    ) -> None:
        self._set(shape=layout.grid, seed=totals.seed, replicates=replicates, _totals=totals, _layout=layout)
        self._set(design=design, theta=theta, **more)
        self._set(log_bf=None if totals.log_bf is None else layout.to_grid(totals.log_bf))

    @lazy
    def conditions(self) -> dict[str, NDArray[Any]]:
        """The true θ and what the design was made from, as arrays that broadcast to `shape`."""
        return {"true_theta": np.asarray(self.theta), **design_conditions(self.design)}

    @lazy
    def power(self) -> Float:
        """The design's power at `theta`, which for tables is asymptotic."""
        return self.design.power(self.theta)

    def _arrange(self, values: NDArray[Any]) -> Any:
        return self._layout.to_grid(values[:, 0])[()]

    def _estimates(self) -> dict[str, ArrayLike]:
        return {**super()._estimates(), "standard_error": self.standard_error}

    def _columns(self) -> dict[str, ArrayLike]:
        return {"true_theta": self.theta, **self.design.columns(), **self._estimates(), "power": self.power}

    def _frame(self, columns: dict[str, ArrayLike], backend: str) -> Any:
        return tidy_frame(columns, (), backend)

    def _rows(self, setting: dict[str, str], power: str) -> dict[str, str]:
        return {
            **setting,
            "threshold gamma": show_exp(self.design.log_gamma),
            "size alpha": show(self.design.size),
            "replicates": f"{self.replicates:,}, from seed {self.seed}",
            "rate of BF10 > gamma": show(self.rate),
            "95% interval": f"{show(self.rate_low)} to {show(self.rate_high)}",
            power: show(self.power),
            "mean log BF10": show(self.mean_log_bf),
            "could not be tested": show(self.failed),
        }

    def __repr__(self) -> str:
        rows = self._rows({"true theta": show_theta(self.theta, self.design.model)}, "exact power")
        return report(f"{self.design.prior.method} simulation for {self.design.model!r}", rows)


class TableSimulation(Simulation):
    """The simulated operating characteristics of a χ² test on tables. `simulate_tables` makes one.

    Its `design` is that of a table which lost no row or column, and its `theta` is the asymptotic non-centrality n·w².

    Attributes
    ----------
    n : float or ndarray
        The number of observations in a table.
    effect_size : float or ndarray
        Cohen's w.

    Examples
    --------
    >>> study = umpbt.simulate_tables([[0.45, 0.05], [0.45, 0.05]], 20, replicates=10**6, rng=1)
    >>> print(f"{study.asymptotic_power:.2f} {study.rate:.2f} {study.untestable_share:.2f}")
    0.05 0.02 0.12
    """

    __module__ = "umpbt"

    n: Float
    effect_size: Float

    @lazy
    def conditions(self) -> dict[str, NDArray[Any]]:
        """The sample size, the effect size and the threshold, as arrays that broadcast to `shape`."""
        return table_conditions(self.n, self.effect_size, self.design)

    @lazy
    def lost_share(self) -> Float:
        """The share of tables with an empty row or column; 0 for goodness of fit."""
        return np.nan_to_num(self._share("lost"))

    @lazy
    def untestable_share(self) -> Float:
        """The share of tables that could not be tested, which count as not rejecting."""
        return self._share("failed")

    @property
    def asymptotic_power(self) -> Float:
        """The power by the non-central χ² approximation."""
        return self.power

    def _columns(self) -> dict[str, ArrayLike]:
        shares = {name: getattr(self, name) for name in ("asymptotic_power", "lost_share", "untestable_share")}
        return {"n": self.n, "effect_size": self.effect_size, **self.design.columns(), **self._estimates(), **shares}

    def __repr__(self) -> str:
        rows = self._rows({"n": show(self.n), "effect size w": show(self.effect_size.round(12))}, "asymptotic power")
        lost = {"share that lost a line": show(self.lost_share)}
        return report(f"UMPBT simulation of tables for {self.design.model!r}", rows | lost)
