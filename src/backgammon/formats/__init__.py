"""IDs, transcripts and saves. Each module has ``loads`` and ``dumps``, like :mod:`json`."""

__all__: list[str] = []
