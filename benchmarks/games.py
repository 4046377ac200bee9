"""Whole random games beside OpenSpiel; and the cost of a turn as history grows.

    python benchmarks/games.py [--games 100] [--rounds 5]

`Game` and OpenSpiel are driven from Python by the same kind of loop: throw, list the plays, make a
random one. `batch.random_games` loops in the kernel, on one thread. They take turns, and each ratio
is the median over the rounds, in process CPU time.
"""

import argparse
import random
import statistics
import sys
import time

import backgammon as bg
from backgammon import batch

BATCH = "`batch.random_games`"
HISTORY_LENGTHS = (0, 1_000, 100_000)
TIMED_TURNS = 2_000


def our_games(count, rng, source):
    """Play `count` games; return the points of each."""
    points = []
    for _ in range(count):
        game = bg.Game(dice=source(rng))
        while not game.is_over:
            game.roll()
            game.play(rng.choice(game.legal_plays()))
        winners_pips = game.state.position_for(game.result.winner).pips
        if winners_pips[0] != 0 or game.result.points != game.position.outcome:
            sys.exit(f"the board does not bear out {game.result!r}")
        points.append(game.result.points)
    return points


def batched_games(count, rng, times):
    """The same in one call, which needs `times` as many games to be timed well."""
    return abs(batch.random_games(count * times, seed=rng.getrandbits(64)))


def open_spiel_games(count, rng, rules):
    """The same in OpenSpiel, where a roll is a chance action and a double takes two actions."""
    # Its chance outcomes are listed once, so that it does not pay for them on every roll.
    state = rules.new_initial_state()
    openings = state.legal_actions()
    state.apply_action(openings[0])
    state.apply_action(state.legal_actions()[0])
    rolls = [roll for roll, chance in state.chance_outcomes() for _ in range(round(36 * chance))]
    points = []
    for _ in range(count):
        state = rules.new_initial_state()
        state.apply_action(rng.choice(openings))
        while not state.is_terminal():
            actions = rolls if state.is_chance_node() else state.legal_actions()
            state.apply_action(rng.choice(actions))
        points.append(max(state.returns()))
    return points


def timed(work, *arguments):
    start = time.process_time()
    answer = work(*arguments)
    return time.process_time() - start, answer


def compare_engines(games, rounds):
    engines = {
        BATCH: (batched_games, 100),
        "`Game`, `RandomDice`": (our_games, lambda rng: bg.RandomDice(rng.getrandbits(64))),
        "`Game`, `FairDice`": (our_games, lambda rng: bg.FairDice(rng.randbytes(32))),
    }
    try:
        import pyspiel
    except ImportError:
        print("OpenSpiel is not installed, so there is no ratio.\n")
    else:
        rules = pyspiel.load_game("backgammon", {"scoring_type": "full_scoring"})
        engines["OpenSpiel"] = (open_spiel_games, rules)
    seconds = {name: [] for name in engines}
    points = {name: [] for name in engines}
    for seed in range(rounds):
        for name, (play, setting) in engines.items():
            taken, scored = timed(play, games, random.Random(seed), setting)
            seconds[name].append(taken / len(scored))
            points[name] += map(int, scored)
    print("| Engine | Games per second | Points per game | Times OpenSpiel |\n|---|--:|--:|--:|")
    expected = statistics.fmean(points[BATCH])
    for name, own in seconds.items():
        # OpenSpiel draws among move orders and we among results, so the games differ a little.
        # A larger gap would mean that they are not playing the same game.
        mean = statistics.fmean(points[name])
        if abs(mean - expected) > 0.1 + 3 / len(points[name]) ** 0.5:
            sys.exit(f"{name} scores {mean:.2f} points a game, and {BATCH} {expected:.2f}")
        ratio = "-"
        if peer := seconds.get("OpenSpiel"):
            ratio = f"{statistics.median(p / o for p, o in zip(peer, own, strict=True)):.1f}"
        print(f"| {name} | {1 / statistics.median(own):,.0f} | {mean:.2f} | {ratio} |")


def endless_turns(game, count, rng):
    """Random turns in one game, which a ruling puts back to the start before it can end."""
    start = bg.Position.start()
    for turn in range(count):
        if turn % 10 == 0:
            game.set_position(start)
        game.roll()
        game.play(rng.choice(game.legal_plays()))


def compare_histories(rounds):
    seconds = {length: [] for length in HISTORY_LENGTHS}
    for seed in range(rounds):
        for length in HISTORY_LENGTHS:
            game = bg.Game(dice=bg.RandomDice(seed), first=bg.Player.WHITE)
            endless_turns(game, length, random.Random(seed))
            seconds[length].append(timed(endless_turns, game, TIMED_TURNS, random.Random(seed))[0])
            if len(game.dice_thrown) != 2 * (length + TIMED_TURNS):
                sys.exit("the history has lost dice")
    fresh = statistics.median(seconds[0])
    print("\n| Turns already played | Microseconds per turn | Times a new game's |\n|--:|--:|--:|")
    for length, taken in seconds.items():
        median = statistics.median(taken)
        print(f"| {length:,} | {1e6 * median / TIMED_TURNS:.1f} | {median / fresh:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=100, help="games per engine and round")
    parser.add_argument("--rounds", type=int, default=5, help="how often the engines take turns")
    options = parser.parse_args()
    compare_engines(options.games, options.rounds)
    compare_histories(options.rounds)


if __name__ == "__main__":
    main()
