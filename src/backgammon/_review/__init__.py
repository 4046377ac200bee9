"""Reviews of whole matches, and their reports."""
