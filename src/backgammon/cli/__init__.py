"""The ``backgammon`` command."""

import collections.abc as _abc

__all__ = ["main"]


def main(argv: _abc.Sequence[str] | None = None) -> int:
    """Run the ``backgammon`` command on `argv`, or on the program's arguments; give its status.

    >>> from backgammon.cli import main
    >>> main(["show", "4HPwATDgc/ABMA"])
    X Black ...
    0
    """
    try:
        # This import takes long enough for a Ctrl-C to land in it.
        from backgammon.cli import _commands
    except KeyboardInterrupt:
        return 130
    return _commands.main(argv)
