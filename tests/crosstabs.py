"""The ways in which people hold a crosstab, and following a refusal's advice to the letter."""

import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from scipy import stats

import umpbt

SUBJECTS, CELLS, WIDE, BARE = "each subject", "each cell", "counts in the rest", "nothing but counts"


def crosstab(raw, **options):
    return pd.crosstab(*(raw[name] for name in raw), **options)


def through_csv(frame, read=pd.read_csv, **options):
    return read(io.StringIO(frame.to_csv()), **options)


def long_form(raw, name="Freq"):
    return raw.groupby(list(raw), observed=True).size().reset_index(name=name)


def polars(frame):
    return pl.from_pandas(frame.rename(columns=str))


def totals_first(raw, name):
    return crosstab(raw, margins=True, margins_name=name).pipe(lambda t: t.iloc[np.r_[-1 : len(t) - 1], ::-1])


def with_row_totals(raw, name):
    return crosstab(raw).rename(columns="is {}".format).pipe(lambda t: t.assign(**{name: t.sum(axis=1)}))


# Each takes a frame of two columns with one row for each subject, and says what a refusal should be told.
LAYOUTS = {
    "crosstab": (crosstab, None),
    "crosstab with margins": (lambda raw: crosstab(raw, margins=True), None),
    "crosstab as a DataArray": (lambda raw: crosstab(raw, margins=True).unstack().to_xarray(), None),
    "array with margins": (lambda raw: crosstab(raw, margins=True).to_numpy(), None),
    "pivot with holes": (lambda raw: long_form(raw).pivot(index=raw.columns[0], columns=raw.columns[1]), None),
    "Polars pivot with holes": (lambda raw: polars(long_form(raw)).pivot(raw.columns[1], values="Freq"), WIDE),
    "reset_index": (lambda raw: crosstab(raw).reset_index(), WIDE),
    "CSV": (lambda raw: through_csv(crosstab(raw)), WIDE),
    "CSV with margins": (lambda raw: through_csv(crosstab(raw, margins=True)), WIDE),
    "CSV with its index": (lambda raw: through_csv(crosstab(raw), index_col=0), BARE),
    "CSV in Polars": (lambda raw: through_csv(crosstab(raw), pl.read_csv), WIDE),
    "Arrow": (lambda raw: pa.table(polars(crosstab(raw).reset_index())), WIDE),
    "totals first": (lambda raw: totals_first(raw, "Total"), None),
    "totals first, named Both": (lambda raw: totals_first(raw, "Both"), None),
    "a total named N": (lambda raw: with_row_totals(raw, "N").reset_index(), WIDE),
    "a total named Overall": (lambda raw: through_csv(with_row_totals(raw, "Overall")), WIDE),
    "a total named Cases": (lambda raw: with_row_totals(raw, "Cases"), None),
    "long form": (long_form, CELLS),
    "long form, any name": (lambda raw: long_form(raw, "people"), CELLS),
    "long form through CSV": (lambda raw: through_csv(long_form(raw)), CELLS),
    "long form with margins": (lambda raw: crosstab(raw, margins=True).stack().reset_index(name="n"), CELLS),
    "Polars long form": (lambda raw: polars(raw).group_by(list(raw)).len(), CELLS),
    "raw columns": (lambda raw: raw, SUBJECTS),
    "raw columns through CSV": (through_csv, SUBJECTS),
    "Polars raw columns": (polars, SUBJECTS),
    "lazy raw columns": (lambda raw: polars(raw).lazy(), SUBJECTS),
    "Arrow raw columns": (pa.Table.from_pandas, SUBJECTS),
}


def follow_advice(table, holds):
    """The result, and how many refusals led to it."""
    keywords = ""
    for refusals in range(4):
        try:
            return eval(
                f"umpbt.contingency_test(table, allow_sparse=True{keywords})", {"umpbt": umpbt, "table": table}
            ), refusals
        except ValueError as error:
            pattern = rf"{holds}: (.*)|pass (table\..*)|Pass (margins=True)"
            if not (found := re.search(pattern, str(error))):
                raise
            if (advice := found[found.lastindex]).startswith("table."):
                table = eval(advice)
            else:
                keywords += f", {advice}"
    raise ValueError("the advice does not end")


def outcome(raw, layout):
    """Whether the layout is "read" at once, "advised" and then read, or "misread".

    It is "tied" if it was refused for a line of real data that is the sum of the others, as in a 2:1:1 design.
    """
    make, holds = LAYOUTS[layout]
    truth = stats.chi2_contingency(table := crosstab(raw).to_numpy(), correction=False)
    result, refusals = follow_advice(make(raw), holds)
    if result.df == truth.dof and np.isclose(result.statistic, truth.statistic, 1e-10, 1e-10):
        return "advised" if refusals else "read"
    tied = any(len(lines) > 2 and (2 * lines == lines.sum(0)).all(1).any() for lines in (table, table.T))
    return "tied" if refusals and tied else "misread"
