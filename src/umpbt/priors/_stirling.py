"""What keeps a density's constant accurate where its shape parameters are large."""

from typing import Any

import numpy as np
import scipy

from umpbt._support.typing import Float

LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)


def stirling_remainder(x: Float) -> Any:
    """What Stirling's formula leaves of log Γ(x). From 100 on, the next term of its series is below 1e-13."""
    direct = scipy.special.gammaln(x) - (x - 0.5) * np.log(x) + x - LOG_ROOT_TWO_PI
    return np.where(x < 100, direct, (1 / 12 - 1 / (360 * x * x)) / x)
