"""Tests from p-values alone."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.design import Design
from umpbt._base.result import Result
from umpbt._support.arrays import as_floats, shared_labels
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import lazy
from umpbt._support.threads import threaded
from umpbt._support.typing import Float
from umpbt._support.validation import POSITIVE, TINY, Domain, check_choice, check_flags, common_shape, describe_first
from umpbt.procedures._options import Options, chi2_design
from umpbt.procedures._statistics import STANDARD
from umpbt.procedures._text import as_written, read_numbers, tiny_logs

DOMAINS = {
    "linear": Domain("above 0 and at most 1", TINY, 1, missing=True),
    "log": Domain("from -1e300 to 0 on the log scale", -1e300, 0, missing=True),
    "-log10": Domain("from 0 to 1e300 on the -log10 scale", 0, 1e300, missing=True),
}
UNDERFLOWED = {"linear": 0, "log": -math.inf, "-log10": math.inf}


class LinearResult(Result):
    """A result that was given its p-values, and so need not keep their logarithms."""

    @lazy
    def log_pvalue(self) -> Float:
        """The natural logarithm of the p-value."""
        return evaluate(_core.log, (self.pvalue,))


@threaded
def from_pvalue(
    pvalue: ArrayLike,
    *,
    chi2_df: ArrayLike = 1,
    one_sided: bool = False,
    scale: Literal["linear", "log", "-log10"] = "linear",
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Result:
    """Test from the p-value of a χ² test or of a z test.

    Parameters
    ----------
    pvalue : array_like
        Numbers, or text such as ``"3e-1255"``, which may be far below float64's range. A missing value
        gives NaN. A p-value of 0 has underflowed, and raises.
    chi2_df : array_like, default 1
        The χ² test's degrees of freedom. A two-sided z test is the χ² test on 1.
    one_sided : bool, default False
        The p-value is that of a one-sided z test.
    scale : {"linear", "log", "-log10"}, default "linear"
        Whether `pvalue` holds p, its natural logarithm, or −log₁₀ p.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`, whatever the scale. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Result
        Its statistic is the χ², or if one-sided the z, that has this p-value.

    Examples
    --------
    >>> umpbt.from_pvalue([0.2, 0.05, 0.001]).bf.round(2)
    array([ 0.91,  3.41, 46.2 ])
    >>> print(f"{umpbt.from_pvalue('1e-434', alpha=5e-8).log_bf:.2f}")
    227.66
    """
    check_choice(scale, "scale", DOMAINS)
    check_flags(one_sided=one_sided)
    labels = shared_labels(("pvalue", "chi2_df"), pvalue, chi2_df)
    df = POSITIVE.copy(chi2_df, "chi2_df")
    if one_sided and (df.shape or df != 1):
        raise ValueError("one_sided=True is for z tests, so chi2_df must be left at 1")
    options: Options = {"alpha": alpha, "gamma": gamma, "log_gamma": log_gamma}
    design = STANDARD.design(alternative="greater", **options) if one_sided else chi2_design(df, options)

    log_p, known = _read(pvalue, scale, design)
    if design.shape:
        shape = common_shape(pvalue=log_p, chi2_df=df, threshold=design)
        known = {name: np.broadcast_to(values, shape) for name, values in known.items()}
    statistic = evaluate(_core.normal_ilogsf, (log_p,)) if one_sided else evaluate(_core.chi2_ilogsf, (log_p, df))
    kind = Result if "log_pvalue" in known else LinearResult
    return kind(design, statistic, labels, **known)


def _read(pvalue: Any, scale: str, design: Design) -> tuple[Float, dict[str, Float]]:
    """Log p, and the attributes that the result is to keep."""
    written = as_written(pvalue)
    numbers = pvalue if written is None else read_numbers(written, "pvalue")
    if scale != "linear":
        threshold = design._threshold
        level = evaluate(_core.log, (threshold.value,)) if threshold.keyword == "alpha" else 0.0
        numbers = _checked(numbers, scale)
        if design.shape:
            common_shape(pvalue=numbers, alpha=level)
        base = 1.0 if scale == "log" else -math.log(10)
        log_p = evaluate(_core.natural_log_pvalue, (numbers, base, level))
        return log_p, {"log_pvalue": log_p}
    if written is None:
        p = _checked(numbers, scale).copy()
        return evaluate(_core.log, (p,)), {"pvalue": p}

    places, logs = tiny_logs(written, numbers)
    tiny = numbers.flat[places]
    numbers.flat[places] = np.isfinite(logs)  # so that only true zeros are refused
    log_p = np.asarray(evaluate(_core.log, (_checked(numbers, scale),)))
    numbers.flat[places], log_p.flat[places] = tiny, logs
    return log_p[()], {"pvalue": numbers[()], "log_pvalue": log_p[()]}


def _checked(numbers: Any, scale: str) -> Float:
    try:
        return DOMAINS[scale].view(numbers, "pvalue")
    except ValueError:
        values = as_floats(numbers, "pvalue")
        if not np.any(underflowed := values == UNDERFLOWED[scale]):
            raise
    raise ValueError(
        f"{describe_first(underflowed, 'pvalue', values)}, so the p-value has underflowed and its size is lost. "
        "Compute its logarithm directly and pass scale='log' or scale='-log10', or pass it as text such as '3e-1255'"
    )
