"""Encoded text: sentences, tokenising, n-grams, balancing, splits and health."""
