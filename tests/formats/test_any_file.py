"""``formats.load`` and ``load_all`` go by content, and name what they cannot read."""

import contextlib
import copy
import html
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backgammon as bg
from backgammon import formats
from backgammon._rules.game import restore_notes
from backgammon.formats import mat, notes, sgf
from transcripts import RULES, SAMPLE, act, read, summary
from xg_files import container, match_records

MATCH = read(SAMPLE)[0]
STATE = bg.GameState(bg.Position.start(), bg.Player.BLACK, (3, 1), match_length=7)
FILES = {
    "mat": SAMPLE.encode(),
    "mat in UTF-16": SAMPLE.replace(" ", "\xa0").encode("utf-16"),
    "mat in colour": SAMPLE.replace("Game", "\x1b[1mGame\x1b[0m").encode(),
    "sgf": sgf.dumps(MATCH).encode("utf-8-sig"),
    "sgf in a mail": b"Our 5 point match:\n" + sgf.dumps(MATCH).encode(),
    "xg": container(match_records(MATCH)),
    "json": formats.json.dumps(MATCH).encode("utf-16"),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_is_read_whatever_it_is_called(tmp_path, kind):
    path = tmp_path / "match.json.xg.sgf"
    path.write_bytes(FILES[kind])
    assert summary(formats.load(path)) == summary(MATCH)
    assert [summary(each) for each in formats.load_all(io.BytesIO(FILES[kind]))] == [summary(MATCH)]


@pytest.mark.parametrize("module", [formats.xgid, formats.gnubg, formats.ogid])
def test_text_that_holds_an_id_is_a_position(module):
    text = f"What now?\n{module.dumps(STATE)}\n7 point match (Cube: 1)\n"
    assert formats.load(io.BytesIO(text.encode("utf-16"))) == STATE


@pytest.mark.parametrize("write", [mat.dumps, sgf.dumps])
def test_each_match_of_a_file_has_its_own_rules_notes_and_problems(write):
    tavla = bg.Match(3, variant=bg.TAVLA, players=("east", "west"))
    tavla.new_game()
    odd = write(MATCH).replace("Wins 1 point", "Wins 3 points").replace("W+1", "W+3")
    text = write(tavla, notes.Notes(event="First")) + "\nNext:\n" + odd + write(tavla)
    problems = []
    first, second, third = formats.load_all(io.StringIO(text), problems.append)
    assert summary(first) == summary(third) == summary(tavla)
    assert (second.variant, second.players, second.score) == (bg.TOURNAMENT, MATCH.players, (1, 6))
    assert [match.notes.event for match in (first, second)] == ["First", ""]
    assert [(problem.match, problem.game) for problem in problems] == [(2, 1), (2, 2)]
    with pytest.raises(bg.FormatError, match="load_all reads all 3"):
        formats.load(io.StringIO(text))


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"", "an empty file"),
        (b"(;FF[4]GM[1]SZ[19];B[pd])", "a game of Go"),
        (b'[Event "x"]\n[White "north"]\n1. e4 e5', "a game of chess"),
        (b"MATLAB 5.0 MAT-file", "a MATLAB file"),
        (b"PK\x03\x04" + SAMPLE.encode(), "a ZIP archive"),
        (b"\x89PNG\r\n\x1a\n", "a picture"),
        (b'{"format":"BGF","version":"1.0"}\n\x1f\x8b', "a BGBlitz file"),
        (b"<!DOCTYPE html><p>Not found", "a web page"),
        (b"version https://git-lfs", "a Git LFS pointer"),
        (b'{"a": 1}', "not a save"),
        (b"XGID=-b----E-C---eE---c-e----B-:0:0:1:71:0:0:0:7:10", "dice"),
        (bytes(range(256)) * 100, "not a match transcript"),
    ],
    ids=range(12),
)
def test_a_file_that_cannot_be_read_is_named_for_what_it_is(content, name):
    with pytest.raises(bg.FormatError, match=name):
        formats.load(io.BytesIO(content))


VARIANTS = st.sampled_from([variant for variant, _ in RULES])
NOTES = st.builds(
    notes.Notes,
    event=st.text(max_size=5),
    cube_is_assumed=st.sampled_from([True, True, False]),
    decisions=st.tuples(st.builds(notes.Note, st.integers(1, 3), st.integers(0, 9), st.text())),
)


@settings(max_examples=150)
@given(
    st.sampled_from(RULES),
    st.randoms(use_true_random=True),
    NOTES,
    st.none() | VARIANTS,
    st.sampled_from([None, "cp1254", "utf-16", "cp037"]),
)
def test_a_save_opens_whole_with_any_arguments(rules, rng, own_notes, variant, encoding):
    clock = rng.choice([None, bg.Clock(600)])
    match = bg.Match(rules[1], variant=rules[0], clock=clock, timer=lambda: 0)
    while not match.is_over and len(match.games) < 2:
        game = match.new_game(dice=bg.FairDice(rng.randbytes(8)))
        game.add_seed("mine", by=bg.Player.BLACK)
        for _ in range(rng.randrange(30)):
            with contextlib.suppress(bg.BackgammonError):
                game.is_over or act(match, rng)
        if game.to_act is not None:
            if rng.random() < 0.5:
                break
            match.forfeit(bg.Player.WHITE)
    saved = rng.choice([match, copy.copy(match.game)])
    problems = []
    if saved is match:
        saved.notes = own_notes
    else:
        restore_notes(saved, own_notes)  # Release 2.0 let a lone game's notes have any number.
    text = formats.json.dumps(saved)
    loaded = formats.load(io.BytesIO(text.encode()), problems.append, encoding, variant=variant)

    def without_rules(text):
        save = json.loads(text)
        del save["checksum"], save.get("match", save.get("game"))["variant"]
        save["notes"].pop("cube_is_assumed", None)
        return save

    assert without_rules(formats.json.dumps(loaded)) == without_rules(text)
    assert len(problems) == (variant not in (None, loaded.variant))
    assert loaded.variant == saved.variant or (variant and own_notes.cube_is_assumed)


TAGGED = '; [EventDate "2024.03.25"]\n' + SAMPLE


@pytest.mark.parametrize(
    "page",
    [
        f"<!DOCTYPE html><html><body><pre>{html.escape(TAGGED)}</pre></body></html>",
        f"\ufeff\n<PRE class=match>\n{SAMPLE}; {bg.Position.start().id}\n</PRE>",
        f"<html><pre>{formats.sgf.dumps(bg.Match(5))}</pre></html>",
        html.escape(SAMPLE),
        html.escape(SAMPLE).replace("\n", "\r"),
        TAGGED.replace('"', "&quot;"),
        SAMPLE.replace("/", "&#x2F;"),
        SAMPLE.replace("   Wins", "&nbsp; Wins"),
    ],
    ids=range(8),
)
def test_a_match_in_html_is_refused_as_a_web_page(page):
    for load in formats.load, formats.mat.load:
        with pytest.raises(bg.FormatError, match=r"web page.*copy its text"):
            load(io.StringIO(page))


@pytest.mark.parametrize(
    "text",
    [
        "; Saved from <html><pre>, where => is =&gt;&nbsp;\n" + SAMPLE,
        "<north> &amp; <south>\n" + SAMPLE,
        SAMPLE.replace("Drops", "Drops ; <br> =&gt;"),
        SAMPLE.replace("north", "<html>").replace("south", "R&amp;D"),
    ],
    ids=range(4),
)
def test_a_transcript_may_mention_html(text):
    assert formats.load(io.StringIO(text), pytest.fail).score == formats.mat.loads(SAMPLE).score
