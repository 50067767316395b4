"""Style, content and fluency scorers, their aggregation, and agreement with human ratings."""
