"""Run once this package is installed: its C calls must give the ufuncs' bits."""

import downstream
import numpy as np

from umpbt import special

a, b, c = 3.5, 12.0, 2.0
assert downstream.scalars(a, b, c) == [
    *(ufunc(a, b) for ufunc in (special.log_iv, special.log_ive, special.iv_ratio, special.log_hyp0f1)),
    special.chi2_log_bf(a, b, c),
    special.chi2_boundary(a, b, c),
    special.chi2_logsf(a, b),
    special.chi2_ilogsf(-a, b),
]
y = np.linspace(0, 500, 1001)
expected = special.chi2_log_bf(y, 6, 7)
downstream.log_bf_in_place(y, 6, 7)
assert np.array_equal(y, expected)
print("The downstream package agrees with the ufuncs.")
