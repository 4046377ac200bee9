"""GNU Backgammon as an opponent."""

import contextlib
import dataclasses
import os
import shutil
import socket
from collections.abc import Sequence

import numpy as np

from backgammon._analysis.probabilities import exclusive
from backgammon._analysis.stakes import Stakes
from backgammon._base.checks import as_integer
from backgammon._base.errors import BackgammonError, IllegalActionError, quote
from backgammon._base.processes import Countdown, as_seconds
from backgammon._board.position import Play
from backgammon._rules.cube import Cube
from backgammon._rules.game import Game, as_state
from backgammon._rules.state import GameState, Phase
from backgammon._rules.variant import Variant
from backgammon.bots._bot import Bot, plays_to_choose_from
from backgammon.bots._program import LONGEST_LINE, Program
from backgammon.bots._runner import CANNOT_PLAY, BotError
from backgammon.formats import fibs

_MAX_PLIES = 7
_LONGEST_MATCH = 64
# GNU Backgammon has no limit on the cube. A limit this high changes no decision.
_HARMLESS_LIMIT = 1024
# GNU Backgammon's move filter: up to this many plays, within this equity of the best, are searched
# more deeply.
_RIVALS, _CLOSE = 8, 0.16
# Its figures have six decimals.
_EQUAL = 2.5e-6
# The program echoes a command that it does not know. It reaches this one only if it could not
# listen on the socket.
_NOT_LISTENING = "not-listening"


