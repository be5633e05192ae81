"""Tests with interim looks, and their exact operating characteristics."""
