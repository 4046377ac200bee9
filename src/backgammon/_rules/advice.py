"""What an analysis says about a play or the cube, whether the coach or a file gives it."""

from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from backgammon._board.position import Play
from backgammon._rules.action import CubeAction
from backgammon._rules.variant import Variant

# Equities that differ by less than this differ only by rounding.
TIE = 1e-6


class Probabilities(NamedTuple):
    """The chances of each result if the game is played to the end. Gammons include backgammons.

    >>> from backgammon import coach
    >>> race = bg.Position.from_points({6: 1}, {1: 1})
    >>> coach.Coach().cube(bg.GameState(race)).probabilities.win
    0.75
    """

    win: float
    """The chance of any win."""
    win_gammon: float
    """The chance of winning a gammon or a backgammon."""
    win_backgammon: float
    """The chance of winning a backgammon, whether or not the rules count it."""
    lose_gammon: float
    """The chance of losing a gammon or a backgammon."""
    lose_backgammon: float
    """The chance of losing a backgammon, whether or not the rules count it."""


@dataclass(frozen=True, slots=True)
class RankedPlay:
    """A play, and what it is worth to the player who makes it.

    >>> from backgammon import coach
    >>> best = coach.Coach().rank(bg.GameState(bg.Position.start(), dice=(3, 1)))[0]
    >>> str(best.play), best.plies, best.equity > 0
    ('8/5 6/5', 2, True)
    """

    play: Play
    """The play."""
    equity: float
    """The cubeful equity, on the scale where winning or losing the present cube is +1 or -1."""
    probabilities: Probabilities
    """The player's chances after the play."""
    level: str = "0-ply"
    """Such as ``"2-ply"`` or ``"champion"``; in a file also ``"rollout"`` or ``"XG Roller+"``.

    Plies are counted as in GNU Backgammon: eXtreme Gammon calls our 2-ply 3-ply.
    """
    games: int = 0
    """How many games were played, if it was rolled out."""
    _: KW_ONLY
    plies: int = 0
    """The depth of this play's search. Plays that are clearly worse are searched less deeply.

    It is 0 where a file does not give its level in plies.
    """


@dataclass(frozen=True, slots=True)
class CubeAdvice:
    """The analysis of a cube decision. The figures are the doubler's, even during a double.

    >>> from backgammon import coach
    >>> race = bg.Position.from_points({5: 1, 2: 1}, {1: 1})
    >>> advice = coach.Coach().cube(bg.GameState(race))
    >>> advice.should_double, advice.should_take
    (True, True)
    >>> [round(e, 3) for e in (advice.no_double, advice.double_take, advice.double_drop)]
    [0.056, 0.111, 1.0]
    """

    no_double: float
    """The equity of not doubling."""
    double_take: float
    """The equity of a double that is taken, on the scale of the cube before it."""
    probabilities: Probabilities
    """The doubler's chances."""
    level: str = "0-ply"
    """As `RankedPlay.level`."""
    games: int = 0
    """How many games were played for each equity, if it was rolled out."""
    _: KW_ONLY
    can_beaver: bool = False
    """Whether the rules allow a beaver."""
    cube_is_dead: bool = False
    """Whether a double cannot help, since a win with the present cube ends the match."""
    is_beaver: bool = False
    """Whether the double is itself a beaver. The figures are then those of the player who
    beavered, on the scale of the cube that was taken, and `can_beaver` means a raccoon."""

    @property
    def double_drop(self) -> float:
        """The equity of a double that is dropped: 1."""
        return 1.0

    @property
    def equities(self) -> dict[CubeAction, float]:
        """The equity of not doubling, and of a double with each answer that the rules allow.

        The figure for a beaver assumes that it is taken or dropped, and not raccooned.
        """
        equities = {
            CubeAction.NO_DOUBLE: self.no_double,
            CubeAction.TAKE: self.double_take,
            CubeAction.DROP: self.double_drop,
        }
        if self.can_beaver:
            # The doubler may drop the beaver, for twice the present cube.
            equities[self._redouble] = max(2 * self.double_take, -2.0)
        return equities

    @property
    def answer(self) -> CubeAction:
        """The right answer: `TAKE`, `DROP` or `BEAVER` (`RACCOON` if it answers a beaver)."""
        if self.can_beaver and self.equities[self._redouble] < min(self.double_take, 0):
            return self._redouble
        return CubeAction.TAKE if self.double_take <= self.double_drop + TIE else CubeAction.DROP

    @property
    def should_double(self) -> bool:
        """Whether doubling is right. False if the position is too good to double."""
        return not self.cube_is_dead and self.equities[self.answer] > self.no_double - TIE

    @property
    def should_take(self) -> bool:
        """Whether the other player should take a double, or beaver it, rather than drop it."""
        return self.answer is not CubeAction.DROP

    @property
    def should_beaver(self) -> bool:
        """Whether the rules allow a beaver and it is better than a take."""
        return self.answer is self._redouble

    def _repr_html_(self) -> str:
        from backgammon._review import shown

        return shown.cube_html(self)

    @property
    def _redouble(self) -> CubeAction:
        return CubeAction.RACCOON if self.is_beaver else CubeAction.BEAVER


def with_raccoon(advice: CubeAdvice, variant: Variant, cube: int) -> dict[CubeAction, float]:
    """The advice's equities, where the doubler may also raccoon a beaver if the rules allow it.

    `cube` is the cube's value before the double.
    """
    equities = advice.equities
    has_room = variant.cube_limit is None or 8 * cube <= variant.cube_limit
    if CubeAction.BEAVER in equities and variant.raccoons and has_room:
        # The other player may drop the raccoon, for four times the present cube.
        raccoon = min(4 * advice.double_take, 4.0)
        equities[CubeAction.BEAVER] = max(equities[CubeAction.BEAVER], raccoon)
    return equities
