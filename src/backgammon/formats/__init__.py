"""IDs, transcripts and saves. Each module has ``loads`` and ``dumps``, like :mod:`json`."""

from backgammon.formats import json

__all__ = ["json"]
