"""A text may hold any number of positions, and none is dropped in silence."""

import dataclasses
import io
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import formats
from backgammon.formats import fibs, gnubg, mat, ogid, sgf, xgid
from transcripts import random_match

COPIED = (Path(__file__).parent / "files" / "many_positions.txt").read_text()
GAME = random_match(3, 7, bg.BACKGAMMON).games[0]
STATES = [xgid.loads(xgid.dumps(state)) for state, _ in GAME.replay()][2:]
FIRST, SECOND = map(xgid.dumps, STATES[:2])


def load_all(text):
    return formats.load_all(io.BytesIO(text.encode()), pytest.fail)


@pytest.mark.parametrize("line", ["{}\n", "7. {}  # the final\n"])
@pytest.mark.parametrize(
    "damaged",
    [
        *("4HPwATDgc/ABM", "4HPwATDg", "HPwATDgc/ABMA", "4HPwATDgc/ABMAA", "4HPwATD?c/ABMA"),
        *("4HPwATDgc/ABM:cInlAAAAAAAE", "cInlAAAAAAAE", "AAAAAAAAAAAAA"),
        *(FIRST[5:30], FIRST[9:], ogid.dumps(STATES[0])[:34], fibs.dumps(STATES[0])[:12]),
    ],
)
def test_a_damaged_id_in_a_list_is_refused(line, damaged):
    ids = "4HPwATDgc/ABMA:cInlAAAAAAAA", damaged, "sGfwATDgc/ABMA"
    with pytest.raises(bg.FormatError):
        load_all("".join(map(line.format, ids)))


@pytest.mark.parametrize("module", [xgid, gnubg, ogid, fibs])
@pytest.mark.parametrize(
    "line", ["{}\n", "{}\r\n", '"{}",', "# From WBGF2024Open\n\n12. {}  # 31\n", "- **{}**\n"]
)
def test_every_id_of_a_list_is_read(module, line):
    text = "".join(line.format(module.dumps(state)) for state in STATES * 3)
    assert len(text) > 4_000
    assert load_all(text) == [module.loads(module.dumps(state)) for state in STATES] * 3


@pytest.mark.parametrize("line", ["Position 7: **{}**, from the final.\n", "7,{},0.125\n"])
def test_among_other_text_only_marked_ids_are_read(line):
    def text(write):
        return "".join(line.format(write(state)) for state in STATES)

    for module in xgid, gnubg:
        found = load_all(text(module.dumps))
        assert found == [module.loads(module.dumps(state)) for state in STATES]
        assert found[0].notes.left_out == ("the text around the positions",)
    for write in ogid.dumps, fibs.dumps, lambda s: s.position.id, lambda s: xgid.dumps(s)[5:]:
        with pytest.raises(bg.FormatError, match="among other text"):
            load_all(text(write))


@pytest.mark.parametrize(
    "line", ["sGfwATDgc/AB", "tTsAAMDdMRoI", "sGfwATDgc/ABMA 31", f"{SECOND},66", "Openings", "31"]
)
def test_a_list_names_the_line_that_is_not_just_an_id(line):
    for first, last in (FIRST, SECOND), ("4HPwATDgc/ABMA", "sGfwATDgc/ABMA"):
        with pytest.raises(bg.FormatError, match=r"^line 2: "):
            load_all(f"{first}\n{line}\n{last}\n")


@pytest.mark.parametrize("read", [formats.parse_id, load_all])
@pytest.mark.parametrize("text", ["{} 31", "{};3-1", '"{}","3","1"', "| {} | 31 |", "{}\n3\u20131"])
def test_a_roll_after_an_id_is_refused_unless_the_id_has_it(read, text):
    with pytest.raises(bg.FormatError) as refusal:
        read(text.format("4HPwATDgc/ABMA"))
    assert refusal.value.code == "roll_after_id"
    assert read(text.format("4HPwATDgc/ABMA:cInlAAAAAAAE")) == read("4HPwATDgc/ABMA:cInlAAAAAAAE")


