"""Language codes, the cutting of text into words, and of words into n-grams."""
