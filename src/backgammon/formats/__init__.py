"""IDs, transcripts and saves. Each module has ``loads`` and ``dumps``, like :mod:`json`."""

from backgammon.formats import gnubg, json, mat, xgid

__all__ = ["gnubg", "json", "mat", "xgid"]
