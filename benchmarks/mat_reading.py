"""The time to read a transcript as the file grows, by more games and by one longer game.

    python benchmarks/mat_reading.py [--rounds 3]

Each figure is the least process CPU time over the rounds, in which the sizes take turns. The last
column stays near 1 if time grows in proportion to the file.
"""

import argparse
import random
import sys
import time

import backgammon as bg
from backgammon.formats import mat

GAMES = (10, 100, 1_000)
ROLLS = (1_000, 10_000, 100_000)


def many_games(count):
    """A money session of random plays."""
    rng, match = random.Random(0), bg.Match()
    for seed in range(count):
        game = match.new_game(dice=bg.RandomDice(seed))
        while not game.is_over:
            game.roll()
            game.play(rng.choice(game.legal_plays()))
    return match


def one_game(rolls):
    """Both players on the bar against a closed board, so that the game goes on for ever."""
    closed = {25: 1, 6: 3, 5: 3, 4: 2, 3: 2, 2: 2, 1: 2}
    match = bg.Match(variant=bg.Variant(start=bg.Position.from_points(closed, closed)))
    game = match.new_game(dice=bg.RandomDice(0))
    for _ in range(rolls):
        game.roll()
        game.play("pass")
    return match


def content(match):
    """The score, and every play of every game."""
    history = (event for game in match.games for event in game.history)
    return match.score, [event for event in history if isinstance(event, bg.events.Played)]


def measure(labels, matches, rounds):
    """Print a row for each match."""
    files = [mat.dumps(match).encode() for match in matches]
    least = [float("inf")] * len(files)
    for _ in range(rounds):
        for index, (file, match) in enumerate(zip(files, matches, strict=True)):
            start = time.process_time()
            read = mat.loads(file, on_problem=lambda problem: sys.exit(str(problem)))
            least[index] = min(least[index], time.process_time() - start)
            if content(read) != content(match):
                sys.exit(f"{labels[index]} did not read back the same")
            del read
    for label, file, seconds in zip(labels, files, least, strict=True):
        ratio = seconds / len(file) / (least[0] / len(files[0]))
        print(f"| {label} | {len(file) / 1000:,.0f} | {seconds:.3f} | {ratio:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    print("| transcript | kB | seconds | time per byte, against the smallest |")
    print("|---|--:|--:|--:|")
    measure([f"{n:,} games" for n in GAMES], [many_games(n) for n in GAMES], rounds)
    measure([f"one game of {n:,} rolls" for n in ROLLS], [one_game(n) for n in ROLLS], rounds)


if __name__ == "__main__":
    main()
