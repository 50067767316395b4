"""Algorithms 1 to 3 of Fu et al. (2019)."""
