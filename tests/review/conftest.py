"""A short match with mistakes of every sort."""

import dataclasses

import pytest

import backgammon as bg
from backgammon import coach
from backgammon.formats import mat, sgf

ODD = """ 3 point match

 Game 1
 north : 0                          south : 0
  1) 31: 8/5 6/5                    61: 13/7 8/6
  2) 42: 8/4 6/4                    52: 20/15 13/11
  3) 65: 24/13
      Wins 2 points
"""


@pytest.fixture(scope="session")
def blunders():
    """Makes a match: bad plays, a double and a drop; a resignation; then a game still going."""

    def blunder_through(game, turns):
        for _ in range(turns):
            game.roll()
            game.play(game.legal_plays()[-1])
        return game

    def blunders(players=("north", "south"), seed=""):
        match = bg.Match(5, players=players)
        game = blunder_through(match.new_game(dice=bg.FairDice(f"first{seed}")), 6)
        game.double()
        game.drop()
        game = blunder_through(match.new_game(dice=bg.RandomDice(len(seed))), 2)
        game.resign()
        game.accept()
        blunder_through(match.new_game(dice=bg.FairDice(f"still a secret{seed}")), 4)
        return match

    return blunders


@pytest.fixture(scope="session")
def review(blunders):
    return coach.Coach(0).review(blunders())


@pytest.fixture(scope="session")
def odd_review():
    """Of a file with an illegal play at move 2, and a play from an empty point at move 4."""
    return coach.Coach(0).review(mat.loads(ODD, on_problem=lambda problem: None))


@pytest.fixture(scope="session")
def analysed_sgf(blunders, review):
    with pytest.warns(UserWarning, match="resign"):
        return review.to_sgf(blunders())


@pytest.fixture(scope="session")
def first_game_only(analysed_sgf):
    """A match whose later games have no stored analysis."""
    match = sgf.loads(analysed_sgf)
    kept = tuple(note for note in match.notes.decisions if note.game == 1)
    match.notes = dataclasses.replace(match.notes, decisions=kept)
    return match
