"""Printing numbers, short reports and progress."""

import math
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

BAR_DELAY = 1  # seconds before a bar that was not asked for appears


def _each(values: ArrayLike, text: Callable[[Any], str]) -> str:
    array = np.asarray(values)
    if array.ndim == 0:
        return text(array.item())
    return np.array2string(array, separator=", ", threshold=6, edgeitems=3, formatter={"all": text})


def show(values: ArrayLike, digits: int = 4) -> str:
    """Numbers to a few significant digits, and whole ones in full; long arrays are abridged."""
    return _each(values, lambda x: f"{x:.0f}" if abs(x) < 1e15 and x == round(x) else f"{x:.{digits}g}")


@np.errstate(all="ignore")
def digits_apart(values: Any, reference: Any, least: int) -> int:
    """Enough significant digits to show two of each value's distance from the reference."""
    digits = np.ceil(np.log10(np.abs(np.divide(values, np.subtract(values, reference))))) + 2
    return int(min(np.max(digits, initial=least, where=np.isfinite(digits)), 17))


def show_exp(logarithms: ArrayLike) -> str:
    """Exp of the numbers, even beyond float64's range."""

    def text(logarithm: float) -> str:
        if not math.isfinite(logarithm) or abs(logarithm) < 700:
            return f"{math.exp(logarithm):.4g}"
        if abs(logarithm) > 1e10:
            return f"exp({logarithm:.6g})"
        power, fraction = divmod(logarithm / math.log(10), 1)
        mantissa, carry = f"{10**fraction:.3e}".split("e")
        return f"{float(mantissa):g}e{int(power) + int(carry):+d}"

    return _each(logarithms, text)


@np.errstate(all="ignore")
def show_posterior(log_odds: ArrayLike) -> str:
    """The probability of the null hypothesis, from the log odds against it."""
    return show_exp(-np.logaddexp(0, log_odds))


def show_flags(flags: ArrayLike) -> str:
    """Truth values as yes and no."""
    return _each(flags, lambda flag: "yes" if flag else "no")


def report(title: str, rows: Mapping[str, str]) -> str:
    """A title above aligned labels and values."""
    width = max(map(len, rows), default=0) + 4
    lines = (f"  {label}".ljust(width) + text.replace("\n", "\n" + " " * width) for label, text in rows.items())
    return "\n".join([title, *lines])


def table(
    indexes: Sequence[Any],
    shape: tuple[int, ...],
    columns: Mapping[str, tuple[Callable[[Any], str], Any]],
    edge: int = 10,
) -> str:
    """A line for each element, after its labels along each axis; a long table keeps `edge` lines at each end."""
    size = math.prod(shape)
    lines = [["", *columns]]
    for flat in range(size) if size <= 2 * edge else [*range(edge), *range(size - edge, size)]:
        place = np.unravel_index(flat, shape)
        label = ", ".join(str(k if index is None else index[k]) for index, k in zip(indexes, place, strict=True))
        lines.append([label, *(text(np.broadcast_to(values, shape)[place]) for text, values in columns.values())])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    texts = ["  ".join(["", label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for label, *cells in lines]
    if size > 2 * edge:
        texts.insert(edge + 1, f"  ... {size - 2 * edge:,} more")
    return "\n".join(texts)


class ProgressBar(ExitStack):
    """A bar with the time left. If `wanted` is None, it appears only in a long run that somebody is watching."""

    def __init__(self, wanted: bool | None, total: int, unit: str, done: int = 0) -> None:
        super().__init__()
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        delay = 0 if wanted else BAR_DELAY if wanted is None and is_watched else math.inf
        self._due, self._total, self._unit, self._done = time.monotonic() + delay, total, unit, done
        self._shown: Any = None
        self.advance(0)

    def advance(self, count: int) -> None:
        """Count finished work."""
        self._done += count
        if self._shown is not None:
            self._shown.update(count)
        elif time.monotonic() >= self._due:
            from tqdm import tqdm

            class Unmonitored(tqdm):  # type: ignore[type-arg]
                monitor_interval = 0  # the monitor is a thread that would outlive the run

            bar = Unmonitored(total=self._total, initial=self._done, unit=self._unit, unit_scale=True, smoothing=0.05)
            self._shown = self.enter_context(bar)
