"""Data types, errors and file formats. Nothing here imports torch."""
