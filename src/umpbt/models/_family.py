"""What the built-in exponential families share (section 3.1 of the paper)."""

from typing import Any

from umpbt._arrays import as_floats, is_lazy
from umpbt._typing import Float
from umpbt._validation import Domain, refuse

TAILS = {"greater": 1.0, "less": -1.0, "two-sided": 0.0}  # as the kernels take them


def admit_alternative(domain: Domain, theta: Any, null: Float, workers: int) -> Any:
    """Check a θ that has a boundary: any in the domain but the null itself."""
    theta = domain.admit(theta, "theta", workers)
    if not is_lazy(theta):
        values = as_floats(theta, "theta")
        refuse(values == null, "theta", values, "different from its value under the null")
    return theta
