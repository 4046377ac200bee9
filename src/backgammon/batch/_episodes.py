"""Many episodes of reinforcement learning at once: their actions, their starts and their steps."""

from collections.abc import Callable, Iterable
from typing import Any, Final, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from backgammon._base.checks import as_integer, at_least
from backgammon._base.errors import BackgammonError, IllegalActionError, InvalidDiceError, quote
from backgammon._board.arrays import RollsLike, Rows, contiguous, copied, integers, rolls_of
from backgammon._board.dice import check_die
from backgammon._board.row import BAR
from backgammon._rules.cube import MAX_CUBE
from backgammon._rules.game import Game, as_state
from backgammon._rules.state import GameState, opening_state
from backgammon._rules.state_core import as_length
from backgammon._rules.variant import BACKGAMMON, Variant, check_can_end
from backgammon.batch._games import count_of_games, frozen, streams_of
from backgammon.batch._loops import copy_rolls
from backgammon.batch._pool import Pool

PASS: Final = 150
"""The only action when no checker can move with the roll."""
NO_DOUBLE: Final = 151
"""Roll, where a double is allowed. Elsewhere the dice are rolled without an action."""
DOUBLE: Final = 152
"""Offer a double."""
TAKE: Final = 153
"""Take a double."""
DROP: Final = 154
"""Drop a double."""
BEAVER: Final = 155
"""Beaver a double, where the variant has beavers."""

ACTIONS: Final = BEAVER + 1

StatesLike = Iterable[GameState | Game] | GameState | Game

_NAMES = ("PASS", "NO_DOUBLE", "DOUBLE", "TAKE", "DROP", "BEAVER")
# An observation holds the points that a player needs as a float32, which is exact up to here.
_LONGEST_MATCH = 2**24
_FOR_MONEY = opening_state(BACKGAMMON, None)