def test_position_ids_alone_and_mixed_kinds_are_all_read():
    states = STATES[::2]
    writers = [xgid.dumps, lambda state: state.position.id, gnubg.dumps, ogid.dumps]
    for chosen in writers[1:2], writers:
        text = "\n".join(chosen[i % len(chosen)](state) for i, state in enumerate(states))
        assert [each.position for each in load_all(text)] == [each.position for each in states]


def test_one_position_in_several_kinds_of_id_counts_once():
    text = "".join(f"{gnubg.dumps(state)} {xgid.dumps(state)}\n\n" for state in STATES)
    assert load_all(text) == STATES
    assert load_all(f"{gnubg.dumps(STATES[0])}\n{FIRST}") == STATES[:1]
    assert formats.load(io.StringIO(f"[{FIRST}](https://example.org/?{FIRST})")) == STATES[0]


def test_copied_text_may_be_long_and_hold_several_positions():
    assert [str(state.dice) for state in load_all(COPIED)] == ["3-1", "4-2"]
    assert load_all(f"{FIRST}<br>X:north O:south<br>{SECOND}\n") == STATES[:2]
    assert formats.load(io.StringIO("A remark.\n" * 9_000 + FIRST)) == STATES[0]


def test_what_takes_one_position_says_that_there_are_more():
    with pytest.raises(bg.FormatError, match="2 positions"):
        formats.load(io.StringIO(COPIED))
    for read in formats.parse_id, xgid.loads:
        with pytest.warns(mat.ProblemWarning, match="load_all"):
            assert read(f"{FIRST} or {SECOND}") == STATES[0]


@pytest.mark.parametrize("damaged", [SECOND[:30], SECOND + ":1:1", gnubg.dumps(STATES[1])[:-2]])
def test_a_damaged_id_in_a_list_is_named(damaged):
    with pytest.raises(bg.FormatError, match="is not") as caught:
        load_all(f"{FIRST}\n{damaged}\n{FIRST}")
    assert damaged[:14] in str(caught.value)


def test_saved_positions_one_after_another_stay_apart():
    states = [bg.GameState(each.position, score=(1, 2), match_length=7) for each in STATES[:3]]
    assert load_all("".join(map(sgf.dumps, states))) == states


def test_the_line_of_names_within_an_xgid_is_taken_out():
    for cut in range(len("XGID="), len(FIRST)):
        text = f"{FIRST[:cut]}X:north side   O:south\r\n{FIRST[cut:]}\n\nScore is X:1 O:2"
        assert load_all(text) == [xgid.loads(text)] == STATES[:1], cut


@pytest.mark.parametrize(
    ("fields", "has_cube"),
    [
        ("0:0:1:00:0:0:3:0", True),
        ("0:0:1:00:0:0:1:0", True),
        ("0:0:1:00:6:0:1:7", True),
        ("1:1:1:00:0:0:0:0", True),
        ("0:0:1:00:0:0:0:0", False),
    ],
)
def test_a_last_field_of_0_is_no_limit_beside_any_sign_of_a_cube(fields, has_cube):
    text = f"XGID=--A--A------------------a-:{fields}"
    assert (xgid.loads(f"{text}:0") == xgid.loads(f"{text}:10")) is has_cube
    assert xgid.loads(f"{text}:0").variant.cube is has_cube


@pytest.mark.parametrize("module", [xgid, gnubg, ogid])
@pytest.mark.parametrize("between", ",;|")
def test_ids_may_be_joined_without_a_space(module, between):
    assert len(load_all(between.join(map(module.dumps, STATES[:3])))) == 3


@pytest.mark.parametrize(
    ("common", "change"),
    [
        ({}, {"cube": bg.Cube(2, bg.Player.WHITE)}),
        ({}, {"double_pending": True}),
        ({}, {"variant": dataclasses.replace(bg.BACKGAMMON, jacoby=True)}),
        ({"match_length": 5, "score": (4, 0)}, {"is_crawford": True}),
    ],
)
def test_two_kinds_of_id_that_differ_are_two_positions(common, change):
    one, other = (bg.GameState(STATES[4].position, **common | each) for each in ({}, change))
    assert len(load_all(f"{xgid.dumps(one)}\n{gnubg.dumps(other)}")) == 2


