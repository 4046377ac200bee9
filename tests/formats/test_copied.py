"""The text that eXtreme Gammon copies, with its analysis and notes."""

import html
import io

import pytest

import backgammon as bg
from backgammon import formats

PLAY = """XGID=-b----E-C---eE---c-e----B-:0:0:-1:31:2:0:0:7:10

X:Ayşe K.   O:south
Score is X:0 O:2 7 pt.(s) match.
 +13-14-15-16-17-18------19-20-21-22-23-24-+
 | X           O    |   | O              X | +---+
 |                  |BAR|                  | | 1 |
 +12-11-10--9--8--7-------6--5--4--3--2--1-+
Pip count  X: 167  O: 167 X-O: 0-2/7
Cube: 1
X to play 31

    1. Rollout¹    8/5 6/5                      eq:+0.1500
      Player:   54.00% (G:16.00% B:0.70%)
      Opponent: 46.00% (G:12.00% B:0.50%)
      Confidence: ±0.002 (+0.148..+0.152) - [100.0%]
      Duration: 1 minute 02 seconds

    2. XG Roller++ 24/23 13/10                  eq:-0.0100 (-0.1600)
      Player:   49.70% (G:13.00% B:0.60%)
      Opponent: 50.30% (G:14.00% B:0.60%)

    3. 3-ply       24/20                        eq:-0.0200 (-0.1700)
      Player:   49.50% (G:12.00% B:0.50%)
      Opponent: 50.50% (G:13.00% B:0.50%)

¹  1296 Games rolled with Variance Reduction.
   Dice Seed: 271828
   Moves: 3-ply, cube decisions: XG Roller

X should make the point, since 5 < 7 & it lasts.

Compare XGID=-b----E-C---eE---c-e----B-:0:0:1:42:0:0:0:7:10 too.

eXtreme Gammon Version: 2.10, MET: Kazaross XG2
"""
NOTE = PLAY[PLAY.index("X should") : PLAY.index("\n\neXtreme")]
CUBE = """XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:0:3:0:10

X:north   O:south
Score is X:0 O:0. Unlimited Game, Jacoby Beaver
Cube: 1
X on roll, cube action

Analyzed in Rollout
No double
  Player Winning Chances:   52.60% (G:14.80% B:0.70%)
  Opponent Winning Chances: 47.40% (G:12.00% B:0.50%)
Double/Take
  Player Winning Chances:   52.70% (G:14.70% B:0.70%)
  Opponent Winning Chances: 47.30% (G:12.10% B:0.50%)

Cubeless Equities: No Double=+0.082, Double=+0.160

Cubeful Equities:
       No double:     +0.120
       Double/Beaver: -0.360 (-0.480)
       Double/Pass:   +1.000 (+0.880)

Best Cube action: No double / Beaver
Percentage of wrong pass needed to make the double decision right: 26.1%

Rollout:
  648 Games rolled with Variance Reduction.
  Dice Seed: 271828
  Moves: 3-ply, cube decisions: XG Roller
  Confidence No Double: ± 0.009 (+0.111..+0.129)
  Confidence Double: ± 0.013 (-0.373..-0.347)

Game 2 of the evening.

eXtreme Gammon Version: 2.19.211.pre-release
"""
FRENCH = """XGID=-b----E-C---eE---c-e----B-:1:1:1:00:0:0:0:9:10

X:Joueur 1   O:Joueur 2
Le score est X:0 O:0 match en 9 pt(s)
Course  X: 167  O: 167 X-O: 0-0/9
Videau: 2, X a le videau
X: lance ou double

Analysé avec 4-plis
Chance de gain du joueur: 52,00% (G:15,00% B:0,80%)
Chance de gain de l'adversaire: 48,00% (G:12,00% B:0,20%)

Equités sans videau: Pas de double=+0,080, Double=+0,160

Equités avec videau
       Pas de redouble: +0,250
       Redouble/Prend:  -0,200 (-0,450)
       Redouble/Passe:  +1,000 (+0,750)

Meilleur action du videau: Pas de redouble / Prend

eXtreme Gammon Version: 2.10, TEM: Kazaross XG2
"""
BARE = "XGID=-b----E-C---eE---c-e----B-:0:0:1:65:0:0:0:7:10\n"


