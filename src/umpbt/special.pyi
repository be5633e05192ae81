from typing import Any, TypeAlias, overload, type_check_only

import numpy as np
from numpy.typing import ArrayLike

from umpbt._support.typing import Container, FloatArray, Numbers, Real

__all__ = ["chi2_boundary", "chi2_ilogsf", "chi2_log_bf", "chi2_logsf", "iv_ratio", "log_hyp0f1", "log_iv", "log_ive"]

_Plain: TypeAlias = Real | Numbers

@type_check_only
class _Binary(np.ufunc):  # type: ignore[misc]
    @overload
    def __call__(self, a: Real, b: Real, /) -> np.float64: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, a: _Plain, b: _Plain, /, out: FloatArray | None = None, **options: Any) -> FloatArray: ...
    @overload
    def __call__(self, a: Container, b: ArrayLike, /) -> Container: ...
    @overload
    def __call__(self, a: ArrayLike, b: Container, /) -> Container: ...

@type_check_only
class _Ternary(np.ufunc):  # type: ignore[misc]
    @overload
    def __call__(self, a: Real, b: Real, c: Real, /) -> np.float64: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(
        self, a: _Plain, b: _Plain, c: _Plain, /, out: FloatArray | None = None, **options: Any
    ) -> FloatArray: ...
    @overload
    def __call__(self, a: Container, b: ArrayLike, c: ArrayLike, /) -> Container: ...
    @overload
    def __call__(self, a: ArrayLike, b: Container, c: ArrayLike, /) -> Container: ...
    @overload
    def __call__(self, a: ArrayLike, b: ArrayLike, c: Container, /) -> Container: ...

log_iv: _Binary
log_ive: _Binary
iv_ratio: _Binary
log_hyp0f1: _Binary
chi2_log_bf: _Ternary
chi2_boundary: _Ternary
chi2_logsf: _Binary
chi2_ilogsf: _Binary
