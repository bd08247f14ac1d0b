"""What the LSTM and the counts know, joined into the final vectors."""
