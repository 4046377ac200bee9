"""The arguments that a duel and a league share, and their checks."""

import functools
import hashlib
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from backgammon._base.checks import as_integer, check_type
from backgammon._base.errors import BackgammonError, quote
from backgammon._base.processes import as_seconds
from backgammon._engine.evaluator import Evaluator, check_evaluator, name_of
from backgammon._rules.cube import MAX_CUBE
from backgammon._rules.match import Match
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, Variant, check_can_end
from backgammon.batch._episodes import StatesLike, as_states

MAX_GAMES = 1_000_000_000


@dataclass(frozen=True)
class Settings:
    """Everything that decides a game, apart from the bots."""

    variant: Variant
    match_length: int | None
    seed: int
    luck: Evaluator | None
    move_seconds: float | None
    starts: tuple[GameState, ...]
    is_seed_drawn: bool
    shuffles_starts: bool = False
    """Whether `in_playing_order` shuffles the starts."""

    @classmethod
    def checked(
        cls,
        variant: Variant | None,
        match_length: int | None,
        seed: int | None,
        luck: Evaluator | None,
        move_seconds: float | None,
        starts: StatesLike | None = None,
    ) -> Self:
        """Refuses bad arguments now, so that they do not fail later on a worker."""
        states = () if starts is None else _checked_starts(starts, variant, match_length)
        if states:
            variant, match_length = states[0].variant, states[0].match_length
        match = Match(match_length, variant=BACKGAMMON if variant is None else variant)
        check_can_end(match.variant.start)
        return cls(
            match.variant,
            match.length,
            secrets.randbits(128) if seed is None else as_integer(seed, "a seed"),
            None if luck is None else check_evaluator(luck),
            None if move_seconds is None else as_seconds(move_seconds, "move_seconds"),
            states,
            seed is None,
        )

    @functools.cached_property
    def rules(self) -> Variant:
        """The variant as the bots are told it."""
        has_no_cube = self.match_length == 1 and not self.starts
        return replace(self.variant, cube=False) if has_no_cube else self.variant

    def for_pair(self, *names: str) -> Self:
        """Each pair of a league has its own dice, so that the pairs' errors are independent."""
        digest = hashlib.sha256(json.dumps([f"{self.seed:x}", *names]).encode()).digest()
        return replace(self, seed=int.from_bytes(digest[:16]))

    def in_playing_order(self) -> Self:
        """Call this once, when the seed is final. A hash gives the same order on every Python."""
        if not self.shuffles_starts:
            return self

        def key(place: int) -> bytes:
            return hashlib.sha256(f"start:{self.seed:x}:{place}".encode()).digest()

        order = sorted(range(len(self.starts)), key=key)
        return replace(self, starts=tuple(self.starts[place] for place in order))

    def described(self) -> dict[str, str]:
        """As a store keeps them."""
        starts = [
            [s.position.id, s.turn, s.dice and [*s.dice], s.cube.value, s.cube.owner, s.score]
            for s in self.starts
        ]
        flags = [[s.match_length, s.is_crawford, s.phase.value, s.is_opening] for s in self.starts]
        digest = hashlib.sha256(json.dumps([starts, flags]).encode()).hexdigest()[:16]
        order = " that until shuffles" * self.shuffles_starts
        return {
            "variant": repr(self.variant),
            "match_length": repr(self.match_length),
            "seed": repr(self.seed),
            "luck": repr(None if self.luck is None else name_of(self.luck)),
            "move_seconds": repr(self.move_seconds),
            "starts": f"a list of {len(starts):,} ({digest}){order}" if starts else "None",
        }


def _checked_starts(
    starts: StatesLike, variant: Variant | None, match_length: int | None
) -> tuple[GameState, ...]:
    states = tuple(as_states(starts, "starts"))
    if not states:
        raise BackgammonError("starts needs at least one state")
    for number, state in enumerate(states, 1):
        if state.variant != (rules := variant or states[0].variant):
            fault = (
                f"has the rules {state.variant!r}, and the duel has {rules!r}. A duel has one set"
                " of rules: give the position those, or play it in another duel"
            )
        elif match_length not in (None, state.match_length):
            stakes = f"in a match to {state.match_length}" if state.match_length else "for money"
            fault = f"is {stakes}, and the duel is of matches to {quote(match_length)}"
        elif (state.match_length is None) != (states[0].match_length is None):
            fault = "differs from the first: starts are all for money, or all in matches"
        elif state.is_over or state.resignation:
            fault = "is of a game that is over, or resigned"
        elif state.cube.value > MAX_CUBE:
            fault = f"has a cube past {MAX_CUBE}"
        else:
            check_can_end(state.position)
            continue
        raise BackgammonError(f"position {number} of the starts {fault}", code="bad_start")
    return states


def as_games(games: int) -> int:
    games = as_integer(games, "games")
    if games < 2 or games % 2:
        raise BackgammonError(
            f"games must be an even number, at least 2, as each set of dice is played twice; "
            f"got {quote(games)}"
        )
    if games > MAX_GAMES:
        raise BackgammonError(f"games must be at most {MAX_GAMES:,}, not {quote(games)}")
    return games


def as_two_names(names: Sequence[str]) -> tuple[str, str]:
    if isinstance(names, str):
        raise TypeError(f"names must be a pair of strings, not {quote(names)}")
    if len(pair := tuple(names)) != 2:
        raise BackgammonError(f"names must be two, one for each bot, not {len(pair)}")
    check_names(pair)
    return pair[0], pair[1]


def check_names(names: Sequence[str]) -> None:
    for name in names:
        check_type("a bot's name", name, str)
        if not name.strip():
            raise BackgammonError("a bot's name cannot be blank")
        if names.count(name) > 1:
            raise BackgammonError(f"two bots have the name {quote(name)}")
