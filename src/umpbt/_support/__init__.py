"""Checking arguments, threads, searches and printing: nothing here knows of models."""
