"""The χ² test of a two-way table (section 3.2.1 of the paper)."""

from __future__ import annotations

import math

from numpy.typing import ArrayLike

from umpbt._interop.counts import COUNT, IntoFrame, Names, Roles
from umpbt._support.threads import threaded
from umpbt._support.validation import check_flags
from umpbt.procedures._designs import Options
from umpbt.procedures._tables.counts import Statistic, conclude, read_table, refuse_untestable, table_statistics
from umpbt.procedures._tables.result import TableResult


@threaded
def contingency_test(
    table: ArrayLike | IntoFrame,
    *,
    rows: Names = None,
    columns: Names = None,
    counts: Names = None,
    by: Names = None,
    statistic: Statistic = "pearson",
    correction: bool = False,
    margins: bool | None = None,
    allow_sparse: bool = False,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> TableResult:
    """Test whether a table's rows and columns are independent, or equally whether its rows share one distribution.

    Empty rows and columns are dropped, and do not count towards the degrees of freedom. A single table that cannot be
    tested raises an error. In a stack, which is an array of tables, it gives NaN.

    Parameters
    ----------
    table : array_like, shape (..., r, c), or frame
        Counts: one table, or a stack. A missing count in an array gives NaN. A frame needs its columns
        named, unless it is a crosstab or plainly a small table.
    rows, columns : column name or list of them, optional
        The frame's two classifications, for one row to a subject. Levels are sorted, and subjects with
        a missing label are left out. With `rows` alone, the other columns hold counts.
    counts : column name, optional
        How many subjects each row stands for. Without `columns`, a list of the columns of counts.
    by : column name or list of them, optional
        Test each group's table, as a stack labelled by the sorted groups.
    statistic : {"pearson", "likelihood-ratio", "neyman"}, default "pearson"
        Neyman's modified χ² divides by the observed counts, so none may be 0.
    correction : bool, default False
        Apply Yates's correction to 2×2 tables, never past the expected count. Larger tables are unchanged.
    margins : bool, optional
        True drops the row, the column or both that are the sum of the others. False says that all is data.
        By default such a line is dropped if it is labelled as a total, and else raises unless chance explains it.
    allow_sparse : bool, default False
        Keep Pearson's statistic even where a few thinly expected cells inflate it. By default the
        likelihood-ratio statistic then takes its place, and the result's `sparse` is true.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold: the level of the classical test to match, the Bayes factor γ to exceed, or its
        logarithm. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large stacks; -1 means every core.

    Returns
    -------
    TableResult
        The Bayes factor `~Result.bf` for an association, with the χ² statistic, the p-value, the decision and the
        expected counts.

    References
    ----------
    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    White and Eisenberg (1959). ABO blood groups and cancer of the stomach. *Yale Journal of Biology and Medicine* 32,
    58.

    Examples
    --------
    White and Eisenberg counted stomach cancers by site, in the rows, and by blood group. The association is significant
    at 5%, yet the data are only 3.5 times as likely with it as without:

    >>> result = umpbt.contingency_test([[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]])
    >>> print(f"{result.statistic:.3f} {result.df:g} {result.bf:.4f}")
    12.654 6 3.5217
    """
    check_flags(correction=correction, allow_sparse=allow_sparse)
    cells, labels, _ = read_table(table, Roles(rows, columns, counts, by), margins)
    found = table_statistics(cells, None, statistic, correction, allow_sparse)
    if found.any_invalid:
        COUNT.view(cells, "table")
    stack, height = cells.shape[:-2], cells.shape[-2]
    totals = found.totals.T.reshape((*stack, len(found.totals)))
    options: Options = {"alpha": alpha, "gamma": gamma, "log_gamma": log_gamma}
    factors = {"_row_totals": totals[..., :height], "_weights": totals[..., height:], "_one_way": False}
    result = conclude(found, stack, labels[:-2], options, table=None if stack else cells.copy(), **factors)
    if not stack and math.isnan(found.statistic[0]):
        refuse_untestable(result, cells, "table", "at least two rows and two columns that are not empty")
    return result
