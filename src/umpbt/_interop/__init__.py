"""The only code that knows other libraries' objects."""
