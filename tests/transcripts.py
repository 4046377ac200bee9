"""Random matches, and what a transcript must keep of one."""

import dataclasses
import random
import re

import backgammon as bg
from backgammon import events
from backgammon.formats import mat

SAMPLE = """\
 5 point match

 Game 1
 north : 0                       south : 0
  1)                             51: 13/8 24/23
  2) 55: 8/3 8/3 6/1* 6/1        42: 25/21 13/11
  3) 63: 13/7 7/4*               66:\x20
  4)  Doubles => 2                Drops
      Wins 1 point

 Game 2
 north : 1                       south : 0
  1) 42: 8/4 6/4                  Doubles => 2
  2)  Takes                      61: 13/7 8/7
  3) 21: ????                     Wins 4 points

 Game 3
 north : 1                       south : 4
  1) 31: 8/5 6/5
                                  Wins 2 points and the match
"""
LOPSIDED = bg.Position([0, *[0] * 5, 3, *[0] * 12, -2, *[0] * 5, 0, 1, 0])
RULES = [
    *((variant, 5) for variant in (bg.BACKGAMMON, bg.TAVLA, bg.TOURNAMENT)),
    *((variant, 3) for variant in (bg.NACKGAMMON, bg.HYPERGAMMON)),
    (dataclasses.replace(bg.BACKGAMMON, jacoby=True, beavers=True), None),
    (
        bg.Variant(
            beavers=True, raccoons=True, automatic_doubles=2, cube_limit=32, winner_starts=False
        ),
        None,
    ),
    (dataclasses.replace(bg.TAVLA, cube=True, winner_starts=False), 5),
    (dataclasses.replace(bg.TAVLA, start=bg.NACKGAMMON.start), None),
    (dataclasses.replace(bg.TOURNAMENT, crawford=False), 3),
    (dataclasses.replace(bg.BACKGAMMON, start=LOPSIDED), 5),
]
KEPT = (
    events.Played,
    events.Doubled,
    events.Took,
    events.Dropped,
    events.Beavered,
    events.Raccooned,
)


def transcript(*rows, length=7, score=(0, 0)):
    """One game, from the left and right entry of each row. The rows begin at line 4."""
    lines = [f"{length} point match", " Game 1", f" north : {score[0]:<20} south : {score[1]}"]
    lines += [f"{number:3}) {left:<28} {right}" for number, (left, right) in enumerate(rows, 1)]
    return "\n".join(lines) + "\n"


def read(text):
    """The match in a transcript, and its problems."""
    problems = []
    return mat.loads(text, problems.append), problems


def summary(match):
    """All that reads back the same: not the roll-off, nor how a resignation was offered."""
    games = [
        (
            game.state.score,
            game.state.is_crawford,
            game.cube,
            game.result,
            [(e.player, e.dice) for e in game.history if isinstance(e, events.Rolled)],
            [
                e
                for state, e in game.replay()
                if isinstance(e, KEPT) and not (state.beaver_pending and isinstance(e, events.Took))
            ],
            [e.position for e in game.history if isinstance(e, events.PositionSet)],
        )
        for game in match.games
    ]
    return match.players, match.length, match.variant, match.score, match.is_crawford, games


def random_match(seed, length, variant=bg.TOURNAMENT, games=50, resigns=0.002, players=("n", "s")):
    """A match of random plays, with a double and a resignation now and then."""
    rng = random.Random(seed)
    match = bg.Match(length, variant=variant, players=players)
    while not match.is_over and len(match.games) < games:
        game = match.new_game(dice=bg.RandomDice(rng.getrandbits(32)))
        while not game.is_over:
            if rng.random() < 0.02 and game.can_double:
                game.double()
                rng.choice([game.take, game.drop] + [game.beaver] * game.can_beaver)()
                if game.can_raccoon and rng.random() < 0.7:
                    rng.choice([game.raccoon, game.raccoon, game.drop])()
                if game.phase is bg.Phase.DOUBLE:
                    rng.choice([game.take, game.drop])()
                continue
            game.roll()
            plays = game.legal_plays()
            resigning = rng.random() < resigns
            # Some resign with dice on the table, unless GNU Backgammon might play them as forced.
            if not resigning or len(plays) == 1 or rng.random() < 0.5:
                game.play(rng.choice(plays))
            if resigning and not game.is_over:
                win = rng.choice(list(bg.Win)[: 2 + variant.backgammons])
                game.resign(win, by=rng.choice(list(bg.Player)))
                rng.choice([game.accept, game.accept, game.reject])()
                if game.dice:
                    game.play(rng.choice(plays))
    return match


def act(match, rng):
    """Try one thing that a player or a director might do."""
    game, player = match.game, rng.choice(list(bg.Player))
    if game is None or game.is_over or isinstance(match.history[-1], events.GameAbandoned):
        if rng.random() < 0.2:
            score = rng.randrange(6), rng.randrange(5)
            return match.set_score(score, is_crawford=rng.choice([None, True, False]))
        if game is None or rng.random() < 0.9:
            return match.new_game(dice=bg.RandomDice(rng.getrandbits(32)))
    usual = [game.roll, lambda: game.play(rng.choice(game.legal_plays())), game.take, game.reject]
    rare = [game.double, game.double, game.drop, game.beaver, game.accept, game.undo]
    rare += [
        match.abandon_game,
        lambda: game.resign(rng.choice(list(bg.Win)), by=player),
        lambda: game.adjudicate(player, rng.randint(1, 4)),
        lambda: game.set_position(rng.choice(game.position.legal_plays((2, 1))).after),
    ]
    return rng.choice(usual * 5 + rare)()


def with_tabs(text, width, *, only_leading=False):
    """As an editor writes it that turns spaces into tabs of this width."""

    def tabs(gap):
        count = gap.end() // width - gap.start() // width
        return "\t" * count + " " * (gap.end() % width) if count else gap[0]

    gaps = "^ {2,}" if only_leading else " {2,}"
    return "\n".join(re.sub(gaps, tabs, line) for line in text.split("\n"))
