"""Figures 1 to 3 of the paper: χ² UMPBTs matched to classical tests, against the degrees of freedom."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._support.report import show
from umpbt._support.typing import Float
from umpbt._support.validation import OPEN_UNIT, POSITIVE
from umpbt.models._chi_squared import ChiSquared
from umpbt.plot._axes import abscissae, axes, curve_labels, draw_curves
from umpbt.plot._legend import with_legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DF = range(1, 121)
LEVELS = (0.05, 0.01, 0.005, 0.001)


def _against_df(
    ax: Axes | None, df: ArrayLike, levels: ArrayLike, name: str, ylabel: str, curve: Callable[..., Float]
) -> Axes:
    chosen = OPEN_UNIT.view(levels, name).ravel()
    x = abscissae(df, "df", POSITIVE, chosen.shape)
    symbol = "α" if name == "alpha" else "p"
    labels = [label or f"{symbol} = {show(chosen[0])}" for label in curve_labels(chosen.shape, {symbol: chosen})]
    y = curve(ChiSquared(x), chosen)
    ax = axes(ax, "degrees of freedom", ylabel)
    draw_curves(ax, x, y, labels)
    return with_legend(ax)


def evidence_thresholds(df: ArrayLike = DF, alpha: ArrayLike = LEVELS, *, ax: Axes | None = None) -> Axes:
    """The Bayes factor γ at which a χ² test of each size starts to reject, against the degrees of freedom.

    This is Figure 1 of Nikooienejad and Johnson.

    Parameters
    ----------
    df : array_like, default 1 to 120
        The degrees of freedom.
    alpha : array_like, default (0.05, 0.01, 0.005, 0.001)
        The sizes, one curve each.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    References
    ----------
    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    Examples
    --------
    A χ² test at 5% never asks for a Bayes factor above 3.67, up to 120 degrees of freedom:

    >>> print(umpbt.plot.evidence_thresholds(alpha=0.05).lines[0].get_ydata().max().round(2))
    3.67
    """
    ax = _against_df(ax, df, alpha, "alpha", "evidence threshold γ", lambda model, a: model.design(alpha=a).gamma)
    ax.set(ylim=(1, max(2 * ax.get_ylim()[1], 10)), yscale="log")
    ax.yaxis.set_major_formatter("{x:g}")
    return with_legend(ax, ncols=2, loc="lower center")


def null_posteriors(
    df: ArrayLike = DF, pvalue: ArrayLike = LEVELS, *, gamma: float = 3.67, ax: Axes | None = None
) -> Axes:
    """The posterior probability of the null for a χ² statistic with each p-value, against the degrees of freedom.

    It assumes even prior odds and the alternative of the uniformly most powerful Bayesian test. This is Figure 2 of
    Nikooienejad and Johnson.

    Parameters
    ----------
    df : array_like, default 1 to 120
        The degrees of freedom.
    pvalue : array_like, default (0.05, 0.01, 0.005, 0.001)
        The p-values, one curve each.
    gamma : float, default 3.67
        The evidence threshold. The paper's caption says 3, but its numbers are those of 3.67.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    References
    ----------
    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    Examples
    --------
    >>> print(umpbt.plot.null_posteriors(pvalue=0.05).lines[0].get_ydata().max().round(3))
    0.227
    """

    def posterior(model: ChiSquared, p: Float) -> Float:
        return model.design(gamma=gamma).test(_core.chi2_ilogsf(np.log(p), model.df)).posterior_null()

    return _against_df(ax, df, pvalue, "pvalue", "posterior probability of the null", posterior)


def alternatives(df: ArrayLike = DF, alpha: ArrayLike = LEVELS, *, ax: Axes | None = None) -> Axes:
    """The non-centrality θ* that a χ² test of each size takes as its alternative, against the degrees of freedom.

    This is Figure 3 of Nikooienejad and Johnson.

    Parameters
    ----------
    df : array_like, default 1 to 120
        The degrees of freedom.
    alpha : array_like, default (0.05, 0.01, 0.005, 0.001)
        The sizes, one curve each.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    References
    ----------
    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    Examples
    --------
    >>> print(umpbt.plot.alternatives(df=[6, 7], alpha=0.05).lines[0].get_ydata()[0].round(2))
    7.31
    """
    return _against_df(ax, df, alpha, "alpha", "non-centrality θ*", lambda model, a: model.design(alpha=a).theta)
