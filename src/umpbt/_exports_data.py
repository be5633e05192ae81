"""Public names."""

from umpbt.procedures._table_result import TableResult
from umpbt.procedures._tables import contingency_test

__all__ = ["TableResult", "contingency_test"]
