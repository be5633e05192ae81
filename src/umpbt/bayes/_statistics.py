"""The other default Bayes factors that need only a test statistic or its p-value."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.elementwise import of_kernel
from umpbt._support.threads import threaded
from umpbt._support.validation import NON_NEGATIVE, NON_NEGATIVE_DATA, POSITIVE, Domain
from umpbt.models._chi_squared import CHI2_DF
from umpbt.models._fisher_f import NUMERATOR_DF

# The limits of `_kernels/priors/gamma.pxd`. Time grows with the order.
ORDER = Domain("between 1 and 100", 1, 100)
SCALE = Domain("between 0 and 1e100", 0, 1e100)
DFD = Domain("between 0.1 and 1e100", 0.1, 1e100, missing=True)
DF = replace(CHI2_DF, missing=True)
SAMPLE_SIZE = Domain("at least 1 and finite", 1, missing=True)
PVALUE = Domain("between 0 and 1", 0, 1, missing=True)


@threaded
def max_log_bf(y: ArrayLike, df: ArrayLike, *, workers: int = 1) -> Any:
    """The log of the largest Bayes factor that any prior gives for a χ² statistic.

    That prior is a point at the maximum-likelihood estimate of the non-centrality, so this is the
    likelihood ratio. It is 0 for y ≤ df, and log γ at a UMPBT's critical value.

    Parameters
    ----------
    y : array_like
        The χ² statistic. A missing value gives NaN.
    df : array_like
        Its degrees of freedom.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    float or ndarray
        The natural logarithm of the largest BF₁₀, in the kind of container that `y` came in.

    Examples
    --------
    No prior makes a χ² of 12.65 on 6 degrees of freedom, whose p-value is 0.049, worth more than 3.52:

    >>> np.exp(umpbt.bayes.max_log_bf([3, 12.65, 20], 6)).round(2)
    array([ 1.  ,  3.52, 42.1 ])
    """
    return of_kernel(_core.chi2_greatest_log_bf, y=NON_NEGATIVE_DATA, df=DF)(y, df)


@threaded
def gamma_prior_log_bf(y: ArrayLike, df: ArrayLike, g: ArrayLike | None = None, *, workers: int = 1) -> Any:
    """The log of Johnson's (2005) Bayes factor for a χ² statistic.

    The non-centrality is g times a χ² variable on `df` degrees of freedom, which gives
    (1 + g)^(−df/2) exp(g y / (2 (1 + g))).

    Parameters
    ----------
    y : array_like
        The χ² statistic. A missing value gives NaN.
    df : array_like
        Its degrees of freedom.
    g : array_like, optional
        The prior's scale, at least 0. By default max(y / df − 1, 0), which gives the largest Bayes factor.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    float or ndarray
        The natural logarithm of BF₁₀, in the kind of container that `y` came in.

    References
    ----------
    Johnson (2005). Bayes factors based on test statistics. *Journal of the Royal Statistical Society B* 67, 689–701.

    Examples
    --------
    >>> print(f"{np.exp(umpbt.bayes.gamma_prior_log_bf(12.654, 6)):.2f}")
    2.97
    """
    if g is None:
        return of_kernel(_core.gamma_prior_maximum, y=NON_NEGATIVE_DATA, df=DF)(y, df)
    return of_kernel(_core.gamma_prior_factor, y=NON_NEGATIVE_DATA, df=DF, g=NON_NEGATIVE)(y, df, g)


@threaded
def moment_prior_log_bf(
    y: ArrayLike,
    df: ArrayLike,
    tau2: ArrayLike,
    *,
    r: ArrayLike = 1,
    dfd: ArrayLike | None = None,
    workers: int = 1,
) -> Any:
    """The log of Johnson, Pramanik and Shudde's (2023) Bayes factor for a χ² or F statistic.

    The non-centrality has a gamma prior of shape df/2 + r and scale 2τ². With ``df=1`` and y = z² or
    t², that is the normal moment prior of a two-sided z or t test.

    Parameters
    ----------
    y : array_like
        The χ² statistic, or with `dfd` the F statistic. A missing value gives NaN.
    df : array_like
        Its degrees of freedom, or those of F's numerator: from 0.1 to 1e12.
    tau2 : array_like
        The prior's scale τ², from 0 to 1e100.
    r : array_like, default 1
        The prior's order, from 1 to 100 and not necessarily whole. A larger one narrows the prior.
    dfd : array_like, optional
        The degrees of freedom of F's denominator, from 0.1 to 1e100.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    float or ndarray
        The natural logarithm of BF₁₀, in the kind of container that `y` came in.

    References
    ----------
    Johnson, Pramanik and Shudde (2023). Bayes factor functions for reporting outcomes of hypothesis tests.
    doi:10.1073/pnas.2217331120.

    Examples
    --------
    The Bayes factor as a function of the prior's scale, which is largest near 0.64:

    >>> np.exp(umpbt.bayes.moment_prior_log_bf(12.65, 6, tau2=[0.1, 0.6363, 5])).round(2)
    array([1.45, 2.97, 0.41])
    """
    domains = {"y": NON_NEGATIVE_DATA, "df": replace(NUMERATOR_DF, missing=True), "tau2": SCALE, "r": ORDER}
    if dfd is None:
        return of_kernel(_core.chi2_moment_factor, **domains)(y, df, tau2, r)
    return of_kernel(_core.f_moment_factor, **domains, dfd=DFD)(y, df, tau2, r, dfd)


@threaded
def pvalue_bound_log_bf(pvalue: ArrayLike, *, workers: int = 1) -> Any:
    """The log of Sellke, Bayarri and Berger's (2001) bound, 1 / (−e p log p), which is 1 from p = 1/e upwards.

    It is the largest Bayes factor if the p-value is Beta(ξ, 1) under the alternative, for ξ ≤ 1.

    Parameters
    ----------
    pvalue : array_like
        The p-value. A missing value gives NaN, and 0 gives infinity.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    float or ndarray
        The natural logarithm of the bound on BF₁₀, in the kind of container that `pvalue` came in.

    References
    ----------
    Sellke, Bayarri and Berger (2001). Calibration of p values for testing precise null hypotheses. *The American
    Statistician* 55, 62–71.

    Examples
    --------
    >>> np.exp(umpbt.bayes.pvalue_bound_log_bf([0.5, 0.05, 0.005])).round(2)
    array([ 1.  ,  2.46, 13.89])
    """
    return of_kernel(_core.pvalue_bound, pvalue=PVALUE)(pvalue)


@threaded
def bic_log_bf(y: ArrayLike, df: ArrayLike, n: ArrayLike, *, workers: int = 1) -> Any:
    """The log Bayes factor that the Bayesian information criterion implies: (y − df log n) / 2.

    It approximates that of a prior with the information of one observation, so it can favour the null.

    Parameters
    ----------
    y : array_like
        The likelihood-ratio statistic: twice the gain in log-likelihood. For least squares that is
        n log(1 + F dfn / dfd), and not F or t² itself. A missing value gives NaN.
    df : array_like
        The number of parameters under test.
    n : array_like
        The number of observations, at least 1.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    float or ndarray
        The natural logarithm of BF₁₀, in the kind of container that `y` came in.

    References
    ----------
    Schwarz (1978). Estimating the dimension of a model. *Annals of Statistics* 6, 461–464.

    Examples
    --------
    A statistic that is just significant at 5% favours the null once the sample is large:

    >>> np.exp(umpbt.bayes.bic_log_bf(3.84, 1, n=[10, 100, 10000])).round(2)
    array([2.16, 0.68, 0.07])
    """
    return of_kernel(_core.bic_factor, y=NON_NEGATIVE_DATA, df=replace(POSITIVE, missing=True), n=SAMPLE_SIZE)(y, df, n)
