"""The ``backgammon`` command."""

from backgammon.cli._commands import main

__all__ = ["main"]