class GnubgBot(Bot):
    """Plays and handles the cube as the real GNU Backgammon program advises.

    In a variant without a cube, such as tavla, plays are ranked by the program's probabilities and
    scored by that variant's rules. Rules that the program does not support are refused.

    The program starts when first needed. It ends at :meth:`close`, at the end of a ``with`` block
    or a :func:`duel`, and when the bot or Python goes away. Each copy of the bot has its own.
    It is asked through its external socket, on the loopback address.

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

    keeps = "nothing"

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
        self._timeout = as_seconds(timeout, "timeout")
        # Kept as given: a copy on another machine looks the program up there.
        self._program = None if program is None else os.fspath(program)
        # A process for each kind of game: with a cube or without, and for money or a match. The
        # cube's setting cannot be changed once the socket is open, and the program's cache takes
        # a money game for double match point.
        self._running: dict[tuple[bool, bool], _External] = {}
        find_program(self._program)  # Last, for `maybe_missing`.

    def check_rules(self, variant: Variant) -> None:
        """Refuses fewer than 15 checkers, and a cube with a limit or without backgammons."""
        _check(GameState(variant.start, variant=variant))

    def choose(self, state: GameState | Game) -> Play:
        """The play that GNU Backgammon values most."""
        state = as_state(state)
        plays = plays_to_choose_from(state)
        _check(state)
        if len(plays) == 1:
            return plays[0]
        if not state.variant.cube and (state.match_length or not state.variant.backgammons):
            # It would count backgammons, and judge a match score as if there were a cube.
            return self._best_by_chances(state, plays)
        notation = self._ask(state, _board(state))
        try:
            return state.position.parse_play(notation, plays[0].dice)
        except BackgammonError as error:
            raise BotError(
                f"GNU Backgammon advised {quote(notation)}, which cannot be played: {error}",
                state=state,
            ) from error

    def doubles(self, state: GameState | Game) -> bool:
        """Whether GNU Backgammon would double. False where a double is not allowed."""
        state = as_state(state)
        _check(state)
        if not state.can_double or (state := _within_its_limits(state)).cube_is_dead:
            return False
        if self._word(state, _board(state), "roll", "double") == "double":
            return True
        if state.match_length is None:
            return False
        # The program also says "roll" when a double is just as good, since it expects to double
        # next turn. After the Crawford game it would say so on every turn. So double on a tie, as
        # its own player does.
        taken = dataclasses.replace(state, cube=Cube(2 * state.cube.value, state.turn.opponent))
        rolling, doubled = (self._evaluate(s, self._plies, "cubeful")[5] for s in (state, taken))
        return abs(rolling - doubled) < _EQUAL and self.takes(state)

    def takes(self, state: GameState | Game) -> bool:
        """Whether GNU Backgammon would take a double by the player whose turn it is."""
        state = as_state(state)
        if state.phase is not Phase.DOUBLE and not state.can_double:
            raise IllegalActionError("there is no double to take: none is pending or allowed")
        _check(state)
        if _within_its_limits(state).cube_is_dead:
            return True
        return self._word(state, _board(state, doubled=True), "take", "beaver", "drop") != "drop"

    def close(self) -> None:
        """Ends the program. It starts again if the bot is used again."""
        while self._running:
            self._running.popitem()[1].stop()

    def _best_by_chances(self, state: GameState, plays: Sequence[Play]) -> Play:
        stakes = Stakes.of(state)

        def loss(play: Play, plies: int) -> float:
            if play.after.is_over:
                return -4.0
            chances = self._evaluate(GameState(play.after), plies, "cubeless", state)[:5]
            return float(exclusive(np.array(chances)) @ stakes.turned.payoffs) / stakes.unit

        losses = {play: loss(play, 0) for play in plays}
        best, *others = sorted(plays, key=losses.__getitem__)[:_RIVALS]
        rivals = [play for play in others if losses[play] < losses[best] + _CLOSE]
        if not (self._plies and rivals):
            return best
        return min([best, *rivals], key=lambda play: loss(play, self._plies))

    def _evaluate(
        self, board: GameState, plies: int, kind: str, state: GameState | None = None
    ) -> list[float]:
        """Five chances and the value, for the player on roll."""
        question = f"evaluation fibsboard {_board(board)} plies {plies} prune {kind}"
        answer = self._ask(state or board, question)
        try:
            figures = [float(word) for word in answer.split()]
        except ValueError:
            figures = []
        if len(figures) != 6:
            raise BotError(f"GNU Backgammon gave {quote(answer)} for chances", state=state or board)
        return figures

    def _word(self, state: GameState, question: str, *expected: str) -> str:
        if (answer := self._ask(state, question)) not in expected:
            raise BotError(f"GNU Backgammon gave {quote(answer)} for a cube action", state=state)
        return answer

    def _ask(self, state: GameState, question: str) -> str:
        cube, switch = state.variant.cube, ("off", "on")
        kind = cube, state.match_length is None
        try:
            if kind not in self._running or not self._running[kind].is_usable:
                self._running[kind] = _External(
                    find_program(self._program),
                    self._timeout,
                    f"set evaluation chequerplay evaluation cubeful {switch[cube]}",
                    f"set evaluation chequerplay evaluation plies {self._plies}",
                    f"set evaluation cubedecision evaluation plies {self._plies}",
                )
            return self._running[kind].ask(f"{question} jacobyrule {switch[state.variant.jacoby]}")
        except BotError as error:
            error.state = state
            raise

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_running": {}}

    def __repr__(self) -> str:
        return f"{type(self).__name__}(plies={self._plies})"


def maybe_missing(plies: int) -> GnubgBot:
    """A bot that looks for the program only when it is asked, as a store may have all its games."""
    bot = GnubgBot.__new__(GnubgBot)
    with contextlib.suppress(BotError):
        GnubgBot.__init__(bot, plies)
    return bot


class _External(Program):
    """The program, answering on a socket."""

    def __init__(self, path: str, timeout: float, *settings: str) -> None:
        # The answers are read in English, with a decimal point.
        english = dict.fromkeys(("LC_ALL", "LANG", "LANGUAGE"), "C")
        command = [path, "--tty", "--quiet", "--no-rc"]
        super().__init__("GNU Backgammon", command, timeout, **english)
        with self.exchange(is_set_up=True):
            self.send("set threads 1", "set beavers 0", *settings)
            address = self._listen()
            try:
                self._socket = socket.create_connection(address, timeout)
            except OSError as error:
                raise self.error(f"could not be reached: {error}") from error

    def _listen(self) -> tuple[str, int]:
        # Another program may take the port before this one does.
        for _ in range(3):
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", 0))
                host, port = probe.getsockname()
            self.send(f"external {host}:{port}", _NOT_LISTENING)
            for line in self.lines():
                if line.startswith("Waiting for a connection"):
                    return host, port
                if _NOT_LISTENING in line:
                    break
        raise self.error("opens no external socket")

    def ask(self, question: str) -> str:
        answer, countdown = b"", Countdown(self.timeout)
        with self.exchange():
            try:
                self._socket.sendall(f"{question}\n".encode())
                while not answer.endswith(b"\n") and len(answer) < LONGEST_LINE:
                    if not (more := countdown.wait(self._read)):
                        raise self.death()
                    answer += more
            except ConnectionError:
                raise self.death() from None
        return answer.decode(errors="replace").strip()

    def _read(self, seconds: float) -> bytes:
        self._socket.settimeout(seconds)
        return self._socket.recv(LONGEST_LINE)

    def __del__(self) -> None:
        if hasattr(self, "_socket"):
            self._socket.close()


def find_program(program: str | None) -> str:
    """The path of the program named, or of GNU Backgammon where it is usually installed."""
    # Windows has a console build with its own name. Debian's games are not on root's PATH.
    usual = ("gnubg-cli", "gnubg", "/usr/games/gnubg")
    for name in usual if program is None else (program,):
        if path := shutil.which(name):
            return os.path.abspath(path)
    missing = "gnubg is not on PATH" if program is None else f"{quote(program, 200)} is no program"
    raise BotError(
        f"GNU Backgammon was not found: {missing}. Install it (on Debian, apt install gnubg) "
        "or give its path as program=",
        code=CANNOT_PLAY,
    )


def _check(state: GameState) -> None:
    variant = state.variant
    if state.position.checkers != (15, 15):
        rules = "games with fewer than 15 checkers a side, such as Hypergammon"
    elif variant.cube and not variant.backgammons:
        rules = "games with a cube but no backgammons"
    elif variant.cube and (variant.cube_limit or _HARMLESS_LIMIT) < _HARMLESS_LIMIT:
        rules = f"games with a cube_limit below {_HARMLESS_LIMIT:,}"
    elif variant.cube and not variant.crawford and (state.match_length or 0) > 1:
        rules = "matches without the Crawford rule"
    else:
        return
    raise BotError(f"GnubgBot cannot play {rules}: it would value another game", code=CANNOT_PLAY)


def _board(state: GameState, *, doubled: bool = False) -> str:
    """The program reads the two scores of a roll or a play in the other order than FIBS."""
    state = _within_its_limits(state)
    if doubled:
        return fibs.dumps(dataclasses.replace(state, double_pending=True))
    fields = fibs.dumps(state).split(":")
    fields[4], fields[5] = fields[5], fields[4]
    return ":".join(fields)


def _within_its_limits(state: GameState) -> GameState:
    """The same decision, before any pending double, in numbers that the program accepts."""
    length, score = state.match_length, (0, 0)
    is_plain = not (state.double_pending or state.resignation)
    if is_plain and max(length or 0, state.cube.value, *state.score) <= _LONGEST_MATCH:
        return state
    if length is not None:
        white_needs, black_needs = (min(length - points, _LONGEST_MATCH) for points in state.score)
        length = min(length, _LONGEST_MATCH)
        score = length - white_needs, length - black_needs
    # For money only the cube's owner matters. In a match, a cube of the longest length already
    # decides it.
    value = min(state.cube.value, 2 if length is None else _LONGEST_MATCH)
    owner = state.cube.owner
    if state.double_pending and owner is not None:
        owner = state.turn  # To answer a raccoon is to answer a redouble: the taker has the cube.
    return dataclasses.replace(
        state,
        cube=Cube(value, owner),
        score=score,
        match_length=length,
        double_pending=False,
        resignation=None,
    )
