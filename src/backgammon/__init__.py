"""A rules engine for backgammon and Turkish tavla.

>>> import backgammon as bg
>>> print(bg.Position.start().parse_play("6/5 8/5", (3, 1)))
8/5 6/5
"""

import importlib as _importlib
import typing as _typing

from backgammon import events, features
from backgammon._cube import Cube
from backgammon._dice import Dice
from backgammon._draft import Draft
from backgammon._errors import (
    AmbiguousPlayError,
    BackgammonError,
    FormatError,
    IllegalActionError,
    IllegalPlayError,
    InvalidDiceError,
    InvalidPositionError,
    NotationError,
    Reason,
)
from backgammon._fair_dice import DiceReport, FairDice, verify_dice
from backgammon._game import Game
from backgammon._match import Match
from backgammon._moves import BAR, OFF, Move
from backgammon._player import Player
from backgammon._position import Play, Plays, Position
from backgammon._result import Ending, Result
from backgammon._sources import DiceSource, RandomDice, ScriptedDice
from backgammon._state import GameState, Phase
from backgammon._variant import BACKGAMMON, HYPERGAMMON, NACKGAMMON, TAVLA, TOURNAMENT, Variant
from backgammon._win import Win

__all__ = [
    "BACKGAMMON",
    "BAR",
    "HYPERGAMMON",
    "NACKGAMMON",
    "OFF",
    "TAVLA",
    "TOURNAMENT",
    "AmbiguousPlayError",
    "BackgammonError",
    "Cube",
    "Dice",
    "DiceReport",
    "DiceSource",
    "Draft",
    "Ending",
    "FairDice",
    "FormatError",
    "Game",
    "GameState",
    "IllegalActionError",
    "IllegalPlayError",
    "InvalidDiceError",
    "InvalidPositionError",
    "Match",
    "Move",
    "NotationError",
    "Phase",
    "Play",
    "Player",
    "Plays",
    "Position",
    "RandomDice",
    "Reason",
    "Result",
    "ScriptedDice",
    "Variant",
    "Win",
    "events",
    "features",
    "verify_dice",
]

__version__ = "1.0.0"

if not _typing.TYPE_CHECKING:  # where a type checker saw this, it would accept any misspelt name

    def __getattr__(name):
        """Load a larger part on first use, so that `backgammon.draw` needs no import of its own."""
        if name in ("batch", "bots", "coach", "draw", "formats"):
            return _importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
