"""``convert``."""

import csv
import os
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import formats
from transcripts import summary
from xg_files import container, match_records

XGID = "XGID=-b----E-D---eD---c-e---AA-:0:0:-1:21:0:0:0:3:10"


def test_a_match_goes_through_every_format_with_its_notes(run, transcript):
    match = formats.load("match.mat")
    Path("a.xg").write_bytes(container(match_records(match)))
    for step in ("a.xg", "b.sgf"), ("b.sgf", "-o", "c.MAT"), ("c.MAT", "d.json"):
        status, out, err = run("convert", *step)
        assert (status, out, "analysis of plays (2)" in err) == (0, "", step[0] == "b.sgf")
        assert summary(formats.load(step[-1])) == summary(match)
    assert formats.load("c.MAT").notes.place == "İzmir"
    assert formats.load("b.sgf").notes.decisions[0].candidates


def test_standard_input_goes_to_standard_output_with_every_match(run, transcript):
    status, out, _ = run("convert", "-", "--to", "sgf", typed=[transcript * 2])
    assert (status, out) == (0, formats.sgf.dumps(formats.load("match.mat")) * 2)
    assert "holds one" in run("convert", "-", "--to", "json", typed=[transcript * 2]).err


@pytest.mark.parametrize("name", ["p.sgf", "p.mat", "p.json", "p.gnubg", "p.ogid"])
def test_a_position_goes_through_every_format(run, name):
    assert run("convert", XGID, name).status == 0
    assert run("convert", name, "--to", "xgid") == (0, XGID + "\n", "")


def test_a_lone_game_becomes_a_transcript_of_one_game(run):
    game = bg.Game(dice=bg.RandomDice(1), variant=bg.TOURNAMENT)
    game.roll()
    game.play(game.legal_plays()[0])
    formats.json.dump(game, "game.json")
    assert run("convert", "game.json", "game.mat").status == 0
    assert formats.load("game.mat").game.state == game.state


def test_oddities_are_reported_and_kept(run, transcript):
    status, _, err = run("convert", "odd.mat", "odd.sgf")
    assert (status, "odd.mat: line 5, game 1" in err) == (0, True)
    assert run("check", "odd.sgf").status == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("match.mat",), "--to"),
        (("match.mat", "out.xg"), "only read"),
        (("match.mat", "match.mat"), "the file being read"),
        (("missing.mat", "out.sgf"), "No such file"),
        ((XGID.replace(":0:0:-1", ":1:1:-1"), "out.mat"), "cube in play"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(run, transcript, words, cause):
    status, out, err = run("convert", *words)
    assert (status, out, cause in err) == (2, "", True)
    assert (list(Path().glob("out.*")), Path("match.mat").read_text()) == ([], transcript)


def test_csv_is_the_table_of_a_folder(run, transcript):
    Path("club").mkdir()
    Path("club/a.mat").write_text(transcript.replace("north", '=1+2,"x"'))
    Path("club/bad.mat").write_text("Hello")
    status, out, err = run("convert", "club", "--to", "csv")
    assert (status, "bad.mat" in err) == (2, True)
    rows, table = list(csv.DictReader(out.splitlines())), formats.table("club/a.mat")
    assert list(rows[0]) == list(table)
    for name in ("action", "position_id", "play", "dice", "crawford"):
        assert [row[name] for row in rows] == list(map(str, table[name]))
    assert [rows[0][name] for name in ("player", "points", "loss", "date")] == [
        '\'=1+2,"x"',
        "1",
        "",
        "",
    ]
    assert run("convert", "club", "table.csv").status == 2
    assert Path("table.csv").read_text("utf-8") == "\ufeff" + out
    Path("club/bad.mat").rename("club/readme.txt")
    assert run("convert", XGID, "club/position.sgf").status == 0
    assert [run("convert", "club", "again.csv").status for _ in range(2)] == [0, 2]


def test_txt_is_a_transcript(run, transcript):
    assert run("convert", "match.mat", "out.TXT").status == 0
    assert Path("out.TXT").read_text("utf-8") == formats.mat.dumps(formats.load("match.mat"))


def test_only_csv_is_made_of_a_folder_and_never_of_nothing(run, transcript):
    assert run("convert", ".", "--to", "sgf").status == 2
    assert run("convert", "missing", "table.csv").status == 2
    assert not Path("table.csv").exists()


def test_csv_keeps_line_breaks_and_no_line_begins_a_formula(run):
    Path("a.sgf").write_text("(;GM[6];W[31xuut]C[Two ideas:\n\n1. split\n=1+2])")
    assert run("convert", "a.sgf", "a.csv").status == 0
    with open("a.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["comment"] for row in csv.DictReader(file)] == ["Two ideas:\n\n1. split\n'=1+2"]


def test_the_names_and_analysis_of_a_gnubg_text_export_are_named_as_lost(run):
    ids = " GNU Backgammon  Position ID: 4HPwATDgc/ABMA\n Match ID   : cAhmAYAAIAAE\n"
    board = " +13-14-15-16-17-18------19-20-21-22-23-24-+     O: north\n"
    play = " 1. Cubeful 0-ply  24/23 13/9  Eq.: +0.193\n   0.498 0.139 0.008 - 0.502 0.140 0.007\n"
    for text, lost in (
        (ids, ""),
        (ids + board, "the text around the positions"),
        ((ids + board + play) * 2, "the text around the positions"),
    ):
        status, _, err = run("convert", "-", "--to", "sgf", typed=[text])
        assert (status, err.partition("output: ")[2].strip()) == (0, lost)


@pytest.mark.parametrize(("luck", "to", "is_lost"), [("1e-9", "sgf", False), ("0", "mat", True)])
def test_a_luck_of_zero_is_still_luck(run, luck, to, is_lost):
    Path("a.sgf").write_text(f"(;FF[4]GM[6]MI[length:3][game:0][ws:0][bs:0];B[31hefe]LU[{luck}])")
    status, _, err = run("convert", "a.sgf", "--to", to)
    assert (status, "the luck of rolls" in err) == (0, is_lost)


def test_a_snowie_position_in_a_folder_does_not_fail_the_table(run, data):
    Path("club").mkdir()
    game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    game.roll()
    game.play("8/5 6/5")
    formats.json.dump(game, "club/a.json")
    snowie = data.parent / "formats" / "files" / "snowie_position.txt"
    Path("club/p.txt").write_bytes(snowie.read_bytes())
    status, out, err = run("convert", "club", "--to", "csv")
    assert status == 0
    assert "8/5 6/5" in out
    assert "p.txt" in err


@pytest.mark.skipif(os.name == "nt", reason="a link needs privileges")
def test_a_broken_link_does_not_keep_an_old_table(run, played_match):
    Path("club").mkdir()
    formats.mat.dump(played_match(1), "club/a.mat")
    Path("club/old.mat").symlink_to("nowhere")
    Path("t.csv").write_text("old")
    assert run("convert", "club", "t.csv", "--force")[0] == 2
    assert "north" in Path("t.csv").read_text(encoding="utf-8")
