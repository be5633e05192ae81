"""Simulation studies: of users' own data, of a design's model, and of tables."""
