"""Transcripts that other programs wrote, from the folder that BACKGAMMON_MATCHES names."""

import json
import re

import pytest

import backgammon as bg
from backgammon import events, formats
from backgammon.formats import mat
from backgammon.formats._encoding import decode
from transcripts import read, summary, with_tabs

ENDINGS = {"bearoff": bg.Ending.BEAR_OFF, "drop": bg.Ending.DROP, "resign": bg.Ending.RESIGNATION}


pytestmark = pytest.mark.filterwarnings("ignore::UnicodeWarning")


def correct_the_last_game(file):
    """The expected points are as written. We give the last game those with which it ended."""
    game, length = file["games"][-1], file["match_length"]
    if not length or max(file["final_score"]) < length:
        return
    if "points_by_rules" in game:
        game["points"] = game["points_by_rules"]
    elif file["problems"] and "resigned for" in file["problems"][-1]:
        game["points"] = game["cube"]
        file["final_score"][game["winner"]] = length


@pytest.fixture(scope="module")
def files(real_matches):
    """For each file: its path, what it is known to hold, and the match and problems we read."""
    expected = json.loads((real_matches / "expected.json").read_text(encoding="utf-8"))
    assert expected
    if galaxy := expected.get("galaxy-02.mat"):
        galaxy["match_length"] = 0  # It is written as a match to 16, which is a money game there.
    for file in expected.values():
        correct_the_last_game(file)
    paths = [real_matches / name for name in expected]
    return [(path, expected[path.name], *read(path.read_bytes())) for path in paths]


def test_every_file_loads_with_its_winners_points_and_rolls(files):
    for path, expected, match, _ in files:
        found = {
            "match_length": match.length or 0,
            "players": list(match.players),
            "final_score": list(match.score),
        }
        assert found == {key: expected[key] for key in found}, path.name
        for game, known in zip(match.games, expected["games"], strict=True):
            found = {
                "winner": game.result and game.result.winner,
                "points": game.result and game.result.points,
                "plays": sum(isinstance(event, events.Rolled) for event in game.history),
                "score_before": list(game.state.score),
                "cube": game.cube.value,
            }
            assert found == {key: known[key] for key in found}, path.name
            if not expected["problems"]:
                assert game.result.ending is ENDINGS[known["end"]], path.name


def test_each_oddity_is_reported_once_in_its_place_and_nothing_else_is(files):
    for path, expected, _, problems in files:
        assert len(problems) == len(expected["problems"]), path.name
        for problem, known in zip(problems, expected["problems"], strict=True):
            place, number = re.match(r"(line|game) (\d+)", known).groups()
            assert getattr(problem, place) == int(number), path.name
            if place == "line":
                assert problem.line in expected["games"][problem.game - 1]["illegal_lines"]


def test_every_file_writes_and_reads_back_the_same(files):
    for path, expected, match, _ in files:
        text = mat.dumps(match)
        again, problems = read(text)
        assert summary(again) == summary(match), path.name
        assert mat.dumps(again) == text, path.name
        assert expected["problems"] or not problems, path.name


def test_every_file_survives_a_json_save(files):
    for path, _, match, _ in files:
        again = formats.json.loads(formats.json.dumps(match))
        assert summary(again) == summary(match), path.name
        assert [game.history for game in again.games] == [game.history for game in match.games]


@pytest.mark.parametrize(
    "resave",
    [
        pytest.param(lambda text: text.replace("\n", "\r").encode("utf-16"), id="utf-16, CR"),
        pytest.param(lambda text: text.replace(" ", "\xa0"), id="non-breaking spaces"),
        pytest.param(lambda text: re.sub(" {8}", "\t", text), id="tabs"),
        pytest.param(lambda text: re.sub("(?m)^", " " * 24, text), id="indented"),
    ],
)
def test_how_a_file_was_saved_makes_no_difference(files, resave):
    for path, _, match, problems in files:
        again, found = read(resave("\n".join(decode(path.read_bytes())[0].splitlines())))
        assert (summary(again), found) == (summary(match), problems), path.name


@pytest.mark.parametrize("only_leading", [False, True])
@pytest.mark.parametrize("width", range(2, 9))
def test_the_width_of_a_tab_makes_no_difference(files, width, only_leading):
    for path, _, match, problems in files:
        text = "\n".join(decode(path.read_bytes())[0].splitlines())
        again, found = read(with_tabs(text, width, only_leading=only_leading))
        assert summary(again) == summary(match), path.name
        # A lone tab at the start of a line may stand for any gap, so the winner may be a guess.
        assert only_leading or found == problems, path.name
