"""Each module lists its benchmarks in `JOBS`."""
