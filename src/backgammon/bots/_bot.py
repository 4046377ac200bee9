"""What every bot is."""

import abc
import contextlib
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any, Self

from backgammon._base.checks import at_least, check_type
from backgammon._base.errors import BackgammonError, IllegalActionError, quote, repr_of, warn
from backgammon._board.position import Play, Plays
from backgammon._board.row import sides
from backgammon._board.win import Win
from backgammon._rules.action import Action
from backgammon._rules.game import Game, as_state, make
from backgammon._rules.refusals import offer_to_answer
from backgammon._rules.scoring import counted_win
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant
from backgammon.batch._pool import Pool
from backgammon.bots._runner import BotError, Seat, raised_in
from backgammon.bots._traits import Declared, Keeps, Traits, Undeclared

# The ids of the bots whose batch method is answering for a single one, which it may call in turn.
_IN_BATCH = ContextVar[tuple[int, ...]]("in_batch", default=())


class Bot(abc.ABC):
    """A program that plays. Subclass it and write :meth:`choose`.

    A bot sees only a :class:`~backgammon.GameState`, never the source of the dice.

    >>> from backgammon import bots
    >>> class Hitter(bots.Bot):
    ...     def choose(self, state):
    ...         return max(state.legal_plays(), key=lambda play: play.after.pips[0])
    >>> position = bg.Position.from_points({13: 2, 6: 13}, {16: 1, 6: 14})
    >>> play = Hitter().choose(bg.GameState(position, dice=bg.Dice(4, 2)))
    >>> any(move.hit for move in play.moves)
    True
    """

    keeps: Keeps = Undeclared()  # type: ignore[assignment]
    """What the bot remembers during a game.

    With ``"game"``, the default, it may remember anything, so it plays its games one at a time.
    With ``"seed"`` it keeps only the attributes that :meth:`reset` assigns, so each game gets a
    ``copy.copy`` of it. :meth:`reset` must then make a new random generator, and not reseed one
    that the copies share. With ``"nothing"`` it can be shared, and asked about many games at once.
    A subclass that overrides one of the bot's methods must declare this again.
    """
    games_at_once: int = Undeclared()  # type: ignore[assignment]
    """How many games to pass to one call of :meth:`choose_many`: by default 512."""
    ever_doubles: bool = Undeclared()  # type: ignore[assignment]
    """Whether to ask the bot about doubling. By default, true if it overrides :meth:`doubles`."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if isinstance(keeps := vars(cls).get("keeps"), str):
            cls.keeps = Declared(keeps)  # type: ignore[assignment]

    @abc.abstractmethod
    def choose(self, state: GameState) -> Play:
        """One of ``state.legal_plays()``. The dice have been rolled."""

    def doubles(self, state: GameState) -> bool:
        """Whether to double before rolling; not asked about a dead cube. By default, never.

        If a bot has only :meth:`doubles_many`, that answers. The same goes for :meth:`takes`.
        """
        return _from_batch(self, "doubles", state, default=False)

    def takes(self, state: GameState) -> bool:
        """Whether to take a double. By default, always.

        It is still the doubler's turn, so ``state.position`` is the doubler's view;
        ``state.position_for(state.to_act)`` is this bot's.
        """
        return _from_batch(self, "takes", state, default=True)

    def choose_many(self, states: Sequence[GameState]) -> Sequence[Play]:
        """A play for each of these states, which are of different games. By default, a loop.

        Override it if a batch is faster, as with a network. It must agree with :meth:`choose`. A
        bot that overrides it and has no :meth:`reset` counts as one that :attr:`keeps` nothing.

        >>> from backgammon import bots
        >>> states = [bg.GameState(bg.Position.start(), dice=dice) for dice in bg.Dice.all()]
        >>> len(bots.RandomBot().choose_many(states))
        21
        """
        return [self.choose(state) for state in states]

    def doubles_many(self, states: Sequence[GameState]) -> Sequence[bool]:
        """:meth:`doubles` for each of these states. By default, a loop."""
        return [self.doubles(state) for state in states]

    def takes_many(self, states: Sequence[GameState]) -> Sequence[bool]:
        """:meth:`takes` for each of these states. By default, a loop."""
        return [self.takes(state) for state in states]

    def accepts(self, state: GameState) -> bool:
        """Whether to accept the resignation in ``state.resignation``.

        By default it accepts, unless only a single game is offered and a gammon is likely and would
        count. Likely means that the bot needs fewer pips to finish than the opponent needs to bring
        every checker home.
        """
        state = as_state(state)
        offer = offer_to_answer(state)
        winner = offer.player.opponent
        points = state.score[winner] + offer.win * state.cube.value
        if state.match_length is not None and points >= state.match_length:
            return True
        position = state.position_for(winner)
        theirs = sides(bytes(position))[1]
        way_home = sum(count * max(point - 6, 0) for point, count in enumerate(theirs))
        expected = Win.GAMMON if not theirs[0] and position.pips[0] < way_home else Win.SINGLE
        return offer.win >= counted_win(expected, state.cube, state.variant)

    def act(self, game: Game) -> Action:
        """Take the one action that is due, for ``game.to_act``, and return which it was.

        :raises BotError: if the bot raises or gives an illegal answer. The game stays as it was.

        >>> from backgammon import bots
        >>> game, bot = bg.Game(first=bg.Player.BLACK), bots.RandomBot()
        >>> while game.to_act is bg.Player.BLACK:
        ...     bot.act(game)
        Action.ROLL
        Action.PLAY
        """
        check_type("game", game, Game)
        move = Seat(Traits(self), "in act()").ask(game.state)
        make(game, move)  # A game that has ended refuses to roll, and says why.
        return move if isinstance(move, Action) else Action.PLAY

    def check_rules(self, variant: Variant) -> None:  # noqa: B027
        """Called before each game of a duel. Raise here if the bot cannot play by these rules."""

    def reset(self, seed: int) -> None:  # noqa: B027
        """Called before each game, with a seed below ``2**32`` for a bot that uses randomness."""

    def close(self) -> None:  # noqa: B027
        """Frees what the bot holds, such as a process. The bot may be used again afterwards.

        A duel, a league, the benchmark and a ``with`` block call it once, at their end. So does an
        environment's ``close``. Where only copies of the bot play, it is the
        :ref:`copies that are closed <closing-a-bot>`.
        """

    def _act_in(self, pool: Pool, indexes: list[int], seats: Sequence[Any]) -> list[int]:
        """A fast path for an environment's opponent, which decides directly on the pool's arrays.

        In each episode that it handles, it takes at least one action, just as the bot's other
        methods would. It returns the episodes that it did not handle. ``seats[index].seed`` is the
        seed of an episode's game, and ``seats[index].bot`` is the bot that was reset with it.
        """
        return indexes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def _from_batch(bot: Bot, method: str, state: GameState, *, default: bool) -> bool:
    """The answer of the method's batch form, if the bot has written that one."""
    if id(bot) in (asked := _IN_BATCH.get()) or not (many := Traits(bot).many.get(method)):
        return default
    token = _IN_BATCH.set((*asked, id(bot)))
    try:
        (answer,) = getattr(bot, many)([state])
    finally:
        _IN_BATCH.reset(token)
    return bool(answer)


