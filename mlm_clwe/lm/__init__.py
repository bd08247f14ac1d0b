"""The multilingual language model and its losses, as plain torch modules."""
