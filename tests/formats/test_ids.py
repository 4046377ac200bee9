import contextlib
import dataclasses
import json
import urllib.parse
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import backgammon as bg
from backgammon.events import Resigned
from backgammon.formats import fibs, gnubg, ogid, parse_id, xgid

WHITE, BLACK = bg.Player
VECTORS = json.loads((Path(__file__).parents[1] / "data" / "ids.json").read_text())
BOARD = "-b----E-C---eE---c-e----B-"
XGID = f"XGID={BOARD}:0:0:1:31:0:0:0:7:10"
GNU_ID = "4HPwATDgc/ABMA:cInlAAAAAAAE"
OPENING = bg.GameState(bg.Position.start(), BLACK, (3, 1), match_length=7)


def gnu_id(vector):
    return f"{vector['position_id']}:{vector['match_id']}"


def described(state):
    row = np.asarray(state.position).tolist()
    return {
        "on_roll": state.turn,
        "to_decide": state.to_act,
        "dice": state.dice and list(state.dice),
        "cube_value": state.cube.value,
        "cube_owner": state.cube.owner,
        "double_pending": state.double_pending,
        "score": list(state.score),
        "match_length": state.match_length or 0,
        "crawford": state.is_crawford,
        "jacoby": state.variant.jacoby,
        "board_on_roll": [max(n, 0) for n in row[1:26]],
        "board_opponent": [max(-n, 0) for n in row[24::-1]],
    }


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["xgid"])
def test_ids_mean_what_they_mean_to_gnu_backgammon(vector):
    from_xgid, from_gnu = xgid.loads(vector["xgid"]), gnubg.loads(gnu_id(vector))
    for state in from_xgid, from_gnu:
        found = described(state)
        assert found == {key: vector[key] for key in found}
        assert gnubg.dumps(state) == gnu_id(vector)
    # Dice are written with the larger first.
    assert xgid.dumps(from_xgid) == vector["xgid"].replace(":1:13:", ":1:31:")
    assert parse_id(vector["xgid"]) == parse_id(vector["xgid"][5:]) == from_xgid
    assert parse_id(gnu_id(vector)) == from_gnu


@st.composite
def states(draw):
    position = xgid.loads(draw(st.sampled_from(VECTORS))["xgid"]).position
    turn = draw(st.sampled_from(bg.Player))
    length = draw(st.none() | st.integers(2, 32767))
    score = draw(st.tuples(*[st.integers(0, (length or 32768) - 1)] * 2))
    dice = draw(st.none() | st.sampled_from(bg.Dice.all()))
    variant = dataclasses.replace(bg.BACKGAMMON, jacoby=not length and draw(st.booleans()))
    is_crawford = bool(length) and score.count(length - 1) == 1 and draw(st.booleans())
    cube = bg.Cube(2 ** draw(st.integers(0, 15)), draw(st.sampled_from([None, WHITE, BLACK])))
    state = bg.GameState(
        position,
        turn,
        dice,
        bg.Cube() if is_crawford else cube,
        score,
        length,
        is_crawford,
        variant,
    )
    return dataclasses.replace(state, double_pending=state.can_double and draw(st.booleans()))


@given(states(), st.sampled_from([xgid, gnubg]))
def test_a_state_reads_back_the_same(state, module):
    assert module.loads(module.dumps(state)) == parse_id(module.dumps(state)) == state


@given(states(), st.sampled_from([ogid, fibs]))
def test_a_state_reads_back_the_same_given_its_money_rules(state, module):
    assume(module is ogid or (state.match_length or 0) < 9999)
    assert parse_id(module.dumps(state), variant=state.variant) == state


@pytest.mark.parametrize("module", [xgid, gnubg, ogid, fibs])
@pytest.mark.parametrize("variant", [bg.TAVLA, bg.TOURNAMENT, bg.HYPERGAMMON])
def test_the_caller_gives_the_rules_that_an_id_cannot_hold(module, variant):
    state = bg.GameState(variant.start, match_length=5, variant=variant)
    assert module.loads(module.dumps(state), variant=variant) == state


@pytest.mark.parametrize(
    "text",
    [
        XGID[5:],
        f"  {XGID}\r\n",
        f"xgid = {XGID[5:]}",
        f"XGID: {XGID[5:]}",
        XGID.replace(":", " : "),
        XGID.replace(":31:", ":13:"),
        XGID.replace("eE--", "eE\n--"),
        XGID.removesuffix(":10"),
        XGID.replace("-", "\u2011"),
        f"\ufeff`{XGID}`\xa0",
        f'"{XGID}".',
        f"{XGID}\n\nX:north   O:south\nScore is X:0 O:0 7 pt.(s) match.",
        f"What would you play? {XGID}, I chose 24/20.",
        *(f"Is {XGID}?", f"**{XGID}**", f"[b]{XGID}[/b]", f"__{XGID}__", f"<code>{XGID}</code>"),
        *(f"On this board: {XGID[5:]}: what now?", f"see ({XGID.removesuffix(':10')}) first"),
        f"https://example.org/view?xgid={urllib.parse.quote(XGID[5:])}&side=left",
        XGID.replace("-", "\\-"),
        XGID.replace("-", "\u2212").replace(":", "\uff1a\u200b"),
        XGID.replace("--", "—"),
        XGID.replace("---", "—").replace("--", "–"),
    ],
)
def test_an_xgid_is_read_as_people_paste_it(text):
    assert xgid.loads(text) == parse_id(text) == OPENING


