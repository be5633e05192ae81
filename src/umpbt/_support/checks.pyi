from typing import Protocol

from umpbt._support.typing import Float, FloatArray

class _Domain(Protocol):
    @property
    def whole(self) -> bool: ...

def plainly_inside(value: object, domain: _Domain) -> Float | None: ...
def any_outside(values: FloatArray, domain: _Domain) -> bool: ...
