"""SGF, in which GNU Backgammon saves matches and positions together with their analysis."""

from typing import IO

from backgammon._base.files import Source, Target, check_size, read_bounded, write_atomically
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.notes import Notes
from backgammon._rules.state import GameState
from backgammon.formats._any import Loaded, loads_as
from backgammon.formats._kinds import SGF
from backgammon.formats._problem import OnProblem
from backgammon.formats._replay.remarks import notes_to_write
from backgammon.formats._sgf.reader import MAX_SIZE
from backgammon.formats._sgf.writer import write

__all__ = ["dump", "dumps", "load", "loads"]


def load(path: Source, on_problem: OnProblem = None, encoding: str | None = None) -> Loaded:
    """Read SGF from a path or an open file; :func:`loads` has the details.

    >>> import io
    >>> from backgammon.formats import sgf
    >>> sgf.load(io.StringIO(sgf.dumps(bg.Match(5)))).length
    5
    """
    return loads(read_bounded(path, MAX_SIZE, SGF), on_problem, encoding)


def loads(text: str | bytes, on_problem: OnProblem = None, encoding: str | None = None) -> Loaded:
    """The `Match` in the text, or the `GameState` of a saved position.

    A single game that starts with the cube already turned gives a `Game`. The result's ``notes``
    hold the comments and the analysis. Oddities and `encoding` are as in :func:`mat.loads
    <backgammon.formats.mat.loads>`.

    >>> from backgammon.formats import sgf
    >>> match = sgf.loads("(;GM[6]PW[north]PB[south]RE[B+1];W[31hefe];B[double];W[drop])")
    >>> match.players, match.score
    (('north', 'south'), (0, 1))
    """
    return loads_as(SGF, text, on_problem, encoding)


def dump(
    record: Match | Game | GameState, path: Target | IO[bytes], notes: Notes | None = None
) -> None:
    """Write SGF to an open file, or to a path as UTF-8, replacing it in one step.

    >>> import io
    >>> from backgammon.formats import sgf
    >>> file = io.StringIO()
    >>> sgf.dump(bg.GameState(bg.Position.start(), dice=(6, 5)), file)
    >>> sgf.loads(file.getvalue()).dice
    Dice(6, 5)
    """
    write_atomically(path, dumps(record, notes))


def dumps(record: Match | Game | GameState, notes: Notes | None = None) -> str:
    """Write a match, a game or a position, with `notes`; by default, those of its own file.

    A game made from a position with names or analysis is written as that position, until something
    happens in it.

    >>> from backgammon.formats import notes, sgf
    >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    >>> dice = game.roll()
    >>> play = game.play("24/20")
    >>> note = notes.Note(game=1, index=1, comment="Make the 5-point.", mark="very bad")
    >>> sgf.dumps(game, notes.Notes(decisions=(note,))).splitlines()[-1]
    ';W[31xuut]BM[2]C[Make the 5-point.])'
    """
    if not isinstance(record, Match | Game | GameState):
        raise TypeError(f"SGF holds a Match, a Game or a GameState, not {type(record).__name__}")
    text = "".join(write(record, notes_to_write(record, notes)))
    # Better to refuse now than to write a file that will not load.
    check_size(text.encode(), MAX_SIZE, SGF)
    return text