@pytest.mark.parametrize(
    "text",
    [
        f" {GNU_ID}\n",
        f"GNUbg ID: {GNU_ID}",
        f"GNUBGID={GNU_ID}",
        "4HPwATDgc/ABMA : cInlAAAAAAAE",
        "4HPwATDgc/ABMA cInlAAAAAAAE",
        "4HPwATDgc/ABMA==:cInlAAAAAAAE",
        "cInlAAAAAAAE:4HPwATDgc/ABMA",
        "4HPwATD\ngc/ABMA:cInlAAAAAAAE",
        " GNU Backgammon  Position ID: 4HPwATDgc/ABMA\n     Match ID   : cInlAAAAAAAE\n +13-14-+",
        "4HPwATDgc/ABMA:cInlAAAAAAAA",  # Older versions leave the Jacoby bit clear in matches.
        f"GNU Backgammon  GNUBg ID   : {GNU_ID}",
        "Position-ID: 4HPwATDgc/ABMA    Match-ID: cInlAAAAAAAE",
        "ID de position : 4HPwATDgc/ABMA\nID de match : cInlAAAAAAAE",
        "PositionID=4HPwATDgc/ABMA;MatchID=cInlAAAAAAAE",
        f"Congratulating DISAPPOINTED players: is **{GNU_ID}** right?",
        f"[code]{GNU_ID}[/code]",
        f"https://example.org/view?id={urllib.parse.quote(GNU_ID, safe='')}",
    ],
)
def test_a_gnu_id_is_read_as_people_paste_it(text):
    assert gnubg.loads(text) == parse_id(text) == OPENING


@pytest.mark.parametrize("module", [ogid, fibs])
@pytest.mark.parametrize(
    "paste",
    [
        "{}\r\n\0",
        "`{}`",
        "{} What now",
        "Look a bit at {}, please.",
        "ID: {}\nYour play?",
        "[b]{}[/b]?",
    ],
)
def test_an_ogid_and_a_board_line_are_read_as_people_paste_them(module, paste):
    assert parse_id(paste.format(module.dumps(OPENING))) == OPENING


@pytest.mark.parametrize("module", [xgid, gnubg, ogid, fibs])
def test_a_line_break_anywhere_never_gives_another_position(module):
    text = module.dumps(dataclasses.replace(OPENING, score=(2, 1)))
    for cut in range(len(text)):
        with contextlib.suppress(bg.FormatError):
            assert parse_id(f"{text[:cut]}\n{text[cut:]}") == module.loads(text), cut


@pytest.mark.parametrize(
    "text", [GNU_ID[:-1], GNU_ID[:17], GNU_ID.replace(":", " ") + "A", "4HPwATDgc/ABMA Match ID: c"]
)
def test_a_damaged_match_id_is_not_skipped(text):
    with pytest.raises(bg.FormatError, match="Match ID of 12"):
        parse_id(text)


@pytest.mark.parametrize(
    "text", ["4HPwATDgc/ABMA", " Position ID: 4HPwATDgc/ABMA\n", "Is *4HPwATDgc/ABMA* a double?"]
)
def test_a_position_id_alone_gives_white_the_roll(text):
    assert parse_id(text) == bg.GameState(bg.Position.start())


@pytest.mark.parametrize(("letter", "to_act"), [("B", BLACK), ("R", WHITE)])
def test_a_beaver_or_raccoon_awaits_its_answer_with_the_opponents_cube(letter, to_act):
    state = xgid.loads(f"{BOARD}:0:0:1:{letter}:0:0:2:0:10")
    assert (state.turn, state.to_act, state.cube) == (BLACK, to_act, bg.Cube(4, WHITE))


def test_a_match_id_holds_an_offered_resignation():
    # GNU Backgammon 1.07 showed this ID when player 0, on roll, had offered a gammon.
    text = "mGfwATCwZ/ABMA:AkkAAAAAAAAA"
    state = gnubg.loads(text)
    assert state.resignation == Resigned(WHITE, bg.Win.GAMMON)
    assert gnubg.dumps(state) == text


