"""What `luck=` saves, how many rows an evaluator gets in a call, and how fast `GnubgBot` is.

    python benchmarks/duels.py [--quick]

It fails if taking the luck out changes a game or moves a result past its margins, if games played
side by side differ from the same games played one by one, or if GNU Backgammon's socket and its
`hint` command choose differently between answers that are not equal.
"""

import argparse
import dataclasses
import re
import shutil
import subprocess
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

import backgammon as bg
from backgammon import batch, bots, coach
from backgammon.formats import gnubg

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


def ignores_gammons(rows: NDArray[np.int8]) -> Any:
    return coach.evaluate(rows) * [1, 0, 0, 0, 0]


def small_networks(games: int) -> list[coach.Network]:
    """Two checkpoints of a 196-128-5 network that learns the bundled one's answers, by Adam."""
    players = coach.Coach.at_level("beginner"), coach.Coach(0)
    played = bots.duel(*players, games=games, variant=CUBELESS, record=True, seed=1).records
    states = [s for game in played if isinstance(game, bg.Game) for s, _ in game.replay() if s.dice]
    rows = np.concatenate([state.legal_plays().array[::3] for state in states])
    rows = rows[batch.outcomes(rows) == 0]
    targets, chance, checkpoints = coach.evaluate(rows), np.random.default_rng(0), []
    shapes = (196, 128), (128,), (128, 5), (5,)
    weights = [chance.normal(0, 0.05, shape).astype(np.float32) for shape in shapes]
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    steps = 20 * games
    for step in range(1, steps + 1):
        picked = chance.integers(len(rows), size=256)
        inputs = batch.encode(rows[picked])
        hidden = np.maximum(inputs @ weights[0] + weights[1], 0)
        logits = (hidden @ weights[2] + weights[3]).clip(-30, 30)
        errors = 1 / (1 + np.exp(-logits)) - targets[picked]
        back = errors @ weights[2].T * (hidden > 0)
        slopes = inputs.T @ back, back.sum(0), hidden.T @ errors, errors.sum(0)
        for weight, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weight -= 0.004 * (1.02 - step / steps) * mean / (np.sqrt(square) + 1e-4)
        if step in (steps * 3 // 4, steps):
            layers = (weights[0], weights[1]), (weights[2], weights[3])
            checkpoints.append(coach.Network.from_layers(layers))
    return checkpoints


def margins(name: str, *players: bots.Bot, **options: Any) -> None:
    """The margin as played and with the luck out, and the processor time to bring each to 0.02."""
    results, seconds = [], []
    for luck in None, coach.evaluate:
        started = time.process_time()
        results.append(bots.duel(*players, luck=luck, **options))
        seconds.append(time.process_time() - started)
    assert results[0].points == results[1].points
    (before, wide), (after, narrow) = (
        (r.match_win_rate or 0, r.match_margin or 0) if r.matches else (r.points_per_game, r.margin)
        for r in results
    )
    assert abs(before - after) < 2 * (wide + narrow)
    slow, fast = seconds[0] * (wide / 0.02) ** 2, seconds[1] * (narrow / 0.02) ** 2
    print(f"{name:<42}{wide / narrow:9.1f}{slow:10.1f}{fast:10.1f}{slow / fast:8.1f}")


def gnubg_speed(program: str, games: int) -> None:
    """The decisions of some games at 0 plies, through the socket and through `hint`."""
    players = coach.Coach(0), coach.Coach.at_level("club")
    played = bots.duel(*players, games=games, record=True).records
    states = [
        state
        for game in played
        if isinstance(game, bg.Game)
        for state, _ in game.replay()
        if state.can_double or (state.dice and len(state.legal_plays()) > 1)
    ]
    words, pipe = [program, "--tty", "--quiet", "--no-rc"], subprocess.PIPE
    with (
        subprocess.Popen(
            words, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
        ) as peer,
        bots.GnubgBot(0, program=program) as bot,
    ):

        def say(*commands: str) -> str:
            assert peer.stdin and peer.stdout  # noqa: PT018
            print(*commands, "the-end", sep="\n", file=peer.stdin, flush=True)
            answer = ""
            while "the-end" not in (line := peer.stdout.readline() or "the-end"):
                answer += line
            return answer

        def hint(state: bg.GameState, count: int = 1) -> str:
            position_id, match_id = gnubg.dumps(state).split(":")
            return say(f"set matchid {match_id}", f"set board {position_id}", f"hint {count}")

        say(
            *("set player 0 human", "set threads 1", "set beavers 0", "set output rawboard on"),
            *(f"set automatic {what} off" for what in ("game", "roll", "move", "bearoff")),
            *(f"set evaluation {what} evaluation plies 0" for what in ("chequer", "cube")),
        )
        bot.doubles(bg.GameState(bg.Position.start()))
        by_hint = by_socket = 0.0
        hints: list[str] = []
        answers: list[Any] = []
        for first in range(0, len(states), 50):
            some, started = states[first : first + 50], time.perf_counter()
            hints += map(hint, some)
            middle = time.perf_counter()
            answers += [bot.choose(state) if state.dice else bot.doubles(state) for state in some]
            by_hint += middle - started
            by_socket += time.perf_counter() - middle
        for state, advice, answer in zip(states, hints, answers, strict=True):
            if state.dice is None:
                assert answer == bool(re.search("action: (Double|Redouble)", advice)), advice
            else:
                listed = re.findall(r"0-ply +(\S.*?) *Eq\.: *(\S+)", hint(state, 99))
                equities = {state.position.parse_play(n, state.dice): e for n, e in listed}
                assert equities[answer] == listed[0][1], advice
    each = 1000 / len(states)
    print(
        f"\nGnubgBot, {len(states)} decisions: {by_hint * each:.2f} ms by hint,"
        f" {by_socket * each:.2f} ms by the socket, {by_hint / by_socket:.0f} times as fast"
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
    scale = 1 if parser.parse_args().quick else 5
    small, level = small_networks(150 * scale), coach.Coach.at_level
    greedy = [bots.GreedyBot(network) for network in small]
    print(f"small network: PR {bots.benchmark(greedy[1]).play_rating:.1f} for its plays\n")
    print(f"{'seconds to +/- 0.02':<42} narrower as played  luck out  faster")
    games, blind = 120 * scale, (coach.Coach(0), bots.GreedyBot(ignores_gammons))
    margins("196-128-5, GreedyBot", *greedy, games=games)
    margins("196-128-5, Coach(0)", *(coach.Coach(0, evaluator=n) for n in small), games=games)
    margins("club against expert", level("club"), level("expert"), games=games)
    margins(
        "the same, matches to 3", level("club"), level("expert"), games=games // 3, match_length=3
    )
    margins("Coach(0) against no gammons", *blind, games=games)
    margins("the same, without the cube", *blind, games=games, variant=CUBELESS)
    margins("RandomBot against itself", bots.RandomBot(), bots.RandomBot(), games=games // 3)
    print(f"\n{'GreedyBot':<22} games  rows a call  games a second")
    rows_per_call(400 * scale)
    if program := shutil.which("gnubg") or shutil.which("/usr/games/gnubg"):
        gnubg_speed(program, 2 * scale)


if __name__ == "__main__":
    main()
