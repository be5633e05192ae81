"""The three ideas, model, design and result, and how a threshold becomes a design."""

from umpbt._base.ideas import Design, Model, Result, require_design

__all__ = ["Design", "Model", "Result", "require_design"]
