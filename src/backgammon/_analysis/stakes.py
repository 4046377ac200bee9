"""What each way of ending a game is worth, given the score, the cube and the rules."""

import functools
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeVar

from backgammon._analysis.match_equity import TABLE_SIZE, cubeless, with_cube, without_crawford
from backgammon._board.arrays import Floats
from backgammon._rules.cube import is_dead
from backgammon._rules.scoring import biggest_win
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant

Number = TypeVar("Number", float, Floats)

# A limit that leaves the cube more turns than this changes no decision.
_FAR_LIMIT = 5


@dataclass(frozen=True)
class Stakes:
    """The stakes as one player sees them.

    Values are zero-sum. For money they are points, in units of the present cube. In a match a value
    is ``2 * p - 1``, where ``p`` is the chance to win the match.
    """

    variant: Variant
    away: tuple[int, int] | None
    """The points that this player and the other need, or None for money."""
    doubles: int | None
    """How often the cube can still be turned, or None where nothing stops it."""
    cube: int
    owner: Literal["me", "other"] | None

    def __hash__(self) -> int:
        # The variant is left out: it is slow to hash and seldom differs.
        return hash((self.away, self.doubles, self.cube, self.owner))

    @staticmethod
    def of(state: GameState) -> "Stakes":
        """The stakes of the player whose turn it is."""
        owner: Literal["me", "other"] | None = None
        if state.cube.owner is not None:
            owner = "me" if state.cube.owner is state.turn else "other"
        doubles = None if state.variant.cube and not state.is_crawford else 0
        if doubles is None and (limit := state.variant.cube_limit):
            turns = (limit // state.cube.value).bit_length() - 1
            doubles = turns if turns <= _FAR_LIMIT else None
        if state.match_length is None:
            return _shared(state.variant, None, doubles, 1, owner)
        mine, theirs = (
            state.match_length - state.score[p] for p in (state.turn, state.turn.opponent)
        )
        away, cube = _within_table(mine, theirs, state.cube.value)
        return _shared(state.variant, away, doubles, cube, owner)

    @functools.cached_property
    def turned(self) -> Self:
        """As the other player sees them."""
        owner: Literal["me", "other"] | None = None
        if self.owner is not None:
            owner = "other" if self.owner == "me" else "me"
        return replace(self, away=self.away and (self.away[1], self.away[0]), owner=owner)

    @functools.cached_property
    def doubled(self) -> Self:
        """After this player has doubled and the other has taken. For money, in the new unit."""
        cube, doubles = 2 * self.cube if self.away else 1, self.doubles and self.doubles - 1
        return replace(self, doubles=doubles, cube=cube, owner="other")

    @property
    def can_beaver(self) -> bool:
        """Whether a double by this player could be beavered."""
        has_room = self.doubles is None or self.doubles >= 2
        return self.variant.beavers and has_room and self.owner != "other"

    @property
    def cube_is_live(self) -> bool:
        """Whether this player may double, and could gain by it."""
        may_double = self.doubles != 0 and self.owner != "other"
        return may_double and not is_dead(self.cube, self.away[0] if self.away else None)

    @functools.cached_property
    def payoffs(self) -> tuple[float, ...]:
        """The value of a single, gammon and backgammon win, then of the same losses."""
        most = biggest_win(self.variant, is_doubled=self.owner is not None)
        points = [self.cube * min(win, most) for win in (1, 2, 3)]
        return (*map(self.winning, points), *(-self.turned.winning(n) for n in points))

    def winning(self, points: int) -> float:
        if self.away is None:
            return points
        mine, theirs = self.away[0] - points, self.away[1]
        if mine <= 0:
            return 1.0
        if self.variant.cube and not self.variant.crawford:
            return 2 * without_crawford(mine, theirs) - 1
        if self.variant.cube:
            return 2 * with_cube(mine, theirs, post_crawford=1 in self.away) - 1
        starts = True if self.variant.winner_starts else None
        return 2 * cubeless(mine, theirs, starts=starts) - 1

    @property
    def unit(self) -> float:
        """The value of 1 in equity."""
        return (self.payoffs[0] - self.payoffs[3]) / 2

    def normalised(self, value: Number) -> Number:
        """The equity: the scale on which winning or losing the present cube is +1 or -1."""
        win, lose = self.payoffs[0], self.payoffs[3]
        equity: Number = (2 * value - (win + lose)) / (win - lose)
        return equity

    def match_chance(self, equity: float) -> float:
        """The chance to win the match that this equity stands for."""
        return min(max(self.as_chance(equity), 0.0), 1.0)

    def as_chance(self, equity: float) -> float:
        """As `match_chance`, but an equity from another table may give less than 0 or over 1."""
        win, lose = self.payoffs[0], self.payoffs[3]
        return float(equity * (win - lose) + win + lose) / 4 + 0.5


def has_match_chances(state: GameState) -> bool:
    """Whether this is a match, at a score that the match equity table has."""
    return state.match_length is not None and state.match_length - min(state.score) <= TABLE_SIZE


def _within_table(mine: int, theirs: int, cube: int) -> tuple[tuple[int, int], int]:
    """A score within the match equity table, and a cube, that give much the same decisions."""
    while max(mine, theirs) > TABLE_SIZE and cube > 2:
        mine, theirs, cube = (mine + 1) // 2, (theirs + 1) // 2, cube // 2
    # With a small cube and so far to go, little but the parity changes what a game is worth.
    mine, theirs = (min(away, TABLE_SIZE - (away - TABLE_SIZE) % 2) for away in (mine, theirs))
    return (mine, theirs), cube


# A `Stakes` keeps what it has worked out, so equal ones are shared.
_shared = functools.lru_cache(1024)(Stakes)
