"""Whatever tag or comment is put into a file is read, kept in the notes, or reported."""

import io
import random
import re
from dataclasses import replace

import pytest

import backgammon as bg
from backgammon import formats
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
    if ";" not in lines[at] and rng.random() < 0.3:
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
        ("Start", "19:30", 0),
        ("Start", "0 2 0", 1),
        ("Variation", "Plakoto", 1),
        ("EventDate", "2024.03.25 19:30", 0),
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


def typed(number, left, right, *, left_wins=True):
    """A game that the left player opens. `left` and `right` are the halves of its score line."""
    rows = [("1) 31: 8/5 6/5", "65: 24/13"), ("2) Doubles => 2", "Drops"), ("   Wins 1 point", "")]
    if not left_wins:
        rows[1:] = [("2) 42: 8/4 6/4", "Doubles => 2"), ("3) Drops", "Wins 1 point")]
    return f" Game {number}\n" + "".join(f" {a:<35}{b}\n" for a, b in [(left, right), *rows])


TYPED = " 5 point match\n" + typed(1, "north : 0", "south : 0")


@pytest.mark.parametrize("left_wins", [True, False])
@pytest.mark.parametrize(
    "names", [("south", "north"), ("SOUTH", "North"), ("south", "nort"), ("sout", "north,1700")]
)
def test_players_who_change_columns_keep_their_moves_and_wins(names, left_wins):
    match = read(mat, TYPED + typed(2, f"{names[0]} : 0", f"{names[1]} : 1", left_wins=left_wins))
    assert match.score == ((1, 1) if left_wins else (2, 0))
    rolls = [event for event in match.games[1].history if isinstance(event, bg.events.Rolled)]
    assert (rolls[0].player, len(match.notes.oddities)) == (bg.Player.BLACK, 1)


def test_a_position_that_is_set_follows_the_changed_columns():
    set_pos = "; Set Pos=-b----E-C---eE---c-e---AA-\n 1) 31"
    plain, changed = (
        read(mat, TYPED + typed(2, *halves).replace(" 1) 31", set_pos)).games[1]
        for halves in [("north : 1", "south : 0"), ("south : 0", "north : 1")]
    )
    assert changed.position == plain.position
    assert changed.result.winner is plain.result.winner.opponent


def test_new_players_at_no_score_begin_a_new_match():
    text = f'; [Crawford "Off"]\n{TYPED}' + typed(1, "ali : 0", "veli : 0", left_wins=False)
    matches = formats.load_all(io.StringIO(text), on_problem=lambda _: None)
    assert [(m.players, m.score, m.length, m.variant.crawford) for m in matches] == [
        (("north", "south"), (1, 0), 5, False),
        (("ali", "veli"), (0, 1), 5, False),
    ]


def test_a_rating_that_changes_is_kept():
    text = TYPED.replace("north", "north,1712") + typed(2, "north,1750 : 1", "south : 0")
    notes = read(mat, text).notes
    assert ([value for _, value in notes.tags], notes.oddities) == (["1712", "1750"], ())


def edited(module, old, new):
    """The notes of the file in which the last `old` is replaced."""
    before, found, after = (MAT if module is mat else SGF).rpartition(old)
    assert found
    return read(module, before + new + after).notes


@pytest.mark.parametrize(
    ("module", "old", "new"),
    [
        (mat, "north :", "ali :"),
        (mat, " 7 point match", " 5 point match\n 7 point match"),
        (mat, " 7 point match", " Money session\n 7 point match"),
        (mat, "Wins 1 point", "Wins 1 point and the match"),
        (mat, "Wins 1 point", "Wins 1 point\n      Losses 2 points"),
        (mat, "Wins 1 point", f"Wins 1 point\n{'Resigns':>50}"),
        (sgf, "[ws:0]", "[ws:3][ws:0]"),
        (sgf, "RU[Crawford]", "RU[Crawford:Nackgammon]"),
        (sgf, "[Crawford:On]", "[Crawford:Off]"),
        (sgf, "W[drop]", "W[drop][take]"),
        (sgf, "W[drop]", "W[drop];B[resign]"),
        (sgf, "W[drop]", "W[drop];PL[north]"),
    ],
)
def test_a_contradiction_is_an_oddity(module, old, new):
    assert len(edited(module, old, new).oddities) == 1


