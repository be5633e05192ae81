"""What a frame of counts holds: what the caller says, or else what its types and shape leave in no doubt."""

from typing import Any, NoReturn

import narwhals.stable.v2 as nw

from umpbt._interop.columns import Frame, labels_in, listed, read_long, read_wide
from umpbt._interop.counts import TALLIES, Counts, Roles, as_labels
from umpbt._interop.labels import Axis, labels_of

MOST_ROWS = 20  # a longer frame may well have one row for each subject
LONG_FORM = (*TALLIES, "count_all", "Count", "Freq", "freq", "n")  # also Arrow's and R's names for counts


def read_frame(native: Any, argument: str, roles: Roles | None, ways: int) -> Counts:
    """A table or a stack, or with 1 for `ways`, samples. `roles` is None if the caller has no way to name columns."""
    native = nw.to_native(native, pass_through=True)
    if roles is None or all(names is None for names in roles):
        return _read_unaided(native, argument, ways, roles is not None)
    levels = native.index.names if nw.dependencies.is_pandas_dataframe(native) else ()
    if indexed := [name for names in roles for name in listed(names) if name in levels and name not in native.columns]:
        native = native.reset_index(indexed)
    frame = Frame(native, argument)
    rows, columns, counts, by = map(frame.keys, roles)
    if len(set(used := rows + columns + counts + by)) < len(used):
        raise ValueError(f"a column can be named only once, but these are named: {frame.name(used)!r}")
    if not rows and (by or (columns and ways == 2)):
        raise TypeError("columns and by need rows too, to name the column that labels the table's rows")
    if not columns:
        rest = [key for key in frame.all_keys() if key not in used]
        if len(counts or rest) < 2:
            raise TypeError(
                f"for one column of counts, name its {'categories' if ways == 1 else 'rows and columns'} too"
            )
        table = read_wide(frame, rows, counts or rest, by)
        return table._replace(labels=(labels_of(native)[0], table.labels[1])) if levels and not rows else table
    if len(counts) > 1:
        raise ValueError(f"counts must name one column where the categories are named, not {roles.counts!r}")
    return read_long(frame, [axis for axis in (by, rows, columns) if axis], counts, unused=ways == 1)


def _read_unaided(native: Any, argument: str, ways: int, can_name: bool) -> Counts:
    """A frame of which nothing is said. Its rows are labelled by its index and by leading columns of no numbers."""
    is_pandas = nw.dependencies.is_pandas_dataframe(native)
    named_index = is_pandas and any(name is not None for name in native.index.names)
    # A crosstab or a pivot, unless its labels repeat, as they do once part of its index has been moved to a column.
    if named_index and any(name is not None for name in native.columns.names) and native.index.is_unique:
        if (cells := native.to_numpy()).dtype.kind != "i":  # then it may have holes
            cells = (frame := Frame(native, argument)).numbers(frame.data)
        return Counts(cells, labels_of(native))
    frame = Frame(native.infer_objects() if is_pandas else native, argument)
    data, names, schema = frame.data, frame.names, frame.data.collect_schema()
    numeric = [dtype.is_numeric() for dtype in schema.values()]

    def refuse(reason: str) -> NoReturn:
        calls = (_calls(names, numeric, ways) if can_name else {}) | {"nothing but counts": f"{argument}.to_numpy()"}
        lines = "".join(f"\n  {holds}: {call}" for holds, call in calls.items())
        raise ValueError(f"{argument} may not be a table of counts, since {reason}. Say what it holds, as in{lines}")

    if isinstance(data, nw.LazyFrame):
        refuse("it is lazy, and so has no shape until it is collected")
    last = names[-1] if names and isinstance(names[-1], str) else None
    tally = ways == 1 and last in TALLIES
    if last in LONG_FORM and not tally:
        refuse(f"its last column is named {last!r}, as counts are in long form")
    first = len(names) - 1 if tally else numeric.index(True) if any(numeric) else 0  # of the columns of counts
    # An unnamed index of integers is mere row numbers, unless it is all that `value_counts` has for its categories.
    indexed = is_pandas and (named_index or native.index.dtype.kind not in "iu" or (tally and not first))
    parts = [as_labels(native.index)] if indexed else []
    parts += [labels_in(data, [key]) for key in schema.names()[:first]]
    from_array = all(name in (place, f"column_{place}") for place, name in enumerate(names))
    if not from_array and not (ways == 2 and data.shape == (2, 2) and not first):
        if not all(numeric[first:]):
            refuse(f"its column {names[numeric.index(False, first)]!r} neither holds numbers nor comes before them")
        if len(data) > MOST_ROWS and not (tally and last == "count"):
            refuse(f"it has more than {MOST_ROWS} rows")
        if not _distinct(parts):
            refuse("its rows' labels repeat" if parts else "only numbers could label its rows")
        if len(names) - first < ways:
            refuse("it has too few columns of numbers")
    # One cell such as "1,200" or "<5" makes a reader keep a whole column of counts as text.
    if first and not tally and schema.dtypes()[first - 1] in (nw.String, nw.Object) and _distinct(parts[:-1]):
        refuse(f"its column {names[first - 1]!r} is text that no row needs as a label, and may be meant as counts")
    rows = labels_of(native)[0] if indexed else Axis()
    if first:
        rows = Axis(names[0], parts[0]) if len(parts) == 1 else Axis(index=list(zip(*parts, strict=True)))
    cells = frame.numbers(data[:, first:] if first else data)
    if can_name and not from_array and (fractions := (cells != cells.round()).any(axis=0)).any():
        refuse(f"its column {names[first + fractions.argmax()]!r} holds fractions")
    return Counts(cells, (rows, Axis(index=names[first:])), "tally" if tally else None)


def _distinct(parts: list[list[Any]]) -> bool:
    """Whether these columns of labels tell all the rows apart."""
    return bool(parts) and len(set(zip(*parts, strict=True))) == len(parts[0])


def _calls(names: list[Any], numeric: list[bool], ways: int) -> dict[str, str]:
    """The keywords for each layout, with this frame's likeliest columns."""
    text = [name for name, is_number in zip(names, numeric, strict=True) if not is_number]
    *_, a, b, c = ["a", "b", "c", *(name for name in names if name != "__index_level_0__")]  # Arrow's row numbers
    labels = repr(text if len(text) > 1 else next(iter(text + names), a))
    if text and numeric[0] and numeric[-1]:  # such as row numbers, which would pass for counts
        labels += f", counts={names[names.index(text[-1]) + 1 :]!r}"
    if ways == 1:
        subject, cell, wide = f"categories={c!r}", f"categories={b!r}, counts={c!r}", f"by={labels}"
    else:
        subject, cell, wide = f"rows={b!r}, columns={c!r}", f"rows={a!r}, columns={b!r}, counts={c!r}", f"rows={labels}"
    return {
        "one row for each subject": subject,
        "one row for each cell": cell,
        "labels in the named column, and counts in the rest": wide,
    }
