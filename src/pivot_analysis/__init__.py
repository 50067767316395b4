"""Pivot analysis and evaluation of text style transfer."""

from pivot_analysis.version import __version__

__all__ = ["__version__"]
