"""``--png`` and the look of a picture, and ``hint --rolls``."""

import re
import struct
import sys
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import coach, draw

START = bg.GameState(bg.Position.start())


def test_show_writes_the_png_that_draw_gives_and_may_replace_it(run):
    pytest.importorskip("resvg_py")
    words = ["show", "start", "31", "--play", "8/5 6/5", "--second-play", "13/9", "--size", "200"]
    assert run(*words, "--png", "a.png") == (0, "", "")
    assert run(*words, "--png", "a.png", "--clockwise", "--no-pips") == (0, "", "")
    assert Path("a.png").read_bytes() == draw.png(
        START.after((3, 1)), "8/5 6/5", second_play="13/9", size=200, clockwise=True, pips=False
    )


def test_moves_draws_three_boards_to_a_row_and_refuses_a_png_that_is_too_large(run):
    pytest.importorskip("resvg_py")
    assert run("moves", "start", "65", "--png", "a.png", "--size", "100").status == 0
    assert struct.unpack(">II", Path("a.png").read_bytes()[16:24]) == (3 * 116, 3 * 108)
    assert run("moves", "start", "65", "--png", "b.png", "--size", "5000").status == 2
    assert not Path("b.png").exists()


def test_png_without_its_extra_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    status, _, err = run("show", "start", "--png", "a.png")
    assert (status, "backgammon-tavla[png]" in err, Path("a.png").exists()) == (2, True, False)


def test_png_never_replaces_a_match(run, transcript):
    before = Path("match.mat").read_bytes()
    assert run("hint", "start", "--rolls", "--png", "match.mat").status == 2
    assert Path("match.mat").read_bytes() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("show start --no-pips", "--no-pips"),
        ("show start 31 --play 13/9 --second-play 24/20", "--second-play"),
        ("show start 31 --second-play 24/20 --svg", "--play"),
        ("show start --png a.png --svg a.svg", "--png"),
        ("hint start --png a.png", "--rolls"),
        ("hint start 3 1 --rolls", "3-1"),
        ("hint start --rolls --rollout 36", "--rollout"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(run, words, cause):
    status, out, err = run(*words.split())
    assert (status, out, cause in err) == (2, "", True)


def test_hint_rolls_gives_the_coachs_equity_for_each_throw(run):
    state = bg.GameState(START.position, variant=bg.TAVLA)
    equities = coach.Coach(0).roll_equities(state)
    words = ["hint", "start", "--rolls", "--plies", "0", "--variant", "tavla"]
    rows = re.findall(r"^([1-6])((?: +[+-]\d\.\d{3}){6})$", run(*words).out, re.M)
    assert [[float(figure) for figure in row.split()] for _, row in rows] == [
        [round(equities[bg.Dice(a, b)], 3) for b in range(1, 7)] for a in range(1, 7)
    ]
    assert run(*words, "--svg").out == draw.temperature_map(equities) + "\n"


@pytest.mark.parametrize(
    "option", [("--svg", "a.png"), ("--png", "a.SVG"), ("--png", "a.jpg"), ("--svg", "3-1")]
)
def test_a_name_that_does_not_fit_the_picture_is_refused(run, option):
    assert run("show", "start", *option)[:2] == (2, "")
    assert not Path(option[1]).exists()


@pytest.mark.parametrize("options", [(), ("--svg",)])
@pytest.mark.parametrize(("offer", "cube"), [("D", "1:-1"), ("B", "2:-1")])
def test_hint_rolls_takes_a_pending_double(run, options, offer, cube):
    def rolls(fields):
        xgid = f"XGID=-b----E-C---eE---c-e----B-:{fields}:0:0:2:0:10"
        return run("hint", xgid, "--rolls", "--plies", 0, *options)

    status, out, err = rolls(f"0:0:1:{offer}")
    assert (status, out, "") == rolls(f"{cube}:1:00")
    assert "after a take" in err
