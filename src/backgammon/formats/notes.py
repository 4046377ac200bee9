"""What a file holds besides the moves: where it was played, comments, and stored analysis.

>>> from backgammon.formats import sgf
>>> match = sgf.loads("(;GM[6]MI[length:3]EV[Club night];W[31hefe]C[The best start.])")
>>> match.notes.event
'Club night'
>>> (note,) = match.notes.decisions
>>> state, event = list(match.games[note.game - 1].replay())[note.index]
>>> print(event.play, note.comment)
8/5 6/5 The best start.
"""

from backgammon._rules.advice import CubeAdvice as CubeAnalysis
from backgammon._rules.advice import RankedPlay as Candidate
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.notes import Note, Notes
from backgammon._rules.state import GameState

__all__ = ["Candidate", "CubeAnalysis", "Note", "Notes", "of"]


def of(loaded: Match | Game | GameState) -> Notes:
    """The same as ``loaded.notes``.

    >>> from backgammon.formats import notes
    >>> notes.of(bg.Match(5)) == notes.Notes()
    True
    """
    if not isinstance(loaded, Match | Game | GameState):
        raise TypeError(f"notes belong to a Match, Game or GameState, not {type(loaded).__name__}")
    return loaded.notes
