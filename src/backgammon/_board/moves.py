"""A single move, and the words for why `turn.pyx` refused one or several."""

from typing import NamedTuple

from backgammon._base.errors import AmbiguousPlayError, IllegalPlayError, Reason
from backgammon._base.messages import Message, Plural
from backgammon._board.dice import Dice
from backgammon._board.row import BAR, OFF, place, sides, unpack

Leg = tuple[int, int]
"""A source and a target, one or more dice apart."""

_NO_CHECKER = {
    BAR: Message("the mover has no checker on the bar"),
    OFF: Message("the mover has no checker to bring back"),
}


class Move(NamedTuple):
    """One checker moved by one die, in the mover's numbering.

    >>> move = bg.Position.start().parse_play("24/13", (6, 5)).moves[0]
    >>> move, str(move)
    (Move(source=24, target=18, die=6, hit=False), '24/18')
    """

    source: int
    """Where the checker starts: 1 to 24, or ``BAR``."""
    target: int
    """Where it lands: 1 to 24, or ``OFF``."""
    die: int
    """The die that it uses, which may exceed the distance when bearing off."""
    hit: bool = False
    """Whether it sends an opposing checker to the bar."""

    def __str__(self) -> str:
        return f"{place(self.source)}/{place(self.target)}{'*' * self.hit}"


def dice_to_play(dice: Dice) -> tuple[int, ...]:
    high, low = dice.high, dice.low
    return (high, high, high, high) if high == low else (high, low)


def misfit(
    row: bytes, legs: list[Leg], dice: tuple[int, ...], stuck: tuple[bytes, int, int] | None
) -> IllegalPlayError:
    """Why the legs cannot be played. If the dice fit, `stuck` is a row and its refused move."""
    for source, target in legs:
        if target >= source:
            why = Message(
                "{move} does not go forwards: checkers move from 24 to 1",
                move=f"{place(source)}/{place(target)}",
            )
            return IllegalPlayError(why, Reason.WRONG_DISTANCE)
    if error := _cannot_start(row, max(legs)[0]):
        return error
    if stuck:
        later, source, target = stuck
        if source != OFF and unpack(row)[source] > 0 >= unpack(later)[source]:
            move = f"{place(source)}/{place(target)}"
            why = Message("the mover has no checker left to play {move}", move=move)
            return IllegalPlayError(why, Reason.NO_CHECKER)
        return _refusal(later, source, target)
    written = " ".join(f"{place(source)}/{place(target)}" for source, target in legs[:8])
    left = ", ".join(map(str, dice)) or Message("none left")
    why = Message("{moves} does not fit the dice to play ({dice})", moves=written, dice=left)
    return IllegalPlayError(why, Reason.WRONG_DISTANCE)


def _cannot_start(row: bytes, source: int) -> IllegalPlayError | None:
    """Why no checker can leave `source`, whatever the dice."""
    cells = unpack(row)
    if source == OFF or cells[source] <= 0:
        why = Message("the mover has no checker on point {point}", point=source)
        return IllegalPlayError(_NO_CHECKER.get(source, why), Reason.NO_CHECKER)
    if source != BAR and cells[BAR]:
        why = Message(
            "the checker on the bar must enter before one moves from {point}", point=source
        )
        return IllegalPlayError(why, Reason.ENTER_FIRST)
    return None


def _refusal(row: bytes, source: int, target: int) -> IllegalPlayError:
    """Why the generator refused a move."""
    if error := _cannot_start(row, source):
        return error
    move = f"{place(source)}/{place(target)}"
    if target != OFF:
        why = Message("{move} is not possible: {point} is blocked", move=move, point=target)
        return IllegalPlayError(why, Reason.BLOCKED)
    rearmost = max(point for point, count in enumerate(sides(row)[0]) if count)
    if rearmost > 6:
        why = Message(
            "{move} is not possible: the checker on {point} is not home yet",
            move=move,
            point=rearmost,
        )
        return IllegalPlayError(why, Reason.NOT_ALL_HOME)
    why = Message(
        "{move} is not possible with a larger die while a checker is on {point}",
        move=move,
        point=rearmost,
    )
    return IllegalPlayError(why, Reason.HIGHER_CHECKER)


def game_over() -> IllegalPlayError:
    why = Message("the game is over: one side has no checker left")
    return IllegalPlayError(why, Reason.NO_CHECKER)


def ambiguous(*routes: tuple[Move, ...]) -> AmbiguousPlayError:
    one, other = (" ".join(map(str, route)) for route in routes)
    why = Message(
        "each route hits on the way, so say which: {one} or {other}", one=one, other=other
    )
    return AmbiguousPlayError(why, (one, other))


def unfinished(roll: tuple[int, ...], needed: int, used: int) -> IllegalPlayError:
    """Why `used` moves, each allowed by itself, are not a whole play, which has `needed`."""
    dice = Dice(roll[0], roll[-1])
    if used == needed:
        return IllegalPlayError(
            Message(
                "only one die of {dice} can be played, so it must be the {die}",
                dice=dice,
                die=dice.high,
            ),
            Reason.LARGER_DIE,
        )
    message = Plural(
        "{n} move of {dice} can be played, not just {used}",
        "{n} moves of {dice} can be played, not just {used}",
        n=needed,
        dice=dice,
        used=used,
    )
    return IllegalPlayError(message, Reason.MORE_DICE)
