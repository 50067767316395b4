"""Did a system change the words, or the structure? Trees, hybrids and a kind for each pair."""
