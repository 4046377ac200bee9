"""The calls that programs make on one position, play or state, on positions from real games.

    python benchmarks/calls.py [--rounds 9] [--quick]

Each call's answers are checked first. Then it runs in turns with the same call of gnubg-nn. Where
that has none, its `moves` is the yardstick, so that each figure is a ratio.
"""

import argparse
import statistics
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gnubg_nn
import numpy as np

import backgammon as bg
from backgammon import batch, features
from backgammon.formats import xgid
from rounds import check, ratio, timed

GAMES = Path(__file__).parents[1] / "tests" / "data" / "games.npz"


@dataclass(frozen=True)
class Loop:
    """Some code, run once for each item. The loop is compiled from it, so it adds no call."""

    code: str
    names: str
    items: Sequence[Any]
    rows_per_item: int = 1

    def compiled(self) -> Callable[[], None]:
        known = {"bg": bg, "batch": batch, "features": features, "xgid": xgid, **vars(gnubg_nn)}
        exec(f"def run(items):\n for {self.names} in items:\n  {self.code}", known)
        return lambda: known["run"](self.items)


class Games:
    """The positions and rolls in each form that a call takes."""

    def __init__(self, step: int) -> None:
        games = np.load(GAMES)
        self.boards, self.counts, self.checksums = (
            games[name][::step].copy() for name in ("boards", "counts", "checksums")
        )
        rolls = games["dice"][::step].tolist()
        self.positions = [bg.Position(row) for row in self.boards]
        self.turns = [(p, bg.Dice(*roll)) for p, roll in zip(self.positions, rolls, strict=True)]
        self.sides = [
            [[max(-n, 0) for n in row[24::-1]], [max(n, 0) for n in row[1:26]]]
            for row in self.boards.tolist()
        ]
        calls = [(sides, *roll) for sides, roll in zip(self.sides, rolls, strict=True)]
        self.moves = Loop("moves(board, one, other)", "board, one, other", calls)


def ids(games: Games) -> Iterator[tuple[Loop, Loop]]:
    known = [gnubg_nn.position_id(sides) for sides in games.sides]
    check([position.id for position in games.positions] == known, "an ID differs")
    check([bg.Position.from_id(text) for text in known] == games.positions, "from_id differs")
    write = Loop("position_id(board)", "board", games.sides)
    read = Loop("board_from_position_id(text)", "text", known)
    yield Loop("position.id", "position", games.positions), write
    yield Loop("bg.Position.from_id(text)", "text", known), read
    check(batch.to_ids(games.boards).tolist() == known, "batch.to_ids differs")
    check((batch.from_ids(known) == games.boards).all(), "batch.from_ids differs")
    yield Loop("batch.to_ids(boards)", "boards", [games.boards], len(known)), write
    yield Loop("batch.from_ids(ids)", "ids", [np.array(known)], len(known)), read


def plays(games: Games) -> Iterator[tuple[Loop, Loop]]:
    listed = [position.legal_plays(dice) for position, dice in games.turns]
    sums = [sum(zlib.crc32(bytes(play.after)) for play in each) for each in listed]
    check(list(map(len, listed)) == games.counts.tolist(), "a number of plays differs")
    check(sums == games.checksums.tolist(), "a play's result differs")
    for code in (
        "len(position.legal_plays(dice))",
        "for play in position.legal_plays(dice): play.after",
        "[play.after for play in position.legal_plays(dice)]",
    ):
        yield Loop(code, "position, dice", games.turns), games.moves

    some = [each[index % len(each)] for index, each in enumerate(listed)][::4]
    written = [(play.before, str(play), play.dice) for play in some]
    check([p.parse_play(text, dice) for p, text, dice in written] == some, "notation differs")
    for play in some:
        draft = bg.Draft(play.before, play.dice)
        for move in play.moves:
            check(move.target in draft.view()["targets"][str(move.source)], "a target is missing")
            draft.move(move.source, move.target, die=move.die)
        check(draft.view()["play"] == str(play), "a draft ends in another play")
    yield Loop("str(play)", "play", some), games.moves
    yield Loop("play.moves", "play", some), games.moves
    yield Loop("position.parse_play(text, dice)", "position, text, dice", written), games.moves
    yield Loop("bg.Draft(position, dice).view()", "position, dice", games.turns[::40]), games.moves


def positions(games: Games) -> Iterator[tuple[Loop, Loop]]:
    some, rows = games.positions[::40], games.boards[::40].tolist()
    points = [
        [{point: n for point, n in enumerate(side, 1) if n} for side in reversed(sides)]
        for sides in games.sides[::40]
    ]
    check([bg.Position(row) for row in rows] == some, "a row differs")
    check([bg.Position.from_points(a, b) for a, b in points] == some, "from_points differs")
    check({position.checkers for position in games.positions} == {(15, 15)}, "checkers differ")
    for position in some:
        hits = (
            roll.probability
            for roll in bg.Dice.all()
            if any(move.hit for play in position.legal_plays(roll) for move in play.moves)
        )
        check(features.total_shots(position) == round(36 * sum(hits)), "shots differ")
    yield Loop("position.checkers", "position", games.positions), games.moves
    yield Loop("bg.Position(numbers)", "numbers", rows), games.moves
    yield Loop("bg.Position.from_points(mover, opponent)", "mover, opponent", points), games.moves
    yield Loop("features.total_shots(position)", "position", some), games.moves


def states(games: Games) -> Iterator[tuple[Loop, Loop]]:
    turns = games.turns[::10]
    made = [bg.GameState(p, dice=dice, score=(2, 0), match_length=5) for p, dice in turns]
    counts = [len(state.legal_plays()) for state in made]
    check(counts == games.counts[::10].tolist(), "a state has other plays")
    texts = [xgid.dumps(state) for state in made]
    check([xgid.loads(text) for text in texts] == made, "an XGID does not read back")
    code = "bg.GameState(position, dice=dice, score=(2, 0), match_length=5)"
    yield Loop(code, "position, dice", turns), games.moves
    yield Loop("xgid.loads(text)", "text", texts), games.moves
    playing = [bg.Game.from_state(state) for state in made[::10]]
    check(all(g.view(g.turn)["actions"] == ["play", "resign"] for g in playing), "a view differs")
    yield Loop("game.view(game.turn)", "game", playing), games.moves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=9, help="how often each call runs")
    parser.add_argument("--quick", action="store_true", help="every fourth position only")
    options = parser.parse_args()
    games = Games(4 if options.quick else 1)
    print("| Call | ns | Beside gnubg-nn's | Times as fast |\n|---|--:|---|--:|")
    for ours, peer in (*ids(games), *plays(games), *positions(games), *states(games)):
        times: tuple[list[float], list[float]] = [], []
        runs = [(loop.compiled(), len(loop.items) * loop.rows_per_item) for loop in (ours, peer)]
        for _ in range(options.rounds):
            for own, (run, calls) in zip(times, runs, strict=True):
                own.append(timed(run)[0] / calls)
        nanoseconds, name = 1e9 * statistics.median(times[0]), peer.code.partition("(")[0]
        print(
            f"| `{ours.code}` | {nanoseconds:,.0f} | `{name}` | {ratio(times[1], times[0]):.3g} |"
        )


if __name__ == "__main__":
    main()
