"""The models, one family to a file."""
