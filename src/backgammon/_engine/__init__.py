"""Evaluators, the network, bear-offs, the search and rollouts."""
