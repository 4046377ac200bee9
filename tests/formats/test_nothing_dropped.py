"""Whatever tag or comment is put into a file is read, kept in the notes, or reported."""

import random
import re
from dataclasses import replace

import pytest

import backgammon as bg
from backgammon.formats import json, mat, sgf

OURS = """Cube Raccoon Backgammons RollOffIsFirstRoll WinnerStarts AutomaticDoubles OpeningCube
CubeStops Money Start Ending Unanswered CrawfordGame Starter StartsAfter FromOpening SidesSwapped
ExactTag ScoreSet FinalScore CrawfordNext ExactName1 Comment Holds Doubled Variation Crawford Jacoby
Beaver CubeLimit""".split()  # noqa: SIM905
NAMES = [*OURS, "Game 1 Ending", "Game 9 Ending", "Player 1", "Event", "Site", "Date", "Table"]
GOOD = [("Crawford", "Off"), ("CubeLimit", "8"), ("Cube", "Off"), ("Backgammons", "Off")]


def two_games():
    match = bg.Match(7, players=("north", "south"))
    for _ in range(2):
        game = match.new_game(first=bg.Player.WHITE)
        for dice, play in ((3, 1), "8/5 6/5"), ((6, 5), "24/13"), ((4, 2), "8/4 5/3"):
            game.roll(thrown=dice)
            game.play(play)
        game.double()
        game.drop()
    return match


MAT, SGF = mat.dumps(two_games()), sgf.dumps(two_games())


def into_mat(text, rng, mark):
    comment = rng.choice(
        [
            *[f'; [{rng.choice(NAMES)} "{mark}"]'] * 4,
            f'; [Event "{mark}"]',
            f'; [Comment "Game {rng.randint(1, 2)}, move {rng.randint(0, 7)}: {mark}"]',
            f'; [Comment "{mark}"]',
            f"; {mark}",
        ]
    )
    lines = text.split("\n")
    at = rng.randrange(len(lines))
    if ";" not in lines[at] and " : " not in lines[at] and rng.random() < 0.3:
        lines[at] += f" {comment}"
    else:
        lines.insert(at, comment)
    return "\n".join(lines)


def into_sgf(text, rng, mark):
    """The text, and the name by which `left_out` may own up to the mark."""
    name = rng.choice(["ZZ", "ZZ", "ZZ", "C", "C", "GC", "EV", "DT", "XY"])
    value = f"{rng.choice(NAMES)}:{mark}" if name == "ZZ" else mark
    ends = [found.start() for found in re.finditer(r"\n;|\)\n", text)]
    at = rng.choice(ends[:1] * 4 + ends)
    node = rng.choice(["", "", "\n;", "\n;DI[31]"]) if name == "C" else ""
    return f"{text[:at]}{node}{name}[{value}]{text[at:]}", f"the property {name}"


def read(module, text):
    return module.loads(text, lambda _: None)


@pytest.mark.parametrize("is_broken", [False, True])
@pytest.mark.parametrize("module", [mat, sgf])
def test_every_inserted_text_is_kept_or_named(module, is_broken):
    rng = random.Random(6)
    for _ in range(150):
        text, marks = MAT if module is mat else SGF, {f"mark{n}x": None for n in range(5)}
        if is_broken:
            text = text.replace("31: 8/5 6/5", "31: 24/20  ").replace("W[31hefe]", "W[31xuut]")
        for mark in marks:
            if module is mat:
                text = into_mat(text, rng, mark)
            else:
                text, marks[mark] = into_sgf(text, rng, mark)
        match = read(module, text)
        assert match.notes.cut_short or not is_broken
        saved = json.dumps(match)
        lost = [
            m for m, name in marks.items() if m not in saved and name not in match.notes.left_out
        ]
        assert not lost, text
        again = read(module, module.dumps(match))
        assert sorted(again.notes.tags) == sorted(match.notes.tags), text


@pytest.mark.parametrize(("name", "value"), GOOD)
def test_a_good_rule_is_applied_or_reported_wherever_it_stands(name, value):
    lines = [line for line in MAT.split("\n") if name not in line]
    rules = read(mat, "\n".join(lines)).variant
    for at in range(len(lines)):
        text = "\n".join([*lines[:at], f'; [{name} "{value}"]', *lines[at:]])
        match = read(mat, text)
        is_reported = any(name in why for _, why in match.notes.oddities)
        assert is_reported == ((name, value) in match.notes.tags)
        assert is_reported or match.variant != rules


@pytest.mark.parametrize(
    ("name", "value", "oddities"),
    [
        ("Money", "50 TL a point", 0),
        ("Money", "On", 0),
        ("FinalScore", "5-3", 0),
        ("Ending", "Ruling", 0),
        ("Start", "19:30", 1),
        ("CubeLimit", "64.0", 1),
        ("AutomaticDoubles", "On", 1),
    ],
)
def test_a_header_tag_that_is_not_read_is_kept(name, value, oddities):
    notes = read(mat, f'; [{name} "{value}"]\n{MAT}').notes
    assert (notes.tags, len(notes.oddities)) == (((name, value),), oddities)


@pytest.mark.parametrize(
    "place",
    [
        "Game 1, Move 2",
        "game 1 move 2",
        "Game 1, move 2 (65: 24/13)",
        "Game 1, move 2 (black 65: 24/13)",
    ],
)
def test_a_comment_typed_at_the_end_of_the_file_finds_its_move(place):
    notes = read(mat, f'{MAT}; [Comment "{place}: Run."]\n').notes
    assert ([(n.game, n.index, n.comment) for n in notes.decisions], notes.oddities) == (
        [(1, 3, "Run.")],
        (),
    )


def test_a_comment_on_the_roll_that_takes_a_beaver_is_tied_to_that_roll():
    match = bg.Match(None, variant=replace(bg.BACKGAMMON, beavers=True))
    game = match.new_game(first=bg.Player.WHITE)
    game.roll(thrown=(3, 1))
    game.play("8/5 6/5")
    game.double()
    game.beaver()
    game.roll(thrown=(6, 5))
    game.comment("Lucky.")
    game.play("24/13")
    text = mat.dumps(match)
    for each in text, text.replace("Takes", "     "):
        assert read(mat, each).notes.decisions == match.notes.decisions


@pytest.mark.parametrize(("module", "text"), [(mat, MAT), (sgf, SGF)], ids=["mat", "sgf"])
def test_a_title_is_named_as_left_out(module, text):
    assert (
        read(module, text).notes.left_out,
        len(read(module, f"Club night\n{text}").notes.left_out),
    ) == ((), 1)
