"""Measurements set against the paper: verdicts, claims and findings."""
