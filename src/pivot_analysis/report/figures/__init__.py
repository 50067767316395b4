"""The figures: each is drawn from result tables, and saved as PDF and PNG."""
