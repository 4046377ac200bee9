"""Finds the records that another one repeats: a second export, a part, or some of its games."""

import bisect
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from backgammon._board.position import Play
from backgammon._review.decision import Decision
from backgammon._review.judging import Unjudged
from backgammon._rules.action import CubeAction
from backgammon._rules.player import Player

# Two different games may share fewer moves than this by chance.
_TELLING_MOVES = 6
# Two people who write down one match may differ in a few moves.
_SHARE_OF_A_COPY = 0.95
# A game is looked up by two of its moves, among the first moves of other games. The two are far
# enough apart that one wrong play cannot spoil both.
_KEYS, _OPENING = (5, 8), 12


class Moves:
    """The plays, doubles and answers of a record, as the player on one `side` saw them.

    Each is kept as a hash of the stakes, the move and the one before; a game's first move has the
    board for that. Passes, resignations and decisions not to double are left out, as formats
    differ in recording them. Only a game that has nothing else is known by those.
    """

    __slots__ = "_events", "_length", "games", "left_out", "opponent", "own"

    def __init__(self, choices: Iterable[Decision | Unjudged], side: Player, opponent: str) -> None:
        games: defaultdict[int, list[int]] = defaultdict(list)
        events: defaultdict[int, list[int]] = defaultdict(list)
        before: dict[int, object] = {}
        self.own = 0
        """How many of the moves the player made."""
        moves = [(each, _move(each.made)) for each in choices]
        with_moves = {each.game for each, move in moves if move}
        for each, told in moves:
            if not told and each.game in with_moves:
                continue
            state = each.state
            move = told or (str(each.made), state.dice)
            score = state.match_length and (state.score[side], state.score[side.opponent])
            stakes = state.match_length, score, state.cube.value, state.cube.owner is side
            is_own, last = each.player is side, before.get(each.game, bytes(state.position))
            games[each.game].append(hash((stakes, is_own, move, last)))
            events[each.game].append(each.event)
            before[each.game] = move
            self.own += is_own
        self.games = {number: array("q", game) for number, game in games.items()}
        self._events = {number: array("I", game) for number, game in events.items()}
        self.opponent, self._length = opponent, sum(map(len, games.values()))
        self.left_out: dict[int, set[int]] = {}
        """By game, the indexes of the moves that count in another record."""

    def __len__(self) -> int:
        return self._length

    def counts(self, choice: Decision | Unjudged) -> bool:
        """Whether it counts in this record. One that is no move goes with the next, or the last."""
        if choice.game not in self.left_out:
            return True
        events = self._events[choice.game]
        index = min(bisect.bisect_left(events, choice.event), len(events) - 1)
        return index not in self.left_out[choice.game]


class Copies:
    """The moves of the matches that a study counts, each under a number."""

    def __init__(self) -> None:
        self._moves: dict[int, Moves] = {}
        # Each gives the numbers of a match and of its game.
        self._by_key: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        self._by_opening: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def __setitem__(self, number: int, moves: Moves) -> None:
        self._moves[number] = moves
        for index, game in moves.games.items():
            place = number, index
            for key in _keys(game):
                self._by_key[key].append(place)
            for opening in game[:_OPENING]:
                self._by_opening[opening].append(place)

    def __delitem__(self, number: int) -> None:
        del self._moves[number]

    def of(self, new: Moves) -> list[int]:
        """The matches that hold nearly all of the new one, and those of which it does."""
        # By match: how many moves each new game shares with its closest old one, and the reverse.
        of_new: defaultdict[int, Counter[int]] = defaultdict(Counter)
        of_old: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for index, number, old_index, shared in self._alike(new):
            of_new[number][index] = max(of_new[number][index], min(shared, len(new.games[index])))
            of_old[number][old_index] = max(of_old[number][old_index], shared)
        return [
            number
            for number in sorted(of_new)
            if _is_within(new, old := self._moves[number], of_new[number].total())
            or _is_within(old, new, of_old[number].total())
        ]

    def leave_out_shared_games(self, new: Moves) -> list[int]:
        """Marks the new record's moves that other matches count, and gives those matches."""
        same, overlapping, holders = [], set(), set()
        for index, number, old_index, shared in self._alike(new):
            old = self._moves[number]
            length = min(len(new.games[index]), len(old.games[old_index]))
            if shared >= _SHARE_OF_A_COPY * length:
                same.append((index, number, old_index))
                # A study has many more games than records, so chance is stronger here.
                if length >= _TELLING_MOVES * (1 if old.opponent == new.opponent else 2):
                    overlapping.add(number)
        for index, number, old_index in same:
            old = self._moves[number]
            gone = old.left_out.get(old_index, ())
            counted = {move for i, move in enumerate(old.games[old_index]) if i not in gone}
            found = [i for i, move in enumerate(new.games[index]) if move in counted]
            if found and number in overlapping:
                # Either record may have only a part of the game, or a slip in it.
                new.left_out.setdefault(index, set()).update(range(found[0], found[-1] + 1))
                holders.add(number)
        return sorted(holders)

    def _alike(self, new: Moves) -> Iterator[tuple[int, int, int, int]]:
        """A new game, a match, its game that begins alike, and how many moves the two share."""
        for index, game in new.games.items():
            hashes = set(game)
            near = {place for opening in game[:_OPENING] for place in self._by_key.get(opening, ())}
            near.update(place for key in _keys(game) for place in self._by_opening.get(key, ()))
            for number, old_index in near:
                if number in self._moves:
                    old = self._moves[number].games[old_index]
                    yield index, number, old_index, sum(each in hashes for each in old)


def _move(made: object) -> tuple[object, ...]:
    """What tells a play, a double or an answer from others. It is empty for anything else."""
    if isinstance(made, Play) and not made.is_pass:
        return str(made), made.dice.high, made.dice.low
    return (made,) if isinstance(made, CubeAction) and made is not CubeAction.NO_DOUBLE else ()


def _keys(game: Sequence[int]) -> set[int]:
    return {game[min(index, len(game) - 1)] for index in _KEYS}


def _is_within(part: Moves, whole: Moves, shared: int) -> bool:
    is_telling = len(part) >= _TELLING_MOVES or part.opponent == whole.opponent
    return is_telling and shared >= _SHARE_OF_A_COPY * len(part)