class Episodes:
    """`n` games with the cube, or whole matches, that move in step one action at a time.

    The actions and observations are those of :mod:`backgammon.env`, but this class needs only
    numpy. An episode that ends starts again. The arrays are read-only, and no later call changes
    them.

    >>> from backgammon import batch
    >>> episodes = batch.Episodes(1000, seed=0)
    >>> episodes.observations.shape, episodes.masks.shape
    ((1000, 207), (1000, 156))
    >>> rewards, done = episodes.step(episodes.masks.argmax(axis=1))
    >>> bool(done.any())
    False

    ``episodes[indexes]`` gives new episodes that are exact copies, even in the middle of a turn. It
    takes integers, which may repeat, a ``bool`` for each episode, or a slice. A copy will roll the
    same dice as its original, so a search should pass its own dice to :meth:`step`.

    >>> episodes[[7, 7, 0]]
    <batch.Episodes: 3 episodes>

    :param starts: where the episodes start and restart: a state or a game for each, or one for all.
        The variant and the match lengths are taken from them.
    """

    # A state for each episode, or None for the opening.
    _starts: NDArray[np.object_] | None
    # The pool, which is never changed in place; the arrays made from it so far; and the caller's
    # rolls that wait for a cube decision.
    _now: tuple[Pool, dict[str, NDArray[Any]], Rows | None]

    def __init__(
        self,
        n: SupportsIndex,
        seed: SupportsIndex = 0,
        *,
        variant: Variant | None = None,
        match_length: int | None = None,
        starts: StatesLike | None = None,
    ) -> None:
        count = count_of_games(n)
        states = [] if starts is None else _checked(starts, count, variant, match_length)
        if states:
            variant = states[0].variant
            match_length = max(state.match_length or 0 for state in states) or None
        start = opening(BACKGAMMON if variant is None else variant, match_length)
        streams = streams_of(np.random.SeedSequence(at_least(0, seed, "seed")), 0, count)
        pool = Pool(start, count)
        pool.restart(streams)
        for index, state in enumerate(states):
            pool.begin(index, state)
        self._starts = np.fromiter(states, object) if states else None
        self._now = pool, {}, None

    @property
    def observations(self) -> NDArray[np.float32]:
        """Each episode as the player to act sees it: ``float32[n, 207]``, or 210 in a match."""
        return self._array("observations", lambda pool: pool.observations(pool.to_act().view("u1")))

    @property
    def masks(self) -> NDArray[np.int8]:
        """1 for each action that is allowed now: ``int8[n, 156]``. Each row has at least one."""
        return self._array("masks", Pool.masks)

    @property
    def to_act(self) -> NDArray[np.int8]:
        """Who acts next in each episode, 0 for White and 1 for Black: ``int8[n]``."""
        return self._array("to_act", Pool.to_act)

    @property
    def states(self) -> list[GameState]:
        """Each episode's game as a bot takes it, before this turn's checker moves."""
        pool = self._now[0]
        starts = [pool.opening] * pool.size if self._starts is None else self._starts
        return [pool.state(index, start) for index, start in enumerate(starts)]

    def step(
        self, actions: ArrayLike, dice: RollsLike | None = None
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Takes one action in each episode, and returns ``(rewards, done)``.

        A reward is for the player who acted, and is 0 unless the episode ended. It is the points
        won or lost in a game for money, and 1 or -1 for a match.

        >>> from backgammon import batch
        >>> episodes = batch.Episodes(2, starts=bg.GameState(bg.Position.start()))
        >>> rewards, done = episodes.step([151, 151], dice=[(6, 5), (2, 2)])  # no double
        >>> [state.dice for state in episodes.states]
        [Dice(6, 5), Dice(2, 2)]

        :param dice: the next roll of each episode, as ``[n, 2]``, or one roll for all. A roll is
            ignored if the same player still has dice to play, or if the episode ends. If a cube
            decision comes first, the roll is kept until after it, unless a later step gives
            another.
        :raises IllegalActionError: naming the first episode whose mask forbids its action. No
            episode moves.
        """
        pool, _, rolls = self._now
        if dice is not None:
            rolls = _rolls(dice, pool.size)
        elif rolls is not None:
            rolls = rolls.copy()
        pool, rewards, done = stepped(pool, actions, restart=self._starts is None, dice=rolls)
        if self._starts is not None:
            for index in np.flatnonzero(done).tolist():
                pool.begin(index, self._starts[index])
        self._now = pool, {}, rolls
        return rewards, done

    def __getitem__(self, indexes: ArrayLike | slice) -> Self:
        pool, _, rolls = self._now
        chosen, copies = _indexes(indexes, pool.size), object.__new__(type(self))
        vars(copies).update(
            vars(self),
            _now=(pool.select(chosen), {}, None if rolls is None else rolls.take(chosen, axis=0)),
            _starts=None if self._starts is None else self._starts.take(chosen),
        )
        return copies

    def __len__(self) -> int:
        return self._now[0].size

    def __repr__(self) -> str:
        return f"<batch.Episodes: {len(self)} episodes>"

    def __getstate__(self) -> dict[str, Any]:
        pool, _, rolls = self._now
        return {**vars(self), "_now": (pool, {}, rolls)}

    def _array(self, name: str, make: Callable[[Pool], NDArray[Any]]) -> NDArray[Any]:
        pool, arrays, _ = self._now
        if name not in arrays:
            arrays[name] = make(pool)
        return frozen(arrays[name])


def _indexes(given: ArrayLike | slice, size: int) -> NDArray[np.int64]:
    """What stands in ``episodes[...]``, as integers. The pool checks their range."""
    if isinstance(given, slice):
        return np.arange(*given.indices(size), dtype=np.int64)
    if isinstance(given, tuple):
        raise TypeError("episodes have one axis: put several indexes in a list")
    array = np.asanyarray(given)
    if array.dtype.kind == "O" and not array.ndim and not isinstance(given, int):
        raise BackgammonError(f"indexes are integers, bools or a slice, not {quote(given)}")
    if array.dtype.kind == "b":
        is_wanted = integers(array.view(np.uint8), "indexes", (), BackgammonError)
        if len(is_wanted) != size:
            raise IndexError(f"there are {size} episodes but {len(is_wanted)} bools")
        return is_wanted.nonzero()[0].astype(np.int64, copy=False)
    numbers = integers(array, "indexes", (), BackgammonError, or_one=True)
    if numbers.dtype.kind == "u" and numbers.size and numbers.max() >= size:  # It may wrap round.
        raise IndexError(f"there is no episode {numbers.max()} among {size}")
    return numbers.astype(np.int64)


def _rolls(dice: RollsLike, size: int) -> Rows:
    """A checked copy, with a roll for each of `size` episodes."""
    given = rolls_of(dice)
    if len(given) not in (1, size):
        raise InvalidDiceError(f"there are {size} episodes but {len(given)} rolls of dice")
    rolls = np.empty(given.shape, np.int8)
    if (row := copy_rolls(contiguous(given, np.int64), rolls)) >= 0:
        raise InvalidDiceError(
            f"row {row} of dice: a die is from 1 to 6, but the roll is {given[row].tolist()}"
        )
    return rolls if len(rolls) == size else rolls.repeat(size, axis=0)


def observe(states: StatesLike) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    """``(observations, masks)`` of any states or games, as :class:`Episodes` gives them.

    If any state is from a match there are 210 columns, and a game for money has zeros in the last
    three. If the dice must be rolled next, the mask allows only ``NO_DOUBLE``. If the game is over,
    it allows nothing. An offer to resign is not shown.

    >>> from backgammon import batch
    >>> observations, masks = batch.observe([bg.GameState(bg.Position.start(), dice=(6, 5))])
    >>> observations[0, 196:202].tolist(), int(masks.sum())
    ([0.0, 0.0, 0.0, 0.0, 1.0, 1.0], 5)
    """
    pool = holding(as_states(states, "states"))
    return pool.observe(list(range(pool.size)))


def holding(states: list[GameState]) -> Pool:
    """A pool in which each of these states can be played for one turn."""
    widest = next((state for state in states if state.match_length), _FOR_MONEY)
    return Pool.holding(states, widest)


def as_states(given: StatesLike, name: str) -> list[GameState]:
    """One state or game, or several, as a list of states."""
    if isinstance(given, GameState | Game):
        given = [given]
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"{name} must be a list of GameState, not {type(given).__name__}")
    each = f"each of the {name}"
    return [as_state(state, each) for state in given]


def _checked(
    starts: StatesLike, count: int, variant: Variant | None, length: int | None
) -> list[GameState]:
    """A start for each of `count` episodes."""
    states = as_states(starts, "starts")
    if len(states) not in (1, count):
        raise BackgammonError(f"there are {count} episodes but {len(states)} starts")
    for index, state in enumerate(states):
        try:
            if (state.match_length is None) != (states[0].match_length is None):
                raise BackgammonError("episodes are all for money, or all matches")
            rules = states[0].variant if variant is None else variant
            check_start(state, rules, state.match_length if length is None else length)
        except BackgammonError as error:
            raise type(error)(f"start {index}: {error}") from None
    return states * count if len(states) == 1 else states


def opening(variant: Variant, match_length: int | None) -> GameState:
    """The state before the roll-off of a game for money, or of a match."""
    length = as_length(match_length)
    if length is not None and length > _LONGEST_MATCH:
        raise BackgammonError(
            f"match_length must be at most {_LONGEST_MATCH:,}, not {quote(length)}"
        )
    state = opening_state(variant, None, match_length=length)
    if variant.raccoons:
        raise BackgammonError("an episode has no action for a raccoon: use raccoons=False")
    if min(1 << variant.automatic_doubles, variant.cube_limit or MAX_CUBE + 1) > MAX_CUBE:
        raise BackgammonError(f"the cube of an episode goes up to {MAX_CUBE}")
    check_can_end(state.position)
    return state


def check_start(state: GameState, variant: Variant, match_length: int | None) -> None:
    """Refuse a user's state as the start of an episode with these rules."""
    for name, wanted in ("variant", variant), ("match_length", match_length):
        if (given := getattr(state, name)) != wanted:
            raise BackgammonError(
                f"the state has {name}={quote(given)}, but the environment has {quote(wanted)}"
            )
    if state.is_over:
        raise BackgammonError("an episode cannot start from a game that is over")
    if state.resignation:
        raise BackgammonError("an episode has no resignations, so it cannot start with one pending")
    if state.cube.value * (2 if state.double_pending else 1) > MAX_CUBE:
        raise BackgammonError(f"the cube of an episode goes up to {MAX_CUBE}")
    check_can_end(state.position)


def move_action(source: int, die: int) -> int:
    """The action that moves a checker from a point, or from ``BAR``, by one die.

    >>> from backgammon.env import move_action
    >>> move_action(1, 1), move_action(13, 5), move_action(bg.BAR, 6)
    (0, 76, 149)
    """
    source = as_integer(source, "a point")
    if not 1 <= source <= BAR:
        raise BackgammonError(f"a move starts from 1 to 24 or BAR (25), not {quote(source)}")
    return 6 * (source - 1) + check_die(die) - 1


def refusal(who: str, action: int | None, pool: Pool, index: int = 0) -> IllegalActionError:
    """The error for an action that the mask of this episode forbids."""
    _, mask = pool.observation(index, pool.player(index))
    allowed = ", ".join(map(_describe, np.flatnonzero(mask).tolist()))
    return IllegalActionError(
        f"{who} may not take action {_describe(action)}; the mask allows {allowed}"
    )


def stepped(
    pool: Pool,
    actions: ArrayLike,
    *,
    restart: bool,
    resting: NDArray[np.bool_] | None = None,
    dice: Rows | None = None,
) -> tuple[Pool, NDArray[np.float32], NDArray[np.bool_]]:
    """A new pool after one action in each episode, the rewards, and which episodes ended."""
    given: NDArray[Any] = integers(actions, "actions", (), BackgammonError)
    if len(given) != pool.size:
        raise BackgammonError(f"there are {pool.size} episodes but {len(given)} actions")
    after = pool.copy()
    refused, rewards, done = after.step(copied(given, np.int64), restart, resting, dice)
    if refused >= 0:
        raise refusal(f"episode {refused}", int(given[refused]), pool, refused)
    return after, rewards, done


def _describe(action: int | None) -> str:
    if action is None or not 0 <= action < ACTIONS:
        return quote(action)
    if action >= PASS:
        return f"{action} ({_NAMES[action - PASS]})"
    source, die = action // 6 + 1, action % 6 + 1
    return f"{action} (a {die} from {'the bar' if source == BAR else source})"
