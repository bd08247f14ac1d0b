"""Several methods on the same tasks, queries and candidates, in one table."""
