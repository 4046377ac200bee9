"""What a player can count on the board, and the kinds of error and of position that follow."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from backgammon import features
from backgammon._analysis.plans import game_plan
from backgammon._base.messages import Message, Plural
from backgammon._board.position import Play, Position
from backgammon._board.row import OFF
from backgammon._review.decision import Choice, Decision, ResignAction
from backgammon._rules.action import CubeAction
from backgammon._rules.advice import CubeAdvice

ERRORS = {
    str(kind): kind
    for kind in (
        Message("missed hit"),
        Message("wrong hit"),
        Message("too bold"),
        Message("too safe"),
        Message("other play"),
        Message("missed double"),
        Message("wrong double"),
        Message("double when too good"),
        Message("wrong take"),
        Message("wrong drop"),
        Message("missed beaver"),
        Message("wrong beaver"),
        Message("missed raccoon"),
        Message("wrong raccoon"),
        Message("wrong resignation"),
        Message("wrong acceptance"),
        Message("wrong rejection"),
    )
}
"""Each kind as a message, for translating."""

_BY_ACTION = {
    CubeAction.NO_DOUBLE: "missed double",
    CubeAction.DOUBLE: "wrong double",
    CubeAction.TAKE: "wrong take",
    CubeAction.DROP: "wrong drop",
    CubeAction.BEAVER: "wrong beaver",
    CubeAction.RACCOON: "wrong raccoon",
    ResignAction.RESIGN: "wrong resignation",
    ResignAction.ACCEPT: "wrong acceptance",
    ResignAction.REJECT: "wrong rejection",
}
# A play is bolder or safer than another only if this many more rolls hit after it.
_MORE_SHOTS = 4
# The opening is each player's first three turns. The pips rule out a game set up in its middle.
_OPENING_MOVES, _OPENING_PIPS = 6, 120


@dataclass(frozen=True)
class PlayFacts:
    """What a play does, for the player who makes it."""

    shots: int
    """How many of the opponent's 36 rolls hit after it."""
    made: frozenset[int]
    given_up: frozenset[int]
    hits: int
    lead: int
    """In pips, after it."""
    is_race: bool
    borne_off: int
    blots: frozenset[int]

    @classmethod
    def of(cls, play: Play) -> Self:
        own = play.after.flip()
        before, after = (frozenset(features.made_points(each)) for each in (play.before, own))
        return cls(
            shots=features.total_shots(play.after),
            made=after - before,
            given_up=before - after,
            hits=sum(move.hit for move in play.moves),
            lead=_lead(own),
            is_race=features.is_race(own),
            borne_off=sum(move.target == OFF for move in play.moves),
            blots=frozenset(features.blots(own)),
        )


def plan_of(decision: Decision) -> str:
    """The player's game plan, or "opening" while it is too early to have one."""
    position = decision.state.position_for(decision.player)
    if decision.move <= _OPENING_MOVES and min(position.pips) >= _OPENING_PIPS:
        return "opening"
    return game_plan(position)


def kind_of_error(made: Choice, best: Choice, cube: CubeAdvice | None) -> str | None:
    """One of `ERRORS`, or None for the best choice."""
    if made == best:
        return None
    if isinstance(made, Play):
        assert isinstance(best, Play)
        return _kind_of_play(PlayFacts.of(made), PlayFacts.of(best))
    if made is CubeAction.TAKE and best in (CubeAction.BEAVER, CubeAction.RACCOON):
        return f"missed {best}"
    if made is CubeAction.DOUBLE and cube is not None and cube.no_double > cube.double_drop:
        return "double when too good"
    return _BY_ACTION[made]


def _kind_of_play(made: PlayFacts, best: PlayFacts) -> str:
    if made.hits != best.hits:
        return "missed hit" if made.hits < best.hits else "wrong hit"
    if abs(made.shots - best.shots) >= _MORE_SHOTS:
        return "too bold" if made.shots > best.shots else "too safe"
    return "other play"


def differences(made: Play, best: Play) -> list[Message]:
    """A sentence for each fact in which two plays differ."""
    ours, right = PlayFacts.of(made), PlayFacts.of(best)
    found = [
        Message("{fact}: {made} (best: {best}).", fact=fact, made=value, best=other)
        for (fact, value), (_, other) in zip(_stated(ours), _stated(right), strict=True)
        if value != other
    ]
    if not found and ours.blots != right.blots and not ours.is_race:
        return [
            Message(
                "{fact}: {made} (best: {best}).",
                fact=Message("Blots on"),
                made=_listed(ours.blots),
                best=_listed(right.blots),
            )
        ]
    return found or [Message("The two plays are alike in shots, points, hits and the race.")]


def _stated(facts: PlayFacts) -> Iterator[tuple[Message, str | int]]:
    yield Message("Shots left"), facts.shots
    yield Message("Points made"), _listed(facts.made)
    yield Message("Points given up"), _listed(facts.given_up)
    yield Message("Hits"), facts.hits
    yield Message("Race"), _race(facts.lead)
    yield Message("Contact"), Message("broken") if facts.is_race else Message("kept")
    yield Message("Checkers borne off"), facts.borne_off


def standing(position: Position, name: str) -> list[Message]:
    """The facts behind a cube decision or a resignation, for the mover, who has this name."""
    own, other = position.pips
    found = [
        Message(
            "Race for {name}: {lead} ({own} to {other}).",
            name=name,
            lead=_race(_lead(position)),
            own=own,
            other=other,
        )
    ]
    if not features.is_race(position):
        own, other = (
            sum(point <= 6 for point in features.made_points(side))
            for side in (position, position.flip())
        )
        found += [
            Message("Home points made: {own} to {other}.", own=own, other=other),
            Message("Rolls that hit: {n} of 36.", n=features.total_shots(position)),
        ]
    return found


def _lead(position: Position) -> int:
    own, other = position.pips
    return other - own


def _race(lead: int) -> Message:
    if lead > 0:
        return Plural("{n} pip ahead", "{n} pips ahead", n=lead)
    return Plural("{n} pip behind", "{n} pips behind", n=-lead) if lead else Message("level")


def _listed(points: frozenset[int]) -> str:
    names = [Message("{n}-point", n=point) for point in sorted(points)] or [Message("none")]
    return functools.reduce(lambda a, b: Message("{first}, {second}", first=a, second=b), names)
