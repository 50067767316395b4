"""Readers for every file that a user brings."""
