"""Sample sizes, and the effect sizes of tables."""
