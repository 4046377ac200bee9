"""No command destroys a user's file, or drops anything in silence."""

import os
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import formats

ID = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:7:10"
COMMANDS = {
    "convert": ("position", "--to", "sgf", "-o"),
    "show": ("position", "--svg"),
    "moves": ("position", "--svg"),
    "verify": ("save", "--html"),
    "review": ("match.mat", "--plies", "0", "-o"),
    "hint": ("position", "--rolls", "--plies", "0", "--svg"),
}


@pytest.fixture(autouse=True)
def files(transcript):
    Path("position").write_text(ID)
    game = bg.Game(dice=bg.FairDice())
    game.roll()
    game.adjudicate(bg.Player.WHITE, 1)
    formats.json.dump(game, "save")
    Path("folder").mkdir()


@pytest.mark.parametrize("command", COMMANDS)
def test_an_input_is_never_written_over_by_any_spelling(run, command):
    source = COMMANDS[command][0]
    before = Path(source).read_bytes()
    os.link(source, "link")
    for target in (
        source,
        f"folder/../{source}",
        f"missing/../{source}",
        "link",
        Path(source).absolute(),
    ):
        assert run(command, *COMMANDS[command], target, "--force").status == 2
    assert Path(source).read_bytes() == before


@pytest.mark.parametrize("command", COMMANDS)
def test_a_position_is_replaced_only_by_force(run, command):
    Path("other.txt").write_text(content := ID)
    status, _, err = run(command, *COMMANDS[command], "other.txt")
    assert (status, "--force" in err, Path("other.txt").read_text("utf-8")) == (2, True, content)
    assert run(command, *COMMANDS[command], "other.txt", "--force").status == 0
    assert Path("other.txt").read_text("utf-8") != content


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", "Notes."),
        ("members.csv", "source,date,opponent,rating,decisions,mistakes,loss,number\nmy row\n"),
        ("bot.json", '{\n "name": "mine",\n "plies": 2\n}'),
        ("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>'),
        ("index.html", "<!DOCTYPE html><html></html>"),
    ],
)
def test_a_users_own_file_is_replaced_only_by_force(run, name, content):
    Path(name).write_text(content)
    assert run("convert", ID, name, "--to", "xgid").status == 2
    assert Path(name).read_text() == content


@pytest.mark.parametrize(
    "words",
    [
        ("show", ID, "--svg", "board.svg"),
        ("moves", ID, "--svg", "plays.svg"),
        ("verify", "save", "--html", "dice.html"),
        ("league", "random", "pubeval", "--games", 2, "--html", "league.html"),
        *(
            ("review", "match.mat", *study, "--plies", 0, "-o", f"report.{kind}")
            for kind in ("html", "json")
            for study in ((), ("--player", "north"))
        ),
    ],
    ids=str,
)
def test_our_own_pictures_and_reports_are_replaced_without_force(run, words):
    assert [run(*words).status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("kind", ["xgid", "gnubg", "sgf", "mat"])
def test_every_position_of_a_list_is_converted(run, kind):
    ids = "".join(ID.replace(":31:0:0", f":{roll}:1:2") + "\n" for roll in (31, 42, 65))
    Path("list.txt").write_text(ids)
    assert run("convert", "list.txt", f"list.{kind}").status == 0
    assert run("convert", f"list.{kind}", "--to", "xgid").out == ids
    for words in ("convert", "list.txt", "list.json"), ("show", "list.txt"):
        status, _, err = run(*words)
        assert (status, "3 positions" in err) == (2, True)


@pytest.mark.parametrize("name", ["position.json", "position.mat"])
def test_a_converted_position_can_be_shown_again(run, name):
    run("convert", "position", name)
    assert run("show", name).out.split()[-1] == ID


def test_two_matches_from_a_wildcard_both_stay(run):
    before = Path("odd.mat").read_text("utf-8")
    assert run("convert", "match.mat", "odd.mat", "--to", "sgf").status == 2
    assert Path("odd.mat").read_text("utf-8") == before


def test_the_file_on_standard_input_is_an_input(start):
    with open("position") as file:
        assert start("show", "-", "--svg", "position", "--force", stdin=file).wait() == 2
    assert Path("position").read_text("utf-8") == ID


@pytest.mark.parametrize(
    ("source", "kind", "lost"),
    [
        ("tree.sgf", "sgf", "side variations"),
        ("match.mat", "xgid", "plays (2)"),
        ("save", "mat", "the proof of fair dice"),
    ],
)
def test_a_conversion_names_what_it_leaves_out(run, source, kind, lost):
    Path("tree.sgf").write_text("(;GM[6];W[31hefe](;B[65aggl])(;B[65agaf]))")
    status, _, err = run("convert", source, "--to", kind)
    assert (status, lost in err) == (0, True)


def test_a_folders_unread_files_are_named(run, transcript):
    for name, content in {"a.mat": transcript, "b.bgf": "\x1f", "c.doc": "x", ".d": "x"}.items():
        Path("folder", name).write_text(content)
    status, _, err = run("check", "folder")
    assert (status, "b.bgf" in err, "c.doc" in err, err.count("\n")) == (2, True, True, 2)


def test_variant_gives_the_rules_where_the_file_is_silent(run, transcript):
    Path("tavla.mat").write_text(transcript.partition("  2)")[0])
    assert run("convert", "tavla.mat", "tavla.json", "--variant", "tavla") == (0, "", "")
    assert formats.load("tavla.json").variant == bg.TAVLA


def test_the_store_of_another_run_is_not_replaced(run):
    Path("league.sqlite").write_bytes(content := b"SQLite format 3\0" + bytes(100))
    assert run("show", "position", "--svg", "league.sqlite").status == 2
    assert Path("league.sqlite").read_bytes() == content


@pytest.mark.parametrize(
    "words",
    [
        "review match.mat --plies 0 -o new.pdf",
        "review match.mat --plies 0 -o new.MAT",
        "play --against human --save new.mat",
        "play --against human --save new.sgf",
        "show position --svg new.xg",
        "verify save --html new.pdf",
        "league random pubeval --games 2 --html new.csv",
    ],
)
def test_a_name_that_ends_like_another_format_is_refused_before_any_work(run, words):
    before = os.listdir()
    status, out, err = run(*words.split())
    assert (status, out, os.listdir()) == (2, "", before)
    assert "cannot be a ." in err


@pytest.mark.parametrize(
    ("words", "start"),
    [
        ("review match.mat --plies 0 -o new.htm", "<!"),
        ("review match.mat --plies 0 -o new.v2", "<!"),
        ("review match.mat --plies 0 --format json -o new.mat", "{"),
        ("play --against human --save new.txt", "{"),
        ("show position --svg new.html", "<svg"),
    ],
)
def test_any_other_name_gets_the_format_that_was_asked_for(run, words, start):
    assert run(*words.split()).status == 0
    assert Path(words.split()[-1]).read_text("utf-8").startswith(start)
