"""Finds the records that another one repeats: a second export of a match, or a part of it."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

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
    differ in recording them.
    """

    __slots__ = "_length", "games", "opponent", "own"

    def __init__(self, choices: Iterable[Decision | Unjudged], side: Player, opponent: str) -> None:
        games: defaultdict[int, list[int]] = defaultdict(list)
        before: dict[int, object] = {}
        self.own = 0
        """How many of the moves the player made."""
        for each in choices:
            made, state = each.made, each.state
            if isinstance(made, Play) and not made.is_pass:
                move: object = str(made), made.dice.high, made.dice.low
            elif isinstance(made, CubeAction) and made is not CubeAction.NO_DOUBLE:
                move = made
            else:
                continue
            score = state.match_length and (state.score[side], state.score[side.opponent])
            stakes = state.match_length, score, state.cube.value, state.cube.owner is side
            is_own, last = each.player is side, before.get(each.game, bytes(state.position))
            games[each.game].append(hash((stakes, is_own, move, last)))
            before[each.game] = move
            self.own += is_own
        self.games = [array("q", game) for game in games.values()]
        self.opponent, self._length = opponent, sum(map(len, self.games))

    def __len__(self) -> int:
        return self._length


class Copies:
    """The moves of the matches that a study counts, each under a number."""

    def __init__(self) -> None:
        self._moves: dict[int, Moves] = {}
        # Each gives the numbers of a match and of its game.
        self._by_key: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        self._by_opening: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def __setitem__(self, number: int, moves: Moves) -> None:
        self._moves[number] = moves
        for index, game in enumerate(moves.games):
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
        for index, game in enumerate(new.games):
            hashes = set(game)
            near = {place for opening in game[:_OPENING] for place in self._by_key.get(opening, ())}
            near.update(place for key in _keys(game) for place in self._by_opening.get(key, ()))
            for number, old_index in near:
                if number in self._moves:
                    shared = sum(each in hashes for each in self._moves[number].games[old_index])
                    of_new[number][index] = max(of_new[number][index], min(shared, len(game)))
                    of_old[number][old_index] = max(of_old[number][old_index], shared)
        return [
            number
            for number in sorted(of_new)
            if _is_within(new, old := self._moves[number], of_new[number].total())
            or _is_within(old, new, of_old[number].total())
        ]


def _keys(game: Sequence[int]) -> set[int]:
    return {game[min(index, len(game) - 1)] for index in _KEYS}


def _is_within(part: Moves, whole: Moves, shared: int) -> bool:
    is_telling = len(part) >= _TELLING_MOVES or part.opponent == whole.opponent
    return is_telling and shared >= _SHARE_OF_A_COPY * len(part)
