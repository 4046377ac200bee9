"""Games brought to a given moment, for the tests of games, matches and saves."""

import contextlib
from dataclasses import replace

import pytest

import backgammon as bg
from backgammon.formats import json

WHITE, BLACK = bg.Player
MONEY = replace(bg.BACKGAMMON, jacoby=True, beavers=True)


def game_at(mover, opponent, dice=(), **fields):
    """A game from a position, with White on roll unless the fields say otherwise."""
    state = bg.GameState(bg.Position.from_points(mover, opponent), **fields)
    return bg.Game.from_state(state, bg.ScriptedDice(dice))


def take_turns(game, count=1):
    for _ in range(count):
        game.roll()
        game.play(game.legal_plays()[0])
    return game


def play_out(game, rng):
    while not game.is_over:
        if game.dice is None:
            game.roll()
        game.play(rng.choice(game.legal_plays()))
    return game


def concede(match, winner, win=bg.Win.SINGLE, **options):
    """Add a game that the other player resigns at once."""
    game = match.new_game(**options)
    game.resign(win, by=winner.opponent)
    game.accept()
    return game


def snapshot(subject):
    games = subject.games if isinstance(subject, bg.Match) else [subject]
    return json.dumps(subject), [(game.state, game.history) for game in games]


@contextlib.contextmanager
def refused(subject, message, error=bg.IllegalActionError):
    """Expect a refusal that leaves the game or match as it was."""
    before = snapshot(subject)
    with pytest.raises(error, match=message) as caught:
        yield caught
    assert snapshot(subject) == before
