"""The methods behind the Bayes factors of `bayes/_tables.py`, on plain stacks of tables."""
