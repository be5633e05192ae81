"""What a simulation found."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Design
from umpbt._base.priors import show_theta
from umpbt._interop.frames import tidy_frame
from umpbt._support.immutable import Immutable, lazy
from umpbt._support.report import report, show, show_exp
from umpbt._support.typing import Float, FloatArray
from umpbt.simulation._chunks import Totals

if TYPE_CHECKING:
    import pandas as pd


class Simulation(Immutable):
    """A design's simulated operating characteristics, one for each point of the grid. `simulate` makes one.

    Attributes
    ----------
    rate : float or ndarray
        The share of draws whose Bayes factor exceeds γ.
    standard_error : float or ndarray
        The Monte Carlo standard error of `rate`.
    mean_log_bf : float or ndarray
        The mean log Bayes factor of the draws that could be tested; NaN if none could.
    log_bf : ndarray or None
        With ``keep_log_bf=True``, each replicate's log Bayes factor, along the last axis.
    design : Design
        The test that was studied.
    theta : float or ndarray
        The true parameter.
    replicates : int
        The number of draws at each point.

    Examples
    --------
    >>> study = umpbt.simulate(umpbt.ChiSquared(6).design(), 10, replicates=10**6, rng=1)
    >>> print(f"{study.rate:.2f} {study.standard_error:.4f} {study.power:.4f}")
    0.64 0.0005 0.6438
    """

    __module__ = "umpbt"

    rate: Float
    standard_error: Float
    mean_log_bf: Float
    log_bf: FloatArray | None
    design: Design
    theta: Float
    replicates: int

    @np.errstate(all="ignore")
    def __init__(self, design: Design, theta: Float, replicates: int, totals: Totals, **more: Any) -> None:
        """Take over totals that have the grid's shape."""
        rate = totals["rejected"] / replicates
        mean = totals["log_bf_share"] * (replicates / (replicates - totals["untestable"]))
        self._set(design=design, theta=theta, replicates=replicates, log_bf=totals.get("log_bf"), **more)
        self._set(rate=rate, standard_error=np.sqrt(rate * (1 - rate) / replicates), mean_log_bf=mean)

    @lazy
    def power(self) -> Float:
        """The design's power at `theta`, which for tables is asymptotic."""
        return self.design.power(self.theta)

    def to_frame(self) -> pd.DataFrame:
        """A pandas DataFrame with one row for each point of the grid."""
        return tidy_frame(self._columns())  # type: ignore[no-any-return]

    def _estimates(self) -> dict[str, ArrayLike]:
        return {name: getattr(self, name) for name in ("replicates", "rate", "standard_error", "mean_log_bf")}

    def _columns(self) -> dict[str, ArrayLike]:
        return {"true_theta": self.theta, **self.design.columns(), **self._estimates(), "power": self.power}

    def _rows(self, setting: dict[str, str], power: str) -> dict[str, str]:
        return {
            **setting,
            "threshold gamma": show_exp(self.design.log_gamma),
            "size alpha": show(self.design.size),
            "replicates": f"{self.replicates:,}",
            "rate of BF10 > gamma": show(self.rate),
            "standard error": show(self.standard_error, 2),
            power: show(self.power),
            "mean log BF10": show(self.mean_log_bf),
        }

    def __repr__(self) -> str:
        rows = self._rows({"true theta": show_theta(self.theta, self.design.model)}, "exact power")
        return report(f"{self.design.prior.method} simulation for {self.design.model!r}", rows)


class TableSimulation(Simulation):
    """The simulated operating characteristics of a χ² test on tables. `simulate_tables` makes one.

    It has the attributes of a `Simulation`, where `design` is that of a table which lost no row or
    column, and `theta` is the asymptotic non-centrality n·w².

    Attributes
    ----------
    n : float or ndarray
        The number of observations in a table.
    effect_size : float or ndarray
        Cohen's w.
    lost_share : float or ndarray
        The share of tables with an empty row or column; 0 for goodness of fit.
    untestable_share : float or ndarray
        The share of tables that could not be tested, which count as not rejecting.

    Examples
    --------
    >>> study = umpbt.simulate_tables([[0.45, 0.05], [0.45, 0.05]], 20, replicates=10**6, rng=1)
    >>> print(f"{study.asymptotic_power:.2f} {study.rate:.2f} {study.untestable_share:.2f}")
    0.05 0.02 0.12
    """

    __module__ = "umpbt"

    n: Float
    effect_size: Float
    lost_share: Float
    untestable_share: Float

    @property
    def asymptotic_power(self) -> Float:
        """The power by the non-central χ² approximation."""
        return self.power

    def _columns(self) -> dict[str, ArrayLike]:
        shares = {name: getattr(self, name) for name in ("asymptotic_power", "lost_share", "untestable_share")}
        return {"n": self.n, "effect_size": self.effect_size, **self.design.columns(), **self._estimates(), **shares}

    def __repr__(self) -> str:
        rows = self._rows({"n": show(self.n), "effect size w": show(self.effect_size.round(12))}, "asymptotic power")
        shares = {"lost a row or column": show(self.lost_share), "could not be tested": show(self.untestable_share)}
        return report(f"UMPBT simulation of tables for {self.design.model!r}", rows | shares)