def test_each_line_of_a_list_gives_a_position():
    assert len(load_all(f"{FIRST}\n{STATES[0].position.id}\n{SECOND}")) == 3


def test_an_xgid_without_its_prefix_that_is_cut_short_is_refused():
    with pytest.raises(bg.FormatError):
        load_all(f"{FIRST[5:]}\n{SECOND[5:-6]}\n{FIRST[5:]}")


@pytest.mark.parametrize("first", ["id", "sgf"])
def test_a_position_or_a_match_beside_a_match_is_reported(first):
    match, problems = random_match(0, 1), []
    texts = {"id": FIRST + "\n", "sgf": sgf.dumps(match), "mat": mat.dumps(match)}
    for second in texts.keys() - {first}:
        formats.load_all(io.StringIO(texts[first] + texts[second]), problems.append)
    assert len(problems) == 2


@pytest.mark.parametrize("text", ["# {}\n{}\n", "{} # see {}", "#1 {}\n2. {}"])
def test_an_id_in_a_remark_of_a_list_is_refused(text):
    with pytest.raises(bg.FormatError, match=r"^line 1: .*heading or a comment"):
        load_all(text.format(FIRST, SECOND))


def test_ids_in_the_headings_of_prose_are_read():
    assert load_all(f"## Problem 1: {FIRST}\nRun.\n## Problem 2: {SECOND}\nHit.") == STATES[:2]


@pytest.mark.parametrize(
    "line", ["row,{}:cInlAAAAAAAE\n", "Position ID: {}\nMatch ID : cInlAAAAAAAE\n"]
)
@pytest.mark.parametrize("damaged", ["sGfwATDgc/ABM", "sGfwAT?gc/ABMA", "//fwATDgc/ABMA"])
def test_a_damaged_position_id_is_refused_though_its_match_id_is_anothers(line, damaged):
    with pytest.raises(bg.FormatError, match="not clear"):
        load_all(line.format("4HPwATDgc/ABMA") + line.format(damaged))


@pytest.mark.parametrize("text", ["See {}:{}.", "{} {}", "Position ID: {}\nMatch ID: {}"])
def test_a_match_id_may_be_all_capitals(text):
    assert load_all(text.format("4HMbAxDDZvABJA", "MIENACABCAEE"))[0].score == (18, 33)


def test_a_number_in_the_last_cell_of_a_table_is_no_roll():
    assert load_all(f"first,{FIRST},12\nsecond,{SECOND},12") == STATES[:2]


def test_a_position_keeps_its_oddities():
    text, problems = COPIED.replace("8/4 6/4", "8/1 6/1"), []
    found = formats.load_all(io.StringIO(text), problems.append)
    assert [state.notes.oddities for state in found] == [(), ((0, str(problems[0])),)]


def test_a_guess_is_reported_once_with_its_own_line_and_position():
    problems = []
    found = formats.load_all(
        io.StringIO(f"{FIRST}\n\nBAAArAkAAAAAAA:AaMpATAAKAAE"), problems.append
    )
    assert [(problem.line, problem.match) for problem in problems] == [(3, 2)]
    assert [len(state.notes.oddities) for state in found] == [0, 1]


@pytest.mark.parametrize("write", [xgid.dumps, gnubg.dumps])
def test_the_answers_that_follow_a_quiz_keep_their_notes(write):
    answers = load_all(COPIED)
    found = load_all("".join(f"Problem: {write(each)}\n" for each in answers) + COPIED)
    assert [each.notes.decisions for each in found] == [
        (),
        (),
        *(a.notes.decisions for a in answers),
    ]


@pytest.mark.parametrize(
    "written", ["4HPwATDgc/ABMA", "XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:0:0:7:10"]
)
def test_one_board_with_a_roll_after_it_on_each_line_is_refused(written):
    with pytest.raises(bg.FormatError) as refusal:
        load_all(f"{written} 31\n{written} 42\n")
    assert refusal.value.code == "roll_after_id"