def check_bot(bot: object, name: str | None = None) -> None:
    if isinstance(bot, type) and issubclass(bot, Bot):
        raise TypeError(f"expected a bot, not its class: write {bot.__name__}()")
    if not isinstance(bot, Bot):
        raise TypeError(f"expected an instance of bots.Bot, not {quote(bot)}")
    who = type(bot).__name__ if name is None else f"the bot {quote(name)}"
    if bot.keeps not in ("nothing", "seed", "game"):
        raise BackgammonError(
            f'in {who}, keeps is "nothing", "seed" or "game", not {quote(bot.keeps)}'
        )
    at_least(1, bot.games_at_once, f"in {who}, games_at_once")


def closing(*bots: Bot, is_timed: bool = False) -> contextlib.ExitStack:
    """Closes each of these bots once, even if another's `close` raises.

    With a time limit no bot's fault stops the others' games, so that error is only a warning.
    """
    stack = contextlib.ExitStack()
    for bot in {id(bot): bot for bot in bots}.values():
        stack.callback(_close, bot, is_timed)
    return stack


def _close(bot: Bot, is_timed: bool) -> None:
    try:
        bot.close()
    except (Exception, SystemExit) as error:
        fault = f"{repr_of(bot)} {raised_in('close()', error)}"
        if not is_timed:
            raise BotError(fault, bot=repr_of(bot)) from error
        warn(fault, UserWarning)


def plays_to_choose_from(state: GameState) -> Plays:
    """At least one play, or an error that says why there is none."""
    if state.is_over:
        raise IllegalActionError("there is no play to choose: the game is over")
    return state.legal_plays()
