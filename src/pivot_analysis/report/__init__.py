"""Tables, figures and pages, drawn from result tables."""
