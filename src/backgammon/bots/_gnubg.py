"""GNU Backgammon as an opponent."""

import dataclasses
import os
import re
import threading
from typing import Any

import numpy as np

from backgammon._analysis.probabilities import exclusive
from backgammon._analysis.stakes import Stakes
from backgammon._base.checks import as_integer, check_type
from backgammon._base.errors import BackgammonError, IllegalActionError, quote
from backgammon._board.position import Play
from backgammon._rules.cube import Cube
from backgammon._rules.state import GameState, Phase
from backgammon.bots._bot import Bot, plays_to_choose_from
from backgammon.bots._gnubg_process import GnubgProcess, find_program, tail
from backgammon.bots._runner import BotError
from backgammon.formats import gnubg

_MAX_PLIES = 7
_LONGEST_MATCH = 64
_PLAYS_TO_COMPARE = 20

_SETTINGS = (
    # It is only ever asked for hints, and must not play on by itself.
    "set player 0 human",
    "set player 1 human",
    "set automatic game off",
    "set automatic roll off",
    "set automatic move off",
    "set automatic bearoff off",
    "set confirm new off",
    "set threads 1",
    "set beavers 0",
    "set output rawboard on",
    "set output mwc off",
    "set output digits 6",
    "set output winpc off",
)
# A play's depth, its notation and, on the next line, its chances.
_PLAY = re.compile(r"^ *\d+\. Cube(?:ful|less) (\d)-ply +(\S.*?) *Eq\.:.*\n(.*)", re.MULTILINE)
_CHANCE = re.compile(r"\d\.\d+")
_CUBE_ACTION = re.compile(r"^Proper cube action: (\w+)", re.MULTILINE)
_AFTER_TAKE = re.compile(r"^\d\. Double, take +([-+]\d+\.\d+)", re.MULTILINE)
_AFTER_DROP = re.compile(r"^\d\. Double, pass +([-+]\d+\.\d+)", re.MULTILINE)


