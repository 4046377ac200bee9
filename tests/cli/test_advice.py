"""``hint``."""

import dataclasses
import re

import pytest

import backgammon as bg
from backgammon import coach, formats
from backgammon.formats import xgid

QUICK = ["--plies", "0"]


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


def test_hint_says_that_the_cube_is_dead(run):
    out = run("hint", "start", "--length", 3, "--score", 2, 2, *QUICK).out
    assert "\nNo double, because the cube is dead;" in out


@pytest.mark.parametrize("ask", ["3-1", "--rolls"])
@pytest.mark.parametrize(
    ("flags", "is_said"),
    [("0 2", True), ("0 2 --crawford", False), ("0 1", False), ("0 2 --variant tavla", False)],
)
def test_hint_says_that_a_game_is_post_crawford(run, ask, flags, is_said):
    status, out, _ = run("hint", "start", ask, "--length", 3, "--score", *flags.split(), *QUICK)
    assert (status, "post-Crawford" in out) == (0, is_said)


def test_hint_with_neither_dice_nor_cube_asks_for_a_roll(run):
    status, out, err = run("hint", "start", "--variant", "tavla")
    assert (status, out, "add a roll" in err) == (2, "", True)


def test_hint_takes_the_score_and_the_cube_as_flags(run):
    flags = ["--length", "7", "--score", "2", "5", "--cube", "2", "--owner", "opponent"]
    by_id = run("hint", "XGID=-b----E-C---eE---c-e----B-:1:1:-1:43:5:2:0:7:10", "--plies", "0")
    assert run("hint", "start", "43", "--plies", "0", *flags) == by_id
    assert by_id[1] != run("hint", "start", "43", "--plies", "0")[1]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--score", "1", "2"], "--length"),
        (["--cube", "4"], "needs --owner"),
        (["--variant", "tavla", "--cube", "2"], "rules have no cube"),
        (["--length", "1", "--cube", "2"], "match has no cube"),
        (["--length", "3", "--score", "2", "0", "--crawford", "--cube", "2"], "game has no cube"),
        (["--cube", "3", "--owner", "mover"], "1, 2, 4"),
        (["--length", "3", "--score", "3", "0"], "3-point match is over"),
        (["--truncate", "5"], "--rollout"),
        (["--level", "club", "--plies", "1"], "not allowed"),
    ],
)
def test_hint_refuses_flags_that_do_not_fit(run, flags, cause):
    status, out, err = run("hint", "start", "31", *flags)
    assert (status, out) == (2, "")
    assert cause in err


def test_hint_rolls_out_the_top_plays_or_the_cube(run):
    words = ["--rollout", "24", "--truncate", "3", "--level", "expert"]
    rolled = run("hint", "start", "31", "--top", "2", *words)[1].split("Rollout: ")[1].splitlines()
    assert len(rolled) == 4
    assert "95% margin" in rolled[1]
    assert rolled[2].startswith("8/5 6/5")
    out = run("hint", "XGID=-F----------------------f-:0:0:1:00:0:0:0:0:10", *words)[1]
    assert "+1.151" in out.split("Rollout: ")[1]
    assert "Double; the answer to a double is to drop." in out


def test_a_rollout_has_the_same_word_for_a_blocked_roll(run):
    blocked = "XGID=-b----E-C---eD---c-e----BA:0:0:1:66:0:0:0:0:10"
    out = run("hint", blocked, "--rollout", "2", "--truncate", "1", "--plies", "0").out
    assert (out.count("no play"), out.count("pass")) == (2, 0)


def test_a_rollout_of_the_cube_gives_one_verdict(run):
    out = run("hint", "XGID=-----AA-----------------a-:0:0:1:00:0:0:2:0:10", "--rollout", "48").out
    assert re.findall(r"a double is to (\w+)", out) == ["beaver"]


@pytest.mark.parametrize("offers", [["beaver"], ["beaver", "raccoon"]])
def test_a_refused_rollout_names_the_offer(run, tmp_path, offers):
    rules = dataclasses.replace(bg.BACKGAMMON, beavers=True, raccoons=True)
    game = bg.Game.from_state(bg.GameState(bg.Position.start(), variant=rules))
    for action in ("double", *offers):
        getattr(game, action)()
    formats.sgf.dump(game.state, tmp_path / "offer.sgf")
    status, _, err = run("hint", tmp_path / "offer.sgf", "--rollout", "36")
    assert status == 2
    assert f"the answer to a {offers[-1]}" in err


def test_a_length_alone_keeps_the_score(run):
    at_1_5 = "XGID=-b----E-C---eE---c-e----B-:0:0:1:43:1:5:0:{}:10".format
    for length in (7, 9):
        assert run("hint", at_1_5(7), "--length", length, *QUICK) == run(
            "hint", at_1_5(length), *QUICK
        )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["31", "--evaluator", "pubeval"], "--plies or --level"),
        (["31", "--evaluator", "mine.npz:0"], "--plies or --level"),
        (["31", "8/5", "6/5"], "only a roll"),
    ],
)
def test_a_mistyped_hint_names_its_cause(run, words, cause):
    status, _, err = run("hint", "start", *words)
    assert (status, cause in err) == (2, True)


def test_a_rollout_shows_the_beaver_that_it_advises(run):
    out = run("hint", "XGID=------B-----------------a-:0:0:1:D:0:0:3:0:10", "--rollout", "36").out
    assert "Double, beaver  -2.000" in out.partition("Rollout:")[2]


@pytest.mark.parametrize(
    ("options", "is_crawford"),
    [
        ("--score 3 6", True),
        ("--score 6 3", True),
        ("--length 9 --score 3 8", True),
        ("--score 3 5", False),
        ("--score 6 6", False),
        ("--length 9", False),
        ("--length 0", False),
        ("--score 3 6 --cube 2 --owner mover", False),
    ],
)
def test_a_crawford_game_stays_one_where_the_new_stakes_allow(run, options, is_crawford):
    xgid = "XGID=-b----E-C---eE---c-e----B-:0:0:-1:31:6:2:1:7:10"
    status, out, _ = run("hint", xgid, "--plies", 0, *options.split())
    assert (status, "Crawford" in out.replace("post-Crawford", "")) == (0, is_crawford)


def test_a_score_that_ends_the_match_is_refused_with_its_source(run):
    at_6_2 = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:6:2:0:7:10"
    assert (
        "at 6-2, a 1-point match is over: give --score" in run("hint", at_6_2, "--length", "1").err
    )
    err = run("hint", at_6_2, "--length", "1", "--score", "0", "1").err
    assert err.endswith("at 0-1, a 1-point match is over\n")


def test_no_roll_is_the_best_if_all_are_equal(run):
    out = run("hint", "XGID=-A----------------------a-:0:0:1:00:0:0:0:1:10", "--rolls").out
    assert "Every roll has the same equity." in out
    assert "best roll" not in out


@pytest.mark.parametrize(("win", "answer"), [(1, "Reject"), (2, "Accept")])
def test_hint_answers_a_resignation(run, win, answer):
    # White is sure to lose a gammon, and cannot lose a backgammon.
    game = bg.Game.from_state(xgid.loads("XGID=--------O---------------a-:0:0:1:00:0:0:0:0:10"))
    game.resign(bg.Win(win))
    position = formats.gnubg.dumps(game.state)
    assert f"{answer} the resignation" in run("hint", position).out
    assert "leave out --rollout" in run("hint", position, "--rollout", "2").err
