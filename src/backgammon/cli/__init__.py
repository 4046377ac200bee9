"""The ``backgammon`` command."""

from backgammon.cli._main import main

__all__ = ["main"]