@pytest.mark.parametrize("module", [xgid, gnubg, ogid, fibs])
def test_a_finished_board_reads_back_as_finished(module):
    last = bg.Position.from_points({1: 1}, {6: 15}).legal_plays((2, 1))[0]
    assert module.loads(module.dumps(bg.GameState(last.after))).position.outcome is bg.Win.GAMMON


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "10 fields"),
        (XGID + ":1", "10 fields"),
        (XGID.replace("-b--", "-b-"), "26 characters, and has 25"),
        (XGID.replace("-b--", "-z--"), "not 'z'"),
        (XGID.replace("-b--", "-c--"), "16 checkers"),
        (f"A{BOARD[1:-2]}A-:0:0:1:31:0:0:0:7:10", "the top player's bar"),
        (f"{BOARD}:99:0:1:31:0:0:0:7:10", "the cube"),
        (f"{BOARD}:1:2:1:31:0:0:0:7:10", "owner"),
        (f"{BOARD}:0:0:0:31:0:0:0:7:10", "the turn"),
        (f"{BOARD}:0:0:1:70:0:0:0:7:10", "the dice"),
        (f"{BOARD}:0:0:1:30:0:0:0:7:10", "the dice"),
        (f"{BOARD}:0:0:1:31:-1:0:0:7:10", "a score"),
        (f"{BOARD}:0:0:1:31:٣:0:0:7:10", "a score"),
        (f"{BOARD}:0:0:1:31:7:0:0:7:10", "7 points"),
        (f"{BOARD}:0:0:1:31:2:0:1:7:10", "Crawford"),
        (f"{BOARD}:0:0:1:D:6:0:1:7:10", "Crawford"),
        (f"{BOARD}:1:-1:1:D:0:0:0:7:10", "owns the cube"),
        (f"{BOARD}:0:0:1:B:0:0:0:7:10", "money"),
        (f"{BOARD}:0:0:1:31:0:0:0:7:x", "cube limit"),
        pytest.param("-" * 1_000_000, "too long", id="huge"),
    ],
)
def test_a_bad_xgid_is_refused_with_the_cause(text, cause):
    with pytest.raises(bg.FormatError, match=cause):
        xgid.loads(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "14 characters"),
        ("4HPwATDgc/ABMA", "Match ID is missing"),
        (GNU_ID[:-1], "Match ID of 12"),
        (GNU_ID[:-1] + "é", "letters, digits"),
        ("zzzzzzzzzzzzzz:cInlAAAAAAAE", "zzzz"),
        ("4HPwATDgc/ABMA:YInlAAAAAAAE", "owner"),
        ("4HPwATDgc/ABMA:cI/lAAAAAAAE", "stage"),
        ("4HPwATDgc/ABMA:cInnAAAAAAAE", "7"),
        pytest.param("A" * 1_000_000, "too long", id="huge"),
    ],
)
def test_a_bad_gnu_id_is_refused_with_the_cause(text, cause):
    with pytest.raises(bg.FormatError, match=cause):
        gnubg.loads(text)


def test_text_that_is_no_id_is_told_the_kinds():
    with pytest.raises(bg.FormatError, match="XGID, a Position ID"):
        parse_id("hello")


@pytest.mark.parametrize(
    "fields", [{"cube": bg.Cube(2**16, WHITE)}, {"match_length": 2**15}, {"score": (0, 2**15)}]
)
def test_a_number_too_large_for_a_match_id_is_refused_not_wrapped(fields):
    with pytest.raises(bg.FormatError, match="up to 32,76"):
        gnubg.dumps(bg.GameState(bg.Position.start(), **fields))


@pytest.mark.parametrize("module", [xgid, gnubg, ogid, fibs])
def test_a_wrong_type_is_a_type_error(module):
    with pytest.raises(TypeError, match="str"):
        module.loads(XGID.encode())
    with pytest.raises(TypeError, match="GameState"):
        module.dumps(bg.Position.start())


@pytest.mark.parametrize(
    "text",
    [
        "4HPwATDgc/ABMA:cAkAAAAAAAAA",
        f"XGID={BOARD}:0:0:1:00:0:0:3:0:10",
        f"XGID={BOARD}:0:0:1:00:4:0:1:5:10",
        gnubg.dumps(dataclasses.replace(OPENING, score=(6, 0), is_crawford=True)),
    ],
)
def test_tavla_ignores_the_flags_of_rules_that_need_a_cube(text):
    state = parse_id(text, variant=bg.TAVLA)
    assert (state.variant, state.is_crawford) == (bg.TAVLA, False)


def test_an_id_that_does_not_fit_the_variant_names_it():
    with pytest.raises(bg.FormatError, match=r"not an XGID for tavla: .* no cube"):
        xgid.loads(f"XGID={BOARD}:1:1:1:00:0:0:0:5:10", variant=bg.TAVLA)


def test_a_bad_position_id_is_named_once():
    with pytest.raises(bg.FormatError, match=r"^'z{14}' is not a Position ID: it holds"):
        parse_id("z" * 14)
