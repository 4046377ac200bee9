"""A short match with mistakes of every sort."""

import pytest

import backgammon as bg
from backgammon import coach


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
