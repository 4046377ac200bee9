"""Many positions at once, as numpy arrays of rows.

Any integer dtype and memory layout is accepted. An error names the first row that is wrong.
"""

from backgammon.batch._episodes import Episodes, observe
from backgammon.batch._games import Games, random_games
from backgammon.batch._ids import from_ids, to_ids
from backgammon.batch._plays import BUFFER_BYTES, all_rolls, legal_plays, perft
from backgammon.batch._values import argmax, encode, outcomes

__all__ = [
    "BUFFER_BYTES",
    "Episodes",
    "Games",
    "all_rolls",
    "argmax",
    "encode",
    "from_ids",
    "legal_plays",
    "observe",
    "outcomes",
    "perft",
    "random_games",
    "to_ids",
]
