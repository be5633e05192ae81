"""Procedures that take data and give a result."""
