"""BGBlitz's and HedgeHog's files. Their real samples are other people's, so these are made here."""

import gzip
import io
import sys

import numpy as np
import pytest

import backgammon as bg
from backgammon import formats
from backgammon.formats import _gammonview

TRANSCRIPT = """\
; [Crawford "On"]
; [CubeLimit "1024"]
 3 point match

 Game 1
 north : 0                          south : 0
  1) 31: 8/5 6/5                    64: 24/18 13/9
  2) 61: 13/7* 8/7                  66:
  3)  Doubles => 2                   Takes
  4) 21: 24/21                      21: 25/23 9/8
      Wins 2 points

 Game 2
 north : 2                          south : 0
  1)                                42: 8/4 6/4
  2) 65: 24/13
"""
BGF_HEADER = b'{"format":"BGF","version":"1.0","compress":true,"useSmile":true}\n'
CHANCES = {"win": 0.55, "gammon_win": 0.17, "bg_win": 0.01, "gammon_loss": 0.12, "bg_loss": 0.005}


@pytest.fixture
def library():
    return pytest.importorskip("gvformat")


def load(content, on_problem=None):
    return formats.load(io.BytesIO(content), on_problem)


def story(match):
    """Without the order of the dice, which OGXM does not keep."""
    return match.players, match.score, [[s for s, _ in game.replay()] for game in match.games]


def smile(value):
    """Enough of that binary form of JSON for short ASCII text and numbers from -16 to 15."""
    if isinstance(value, dict):
        pairs = (bytes([0x7F + len(k)]) + k.encode() + smile(v) for k, v in value.items())
        return b"\xfa" + b"".join(pairs) + b"\xfb"
    if isinstance(value, list):
        return b"\xf8" + b"".join(map(smile, value)) + b"\xf9"
    if isinstance(value, str):
        return bytes([0x3F + len(value)]) + value.encode()
    return bytes([0xC0 + (value << 1 ^ value >> 31)])


def bgf(start=bg.BACKGAMMON.start):
    """Green, who is south, leads 1-0 and plays 8/5 6/5."""
    points = [*np.asarray(start)[24:0:-1].tolist(), 0, 0, 0, 0]
    play = {"player": -1, "red": 3, "green": 1, "from": [8, 6, -1, -1], "to": [5, 5, -1, -1]}
    game = {"scoreGreen": 1, "scoreRed": 0, "initial": {"points": points}, "moves": [play]}
    match = {"matchlen": 5, "nameGreen": "south", "nameRed": "north", "finalGreen": 1}
    return BGF_HEADER + gzip.compress(b":)\n\0" + smile(match | {"games": [game]}))


def test_an_ogxm_file_is_the_match_of_its_transcript(library):
    content = library.write_gvab(library.mat_to_ogxm(TRANSCRIPT))
    assert story(load(content)) == story(formats.mat.loads(TRANSCRIPT))


def test_an_illegal_play_is_an_oddity_as_in_any_format(library):
    text, problems = TRANSCRIPT.replace("65: 24/13", "65: 24/18 6/2"), []
    match = load(library.write_gvab(library.mat_to_ogxm(text)), problems.append)
    assert [problem.game for problem in problems] == [2]
    assert story(match) == story(formats.mat.loads(text, problems.append))


def test_analysis_and_comments_are_kept(library):
    document = library.mat_to_ogxm(TRANSCRIPT)
    plies = document["games"][0]["plies"]
    played = {"move": plies[0]["moves"], "equity": 0.2, "eval": CHANCES, "is_played": True}
    plies[0] |= {"analysis": {"alternatives": [played]}, "annotations": [{"value": "Best."}]}
    cube = {"no_double_equity": 0.5, "double_take_equity": 0.6, "double_pass_equity": 1.0}
    plies[4]["analysis"] = cube | {"eval": CHANCES, "correct_action": "double"}
    document["analysis_info"] = {"ply": 2, "eval_level": "2ply", "model_id": "bgblitz"}
    match = load(library.write_gvab(document))
    play, double = match.notes.decisions
    (best,) = play.candidates
    assert (str(best.play), best.equity, play.comment) == ("8/5 6/5", 0.2, "Best.")
    assert best.probabilities == tuple(CHANCES.values())
    assert isinstance(match.games[0].history[double.index], bg.events.Doubled)
    assert (double.cube.no_double, double.cube.double_take) == (0.5, 0.6)
    assert match.notes.tags == (("Analysed by", "BGBlitz"),)


