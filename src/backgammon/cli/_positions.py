"""Reads the position that a command is given, and orders its plays."""

import dataclasses
import os
import re
from argparse import Namespace

from backgammon._base.errors import BackgammonError, FormatError, quote
from backgammon._board.dice import Dice
from backgammon._board.position import Play
from backgammon._rules.events import Rolled
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.state import GameState, Phase
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.cli._files import label_of, load_records
from backgammon.formats import parse_id

POINT = re.compile(r"(?<![(\d])\d+")
"""A point's number in notation, and not a count of checkers."""
_SHORTEST_ID = 12
_FILE_NAME = re.compile(r"[^:]*\.[A-Za-z]{2,4}")


def split_roll(arguments: Namespace) -> tuple[str, str | None]:
    """The position and the roll as typed. The shell may have split an ID at its spaces."""
    words, roll = [arguments.id, *arguments.rest], None
    if len(words) > 2 and all(len(word) == 1 for word in words[-2:]):
        words[-2:] = ["-".join(words[-2:])]
    if len(words) > 1 and len(words[-1]) < _SHORTEST_ID:
        roll = words.pop()
    return " ".join(words), roll


def read_state(arguments: Namespace) -> GameState:
    """The state from an ID or a file, and a roll."""
    text, roll = split_roll(arguments)
    variant = Variant.from_name(arguments.variant)
    if text.lower() == "start":
        state = GameState(variant.start, variant=variant)
    elif arguments.id.lower() == "start" and not os.path.exists(text):
        words = quote(" ".join(arguments.rest))
        raise BackgammonError(f"only a roll such as 3-1 may follow start, not {words}")
    elif text == "-" or os.path.exists(text) or _FILE_NAME.fullmatch(text):
        state = _load_position(text, arguments.encoding, variant)
    else:
        state = _parse_typed(text, variant)
    if roll is None or state.is_over:
        return state
    if state.phase is Phase.DOUBLE:
        raise BackgammonError("nobody can roll here: this ID holds a double that awaits its answer")
    return dataclasses.replace(state, dice=Dice.parse(roll), is_opening=False, needs_roll_off=False)


def _parse_typed(text: str, variant: Variant) -> GameState:
    try:
        return parse_id(text, variant=variant)
    except FormatError as error:
        if error.code != "roll_after_id":
            raise
        why = "give the roll as the last argument, apart from the ID, as in: 4HPwATDgc/ABMA 31"
        raise FormatError(why, code=error.code) from error


def _load_position(name: str, encoding: str | None, variant: Variant) -> GameState:
    given = None if variant == BACKGAMMON else variant
    state, *others = map(_as_position, load_records(name, encoding, variant=given))
    if not isinstance(state, GameState):
        raise FormatError(
            f"{label_of(name)} does not hold one position, but games: give an ID, or use review"
        )
    if any(other != state for other in others):
        raise FormatError(f"{label_of(name)} holds {len(others) + 1:,} positions: give one ID")
    return state


def _as_position(record: Match | Game | GameState) -> Match | Game | GameState:
    """A save or a transcript holds a position as a game with at most a roll."""
    game = record.game if isinstance(record, Match) and len(record.games) == 1 else record
    if isinstance(game, Game) and all(isinstance(event, Rolled) for event in game.history):
        return game.state
    return record


def in_reading_order(state: GameState) -> list[Play]:
    """The legal plays from the rearmost checker forwards, where people look for them."""
    if state.is_over:
        raise BackgammonError("the game is over in this position, so there are no plays")

    def points(play: Play) -> list[int]:
        notation = str(play).replace("bar", "25").replace("off", "0")
        return [-int(point) for point in POINT.findall(notation)]

    return sorted(state.legal_plays(), key=points)