@pytest.mark.parametrize(
    ("module", "old", "new"),
    [
        (mat, " Game 2", " Game 2 (after lunch)"),
        (mat, "point match", "point match (later extended)"),
        (mat, "Wins 1 point", "Wins 1 point (on time)"),
        (mat, "Wins 1 point", "Wins 1.5 points"),
        (mat, "8/5 6/5  ", "8/5 6/5?!"),
        (sgf, "RU[Crawford]", "RU[Crawford:Holland]"),
        (sgf, "RE[B+1]", "RE[B+1 on time]"),
        (sgf, "RE[B+1]", "RE[B+1]CP[The club]"),
    ],
)
def test_words_that_are_passed_over_are_named(module, old, new):
    notes = edited(module, old, new)
    assert (len(notes.left_out), notes.oddities) == (1, ())


@pytest.mark.parametrize(
    ("module", "old", "new", "text", "day"),
    [
        (sgf, "[game:0]", "[game:0][ws:0][bs:0]CP[{}]MI", "The club", None),
        (sgf, "[game:0]", "[game:0][ws:0][bs:0]DT[{}]MI", "2024-03-25,26", "2024-03-25"),
        (mat, " 7 point", '; [Date "{}"]\n 7 point', "05.03.2024-07.03.2024", "2024-03-05"),
        (mat, " 7 point", '; [EventDate "{}"]\n 7 point', "2024.03.25 or 26", "2024-03-25"),
        (mat, " 7 point", '; [EventDate "{}"]\n 7 point', "2024.03.2512", None),
    ],
)
def test_a_copyright_and_a_long_date_survive_both_formats(module, old, new, text, day):
    match = read(module, (MAT if module is mat else SGF).replace(old, new.format(text)))
    for notes in match.notes, *(read(each, each.dumps(match)).notes for each in (mat, sgf)):
        assert [value for _, value in notes.tags] == [text]
        assert (notes.date and notes.date.isoformat(), notes.oddities) == (day, ())


def test_a_later_sgf_game_is_compared_by_what_it_gives():
    assert edited(sgf, "[length:7]", "").oddities == ()
    text = "PB[ali]".join(SGF.rsplit("PW[north]PB[south]", 1))
    assert len(formats.load_all(io.StringIO(text))) == 2


# Each @ is a place for a remark.
SLOTS = """ 5 point match@
 Game 1@
 north (TR) : 0@                   [bot] south : 0@
  1) 61: 13/7@ 8/7@                44: 13/9(2)@ 8/4 (2)@
  2)  Doubles => 2@                 Takes@ ; Brave (very).
  3) 31:@ 8/5 6/5                  65: 13/2@
      Wins 2 points@
 Game 2@
 north (TR) : 2@                   [bot] south : 0@ ; Score: 2 (to nil)
  1)@                              43: 13/9 13/10
  2)@ Doubles => 2@                 Drops@
 north (TR) Wins 1 point@
 Game 3
 north (TR) : 3                    [bot] south : 0
  1)@ 31: 8/5 6/5                  65: 24/13
"""
REMARKS = [
    " (forced)",
    "(should drop)",
    " (south wins 1 next)",
    " (19:30)",
    " (31: 8/5(2) is better; he resigns)",
    " [çok iyi] {good double}",
    " (a : 1  b : 2)",
]


@pytest.mark.parametrize("gap", [None, "\t\t\t", " "], ids=["spaces", "tabs", "squeezed"])
@pytest.mark.parametrize("remark", REMARKS)
def test_a_remark_in_brackets_changes_nothing_but_left_out(remark, gap):
    text = SLOTS
    if gap:
        text = re.sub(" {9,}" if gap != " " else " +", gap, text)
    if gap == " ":
        text = text.replace("[bot] ", "[bot]")
    clean = read(mat, text.replace("@", ""))
    assert (clean.players[0], clean.players[1][:5]) == ("north (TR)", "[bot]")
    assert (clean.score, clean.notes.left_out, clean.notes.oddities) == ((3, 0), (), ())
    assert [note.comment for note in clean.notes.decisions] == [
        "Brave (very).",
        "Score: 2 (to nil)",
    ]
    for slot in re.finditer("@", text):
        if gap == " " and remark[0] == "(" and text.startswith(" [bot]", slot.end()):
            continue  # These begin the right name, as GNU Backgammon writes it so.
        typed = (text[: slot.start()] + remark + text[slot.end() :]).replace("@", "")
        match = read(mat, typed)
        assert len(match.notes.left_out) == 1, typed
        match.notes = replace(match.notes, left_out=())
        assert json.dumps(match) == json.dumps(clean), typed


