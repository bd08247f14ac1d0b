"""Files that users give and get: text, tables, vectors and dictionaries."""
