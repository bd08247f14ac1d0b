"""Ways to find the first word pairs. Each returns index pairs, so any solver can follow."""