class GnubgBot(Bot):
    """Plays and handles the cube as the real GNU Backgammon program advises.

    Without a cube, as in tavla, its best plays are ranked again by its own chances, at the stakes
    of those rules. Rules that it cannot be told are refused.

    The program starts when first needed. It ends at :meth:`close`, at the end of a ``with`` block
    or a :func:`duel`, and when the bot or Python goes away. Each copy of the bot has its own.

    :param plies: how far it looks ahead, from 0 to 7. It calls 0 "expert" and 2 "world class".
    :param program: the name or path of the program; by default ``gnubg``, on the PATH or in
        ``/usr/games``.
    :param timeout: the seconds to wait for one answer.
    :raises BotError: if the program is missing, and later if it dies or hangs.

    >>> from backgammon import bots
    >>> bots.GnubgBot(program="no-such-gnubg")
    Traceback (most recent call last):
    backgammon.bots.BotError: GNU Backgammon was not found: 'no-such-gnubg' is no program...
    """

    def __init__(
        self,
        plies: int = 2,
        *,
        program: str | os.PathLike[str] | None = None,
        timeout: float = 60.0,
    ) -> None:
        self._plies = as_integer(plies, "plies")
        if not 0 <= self._plies <= _MAX_PLIES:
            raise BackgammonError(f"plies must be from 0 to {_MAX_PLIES}, not {quote(plies)}")
        if not 0 < timeout <= threading.TIMEOUT_MAX:
            raise BackgammonError(
                f"timeout must be a positive, finite number of seconds, not {quote(timeout)}"
            )
        self._timeout = float(timeout)
        # Kept as given: a copy on another machine looks the program up there.
        self._program = None if program is None else os.fspath(program)
        find_program(self._program)
        self._process: GnubgProcess | None = None

    def choose(self, state: GameState) -> Play:
        """The play that GNU Backgammon values most."""
        plays = plays_to_choose_from(state)
        _check_rules(state)
        if len(plays) == 1:
            return plays[0]
        (listed,) = self._hint(state, _PLAY)
        depth, notation, _ = listed[0]
        if not state.variant.cube:
            # It would count backgammons, and judge a match score as if there were a cube.
            rivals = [play for play in listed if play[0] == depth]
            notation = max(rivals, key=lambda play: _value(state, play[2]))[1]
        try:
            return state.position.parse_play(notation, plays[0].dice)
        except BackgammonError as error:
            raise BotError(
                f"GNU Backgammon advised {quote(notation)}, which cannot be played: {error}",
                state=state,
            ) from error

    def doubles(self, state: GameState) -> bool:
        """Whether GNU Backgammon would double. False where a double is not allowed."""
        check_type("state", state, GameState)
        _check_rules(state)
        if not state.can_double or _within_its_limits(state).cube_is_dead:
            return False
        (actions,) = self._hint(state, _CUBE_ACTION)
        return actions[0] in ("Double", "Redouble", "Optional")

    def takes(self, state: GameState) -> bool:
        """Whether GNU Backgammon would take a double by the player whose turn it is."""
        check_type("state", state, GameState)
        if state.phase is not Phase.DOUBLE and not state.can_double:
            raise IllegalActionError("there is no double to take: none is pending or allowed")
        _check_rules(state)
        if _within_its_limits(state).cube_is_dead:
            return True
        after_take, after_drop = self._hint(state, _AFTER_TAKE, _AFTER_DROP)
        return float(after_take[0]) <= float(after_drop[0])

    def close(self) -> None:
        """Ends the program. It starts again if the bot is used again."""
        if self._process is not None:
            self._process.stop()
            self._process = None

    def _hint(self, state: GameState, *patterns: re.Pattern[str]) -> list[list[Any]]:
        """All that each pattern finds in the program's hint for this state."""
        position_id, match_id = gnubg.dumps(_within_its_limits(state)).split(":")
        cubeful = "on" if state.variant.cube else "off"
        commands = [
            f"set evaluation chequerplay evaluation cubeful {cubeful}",
            f"set matchid {match_id}",
            f"set board {position_id}",
            f"hint {1 if state.variant.cube else _PLAYS_TO_COMPARE}",
        ]
        try:
            answer = self._running().ask(commands)
            found = [pattern.findall(answer) for pattern in patterns]
            if not all(found):
                self.close()
                raise BotError(
                    f"GNU Backgammon gave no hint for {position_id}:{match_id}{tail(answer)}"
                )
        except BotError as error:
            error.state = state
            raise
        return found

    def _running(self) -> GnubgProcess:
        if self._process is None or not self._process.is_usable:
            self._process = GnubgProcess(find_program(self._program), self._timeout)
            depths = [
                f"set evaluation {decision} evaluation plies {self._plies}"
                for decision in ("chequerplay", "cubedecision")
            ]
            self._process.ask([*_SETTINGS, *depths])
        return self._process

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_process": None}

    def __repr__(self) -> str:
        return f"{type(self).__name__}(plies={self._plies})"


def _check_rules(state: GameState) -> None:
    if state.position.checkers != (15, 15):
        rules = "games with fewer than 15 checkers a side, such as Hypergammon"
    elif state.variant.cube and not state.variant.backgammons:
        rules = "games with a cube but no backgammons"
    else:
        return
    raise BotError(f"GnubgBot cannot play {rules}: it would value another game", state=state)


def _value(state: GameState, line: str) -> float:
    """What the chances on this line are worth. The program also gives the chance of a loss."""
    chances = [float(figure) for figure in _CHANCE.findall(line)]
    if len(chances) != 6:
        raise BotError(f"GNU Backgammon gave no chances for a play{tail(line)}", state=state)
    return float(exclusive(np.delete(chances, 3)) @ Stakes.of(state).payoffs)


def _within_its_limits(state: GameState) -> GameState:
    """The same decision, before any pending double, in numbers that the program accepts."""
    length, score = state.match_length, (0, 0)
    if length is not None:
        white_needs, black_needs = (min(length - points, _LONGEST_MATCH) for points in state.score)
        length = min(length, _LONGEST_MATCH)
        score = length - white_needs, length - black_needs
    # For money only the cube's owner matters, and no match outlasts a cube of its length.
    value = min(state.cube.value, 2 if length is None else _LONGEST_MATCH)
    return dataclasses.replace(
        state,
        cube=Cube(value, state.cube.owner),
        score=score,
        match_length=length,
        double_pending=False,
        resignation=None,
    )
