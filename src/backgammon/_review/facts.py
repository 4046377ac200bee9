"""What a player can count on the board, to see how a mistake differs from the best choice."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from backgammon import features
from backgammon._base.messages import Message, Plural
from backgammon._board.position import Play, Position
from backgammon._board.row import OFF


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
