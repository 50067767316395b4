"""The Python interface, which the `analyze` and `audit` commands also use."""
