"""The declared datasets: their catalog, downloads, editions, released outputs and ratings."""
