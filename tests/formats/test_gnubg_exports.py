"""GNU Backgammon plays against itself and exports; we must come to its own score and names."""

import dataclasses
import json
import os
import subprocess

import pytest

import backgammon as bg
from backgammon import formats

SCRIPT = """
import base64, json, gnubg
def run(*commands):
    for command in commands:
        gnubg.command(command)
def play_game():
    # Nobody doubles, which is where the Jacoby rule counts. Player 1 plays badly.
    while gnubg.posinfo()["gamestate"] == 1:
        if not gnubg.posinfo()["dice"][0]:
            run("roll")
        if gnubg.posinfo()["dice"][0]:
            skill = gnubg.evalcontext() | {"plies": 0, "noise": 9.0 * gnubg.posinfo()["turn"]}
            move = gnubg.findbestmove(gnubg.board(), gnubg.cubeinfo(), skill)
            run("move " + gnubg.movetupletostring(move, gnubg.board()))
run("set display off", "set automatic game off", "set rng mersenne", "set seed 5")
run("set player 0 human", "set player 1 human", "set confirm new off", "set automatic roll off")
scores = {}
for name, (commands, games, names) in json.load(open("cases.json")).items():
    run(*commands)
    for number in range(games):
        run("new game")
        if number % 4 == 2:
            # It counts a resigned gammon in full even under the Jacoby rule, against that rule.
            run(f"resign {1 if name == 'jacoby' else 2}", "accept")
        play_game()
    match_id = int.from_bytes(base64.b64decode(gnubg.matchid()), "little")
    scores[name] = [match_id >> 36 & 0x7FFF, match_id >> 51 & 0x7FFF]
    run(*(f"set player {number} name {text}" for number, text in enumerate(names)))
    run(f"export match mat {name}.mat", f"save match {name}.sgf")
skill = gnubg.evalcontext() | {"plies": 0}
run("set automatic doubles 3", "set beavers 2", "set cube use on", "set jacoby on", "new session")
for seed, actions in enumerate(json.load(open("cubes.json")), 1):
    run(f"set seed {seed}", "new game")
    for action in ["turn", "turn", *actions]:
        if action != "turn":
            run(action)
            continue
        if not gnubg.posinfo()["dice"][0]:
            run("roll")
        move = gnubg.findbestmove(gnubg.board(), gnubg.cubeinfo(), skill)
        run("move " + gnubg.movetupletostring(move, gnubg.board()))
run("export match mat table.mat", "save match table.sgf")
json.dump(scores, open("scores.json", "w"))
"""
NAMES = {
    "long": ("the north side of the table", "south"),
    "digits": ("the north side of the long table", "7up"),
    "scripts": ("Дмитрий Иванович Петров", "望月正行と景山充人と山田太郎"),
    "turkish": ("Şükrü Işık", "kuzey köşesindeki büyük  düş"),
}
# Each game's actions after two turns, and what it then scores for a cube that began at 1.
CUBES = [
    (["double", "beaver", "redouble", "take", "turn", "resign 1", "accept"], 8),
    (["double", "beaver", "drop"], 2),
    (["double", "beaver", "redouble", "drop"], 4),
    (["double", "beaver", "take", "turn", "resign 2", "accept"], 8),
    (["double", "beaver", "redouble", "take", "resign 1", "accept"], 8),
    (["double", "drop"], 1),
]
CUBELESS = dataclasses.replace(bg.TOURNAMENT, cube=False)


@pytest.fixture(scope="module")
def exports(gnubg, tmp_path_factory):
    """The folder of exported files, and the score of each as GNU Backgammon has it."""
    cases = {
        "jacoby": (["set jacoby on", "set cube use on", "new session"], 6, ()),
        "plain": (["set jacoby off", "new session"], 4, ()),
        "cubeless": (["set cube use off", "new match 25"], 2, ()),
        "nack": (["set variation nackgammon", "new match 25"], 1, ()),
    }
    for case, names in NAMES.items():
        cases[case] = (["set variation standard", "new match 25"], 3, names)
    folder = tmp_path_factory.mktemp("exports")
    (folder / "cases.json").write_text(json.dumps(cases))
    (folder / "cubes.json").write_text(json.dumps([actions for actions, _ in CUBES]))
    (folder / "play.py").write_text(SCRIPT)
    subprocess.run(
        [gnubg, "-t", "-q", "-r", "-p", "play.py"],
        cwd=folder,
        env={"PATH": os.defpath, "HOME": str(folder), "LANG": "C.UTF-8"},
        input=b"y\n" * 99,
        capture_output=True,
        timeout=300,
        check=True,
    )
    return folder, json.loads((folder / "scores.json").read_text())


def load(path, **options):
    problems = []
    match = formats.load(path, problems.append, **options)
    assert problems == []
    return match


@pytest.mark.parametrize("suffix", ["mat", "sgf"])
def test_every_export_is_clean_and_has_its_score(exports, suffix):
    folder, scores = exports
    for name, score in scores.items():
        # A transcript's last game does not show the Jacoby rule, but those before it do.
        match = load(folder / f"{name}.{suffix}")
        assert (list(match.score), match.variant.jacoby) == (score, name == "jacoby"), name


def test_the_jacoby_session_has_wins_that_are_written_for_more_than_they_count(exports):
    text = (exports[0] / "jacoby.mat").read_text()
    assert (sum(exports[1]["jacoby"]), "Wins 2 points" in text) == (6, True)


@pytest.mark.parametrize("suffix", ["mat", "sgf"])
@pytest.mark.parametrize("case", NAMES)
def test_a_long_name_is_cut_but_not_garbled(exports, case, suffix):
    cut = tuple(name.encode()[:31].decode(errors="replace") for name in NAMES[case])
    assert load(exports[0] / f"{case}.{suffix}").players == cut


def test_raccoons_dropped_beavers_and_automatic_doubles_are_read_as_exported(exports):
    saved, exported = (load(exports[0] / f"table.{suffix}") for suffix in ("sgf", "mat"))
    points = [points for _, points in CUBES]
    # Its transcript and its score leave the automatic doubles out.
    assert [game.result.points for game in exported.games] == points
    assert [g.state.score for g in saved.games] == [g.state.score for g in exported.games]
    starts = [next(game.replay())[0].cube.value for game in saved.games]
    assert starts == [1, 1, 1, 2, 1, 4]
    assert [game.result.points // n for game, n in zip(saved.games, starts, strict=True)] == points
    assert (saved.variant.raccoons, exported.variant.raccoons) == (True, True)


def test_only_sgf_says_that_there_was_no_cube(exports):
    saved, exported = (load(exports[0] / f"cubeless.{suffix}") for suffix in ("sgf", "mat"))
    assert (saved.variant.cube, saved.notes.cube_is_assumed) == (False, False)
    assert (exported.variant.cube, exported.notes.cube_is_assumed) == (True, True)
    assert load(exports[0] / "cubeless.mat", variant=CUBELESS).variant == CUBELESS
    assert load(exports[0] / "nack.mat", variant=CUBELESS).variant == dataclasses.replace(
        CUBELESS, start=bg.NACKGAMMON.start
    )
