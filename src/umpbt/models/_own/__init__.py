"""Models made of the functions that a user gives."""
