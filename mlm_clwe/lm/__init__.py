"""The shared LSTM: the network and its losses, the Lightning module, its data and callbacks."""