@pytest.mark.parametrize("variant", [bg.BACKGAMMON, bg.NACKGAMMON])
def test_a_bgf_file_has_its_score_start_and_plays(library, variant):
    problems = []
    match = load(bgf(variant.start), problems.append)
    assert [problem.game for problem in problems] == [0]  # Without analysis, doubles may be lost.
    assert (match.players, match.score, match.length) == (("north", "south"), (0, 1), 5)
    assert match.variant.start == variant.start
    event = match.game.history[-1]
    assert (event.player, str(event.play)) == (bg.Player.BLACK, "8/5 6/5")


def test_a_file_that_is_cut_short_is_refused(library):
    for content in (bgf(), library.write_gvab(library.mat_to_ogxm(TRANSCRIPT))):
        for size in range(20, len(content), 7):
            with pytest.raises(bg.FormatError):
                load(content[:size])


def test_a_bgf_file_is_inflated_only_up_to_a_limit(library, monkeypatch):
    monkeypatch.setattr(_gammonview, "MAX_INFLATED", 100)
    with pytest.raises(bg.FormatError, match="limit is 100"):
        load(bgf())


@pytest.mark.parametrize("content", [BGF_HEADER, b"OGXM\2\0"])
def test_without_the_extra_the_error_says_what_to_install(monkeypatch, content):
    monkeypatch.setitem(sys.modules, "gvformat", None)
    with pytest.raises(bg.FormatError, match=r"backgammon-tavla\[files\]"):
        load(content)


@pytest.mark.parametrize("name", [b"\x86" + "Şükrü".encode(), smile("south " * 7)])
def test_text_that_gammonview_cannot_decode_is_named_as_the_cause(library, name):
    """If this fails because gammonview has been mended, delete the limit from the manual too."""
    match = gzip.decompress(bgf().removeprefix(BGF_HEADER)).replace(smile("south"), name)
    with pytest.raises(bg.FormatError, match="outside ASCII, or 33 to 64 characters"):
        load(BGF_HEADER + match)


@pytest.mark.parametrize(("stated", "oddities"), [((2, 0), 0), ((2, 1), 1), ((3, 0), 1)])
def test_a_final_score_that_does_not_fit_the_games_is_an_oddity(library, stated, oddities):
    document = library.mat_to_ogxm(TRANSCRIPT)
    document["white_score"], document["black_score"] = stated
    problems = []
    assert load(library.write_gvab(document), problems.append).score == (2, 0)
    assert len(problems) == oddities


def test_a_plain_file_has_no_tags_and_loses_nothing(library):
    notes = load(library.write_gvab(library.mat_to_ogxm(TRANSCRIPT))).notes
    assert notes.tags == notes.left_out == ()


def test_facts_about_the_match_are_kept_as_tags(library):
    facts = {"table": "12", "country": "TR", "city": "Izmir", "rated": True, "timestamp": 100_000}
    match = load(library.write_gvab(library.mat_to_ogxm(TRANSCRIPT) | facts | {"site": "Club"}))
    assert dict(match.notes.tags) == {key: str(value) for key, value in facts.items()}
    for module in formats.mat, formats.sgf:
        assert module.loads(module.dumps(match)).notes.tags == match.notes.tags


def test_a_field_of_a_later_version_is_kept_or_named(library, monkeypatch):
    document = library.mat_to_ogxm(TRANSCRIPT) | {"hall": 0, "camera": {"lens": 1}, "empty": None}
    for ply in document["games"][0]["plies"]:
        ply["pulse"] = 80
    monkeypatch.setattr(library, "read_gvab", lambda content: document)
    notes = load(b"OGXM\2\0").notes
    assert notes.tags == (("hall", "0"),)
    assert set(notes.left_out) == {"the field camera", "the field plies.pulse"}
