"""Learning from translated lines: word alignment, and what its links do to the vectors."""
