"""The three ideas, model, design and result, and how a threshold becomes a design."""
