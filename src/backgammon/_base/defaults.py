"""Defaults that both the library and the command line must know."""


def default_games(*, has_test: bool, starts: int) -> int:
    """The most games that a duel plays if it is not told how many."""
    return 1_000_000 if has_test else 2 * starts or 1000
