"""How much `luck=` narrows a duel's margin, and how many rows an evaluator gets in a call.

    python benchmarks/duels.py [--quick]

It fails if taking the luck out changes a game or moves a result past its margins, or if games
played side by side differ from the same games played one by one.
"""

import argparse
import dataclasses
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

import backgammon as bg
from backgammon import bots, coach

CUBELESS = dataclasses.replace(bg.BACKGAMMON, cube=False)


class Counted:
    """The bundled network, with a note of each call's size."""

    def __init__(self) -> None:
        self.sizes: list[int] = []

    def __call__(self, rows: NDArray[np.int8]) -> Any:
        self.sizes.append(len(rows))
        return coach.evaluate(rows)


class OneByOne(bots.GreedyBot):
    keeps = "game"


def margins(name: str, **options: Any) -> None:
    players = coach.Coach(plies=1), coach.Coach(plies=0)
    plain = bots.duel(*players, **options)
    fair = bots.duel(*players, luck=coach.evaluate, **options)
    assert fair.points == plain.points
    figure, margin = "points_per_game", "margin"
    if plain.matches:
        figure, margin = "match_win_rate", "match_margin"
    (before, wide), (after, narrow) = (
        (getattr(result, figure), getattr(result, margin)) for result in (plain, fair)
    )
    assert abs(before - after) < 2 * (wide + narrow)
    print(
        f"{name:<22}{options['games']:6}  {before:+.3f} +/- {wide:.3f}"
        f"  {after:+.3f} +/- {narrow:.3f}{wide / narrow:10.1f}"
    )


def rows_per_call(games: int) -> None:
    results = []
    for name, kind in ("one by one", OneByOne), ("side by side", bots.GreedyBot):
        network = Counted()
        started = time.perf_counter()
        results.append(bots.duel(kind(network), bots.RandomBot(), games=games))
        speed = games / (time.perf_counter() - started)
        print(f"{name:<22}{games:6}{np.mean(network.sizes):13,.0f}{speed:16,.0f}")
    assert results[0].points == results[1].points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="a short run, with rougher figures")
    scale = 1 if parser.parse_args().quick else 10
    print(f"{'1 ply against 0 plies':<22} games  {'as played':<18}{'luck taken out':<18}narrower")
    margins("no cube", games=24 * scale, variant=CUBELESS)
    margins("with the cube", games=24 * scale)
    margins("matches to 5, won", games=8 * scale, match_length=5)
    print(f"\n{'GreedyBot':<22} games  rows a call  games a second")
    rows_per_call(400 * min(scale, 5))


if __name__ == "__main__":
    main()
