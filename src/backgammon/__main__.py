"""Runs the command line as ``python -m backgammon``."""

from backgammon.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