@pytest.mark.parametrize(
    "written", [FIRST[:-3], gnubg.dumps(STATES[0]), ogid.dumps(STATES[0])[:-2]]
)
def test_the_mark_of_a_footnote_is_no_digit(written):
    assert load_all(f"See {written}¹.") == STATES[:1]


def test_a_damaged_xgid_is_refused_after_a_colon_too():
    with pytest.raises(bg.FormatError, match="not an XGID"):
        load_all(f"One {FIRST}, two XGID: {SECOND[5:20]}, three {SECOND}")


def test_a_bracket_that_looks_like_a_tag_hides_no_line():
    assert load_all(f"[i think so\n{COPIED}]") == load_all(COPIED)


def test_a_stray_tag_in_a_note_does_not_make_the_text_a_page():
    note = "Ask <north@example.org>.<br>Or not."
    text = COPIED.replace("eXtreme Gammon Version", f"{note}\neXtreme Gammon Version", 1)
    assert note in load_all(text)[0].notes.decisions[0].comment


def test_a_caption_before_the_names_goes_into_the_note():
    plain = load_all(COPIED)[0].notes
    notes = load_all(COPIED.replace("X:north", "Problem 1\nX:north", 1))[0].notes
    assert notes.players == plain.players
    assert notes.decisions[0].comment.split() == [
        "Problem",
        "1",
        *plain.decisions[0].comment.split(),
    ]


@pytest.mark.parametrize("module", [xgid, gnubg, ogid, fibs])
@pytest.mark.parametrize("glue", ["", ".", "-", "+", "&", "\\n", "\u200b"])
def test_ids_that_run_together_are_all_read_or_refused(module, glue):
    ids = [module.dumps(state).removeprefix("XGID=") for state in STATES[:3]]
    try:
        found = load_all(glue.join(ids))
    except bg.FormatError:
        return
    assert found == list(map(formats.parse_id, ids))


@pytest.mark.parametrize("module", [xgid, gnubg, ogid, fibs])
def test_joined_files_with_byte_order_marks_and_no_last_line_break_are_a_list(module):
    ids = [module.dumps(state) for state in STATES[:3]]
    assert load_all("".join(f"\ufeff{each}" for each in ids)) == list(map(formats.parse_id, ids))


@pytest.mark.parametrize("mistyped", ["ZhvGBwCw84MHA", "2. ZhvGBwCw84MHAAA", FIRST[6:]])
@pytest.mark.parametrize("lines", ["{}\nyOfgwQDgOfiAIQ", f"{SECOND}\n{{}}"])
def test_one_of_two_ids_that_is_mistyped_is_refused(lines, mistyped):
    with pytest.raises(bg.FormatError, match=r"line [12]: .* is not just a whole ID"):
        load_all(lines.format(mistyped))


def test_halves_on_lines_of_their_own_are_told_how_to_be_joined():
    with pytest.raises(bg.FormatError, match="write each as PositionID:MatchID"):
        load_all("\n".join(gnubg.dumps(state).replace(":", "\n") for state in STATES[:2]))


@pytest.mark.parametrize("label", ["Match ID", "MatchID", "ID Match", "ID de partida", "ID zápasu"])
def test_the_label_of_a_match_id_may_be_translated(label):
    ids = [gnubg.dumps(state) for state in STATES[:3]]
    text = "".join(f"Move\nID: {each[:14]}\n     {label}   : {each[15:]}\n" for each in ids)
    assert load_all(text) == list(map(gnubg.loads, ids))


@pytest.mark.parametrize("dots", ["...", "…"])
@pytest.mark.parametrize("module", [xgid, ogid])
def test_an_id_that_a_chat_has_shortened_is_refused(module, dots):
    whole = module.dumps(STATES[0])
    for end in range(len(whole) - 12, len(whole)):
        cut = whole[:end] + dots
        for read, text in (
            (module.loads, cut),
            (formats.parse_id, f"See {cut} here"),
            (load_all, f"{SECOND}\n{cut}"),
            (load_all, f"Both {SECOND} and {cut}"),
        ):
            with pytest.raises(bg.FormatError):
                read(text)
    assert formats.parse_id(f"Hmm, {FIRST}{dots}") == STATES[0]
