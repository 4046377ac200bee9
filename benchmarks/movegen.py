"""The move generator beside the installed peers, on 20,000 positions from real games.

    python benchmarks/movegen.py [--rounds 15] [--quick]

Every contender's answers are checked first. Then they run in turns, and each figure is the median
over the rounds, by the wall clock. A ratio is the median of the rounds' own ratios.
"""

import argparse
import statistics
import time
import tracemalloc
import zlib
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import backgammon as bg
import movegen_peers
from backgammon import batch
from backgammon._native import cpu
from movegen_peers import Contender, Integers, check

GAMES = Path(__file__).parents[1] / "tests" / "data" / "games.npz"
REFERENCE = "`gnubg_nn.moves`"
PERFT_3 = 116_154_993
# Threads get more rounds on few positions, because one pause of the machine spoils a short call.
POSITIONS_PER_ROUND = 200_000


def ours(
    boards: Integers, dice: Integers, counts: Integers, checksums: Integers
) -> list[Contender]:
    calls = [(bg.Position(row), bg.Dice(*roll)) for row, roll in zip(boards, dice, strict=True)]
    out = np.empty((int(counts.sum()) + 4000, 28), np.int8)
    for threads, buffer in ((1, out), (2, None), (1, None)):
        after, offsets = batch.legal_plays(boards, dice, threads, buffer)
        check("batch.legal_plays", np.diff(offsets), counts)
        sums = np.add.reduceat(np.array([zlib.crc32(row) for row in after]), offsets[:-1])
        check("batch.legal_plays", sums, checksums)
    singly = [sum(zlib.crc32(bytes(play.after)) for play in p.legal_plays(d)) for p, d in calls]
    check("Position.legal_plays", singly, checksums)
    some = boards[::21]
    each_roll = [len(p.legal_plays(d)) for p, _ in calls[::21] for d in bg.Dice.all()]
    check("batch.all_rolls", np.diff(batch.all_rolls(some)[1]), each_roll)

    def count() -> None:
        for position, roll in calls:
            len(position.legal_plays(roll))

    def visit() -> None:
        for position, roll in calls:
            for play in position.legal_plays(roll):
                play.after  # noqa: B018

    runs: dict[str, Callable[[], object]] = {
        "a plain copy of the result": lambda: np.copyto(out[: len(after)], after),
        "`batch.legal_plays` with `out=`": lambda: batch.legal_plays(boards, dice, out=out),
        "`batch.legal_plays`": lambda: batch.legal_plays(boards, dice),
        "`len(position.legal_plays(dice))`": count,
        "every play's `.after`": visit,
    }
    rolls = Contender("`batch.all_rolls`, per roll", partial(batch.all_rolls, some), len(each_roll))
    return [*(Contender(name, run, len(boards)) for name, run in runs.items()), rolls]


def in_turns(contenders: list[Contender], rounds: int) -> dict[str, list[float]]:
    """Each contender's nanoseconds per position, round by round."""
    times: dict[str, list[float]] = {contender.name: [] for contender in contenders}
    for _ in range(rounds):
        for contender in contenders:
            start = time.perf_counter_ns()
            contender.run()
            times[contender.name].append((time.perf_counter_ns() - start) / contender.positions)
    return times


def ratio(slower: list[float], faster: list[float]) -> float:
    return statistics.median(s / f for s, f in zip(slower, faster, strict=True))


def compare(contenders: list[Contender], rounds: int) -> None:
    times = in_turns(contenders, rounds)
    print(f"| Call | ns per position | Times {REFERENCE} |\n|---|--:|--:|")
    for name, own in times.items():
        shown = f"{ratio(times[REFERENCE], own):.3g}" if REFERENCE in times else "-"
        print(f"| {name} | {statistics.median(own):,.0f} | {shown} |")


def peak_memory(boards: Integers, dice: Integers, threads: int) -> float:
    tracemalloc.start()
    after, offsets = batch.legal_plays(boards, dice, threads)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / (after.nbytes + offsets.nbytes)


def separately(boards: Integers, dice: Integers, other_thread: Executor) -> None:
    """Two threads that share nothing, not even the result: what this machine gives to two."""
    half = len(boards) // 2
    first = other_thread.submit(batch.legal_plays, boards[:half], dice[:half])
    batch.legal_plays(boards[half:], dice[half:])
    first.result()


def scale(boards: Integers, dice: Integers, counts: Integers, rounds: int, quick: bool) -> None:
    print("\n| Positions | ns per position | Peak memory | `threads=2` | Two separate calls |")
    print("|--:|--:|--:|--:|--:|")
    other_thread = ThreadPoolExecutor(1)
    for copies in (1, 10) if quick else (1, 10, 100):
        many = np.tile(boards, (copies, 1)), np.tile(dice, (copies, 1))
        check("two threads", np.diff(batch.legal_plays(*many, 2)[1]), np.tile(counts, copies))
        runs: dict[str, Callable[[], object]] = {
            "one": partial(batch.legal_plays, *many),
            "two": partial(batch.legal_plays, *many, threads=2),
            "separate": partial(separately, *many, other_thread),
        }
        size = len(many[0])
        contenders = [Contender(name, run, size) for name, run in runs.items()]
        times = in_turns(contenders, rounds * max(1, POSITIONS_PER_ROUND // size))
        one, two, separate = times.values()
        memory = max(peak_memory(*many, threads) for threads in (1, 2))
        print(
            f"| {size:,} | {statistics.median(one):.0f} | {memory:.2f} "
            f"| {ratio(one, two):.2f} | {ratio(one, separate):.2f} |"
        )


def perft() -> None:
    start = time.perf_counter()
    check("perft", [batch.perft(bg.Position.start(), 3)], PERFT_3)
    print(f"\nPerft 3: {PERFT_3 / (time.perf_counter() - start) / 1e6:.0f} million plays a second.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, help="how often each contender runs (default: 15)")
    parser.add_argument("--quick", action="store_true", help="9 rounds, one peer, no huge batch")
    arguments = parser.parse_args()
    rounds = arguments.rounds or (9 if arguments.quick else 15)
    games = np.load(GAMES)
    known = games["boards"], games["dice"], games["counts"]
    print(f"Instruction set: {cpu.INSTRUCTION_SET}\n")
    peers = movegen_peers.installed(*known, arguments.quick)
    compare(ours(*known, games["checksums"]) + peers, rounds)
    scale(*known, rounds, arguments.quick)
    perft()


if __name__ == "__main__":
    main()
