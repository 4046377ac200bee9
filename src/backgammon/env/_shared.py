"""What all the environments have in common: the observation's bounds, options and pictures."""

import dataclasses
from typing import Any

import numpy as np
from gymnasium import spaces

from backgammon import draw
from backgammon._base.errors import BackgammonError, IllegalActionError, quote
from backgammon._rules.cube import MAX_CUBE
from backgammon._rules.game import as_state
from backgammon._rules.player import Player
from backgammon._rules.state import GameState
from backgammon.batch._episodes import check_start
from backgammon.batch._pool import Pool

RENDER_MODES = ("human", "ansi", "svg")


def observation_box(match_length: int | None) -> spaces.Space[Any]:
    """The values that each column of an observation can have."""
    # The board (15 checkers on the bar give 7.5), the dice left, whose turn it is, the cube's
    # exponent, its two possible owners, a pending double; and the points needed, and Crawford.
    columns = [*[7.5] * 196, *[4] * 6, 1, MAX_CUBE.bit_length() - 1, 1, 1, 1]
    if match_length is not None:
        columns += [match_length, match_length, 1]
    highest = np.array(columns, np.float32)
    return spaces.Box(np.zeros_like(highest), highest)


def check_render_mode(render_mode: str | None) -> None:
    if render_mode not in (None, *RENDER_MODES):
        raise BackgammonError(
            f"render_mode must be None or one of {RENDER_MODES}, not {quote(render_mode)}"
        )


def start_from(options: dict[str, Any] | None, opening: GameState, *others: str) -> GameState:
    """The state that the options of `reset` ask for. The caller reads the `others`."""
    for key in options or ():
        # PettingZoo's `api_test` passes the key "options".
        if key not in ("state", "options", *others):
            known = " and ".join(map(repr, ("state", *others)))
            raise BackgammonError(f"reset has no option {quote(key)}; it takes {known}")
    given = options.get("state") if options else None
    if given is None:
        return opening
    state = as_state(given, 'options["state"]')
    check_start(state, opening.variant, opening.match_length)
    return state


def not_started() -> IllegalActionError:
    return IllegalActionError("there is no game yet: call reset() first")


def picture(pool: Pool, index: int, state: GameState, viewer: int, mode: str | None) -> str | None:
    """An episode's board with this turn's moves so far. The mode "human" prints it."""
    state = dataclasses.replace(state, position=pool.position(index))
    if mode == "svg":
        return draw.svg(state, viewer=Player(viewer))
    text = draw.text(state, viewer=Player(viewer))
    if dice := pool.dice_left(index):
        text += f"\nDice left: {' '.join(map(str, dice))}"
    if mode != "human":
        return text
    print(text, end="\n\n")
    return None
