"""Operating characteristics by Monte Carlo."""
