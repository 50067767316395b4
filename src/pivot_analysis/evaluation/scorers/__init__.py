"""The scorers of style, similarity and fluency."""
