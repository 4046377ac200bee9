"""Ways to run the command, each in an empty folder."""

import io
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import backgammon as bg
from backgammon.cli import main

TRANSCRIPT = """\
 3 point match

 Game 1
 north : 0                          south : 0
  1) 31: 6/3 6/5                    42: 8/4 6/4
  2)  Doubles => 2                   Drops
      Wins 1 point
"""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs the command in this process, with `typed` as the lines of standard input."""

    def run(*words, typed=()):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        monkeypatch.setattr(sys, "path", sys.path.copy())
        status = main([str(word) for word in words])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def start():
    """Starts the command as a process. Like the installed one, it has no "" on its path."""
    started = []

    def start(*words, environment=(), **streams):
        package = {"PYTHONPATH": str(Path(bg.__file__).parent.parent)}
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "backgammon", *words],
            env=os.environ | package | dict(environment),
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def played_match():
    """Plays a match to its end, always with the first legal play, on fixed fair dice."""

    def played_match(length=3, **options):
        match = bg.Match(length, **{"players": ("north", "south")} | options)
        while not match.is_over:
            game = match.new_game(dice=bg.FairDice(f"game {len(match.games)}"))
            while not game.is_over:
                game.roll()
                game.play(game.legal_plays()[0])
        return match

    return played_match


@pytest.fixture
def transcript(empty_folder):
    """Writes a clean match.mat, and odd.mat with an illegal play on line 5."""
    Path("match.mat").write_text(TRANSCRIPT)
    Path("odd.mat").write_text(TRANSCRIPT.replace("8/4 6/4", "8/4 6/3"))
    return TRANSCRIPT
