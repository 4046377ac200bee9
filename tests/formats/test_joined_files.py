"""Transcripts joined as ``cat`` joins them, and other text that runs together on one line."""

import codecs
import io
import itertools
from dataclasses import replace

import pytest

import backgammon as bg
from backgammon import formats
from backgammon.formats import json, mat, sgf

pytestmark = pytest.mark.filterwarnings("ignore::UnicodeWarning")

OPENING = """\
 5 point match

 Game 1
 André : 0                       Veli : 0
  1) 31: 8/5 6/5                 65: 24/13
"""
WHOLE = OPENING + "  2)  Doubles => 2                Drops\n      Wins 1 point"
OTHER = WHOLE.replace(" 5 point", "25 point")


def read(content):
    problems = []
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    return formats.load_all(file, on_problem=problems.append), problems


def facts(match):
    games = [(len(game.history), game.result) for game in match.games]
    return match.players, match.length, match.variant, games, match.notes, match.notes.left_out


def assert_read_as_apart(first, second):
    joined, problems = read(first + second)
    assert list(map(facts, joined)) == [facts(read(part)[0][0]) for part in (first, second)]
    assert not problems


@pytest.mark.parametrize("end", ["", "    ", "\n  3)    ", "\n; XGID=-a\n;\n"])
@pytest.mark.parametrize("second", [OTHER, WHOLE.replace("5 point match", "Money session")])
def test_a_match_length_is_read_at_the_end_of_the_file_before_it(end, second):
    assert_read_as_apart(WHOLE + end, second)


def test_a_comment_in_an_empty_last_row_begins_the_next_header():
    assert_read_as_apart(WHOLE + "\n  3)    ", "; Final\n" + OTHER)


def test_a_comment_that_may_belong_to_either_match_is_reported():
    assert [problem.line for problem in read(WHOLE + "; Final\n" + OTHER)[1]] == [7]


def test_a_length_that_runs_into_a_move_is_refused():
    with pytest.raises(bg.FormatError, match="line 5"):
        read(OPENING.rstrip() + OTHER)


@pytest.mark.parametrize("encodings", [("cp1254", "utf-8-sig"), ("utf-8-sig", "cp1254")])
def test_joined_files_that_differ_in_encoding_are_refused(encodings):
    with pytest.raises(bg.FormatError, match="different encodings"):
        read(b"".join((WHOLE + "\n").encode(name) for name in encodings))


def test_real_files_read_as_they_do_apart_or_the_joint_is_reported(real_matches):
    contents = [path.read_bytes() for path in sorted(real_matches.glob("*.mat"))]
    apart = {content: facts(read(content)[0][0]) for content in contents}
    for first, second in itertools.product(contents, repeat=2):
        both = first + second
        if codecs.BOM_UTF8 in both and both.decode(errors="ignore").encode() != both:
            continue  # They differ in encoding.
        joined, problems = read(both)
        if list(map(facts, joined)) != [apart[first], apart[second]]:
            assert first.count(b"\n") + 1 in [problem.line for problem in problems]


@pytest.mark.parametrize(
    ("rows", "word"),
    [
        ("  2)  Doubles => 2                Pass\n      Wins 1 point", "Pass"),
        ("  2)  Doubles => 2 Drps\n      Wins 1 point", "Drps"),
        ("  2)  Doubles => 2                Tkes\n  3) 42: 8/4 6/4", "Tkes"),
        ("  2) 42: 8/4 6/4                  Doubles => 2\n  3)  Pass", "Pass"),
        ("  2) 42: 8/4 6/4                  Doubles => 2\n  3)  Takes        4x: 8/4", "4x"),
        ("  2) 42: 8/4 6/4                  Doubles => 2\n  3)  Drops        Wns 1", "Wns"),
    ],
)
def test_an_unknown_word_where_an_action_is_due_is_reported(rows, word):
    assert any(word in str(problem) for problem in read(OPENING + rows)[1])


def test_words_between_a_double_and_its_answer_are_a_remark():
    assert not read(WHOLE.replace("=> 2      ", "=> 2 early"))[1]


def test_each_tag_on_a_line_is_read():
    notes = mat.loads('; [Event "Club"] [Date "2024.03.05"]\n' + WHOLE).notes
    assert (notes.event, str(notes.date)) == ("Club", "2024-03-05")


def test_a_value_that_looks_like_two_tags_reads_back():
    match = bg.Match(5)
    match.notes = replace(match.notes, event='Club"] [Crawford "Off')
    assert mat.loads(mat.dumps(match)).notes == match.notes


@pytest.mark.parametrize("module", [mat, sgf, json])
def test_a_binary_file_is_written_in_utf_8(module):
    match, file = mat.loads(WHOLE), io.BytesIO()
    module.dump(match, file)
    assert file.getvalue() == module.dumps(match).encode()


@pytest.mark.parametrize("start", ["(;FF[4]GM[6]", "\n(;GM[6]"])
def test_sgf_that_is_cut_short_does_not_absorb_the_next_game(start):
    game = "PW[north]PB[south]RE[B+1];W[31hefe]C[Good.];B[double];W[drop])"
    first = "(;FF[4]GM[6]" + game
    for cut in range(2, len(first)):
        with pytest.raises(bg.FormatError, match="cut short") as refusal:
            read(first[:cut] + start + game)
        assert refusal.value.code == "bad_format"
