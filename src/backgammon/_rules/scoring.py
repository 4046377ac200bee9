"""How a game ended, and what it scores."""

from dataclasses import dataclass, field

from backgammon._base.checks import as_integer, check_type, whole_number
from backgammon._base.enums import Named
from backgammon._base.errors import BackgammonError, as_language, quote
from backgammon._base.messages import Message, Plural, translate
from backgammon._board.position import Position
from backgammon._board.win import Win
from backgammon._native import step_rules
from backgammon._rules.cube import Cube
from backgammon._rules.player import COLOURS, Player, as_player
from backgammon._rules.variant import Variant, is_tavla


class Ending(Named):
    """What brought a game to its end.

    >>> game = bg.Game()
    >>> game.adjudicate(bg.Player.BLACK, 1)
    >>> game.result.ending
    Ending.RULING
    """

    BEAR_OFF = "bear-off"
    """The winner bore off the last checker."""
    DROP = "drop"
    """The loser dropped a double, a beaver or a raccoon."""
    RESIGNATION = "resignation"
    """The loser resigned and the winner accepted."""
    RULING = "ruling"
    """A director named the winner and the points."""
    FORFEIT = "forfeit"
    """The loser gave up the match, or left it."""
    TIME = "time"
    """The loser ran out of time."""


@dataclass(frozen=True, slots=True)
class Result:
    """Who won a game, for how many points, and why.

    >>> state = bg.GameState(bg.Position.start(), cube=bg.Cube(4, bg.Player.WHITE))
    >>> game = bg.Game.from_state(state)
    >>> game.resign(bg.Win.GAMMON)
    >>> game.accept()
    >>> game.result
    Result(winner=Player.BLACK, points=8, win=Win.GAMMON, ending=Ending.RESIGNATION)
    >>> print(game.result)
    Black wins 8 points: a gammon by resignation, with the cube at 4
    """

    winner: Player
    """The player who gets the points."""
    points: int
    """The cube's value times `win`. Without a `win`, what was ruled or forfeited."""
    win: Win | None
    """What the win counts as, so single for a gammon that the Jacoby rule cancels.

    It is None for a ruling, a forfeit or a loss on time.
    """
    ending: Ending
    """What ended the game."""
    explanation: str = field(default="", kw_only=True, compare=False, repr=False)
    """Why the game has this value, in English. The wording may change between releases."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "winner", as_player(self.winner))
        object.__setattr__(self, "points", as_integer(self.points, "points"))
        if self.points < 1:
            raise BackgammonError(f"a game cannot be won for {quote(self.points)} points")
        if self.win is not None:
            object.__setattr__(self, "win", as_win(self.win))
        if not isinstance(self.ending, Ending):
            raise TypeError(f"ending must be an Ending, not {type(self.ending).__name__}")

    def message(self, language: str = "en") -> str:
        """The result as a sentence in English (``"en"``) or Turkish (``"tr"``).

        >>> game = bg.Game(variant=bg.TAVLA)
        >>> game.resign(bg.Win.GAMMON)
        >>> game.accept()
        >>> game.result.message("tr")
        'Siyah 2 sayı kazandı: pes etmeyle, mars'
        """
        return translate(result_sentence(self, COLOURS), as_language(language))

    def __str__(self) -> str:
        return self.message()


def result_sentence(result: Result, names: tuple[str, str]) -> str:
    """Who wins what, and why."""
    name, why = names[result.winner], result.explanation
    points = Plural("{count} point", "{count} points", n=result.points, count=result.points)
    if why:
        return Message("{name} wins {points}: {why}", name=name, points=points, why=why)
    return Message("{name} wins {points}", name=name, points=points)


def as_win(value: int) -> Win:
    """A kind of win from a `Win`, 1, 2 or 3."""
    if (number := whole_number(value)) is None:
        raise TypeError(f"a win must be a Win, such as Win.GAMMON, not {type(value).__name__}")
    if number not in (1, 2, 3):
        raise BackgammonError(
            f"a win is SINGLE (1), GAMMON (2) or BACKGAMMON (3), not {quote(number)}"
        )
    return Win(number)


def winner_on_board(position: Position, viewer: Player) -> Player:
    """Who has borne off every checker, in a finished position as `viewer` sees it."""
    return viewer.opponent if position.pips[0] else viewer


def biggest_win(variant: Variant, *, is_doubled: bool) -> Win:
    """The most that a win can count as. `is_doubled` says whether a double has been taken."""
    return Win(step_rules.biggest_win(variant.jacoby, variant.backgammons, is_doubled))


def most_points(variant: Variant) -> int:
    """What the biggest win scores in a game where nobody doubles."""
    check_type("variant", variant, Variant)
    return int(biggest_win(variant, is_doubled=False))


def counted_win(win: Win, cube: Cube, variant: Variant) -> Win:
    """What a win on the board counts as under these rules."""
    return min(win, biggest_win(variant, is_doubled=cube.owner is not None))


_WINS = (Message("a single game"), Message("a gammon"), Message("a backgammon"))
_MARS = Message("a mars")
_ENDINGS = {
    Ending.DROP: Message("a dropped double"),
    Ending.RULING: Message("a director's ruling"),
    Ending.FORFEIT: Message("a forfeit"),
    Ending.TIME: Message("a win on time"),
}


def win_name(win: Win, variant: Variant) -> str:
    """Such as "a single game", or "a mars" for a gammon in tavla."""
    if win > Win.SINGLE and is_tavla(variant):
        return _MARS
    return _WINS[min(win, biggest_win(variant, is_doubled=True)) - 1]


def score_game(
    winner: Player,
    win: Win,
    ending: Ending,
    cube: Cube,
    variant: Variant,
    turn: Player | None = None,
) -> Result:
    """The result of a game that the players themselves ended. After a drop, `turn` doubled."""
    counted = counted_win(win, cube, variant)
    why = _ENDINGS.get(ending) or win_name(win, variant)
    if ending is Ending.DROP and turn is winner.opponent:
        why = Message("a dropped beaver")
    elif ending is Ending.DROP and cube.owner is winner.opponent:
        why = Message("a dropped raccoon")
    elif ending is Ending.RESIGNATION:
        why = Message("{win} by resignation", win=why)
    if counted is Win.SINGLE and win is not Win.SINGLE:
        why = Message(
            "{win}, which the Jacoby rule counts as single because no double was taken", win=why
        )
    if cube.value > 1:
        why = Message("{win}, with the cube at {value}", win=why, value=quote(cube.value))
    return Result(winner, cube.value * counted, counted, ending, explanation=why)


def rule_game(winner: Player, points: int, ending: Ending = Ending.RULING) -> Result:
    """The result of a ruling, a forfeit or a loss on time."""
    return Result(winner, points, None, ending, explanation=_ENDINGS[ending])
