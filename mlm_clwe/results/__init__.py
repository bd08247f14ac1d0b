"""What every run leaves behind: vectors, look-up files and a verdict."""
