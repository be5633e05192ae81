"""The Bayes factors that a beta prior gives in closed form."""

from umpbt import _core
from umpbt._base.contract import ModelContract
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Float
from umpbt.models._binomial import Binomial, NegativeBinomial
from umpbt.models._correlation import Correlation


def closed_form(model: ModelContract, y: Float, a: Float, b: Float, side: int) -> Float | None:
    """The log Bayes factor: NaN for an element that has no accurate closed form, and None if none has one."""
    if type(model) is Correlation and not side:
        return evaluate(_core.beta_correlation_log_bf, (y, model.n, a, b))
    if type(model) is Binomial:
        trials = y, model.n - y, model.p0
    elif type(model) is NegativeBinomial:
        trials = model.r, y, model.p0
    else:
        return None
    if side:
        return evaluate(_core.beta_trials_one_sided, (*trials, a, b, float(side)))
    return evaluate(_core.beta_trials_log_bf, (*trials, a, b))