@pytest.mark.parametrize("name", ["(bot)", "(a) b", "[TR]ali", "a (1) (b)", "a (", "1 (a)"])
@pytest.mark.parametrize("other", ["north", "n" * 50])
def test_brackets_in_a_name_are_no_remark(name, other):
    for players in (name, other), (other, name):
        match = bg.Match(5, players=players)
        match.new_game(first=bg.Player.WHITE).roll(thrown=(3, 1))
        again = read(mat, mat.dumps(match))
        assert (again.players, again.notes.left_out, again.notes.oddities) == (players, (), ())


def test_words_after_the_left_score_are_no_part_of_the_right_name():
    match = read(mat, " 5 point match\n" + typed(1, "north : 4 Crawford game", "south : 2"))
    assert (match.players, len(match.notes.left_out)) == (("north", "south"), 1)


def test_a_line_that_is_only_a_remark_is_an_oddity():
    assert len(edited(mat, "Wins 1 point", "Wins 1 point\n(south wins 2)").oddities) == 1


@pytest.mark.parametrize("rule", ["", '; [Variation "Nackgammon"]\n', '; [CubeLimit "8"]\n'])
def test_new_players_get_the_header_that_a_length_line_would_give_them(rule):
    first = TYPED.replace("Wins 1 point", "Wins 1 point ; Quick.")
    header = f'{rule}; [Event "Cup"]\n; [Player 1 Elo "1900"]\n; On the terrace\nRound two\n'
    second = typed(1, "ali : 0", "veli : 0")
    split, headed = (
        formats.load_all(io.StringIO(first + header + line + second), on_problem=lambda _: None)
        for line in ("\n", " 5 point match\n")
    )
    assert [note.comment for note in split[0].notes.decisions] == ["Quick."]
    assert (split[1].notes.event, split[1].notes.comment) == ("Cup", "On the terrace")
    for one, other in zip(split, headed, strict=True):
        assert one.variant == other.variant
        assert replace(one.notes, oddities=()) == replace(other.notes, oddities=())


@pytest.mark.parametrize("length", range(24, 30))
def test_brackets_begin_the_right_name_however_little_gnu_backgammon_pads_the_left(length):
    names = "a" * length, "[GM] south"
    left = f"{names[0]} : 0"
    text = f"3 point match\n Game 1\n {left:31}{names[1]} : 0\n  1) 31: 8/5 6/5   65: 24/13\n"
    assert mat.loads(text).players == names


@pytest.mark.parametrize("module", [formats.mat, formats.sgf])
def test_a_kept_tag_does_not_become_a_ruling_by_losing_a_control_character(module):
    match = bg.Match(5, score=(4, 1))
    text = module.dumps(match, notes=formats.notes.Notes(tags=(("CrawfordNext", "On\x13"),)))
    again = module.loads(text)
    assert (again.is_crawford, again.notes.tags) == (False, (("CrawfordNext", "On "),))


@pytest.mark.parametrize("comment", ["it begins (;GM[6", "(;FF [4", "(;FF[4] and (;GM[ x;y"])
def test_a_comment_that_quotes_the_start_of_an_sgf_game_reads_back(comment):
    text = formats.sgf.dumps(bg.Match(5), notes=formats.notes.Notes(comment=comment))
    assert formats.sgf.loads(text).notes.comment == comment


def test_a_tag_may_have_a_remark_after_it():
    match = mat.loads('; [CubeLimit "8"] ; house rule\n' + TYPED)
    assert (match.variant.cube_limit, match.notes.comment) == (8, "house rule")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"(?s)Game 1\n.*?\n(?= *2\))", ""),
        (r"(?s)Game 1\n(.*?)1\)(.*?)2\)", r"Gmae 1\n\g<1>1.\g<2>2."),
        (r"Game 1\n", "Oyun 1\n"),
    ],
)
def test_moves_under_no_heading_are_reported(old, new):
    problems = []
    match = mat.loads(re.sub(old, new, mat.dumps(two_games()), count=1), problems.append)
    assert len(match.games) == 1
    assert sum("no heading such as 'Game 1'" in str(problem) for problem in problems) == 1
