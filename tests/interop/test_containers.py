"""`log_bf` and `boundary` hand back the container that they were given, for every built-in model."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

import umpbt

# A model, statistics, and alternatives.
CASES = [
    (umpbt.ChiSquared(6), [3, 12, 40], [1, 7, 20]),
    (umpbt.NormalMean(10), [-1, 0, 2], [-1, 1, 2]),
    (umpbt.NormalVariance(10, 3), [3, 12, 40], [1, 7, 20]),
    (umpbt.Binomial(40, 0.3), [3, 12, 40], [0.125, 0.5, 0.75]),
    (umpbt.NegativeBinomial(10, 0.3), [3, 12, 40], [0.125, 0.5, 0.75]),
    (umpbt.Poisson(4, 3), [3, 12, 40], [1, 7, 20]),
    (umpbt.Exponential(4, 3), [3, 12, 40], [1, 7, 20]),
    (umpbt.OddsRatio(12, 15, 10), [1, 4, 9], [0.25, 2, 7]),
    (umpbt.StudentT(12), [-1, 0, 2], [-1, 2, 3]),
    (umpbt.FisherF(3, 20), [1, 3, 9], [5, 7, 20]),
]

HOLDERS = {
    "pandas": lambda values: pd.Series(values, index=list("abc")),
    "pandas nullable": lambda values: pd.Series(values).convert_dtypes(),
    "pandas object": lambda values: pd.Series(values, dtype=object),
    "pandas frame": lambda values: pd.DataFrame({"y": values}),
    "polars": lambda values: pl.Series(values),
    "polars float32": lambda values: pl.Series(values).cast(pl.Float32),
    "polars decimal": lambda values: pl.Series(values).cast(pl.Decimal(10, 3)),
    "xarray": lambda values: xr.DataArray(values, dims="gene"),
    "masked": lambda values: np.ma.array(values, mask=False),
    "dask": lambda values: da.from_array(np.array(values), chunks=2),
}


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
@pytest.mark.parametrize(("model", "y", "theta"), CASES, ids=[type(case[0]).__name__ for case in CASES])
def test_the_container_comes_back(model, y, theta, hold):
    calls = [
        (model.design().log_bf, y),
        (lambda held: model.log_bf(held, theta[1]), y),
        (lambda held: model.log_bf(y[1], held), theta),
        (lambda held: model.boundary(held, gamma=3), theta),
    ]
    for call, values in calls:
        answer = call(hold(values))
        assert type(answer) is type(hold(values))
        assert_array_equal(np.asarray(answer, float).ravel(), call(values))


DESIGN = umpbt.ChiSquared(6).design()


def test_labels_align_and_survive():
    y, theta = pd.Series([3.0, 12], index=["a", "b"]), pd.Series([7.0, 2], index=["b", "a"])
    assert DESIGN.model.log_bf(y, theta).to_dict() == {"a": DESIGN.model.log_bf(3, 2), "b": DESIGN.model.log_bf(12, 7)}
    grid = DESIGN.model.log_bf(xr.DataArray([3, 12], dims="y"), xr.DataArray([1, 2, 3], dims="theta"))
    assert dict(grid.sizes) == {"y": 2, "theta": 3}


def test_missing_entries_stay_missing_whatever_lies_beneath():
    assert DESIGN.log_bf(np.ma.array([3, -999], mask=[0, 1])).tolist() == [DESIGN.log_bf(3), None]
    assert DESIGN.log_bf(pl.Series([3, None])).to_list() == [DESIGN.log_bf(3), None]
    assert list(DESIGN.log_bf(pd.Series([3, None], dtype="Int64")).isna()) == [False, True]


@pytest.mark.parametrize("hold", [pd.Series, pl.Series, xr.DataArray, np.ma.array])
def test_containers_are_checked_and_take_workers(hold, rng):
    with pytest.raises(ValueError, match=r"y\[1\] is -1"):
        DESIGN.log_bf(hold([3.0, -1.0]))
    y = rng.chisquare(6, 100_000)
    answer = DESIGN.log_bf(hold(y), workers=2)
    assert type(answer) is type(hold(y))
    assert_array_equal(np.asarray(answer), DESIGN.log_bf(y))


@pytest.mark.parametrize("hold", [lambda lazy: lazy, xr.DataArray])
def test_dask_stays_lazy_and_gives_nan_for_invalid_elements(hold):
    read = []
    source = da.from_array(np.array([3.0, -1.0]), chunks=1)
    answer = DESIGN.log_bf(hold(source.map_blocks(lambda block: read.append(1) or block, meta=np.empty(0))), workers=2)
    assert not read
    assert_array_equal(answer.compute(), [DESIGN.log_bf(3), np.nan])


def test_dask_keeps_masks_and_pairs_with_array_parameters():
    y, df = np.ma.masked_less([[3.0, 12, -9], [1, 2, 30]], 0), np.array([1, 4, 9])
    design = umpbt.ChiSquared(df).design(alpha=[[0.05], [0.01]])
    answer = design.log_bf(da.from_array(y, chunks=(1, 2))).compute()
    assert_array_equal(answer.mask, y.mask)
    assert_array_equal(answer.filled(np.nan), design.log_bf(y.filled(np.nan)))


def test_a_dask_series_stays_lazy():
    y = pd.Series([3.0, 12], name="y")
    pd.testing.assert_series_equal(DESIGN.log_bf(dd.from_pandas(y, 2)).compute(), DESIGN.log_bf(y))


@pytest.mark.parametrize(("model", "y", "theta"), CASES, ids=[type(case[0]).__name__ for case in CASES])
def test_polars_expressions(model, y, theta):
    frame, design = pl.LazyFrame({"y": [*y, None], "theta": [*theta, theta[0]]}), model.design()
    found = frame.select(one=design.log_bf(pl.col("y")), two=model.log_bf(pl.col("y"), pl.col("theta"))).collect()
    assert found["one"].to_list() == [*design.log_bf(y), None]
    assert found["two"].to_list() == [*model.log_bf(y, theta), None]


def test_arrow_keeps_its_nulls():
    assert DESIGN.log_bf(pa.chunked_array([[3, None]])).to_pylist() == [DESIGN.log_bf(3), None]


def test_a_long_column_of_parameters_stays_in_order_under_dask():
    model, y = umpbt.ChiSquared(np.arange(1.0, 9001)[:, None]), np.full((9000, 1), 50.0)
    assert_array_equal(model.log_bf(da.from_array(y), 7).compute(), model.log_bf(y, 7))
