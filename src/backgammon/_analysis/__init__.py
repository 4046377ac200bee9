"""Probabilities, advice, stakes, match equity and ratings: values, with no search."""
