"""What a user's type checker infers. `.ci/run` gives this file to mypy, against the installed package."""

from typing import assert_type

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

import umpbt

y = np.array([1.0, 2.0])
design = umpbt.ChiSquared(6).design(alpha=0.05)

assert_type(umpbt.special.log_iv(1, 2.5), np.float64)
assert_type(umpbt.special.log_iv(1, y), NDArray[np.float64])
assert_type(umpbt.special.chi2_log_bf([1, 2], 6, 7, out=y), NDArray[np.float64])
assert_type(umpbt.special.chi2_log_bf(xr.DataArray(y), 6, 7), xr.DataArray)

assert_type(design, umpbt.Design)
assert_type(design.log_bf(y), NDArray[np.float64])
assert_type(design.log_bf(xr.DataArray(y)), xr.DataArray)
assert_type(design.log_bf(pd.Series([1.0])), "pd.Series[float]")
assert_type(design.model.log_bf(y, 7), NDArray[np.float64])
assert_type(design.model.boundary(y, gamma=3), NDArray[np.float64])
assert_type(design.log_bf(1.0), np.float64 | NDArray[np.float64])  # the design may be an array
assert_type(design.test(y).reject, np.bool_ | NDArray[np.bool_])
assert_type(umpbt.contingency_test([[1, 2], [3, 4]]).to_frame(), pd.DataFrame)

assert_type(umpbt.combine(umpbt.CohensD([20, 30]), y).by_study(), pd.DataFrame)
assert_type(umpbt.compare_models(y, df=[1, 2], n=50).log_bf, NDArray[np.float64])
assert_type(umpbt.select_variables(pd.DataFrame(), "y", always=["age"]).inclusion, NDArray[np.float64])

plan = umpbt.sequential_design(umpbt.CohensD, range(2, 31), alpha=0.005)
assert_type(plan.to_frame(), pd.DataFrame)
assert_type(plan.test(y).reject, np.bool_ | NDArray[np.bool_])
