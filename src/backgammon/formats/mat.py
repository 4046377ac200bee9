"""Match transcripts in the ``.mat`` format. White is the left column and Black the right one."""

from typing import IO

from backgammon._base.errors import FormatError
from backgammon._base.files import Source, Target, check_size, read_bounded, write_atomically
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.notes import Notes
from backgammon.formats._any import loads_as
from backgammon.formats._kinds import HEAD, TRANSCRIPT, check_played
from backgammon.formats._mat.parser import MAX_SIZE as MAX_SIZE
from backgammon.formats._mat.writer import write
from backgammon.formats._problem import OnProblem, Problem, ProblemWarning
from backgammon.formats._replay.remarks import notes_to_write
from backgammon.formats._replay.written import MAX_GAMES as MAX_GAMES

__all__ = ["Problem", "ProblemWarning", "dump", "dumps", "load", "loads"]


def load(path: Source, on_problem: OnProblem = None, encoding: str | None = None) -> Match:
    """Read a transcript from a path or an open file; :func:`loads` has the details.

    >>> import io
    >>> from backgammon.formats import mat
    >>> mat.load(io.BytesIO(mat.dumps(bg.Match(5)).encode("utf-16"))).length
    5
    """
    return loads(read_bounded(path, MAX_SIZE, TRANSCRIPT), on_problem, encoding)


def loads(text: str | bytes, on_problem: OnProblem = None, encoding: str | None = None) -> Match:
    """Read a transcript, putting every play through the rules.

    The match follows the file, even where the file breaks the rules. `on_problem` is called with a
    :class:`Problem` for each such oddity. Without it, each is a :class:`ProblemWarning`. Text that
    is not a transcript, or is larger than 10 MB, raises :class:`~backgammon.FormatError`.
    `encoding` is used only for bytes that are not Unicode. Without it, those are read as
    ``cp1254``, with a `UnicodeWarning`.

    >>> from backgammon.formats import mat
    >>> match = mat.loads('''
    ...  3 point match
    ...  Game 1
    ...  north : 0                 south : 0
    ...   1) 31: 8/5 6/5           65: 24/13
    ...   2)  Doubles => 2          Drops
    ...       Wins 1 point
    ... ''')
    >>> match.players, match.score, match.game.result.ending
    (('north', 'south'), (1, 0), Ending.DROP)
    """
    match = loads_as(TRANSCRIPT, text, on_problem, encoding)
    assert isinstance(match, Match)
    return match


def dump(match: Match | Game, path: Target | IO[bytes], notes: Notes | None = None) -> None:
    """Write a transcript to an open file, or to a path as UTF-8, replacing it in one step.

    >>> import io
    >>> from backgammon.formats import mat
    >>> file = io.StringIO()
    >>> mat.dump(bg.Match(5), file)
    >>> mat.loads(file.getvalue()).length
    5
    """
    write_atomically(path, dumps(match, notes))


def dumps(match: Match | Game, notes: Notes | None = None) -> str:
    """Write a match, finished or not, as a transcript.

    A game becomes a match of that one game. If it starts from a position, `formats.load` gives it
    back as a `Game`.

    The event, tags and comments come from `notes`, by default the match's own. A transcript has no
    place for analysis.

    >>> from backgammon.formats import mat
    >>> match = bg.Match(3, variant=bg.TOURNAMENT, players=("north", "south"))
    >>> game = match.new_game(dice=bg.ScriptedDice([3, 1, 6, 5]))
    >>> dice = game.roll()
    >>> play = game.play("8/5 6/5")
    >>> dice = game.roll()
    >>> play = game.play("24/13")
    >>> game.resign(by=bg.Player.BLACK)
    >>> game.accept()
    >>> print(mat.dumps(match), end="")
    ; [Player 1 "north"]
    ; [Player 2 "south"]
    ; [Variation "Backgammon"]
    ; [Crawford "On"]
    ; [Game 1 Ending "Resigned single"]
    <BLANKLINE>
     3 point match
    <BLANKLINE>
     Game 1
     north : 0                             south : 0
      1) 31: 8/5 6/5                       65: 24/18 18/13
          Wins 1 point
    """
    check_played(match, TRANSCRIPT)
    text = "\n".join(write(match, notes_to_write(match, notes))) + "\n"
    # Better to refuse now than to write a file that will not load.
    content = text.encode()
    check_size(content, MAX_SIZE, TRANSCRIPT)
    if content.index(b"\n\n") > HEAD - 100:
        raise FormatError(f"a transcript holds up to {HEAD:,} bytes of names and comments")
    return text
