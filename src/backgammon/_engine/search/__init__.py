"""Looking ahead, and rollouts."""
