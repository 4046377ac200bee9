"""``moves`` and ``show``: the commands that take one position."""

import dataclasses
import re
from argparse import Namespace

from backgammon._dice import Dice
from backgammon._errors import BackgammonError, FormatError
from backgammon._player import Player
from backgammon._position import Play
from backgammon._state import GameState, Phase
from backgammon._variant import Variant
from backgammon.cli._console import OK
from backgammon.cli._files import write_output
from backgammon.formats._any_id import read_id

POINT = re.compile(r"(?<![(\d])\d+")
"""A point's number in notation, and not a count of checkers."""
_SHORTEST_ID = 12


def moves(arguments: Namespace) -> int:
    state = read_state(arguments)
    if state.dice is None and not state.is_over:
        raise BackgammonError("this ID holds no dice: add a roll, such as 3-1")
    plays = in_reading_order(state)
    if arguments.svg is not None:
        from backgammon.draw import _svg, svg

        write_output(arguments.svg, _svg.sheet([svg(state, play) for play in plays]))
    else:
        width = max(len(str(play)) for play in plays)
        for play in plays:
            print(f"{play!s:{width}}  {play.after.id}" if arguments.ids else play)
    return OK


def show(arguments: Namespace) -> int:
    from backgammon import draw
    from backgammon.formats import gnubg, xgid

    state = read_state(arguments)
    if arguments.play is not None and state.dice is None:
        raise BackgammonError("--play needs dice, and this ID holds none: add a roll, such as 3-1")
    viewer = arguments.viewer and Player[arguments.viewer.upper()]
    if arguments.svg is not None:
        write_output(arguments.svg, draw.svg(state, arguments.play, viewer))
        return OK
    print(draw.text(state, arguments.play, viewer), end="\n\n")
    for kind in (gnubg, xgid):
        try:
            print(kind.dumps(state))
        except FormatError as error:
            print(f"({error})")
    return OK


def read_state(arguments: Namespace) -> GameState:
    """The state that an ID and a roll give. The shell may have split the ID at its spaces."""
    words, roll = [arguments.id, *arguments.rest], None
    if len(words) > 2 and all(len(word) == 1 for word in words[-2:]):
        words[-2:] = ["-".join(words[-2:])]
    if len(words) > 1 and len(words[-1]) < _SHORTEST_ID:
        roll = words.pop()
    text = " ".join(words)
    variant = Variant.from_name(arguments.variant)
    if text.lower() == "start":
        state = GameState(variant.start, variant=variant)
    else:
        state = read_id(text, variant=variant)
    if roll is None:
        return state
    if state.phase is Phase.DOUBLE:
        raise BackgammonError("nobody can roll here: this ID holds a double that awaits its answer")
    return dataclasses.replace(state, dice=Dice.parse(roll), is_opening=False, needs_roll_off=False)


def in_reading_order(state: GameState) -> list[Play]:
    """The legal plays from the rearmost checker forwards, where people look for them."""
    if state.is_over:
        raise BackgammonError("the game is over in this position, so there are no plays")

    def points(play: Play) -> list[int]:
        notation = str(play).replace("bar", "25").replace("off", "0")
        return [-int(point) for point in POINT.findall(notation)]

    return sorted(state.legal_plays(), key=points)
