"""Random matches and games, with rulings, tags and comments."""

import contextlib
import dataclasses
import datetime
import random

import backgammon as bg
from transcripts import RULES, act

TAGS = [("Club", "K"), ("Şehir", "İzmir"), ("Table No.", "3"), ("a:b=c", 'x="y"]'), ("", "x")]
TAGS += [("Event", "e"), ("Jacoby", "On"), ("WR", "1"), ("Date", "2020.01.02"), ("TM", "5")]
TAGS += [("CubeLimit", "1024"), ("ExactTag", "a=b"), ("Ending", "Ruling"), ("Holds", "Game")]


def random_records(seed):
    """A match at some moment, and a game that plays on from a moment of that match."""
    rng = random.Random(seed)
    variant, length = rng.choice(RULES + RULES[5:7] * 4)
    match = bg.Match(length, variant=variant, score=(rng.randrange(3), 0))
    match.new_game(bg.RandomDice(seed))
    for _ in range(rng.randrange(150)):
        with contextlib.suppress(bg.BackgammonError, IndexError):
            act(match, rng) if rng.random() < 0.5 else play_on(match.game, rng)
            if rng.random() < 0.003:
                match.forfeit(rng.choice(list(bg.Player)))
    source = rng.choice(match.games)
    start = rng.choice([state for state, _ in source.replay()] or [source.state])
    game = bg.Game.from_state(start if not start.is_over else source.at(0), bg.RandomDice(seed))
    for _ in range(rng.randrange(25)):
        with contextlib.suppress(bg.BackgammonError, IndexError):
            play_on(game, rng)
    for record in match, game:
        record.notes = dataclasses.replace(
            record.notes,
            event=rng.choice(["", "Open"]),
            date=rng.choice([None, datetime.date(2024, 3, 25)]),
            comment=rng.choice(["", "One.\nTwo."]),
            tags=tuple(rng.sample(TAGS, rng.randrange(3))),
        )
    return match, game


def play_on(game, rng):
    player = rng.choice(list(bg.Player))
    actions = {
        "roll": game.roll,
        "play": lambda: game.play(rng.choice(game.legal_plays())),
        "resign": lambda: game.resign(rng.choice(list(bg.Win)), by=player),
    }
    open_to = [action.value for action in game.actions(game.to_act)]
    if open_to and rng.random() < 0.97:
        weights = [{"resign": 0.1, "drop": 0.2, "undo": 0}.get(name, 1) for name in open_to]
        (name,) = rng.choices(open_to, weights)
        actions.get(name, getattr(game, name))()
    elif rng.random() < 0.1:
        game.adjudicate(player, rng.randint(1, 4))
    else:
        game.set_position(rng.choice(game.position.legal_plays((2, 1))).after)
    if rng.random() < 0.3 and not any(
        n.index == len(game.history) - 1 for n in game.notes.decisions
    ):
        game.comment(f"<{rng.getrandbits(32)}>")
