"""Readers for the files that users really have."""
