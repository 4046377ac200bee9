"""From a position to its probabilities."""
