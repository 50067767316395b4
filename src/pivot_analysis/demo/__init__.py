"""The generated data that `pivots demo` runs on."""
