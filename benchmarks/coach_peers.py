"""The other engines, as bots for cubeless play and as a judge of the cube."""

import importlib.util
import os
import re
import subprocess
from typing import NamedTuple

import numpy as np

from backgammon import bots
from backgammon.bots._gnubg_process import find_program

_EQUITIES = [
    re.compile(rf"^\d\. {action} +([-+]\d+\.\d+)", re.MULTILINE)
    for action in ("No (?:re)?double", "Double, take", "Double, pass")
]
_ACTION = re.compile(r"^Proper cube action: (\w+)", re.MULTILINE)


class GnubgNn(bots.Bot):
    def moves(self, board, dice):
        from gnubg_nn import best_move

        return best_move(board, *dice, n=0)

    def choose(self, state):
        plays = state.legal_plays()
        if len(plays) == 1:
            return plays[0]
        row = np.asarray(state.position).tolist()
        board = [[max(-n, 0) for n in row[24::-1]], [max(n, 0) for n in row[1:26]]]
        moves = self.moves(board, state.dice)
        text = " ".join(f"{source}/{max(target, 0)}" for source, target in moves)
        return state.position.parse_play(text, state.dice)


class Pubeval(GnubgNn):
    """Gerald Tesauro's public linear benchmark player, as gnubg-nn has it."""

    def moves(self, board, dice):
        from gnubg_nn import pub_best_move

        points = [point + 1 for point in pub_best_move(board, *dice)]
        return zip(points[::2], points[1::2], strict=True)


class Bgsage(bots.Bot):
    def __init__(self):
        from bgsage import BgBotAnalyzer

        self.analyzer = BgBotAnalyzer(eval_level="1ply", cubeful=False)

    def choose(self, state):
        def board(position):
            row = np.asarray(position).tolist()
            return [-row[0], *row[1:26]]

        plays = {tuple(board(play.after.flip())): play for play in state.legal_plays()}
        ranked = self.analyzer.checker_play(board(state.position), *state.dice, jacoby=False)
        return next(plays[key] for move in ranked.moves if (key := tuple(move.board)) in plays)


def installed():
    peers = {}
    if importlib.util.find_spec("gnubg_nn"):
        peers |= {"pubeval": Pubeval(), "gnubg-nn, 0-ply": GnubgNn()}
    if importlib.util.find_spec("bgsage"):
        peers["bgsage, 0-ply"] = Bgsage()
    return peers


class Verdict(NamedTuple):
    doubles: bool
    takes: bool
    gain: float
    """The equity of doubling less that of not doubling."""


class Gnubg(bots.GnubgBot):
    def cube(self, state):
        action, *equities = self._hint(state, _ACTION, *_EQUITIES)
        no_double, take, drop = map(float, equities)
        doubles = action in ("Double", "Redouble", "Optional")
        return Verdict(doubles, take <= drop, min(take, drop) - no_double)


def _run_gnubg(commands):
    before = os.times()
    output = subprocess.run(
        [find_program(None), "-t", "-q", "-r"],
        input="\n".join(commands) + "\n",
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system, output


def analyse(path, *, narrow):
    """The CPU seconds of GNU Backgammon's 2-ply analysis, less its start-up, and its statistics."""
    load = ["set threads 1", f'import mat "{path}"']
    if narrow:
        load.append("set analysis movefilter 2 0 0 8 0.16")
    idle, _ = _run_gnubg(load)
    busy, statistics = _run_gnubg([*load, "analyse match", "show statistics match"])
    return busy - idle, statistics
