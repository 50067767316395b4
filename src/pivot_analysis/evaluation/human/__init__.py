"""Human preferences and ratings, and the scores' agreement with them."""
