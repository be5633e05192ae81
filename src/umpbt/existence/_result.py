"""What an existence check found."""

from typing import NamedTuple

import numpy as np

from umpbt._support.immutable import Immutable
from umpbt._support.report import report, show, show_exp
from umpbt._support.typing import Float, FloatArray


class Counterexample(NamedTuple):
    """Two alternatives whose rejection regions are not nested, as `check` finds them.

    Parameters
    ----------
    theta_a : float
        The first alternative.
    y_a : float
        A statistic at which its Bayes factor exceeds γ, and the second's does not.
    theta_b : float
        The second alternative.
    y_b : float
        A statistic at which its Bayes factor exceeds γ, and the first's does not.

    Examples
    --------
    The location of one Cauchy observation has such a pair:

    >>> log_g = lambda y, theta: np.log1p(y**2) - np.log1p((y - theta) ** 2)
    >>> found = umpbt.existence.check(log_g, np.linspace(1, 5, 20), np.linspace(-30, 30, 200), gamma=3)
    >>> a, y_a, b, y_b = found.counterexample
    >>> print(log_g(y_a, a) > np.log(3) >= log_g(y_a, b), log_g(y_b, b) > np.log(3) >= log_g(y_b, a))
    True True
    """

    theta_a: float
    y_a: float
    theta_b: float
    y_b: float


class ExistenceResult(Immutable):
    """What `check` found out about a uniformly most powerful Bayesian test (UMPBT).

    An alternative's region is the set of statistics at which its Bayes factor exceeds γ. The printed report cites
    Nikooienejad and Johnson's results by number. A check on a grid is evidence, not proof.

    Attributes
    ----------
    exists : bool or None
        True if one region contains all the others (Theorem 1). False if the most powerful alternative
        depends on the true value (Fact 1). None if neither was found, since nesting is only sufficient.
    theta : float or None
        The UMPBT's alternative, if one exists.
    region : ndarray or None
        Its region, as a row (low, high) for each interval.
    share_an_end : bool
        Whether all regions are intervals with one end in common, so that the UMPBT's is the one whose other end reaches
        furthest (Corollary 1).
    counterexample : Counterexample or None
        Two regions that are not nested, if none contains all the others.
    true_values, most_powerful : ndarray
        The true values that were tried, and the most powerful alternative for each.

    References
    ----------
    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    Examples
    --------
    >>> grids = np.linspace(0.1, 5, 20), np.linspace(-9, 9, 50)
    >>> found = umpbt.existence.check(lambda y, mu: mu * y - mu**2 / 2, *grids, log_gamma=2)
    >>> print(found.exists, f"{found.theta:.3f}", found.region.round(3))
    True 2.000 [[ 2. inf]]
    """

    exists: bool | None
    theta: np.float64 | None
    region: FloatArray | None
    share_an_end: bool
    counterexample: Counterexample | None
    true_values: FloatArray
    most_powerful: FloatArray
    log_gamma: Float
    _at_grid_end: bool

    def __init__(self, **findings: object) -> None:
        self._set(**findings)

    def __repr__(self) -> str:
        verdicts = {
            True: "yes: one region contains the others" + (" (Corollary 1)" if self.share_an_end else " (Theorem 1)"),
            False: "no: the best alternative depends on the truth (Fact 1)",
            None: "not by Theorem 1; Fact 1 decides only if it finds two best alternatives",
        }
        rows = {"UMPBT exists": verdicts[self.exists]}
        if self.theta is not None and self.region is not None:
            rows["alternative"] = f"theta = {show(self.theta)}" + ", an end of the grid" * self._at_grid_end
            rows["rejects where"] = " or ".join(f"{show(low, 5)} < y < {show(high, 5)}" for low, high in self.region)
        if self.counterexample:
            a, y_a, b, y_b = (show(value, 6) for value in self.counterexample)
            rows["not nested"] = f"y = {y_a} rejects for theta = {a} but not {b},\ny = {y_b} the other way round"
        if len(self.true_values):
            rows |= {"true values": show(self.true_values), "most powerful theta": show(self.most_powerful)}
        rows["note"] = "a check on a grid is evidence, not proof"
        return report(f"Existence check at gamma = {show_exp(self.log_gamma)}", rows)
