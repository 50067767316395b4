"""Combining the three aspects into one score."""