def load_all(text, on_problem=None):
    return formats.load_all(io.StringIO(text), on_problem)


def whole(text):
    return [(state, state.notes) for state in load_all(text)]


def test_a_play_has_its_names_candidates_and_note():
    state = formats.load(io.StringIO(PLAY))
    assert state.turn is bg.Player.WHITE
    assert state.notes.players == ("Ayşe K.", "south")
    assert state.notes.tags == (("Analysed by", "eXtreme Gammon"),)
    (note,) = state.notes.decisions
    assert [(str(c.play), c.equity, c.level, c.games) for c in note.candidates] == [
        ("8/5 6/5", 0.15, "rollout", 1296),
        ("24/23 13/10", -0.01, "XG Roller++", 0),
        ("24/20", -0.02, "2-ply", 0),
    ]
    assert note.candidates[0].probabilities == (0.54, 0.16, 0.007, 0.12, 0.005)
    assert note.comment == NOTE


def test_a_beaver_is_worth_twice_a_take():
    (state,) = load_all(CUBE)
    assert state.notes.players == ("south", "north")
    (note,) = state.notes.decisions
    cube = note.cube
    assert (cube.no_double, cube.double_take) == (0.12, -0.18)
    assert cube.should_beaver
    assert (cube.level, cube.games, cube.probabilities.win) == ("rollout", 648, 0.526)
    assert note.comment == "Game 2 of the evening."


def test_another_language_is_read_by_the_shape_of_its_lines():
    (note,) = load_all(FRENCH)[0].notes.decisions
    assert (note.cube.no_double, note.cube.double_take, note.cube.level) == (0.25, -0.2, "3-ply")
    assert note.comment == ""


def test_each_position_keeps_its_own_analysis_among_other_ids():
    parts = [BARE, PLAY, "4HPwATDgc/ABMA:cInlAAAAAAAE\n", CUBE, FRENCH, PLAY, BARE]
    assert whole("\n".join(parts)) == [each for part in parts for each in whole(part)]


def test_a_text_may_have_any_length():
    long = "\n".join(f"Remark {n}: " + "a deep point, " * 40 + "but sound." for n in range(300))
    (state,) = load_all(PLAY.replace(NOTE, long))
    assert state.notes.decisions[0].comment == long
    assert whole((PLAY + CUBE) * 100) == whole(PLAY + CUBE) * 100


def page(body):
    return f"<!DOCTYPE html><html><head><style>p {{}}</style></head><body>{body}<p>Footer</body>"


@pytest.mark.parametrize(
    "change",
    [
        lambda text: page(f"<h1>Quiz</h1><pre>{html.escape(text)}</pre>"),
        lambda text: page(html.escape(text).replace(" ", "&nbsp;").replace("\n", "<br />\r\n")),
        lambda text: page(html.escape(text).replace("\n", "<br>").replace("eq:", "<b>eq:</b>")),
        lambda text: "".join(f"<div>{html.escape(x) or '<br>'}</div>" for x in text.split("\n")),
        lambda text: "".join(f"> {line}\n" for line in text.splitlines()),
        lambda text: f"What now?\n[code]{text.strip()}[/code]\nThanks",
        lambda text: "\n".join(line.strip() for line in text.splitlines()),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(
            ":-1:31:2:0:0:7:10\n\nX:Ayşe K.   O:south", ":-X:Ayşe K.   O:south\n1:31:2:0:0:7:10\n"
        ),
    ],
)
def test_a_page_or_a_post_reads_like_the_plain_text(change):
    assert whole(change(PLAY + CUBE)) == whole(PLAY + CUBE)


@pytest.mark.parametrize("dashes", [("&#8212;", "&#8211;"), ("&mdash;", "&ndash;")])
def test_a_blogs_dashes_may_be_html_escapes(dashes):
    text = BARE.replace("---", dashes[0]).replace("--", dashes[1])
    assert load_all(page(text)) == [formats.parse_id(text)] == load_all(BARE)


