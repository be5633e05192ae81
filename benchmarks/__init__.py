"""Timings of umpbt's public calls beside the best SciPy and NumPy routes: run `python -m benchmarks`."""
