"""``hint`` and ``review``."""

import os
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import coach
from backgammon.formats import json as saves
from backgammon.formats import mat, xgid

pytestmark = pytest.mark.usefixtures("transcript")

QUICK = ["--plies", "0"]


def expected_review(**options):
    return coach.Coach(0).review(mat.load("match.mat"), **options)


def test_hint_lists_the_best_plays_first(run):
    status, out, _ = run("hint", "4HPwATDgc/ABMA", "3-1", "--top", 3, *QUICK)
    head, *rows = out.split("\n\n")[1].splitlines()
    ranked = coach.Coach(0).rank(bg.GameState(bg.Position.start(), dice=(3, 1)))
    assert (status, head.split()[:2], rows[0].split()[:2]) == (
        0,
        ["Play", "Equity"],
        ["8/5", "6/5"],
    )
    for row, each in zip(rows, ranked[:3], strict=True):
        assert row.startswith(str(each.play))
        assert f"{each.equity:+z.3f}" in row


@pytest.mark.parametrize(
    ("mine", "verdict"),
    [
        ({6: 2}, "No double; the answer to a double is to take.\nWhite wins 11.1%"),
        ({5: 1, 2: 1}, "Double; the answer to a double is to take.\nWhite wins 52.8%"),
        ({4: 1}, "Double; the answer to a double is to drop.\nWhite wins 94.4%"),
    ],
)
def test_hint_without_dice_judges_the_cube(run, mine, verdict):
    state = bg.GameState(bg.Position.from_points(mine, {1: 1}))
    assert f"\n{verdict}" in run("hint", xgid.dumps(state)).out


def test_hint_with_neither_dice_nor_cube_asks_for_a_roll(run):
    status, out, err = run("hint", "start", "--variant", "tavla")
    assert (status, out, "add a roll" in err) == (2, "", True)


def test_review_prints_a_summary_and_writes_a_page_under_a_free_name(run):
    Path("match.html").write_text("mine")
    status, out, err = run("review", "match.mat", *QUICK)
    assert (status, err) == (0, "")
    assert "north, 3-1: 6/5 6/3 instead of 8/5 6/5" in out
    assert "open match-2.html" in out
    assert Path("match.html").read_text() == "mine"
    assert Path("match-2.html").read_text(encoding="utf-8") == expected_review().to_html()


def test_review_as_text_takes_thresholds_and_writes_nothing(run):
    out = run("review", "match.mat", "--text", "--thresholds", 0.5, 0.6, 0.7, *QUICK).out
    assert out == expected_review(thresholds=coach.Thresholds(0.5, 0.6, 0.7)).to_text() + "\n"
    assert sorted(os.listdir()) == ["match.mat", "odd.mat"]


def test_save_is_known_by_its_content_whatever_its_name(run):
    Path("save.mat").write_text(saves.dumps(mat.load("match.mat")), encoding="utf-16")
    assert run("review", "save.mat", "--text", *QUICK).out == expected_review().to_text() + "\n"


def test_page_on_standard_output_is_all_that_is_printed_and_is_ascii(run):
    out = run("review", "match.mat", "-o", "-", *QUICK).out
    assert (out[:15], out[-8:], out.isascii()) == ("<!DOCTYPE html>", "</html>\n", True)


def test_oddity_is_reported_and_the_rest_is_reviewed(run):
    status, out, err = run("review", "odd.mat", "-o", "page.html", *QUICK)
    assert (status, "instead of 8/5 6/5" in out, Path("page.html").exists()) == (0, True, True)
    assert "odd.mat: line 5" in err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.mat"], "missing.mat"),
        (["."], "."),
        ([os.devnull], os.devnull),
        (["match.mat", "-o", "match.mat"], "the file being read"),
        (["match.mat", "-o", "missing/page.html"], "folder"),
        (["match.mat", "--thresholds", "0.2", "0.1", "nan"], "thresholds"),
    ],
)
def test_refused_review_writes_nothing(run, transcript, words, cause):
    status, out, err = run("review", *words)
    assert (status, out, sorted(os.listdir())) == (2, "", ["match.mat", "odd.mat"])
    assert cause in err
    assert Path("match.mat").read_text() == transcript
