"""The rules on which games differ, and the presets."""

from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from typing import Any

from backgammon._base.checks import as_integer
from backgammon._base.errors import BackgammonError, InvalidPositionError, quote
from backgammon._board.position import Position
from backgammon._native.step_rules import is_deadlock

_USUAL_START = Position.start()
MOST_DOUBLINGS = 62


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Variant:
    """A set of rules. The defaults are ``BACKGAMMON``'s; ``dataclasses.replace`` makes house rules.

    >>> from dataclasses import replace
    >>> replace(bg.BACKGAMMON, jacoby=True)
    Variant(jacoby=True)
    """

    start: Position = field(default=_USUAL_START)
    """The opening position, as whoever moves first sees it."""
    cube: bool = True
    """Whether there is a doubling cube."""
    crawford: bool = True
    """Whether the Crawford rule applies: no cube in the game after a player reaches match point."""
    jacoby: bool = False
    """Whether gammons count single until a double is taken. Money sessions only."""
    beavers: bool = False
    """Whether a doubled player may double again at once and keep the cube. Money sessions only."""
    raccoons: bool = False
    """Whether the doubler may answer a beaver by doubling once more. It needs `beavers`."""
    automatic_doubles: int = 0
    """The most automatic doubles in a game: each tie of the roll-off doubles the cube.

    Money sessions only.
    """
    cube_limit: int | None = None
    """The most that the cube may show: 2, 4, 8 and so on, or None for no limit."""
    backgammons: bool = True
    """Whether a backgammon scores 3. Otherwise it counts as a gammon."""
    roll_off_is_first_roll: bool = False
    """Whether the starter plays the two dice of the roll-off. Otherwise they throw afresh."""
    winner_starts: bool = True
    """Whether a game's winner starts the next. Otherwise each game has its own roll-off."""

    def __post_init__(self) -> None:
        for option in fields(self):
            value, kind = getattr(self, option.name), type(option.default)
            if kind in (bool, Position) and not isinstance(value, kind):
                raise TypeError(f"{option.name} must be a {kind.__name__}, not {quote(value)}")
        if self.start.is_over:
            raise InvalidPositionError("a game cannot start from a finished position")
        doubles = as_integer(self.automatic_doubles, "automatic_doubles")
        if not 0 <= doubles <= MOST_DOUBLINGS:
            raise BackgammonError(
                f"automatic_doubles is from 0 to {MOST_DOUBLINGS}, not {quote(doubles)}"
            )
        object.__setattr__(self, "automatic_doubles", doubles)
        if self.cube_limit is not None:
            limit = as_integer(self.cube_limit, "cube_limit")
            if not 2 <= limit <= 1 << MOST_DOUBLINGS or limit & (limit - 1):
                raise BackgammonError(
                    f"the cube limit is 2, 4, 8 and so on up to 2^{MOST_DOUBLINGS}, not"
                    f" {quote(limit)}; leave it out for no limit"
                )
            object.__setattr__(self, "cube_limit", limit)
        if self.raccoons and not self.beavers:
            raise BackgammonError("a raccoon answers a beaver, so raccoons need beavers=True")
        if not self.cube and is_for_money(self):
            raise BackgammonError("automatic doubles, the Jacoby rule and beavers need a cube")

    @property
    def name(self) -> str:
        """The preset that these rules equal, in lower case, or ``"custom"``."""
        return next((name for name, preset in PRESETS.items() if preset == self), "custom")

    @staticmethod
    def from_name(name: str) -> "Variant":
        """The preset of that name, in any case.

        >>> bg.Variant.from_name("Tavla")
        TAVLA
        """
        if not isinstance(name, str):
            raise TypeError(f"a variant's name is text, not {type(name).__name__}")
        if preset := PRESETS.get(name.strip().lower()):
            return preset
        raise BackgammonError(f"there is no variant {quote(name)}: use {', '.join(PRESETS)}")

    def __repr__(self) -> str:
        if self.name in PRESETS:
            return self.name.upper()
        return f"Variant({', '.join(f'{name}={value!r}' for name, value in changed_rules(self))})"


# These two are cached, because the rules would otherwise take most of the time to pickle a state.
@lru_cache
def changed_rules(variant: Variant) -> tuple[tuple[str, Any], ...]:
    """The name and value of each rule that is not the default."""
    rules = ((option, getattr(variant, option.name)) for option in fields(variant))
    return tuple((option.name, value) for option, value in rules if value != option.default)


@lru_cache
def with_rules(changed: tuple[tuple[str, Any], ...]) -> Variant:
    return Variant(**dict(changed))


def is_for_money(variant: Variant) -> bool:
    """Whether it has a rule that only money sessions have."""
    return variant.jacoby or variant.beavers or variant.automatic_doubles > 0


def for_match(variant: Variant) -> Variant:
    """The rules without those that only money sessions have."""
    if not is_for_money(variant):
        return variant
    return replace(variant, jacoby=False, beavers=False, raccoons=False, automatic_doubles=0)


def without_cube(variant: Variant) -> Variant:
    """The rules without the cube, and without those that need one."""
    return replace(for_match(variant), cube=False, cube_limit=None) if variant.cube else variant


def mirrored(points: dict[int, int]) -> Position:
    """The start in which each side has these checkers."""
    return Position.from_points(points, points, sum(points.values()))


BACKGAMMON = Variant()
TAVLA = Variant(cube=False, crawford=False, backgammons=False)
TOURNAMENT = Variant(roll_off_is_first_roll=True, winner_starts=False)
NACKGAMMON = Variant(start=mirrored({24: 2, 23: 2, 13: 4, 8: 3, 6: 4}))
HYPERGAMMON = Variant(start=mirrored({24: 1, 23: 1, 22: 1}))

PRESETS = {
    "backgammon": BACKGAMMON,
    "tavla": TAVLA,
    "tournament": TOURNAMENT,
    "nackgammon": NACKGAMMON,
    "hypergammon": HYPERGAMMON,
}


def check_can_end(start: Position) -> None:
    """Refuse a start from which a game would go on for ever, unless somebody resigns."""
    if is_deadlock(bytes(start)):
        raise InvalidPositionError(
            "this game could never end: both sides are on the bar against closed boards"
        )


def describe(variant: Variant) -> str:
    """What to call these rules in a repr or a message."""
    if variant.name in PRESETS:
        return variant.name
    cubeless = {without_cube(rules): f"{name} without the cube" for name, rules in PRESETS.items()}
    return cubeless.get(variant, "custom rules")


def is_tavla(variant: Variant) -> bool:
    """Whether to use tavla's words, such as "mars": the rules have no cube and no backgammons."""
    return not (variant.cube or variant.backgammons)
