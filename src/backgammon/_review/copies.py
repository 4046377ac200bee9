"""Finds the records that another one repeats: a second export of a match, or a part of it."""

from array import array
from collections import defaultdict
from collections.abc import Iterable

from backgammon._board.position import Play
from backgammon._review.decision import Decision
from backgammon._review.judging import Unjudged
from backgammon._rules.action import CubeAction
from backgammon._rules.player import Player

# Two different games may share fewer moves than this by chance.
_TELLING_MOVES = 6


class Moves:
    """The plays, doubles and answers of a record, as the player on one `side` saw them.

    Each is kept as a hash of its game up to and including it. Passes, resignations and decisions
    not to double are left out, as formats differ in recording them.
    """

    __slots__ = "_hashes", "ends", "key", "openings", "opponent", "own"

    def __init__(self, choices: Iterable[Decision | Unjudged], side: Player, opponent: str) -> None:
        games: defaultdict[int, list[int]] = defaultdict(list)
        self.own = 0
        """How many of the moves the player made."""
        for each in choices:
            made, state = each.made, each.state
            if isinstance(made, Play) and not made.is_pass:
                move: object = bytes(made.after), made.dice.high, made.dice.low
            elif isinstance(made, CubeAction) and made is not CubeAction.NO_DOUBLE:
                move = made
            else:
                continue
            score = state.match_length and (state.score[side], state.score[side.opponent])
            stakes = state.match_length, score, state.cube.value, state.cube.owner is side
            game, is_own = games[each.game], each.player is side
            game.append(hash((*game[-1:], is_own, bytes(state.position), stakes, move)))
            self.own += is_own
        self._hashes = array("q", [each for game in games.values() for each in game])
        self.ends = array("q", [game[-1] for game in games.values()])
        self.opponent = opponent
        self.openings = array("q", {h for game in games.values() for h in game[:_TELLING_MOVES]})
        """The first few hashes of each game."""
        self.key = max(games.values(), key=len, default=[0])[:_TELLING_MOVES][-1]
        """A hash that is among the `openings` of every record that holds this one."""

    def __len__(self) -> int:
        return len(self._hashes)

    def holds(self, other: "Moves") -> bool:
        """Whether each game of the other is one of these games, or the beginning of one."""
        if len(other) < _TELLING_MOVES and other.opponent != self.opponent:
            return False
        return {*self._hashes}.issuperset(other.ends)


class Copies:
    """The moves of the matches that a study counts, each under a number."""

    def __init__(self) -> None:
        self._moves: dict[int, Moves] = {}
        self._by_key: defaultdict[int, list[int]] = defaultdict(list)
        self._by_opening: defaultdict[int, list[int]] = defaultdict(list)

    def __getitem__(self, number: int) -> Moves:
        return self._moves[number]

    def __setitem__(self, number: int, moves: Moves) -> None:
        self._moves[number] = moves
        self._by_key[moves.key].append(number)
        for opening in moves.openings:
            self._by_opening[opening].append(number)

    def __delitem__(self, number: int) -> None:
        del self._moves[number]

    def of(self, new: Moves) -> list[int]:
        """The matches that hold the new one, and those that it holds."""
        near = {n for opening in new.openings for n in self._by_key.get(opening, ())}
        near.update(self._by_opening.get(new.key, ()))
        kept = ((n, self._moves[n]) for n in sorted(near) if n in self._moves)
        return [n for n, old in kept if old.holds(new) or new.holds(old)]
