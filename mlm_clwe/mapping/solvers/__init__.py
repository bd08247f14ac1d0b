"""Ways to fit a map to word pairs. Each returns the steps for both languages."""
