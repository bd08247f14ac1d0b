"""The run folder: its layout and locks, writing and reading it, look-ups and the verdict."""
