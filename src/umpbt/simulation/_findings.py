"""Reading what a user's method gives for a batch, as the flags and the numbers to tally."""

import math
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umpbt._support.arrays import as_floats
from umpbt._support.typing import FloatArray

Findings = dict[str, NDArray[Any]]

RATES = ("rate", "for_null", "failed")
STANDARD = (*RATES, "log_bf")  # the names that are tallied for every method


def judged(log_bf: FloatArray, log_gamma: Any) -> Findings:
    """Log Bayes factors, and which of them pass γ, or fall below 1/γ."""
    return {
        "rate": log_bf > log_gamma,
        "for_null": log_bf < -abs(log_gamma),
        "failed": np.isnan(log_bf),
        "log_bf": log_bf,
    }


def read_findings(given: Any, log_gamma: float | None, size: int) -> Findings:
    """One row for each quantity, from a method's verdict and perhaps its dict of further summaries."""
    more: Mapping[str, Any] = {}
    if isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], Mapping):
        given, more = given
    findings = _read_verdicts(given, log_gamma)
    for name, values in more.items():
        if not isinstance(name, str) or name in STANDARD:
            raise ValueError(f"a summary's name must be text other than {', '.join(STANDARD)}, not {name!r}")
        findings[name] = values if _is_plain_flags(values) else as_floats(values, name)
    for name, values in findings.items():
        if values.shape != (size,):
            what = f"its summary {name!r}" if name in more else "its answer"
            raise ValueError(
                f"a method must give one value for each of {size} replicates, but {what} has shape {values.shape}"
            )
    return {name: values[None] for name, values in findings.items()}


def _read_verdicts(given: Any, log_gamma: float | None) -> Findings:
    if _is_result(given):
        return _read_result(given, log_gamma)
    if isinstance(given, list) and any(map(_is_result, given)):
        untested = judged(np.array(np.nan), 0)
        singles = [untested if _is_missing(each) else _read_result(each, log_gamma) for each in given]
        return {name: np.array([single[name] for single in singles]) for name in untested}
    if hasattr(given, "pvalue") or isinstance(given, Mapping) or given is None:
        raise TypeError(
            f"a method must give a result of umpbt, log Bayes factors, or True and False, not {reprlib.repr(given)}. "
            "For a test by its p-values, give np.ma.masked_invalid(pvalue) <= alpha"
        )
    values = as_floats(given, "a method's answer")
    if _holds_flags(given) or (log_gamma is None and np.isnan(values).all()):
        return {**judged(np.full(values.shape, np.nan), 0), "rate": values == 1, "failed": np.isnan(values)}
    if np.asarray(given).dtype.kind in "iu":
        raise TypeError("a method gave integers: give verdicts as True and False, and log Bayes factors as floats")
    return judged(values, _required(log_gamma))


def _is_missing(given: Any) -> bool:
    return given is None or given is np.ma.masked or (isinstance(given, float) and math.isnan(given))


def _is_result(given: Any) -> bool:
    return hasattr(given, "final_log_bf") or hasattr(given, "log_bf")  # the first spares computing every look's


def _read_result(result: Any, log_gamma: float | None) -> Findings:
    is_sequential = hasattr(result, "final_log_bf")
    log_bf = as_floats(result.final_log_bf if is_sequential else result.log_bf, "log_bf")
    if log_gamma is not None or not hasattr(result, "reject"):
        return judged(log_bf, _required(log_gamma))
    if is_sequential:  # whose paths may end before it has decided
        for_null, failed = np.asarray(result.accept), np.asarray(result.decision == "continue")
    else:
        for_null, failed = log_bf < -abs(getattr(result, "design", result).log_gamma), np.isnan(log_bf)
    return {"rate": np.asarray(result.reject, bool), "for_null": for_null, "failed": failed, "log_bf": log_bf}


def _required(log_gamma: float | None) -> float:
    if log_gamma is None:
        raise TypeError(
            "a method gave log Bayes factors without a test of their own, so the study needs gamma. If those numbers "
            "are p-values or verdicts, give True and False instead, as in np.ma.masked_invalid(pvalue) <= alpha"
        )
    return log_gamma


def _is_plain_flags(values: Any) -> bool:
    return type(values) is np.ndarray and values.dtype == bool


def _holds_flags(values: Any) -> bool:
    """Whether these are of a Boolean type. Those that allow nulls come to NumPy as objects."""
    array = np.asarray(values, object if isinstance(values, (list, tuple)) else None)  # or a NaN would make True 1.0
    if array.dtype != object:
        return bool(array.dtype == bool)
    declared = str(getattr(values, "dtype", "")).lower().startswith("bool")
    return declared or any(isinstance(each, (bool, np.bool_)) for each in array.flat)
