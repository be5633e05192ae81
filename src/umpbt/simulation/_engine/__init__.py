"""What every study runs on: seeded batches, their tallies, the driver and the checkpoint."""