def test_an_id_in_a_link_and_in_its_text_is_one_position():
    ids = [BARE.strip(), CUBE.split()[0]]
    links = [f'<a href="/?id={each.replace(":", "%3A")}">{each}</a>' for each in ids]
    assert load_all(page(" ".join(links))) == load_all("\n".join(ids))
    assert len(load_all("\n".join([ids[0]] * 2))) == 2


def test_a_text_that_is_cut_short_ends_at_the_next_id():
    first, second = load_all(PLAY[: PLAY.index("    2. XG")] + BARE)
    assert len(first.notes.decisions[0].candidates) == 1
    assert not second.notes.decisions


def test_load_gives_the_answer_where_the_question_comes_first():
    question = PLAY[: PLAY.index("    1. Roll")]
    assert formats.load(io.StringIO(question + "Any idea?\n" + PLAY)).notes == whole(PLAY)[0][1]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (PLAY.replace("24/20  ", "24/19  "), "24/19"),
        (PLAY.replace("eq:-0.0200 (-0.1700)", "eq:48.10%"), "48.10%"),
        (PLAY.replace("    3. 3-ply", "    1. 3-ply"), "24/20"),
        (CUBE.replace(":1:00:", ":1:31:"), "Double/Beaver"),
        ("\n".join(line for line in PLAY.splitlines() if "(G:" not in line), "24/23 13/10"),
    ],
    ids=["illegal play", "match chances", "second list", "cube after the roll", "no chances"],
)
def test_analysis_that_does_not_fit_is_reported_and_kept_as_text(text, kept):
    problems = []
    _, state = load_all(BARE + text, problems.append)
    (note,) = state.notes.decisions
    assert [problem.match for problem in problems] == [2]
    assert kept in note.comment
    assert len(note.candidates) < 3
    assert note.cube is None


def test_the_analysis_survives_sgf():
    (state,) = load_all(PLAY)
    again = formats.sgf.loads(formats.sgf.dumps(state))
    assert again.notes == state.notes


@pytest.mark.parametrize(
    "note",
    [
        "Moves: 13/10 24/23 was mine",
        "Duration: I thought for 3 minutes.",
        "Rollout:\nto do",
        "My count: ±3 pips",
        "Good play.\nDuration: 3 minutes\nDice Seed: 5\nMoves: 3-ply\nRemember it.",
    ],
)
def test_a_note_keeps_lines_that_begin_like_the_details_of_a_rollout(note):
    for text in PLAY.replace(NOTE, "@"), CUBE.replace("Game 2 of the evening.", "@"):
        assert load_all(text.replace("@", note))[0].notes.decisions[0].comment == note


@pytest.mark.parametrize("note", ["Dice Seed: 5", "Duration: 3 minutes", "648 Games rolled agree."])
def test_without_a_rollout_no_line_is_its_detail(note):
    (state,) = load_all(FRENCH.replace("eXtreme", f"{note}\neXtreme"))
    assert state.notes.decisions[0].comment == note


def test_the_details_of_a_rollout_may_be_several_paragraphs():
    more = "Take Decision confidence: 100.0%\n\nDuration: 1 hour 02 minutes\n\nGame 2"
    assert whole(CUBE.replace("Game 2", more)) == whole(CUBE)


def test_the_details_of_a_rollout_are_named_as_left_out():
    assert "the details of rollouts" in formats.load(io.StringIO(CUBE)).notes.left_out


@pytest.mark.parametrize("line", ["X to play 31", "Score is X:0 O:2 7 pt.(s) match."])
def test_words_that_are_added_to_a_heading_stay_in_the_note(line):
    state = formats.load(io.StringIO(PLAY.replace(line, f"{line} - from the final")), pytest.fail)
    (note,) = state.notes.decisions
    assert (note.comment, len(note.candidates)) == (f"{line} - from the final\n\n{NOTE}", 3)


def test_a_note_that_begins_like_a_footnote_is_kept():
    text = PLAY.replace("X should make", "1296 Games rolled is too few.\nX should make")
    (note,) = formats.load(io.StringIO(text), pytest.fail).notes.decisions
    assert note.comment == f"1296 Games rolled is too few.\n{NOTE}"
