"""From raw text to memory-mapped token ids, subwords and a batch plan."""
