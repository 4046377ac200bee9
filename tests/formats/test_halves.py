"""A Position ID never takes the Match ID of another record."""

import io
import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import backgammon as bg
from backgammon import formats
from backgammon.formats import gnubg, mat
from transcripts import random_match

GAME = random_match(3, 7, bg.BACKGAMMON).games[0]
IDS = [gnubg.dumps(state).split(":") for state, _ in GAME.replay() if state.dice][:6]
LABELS = {"position_id": "Position ID", "match_id": "Match ID"}


def rows(between):
    return lambda records: "\n".join(between.join(each.values()) for each in records)


def labelled(within, between, keeps_empty=False):
    return lambda records: between.join(
        within.join(f"{LABELS[key]}: {half}" for key, half in each.items() if half or keeps_empty)
        for each in records
    )


def objects(indent):
    return lambda records: "Positions\n" + json.dumps(records, indent=indent)


def tuples(records):
    return "VALUES " + ",".join(str(tuple(each.values())) for each in records)


# These show where a record ends, even if no record is whole.
MARKED = [rows(","), rows(";"), objects(None), objects(1), tuples]
SEPARATED = [rows("\t"), rows(" "), labelled("\n", "\n\n"), labelled("\n", "\n\n", True)]
UNMARKED = [labelled("\n", "\n"), labelled(" ", " "), labelled(" ", "\n"), rows("\n")]


def record(index, is_turned=False, missing=""):
    halves = list(zip(LABELS, IDS[index], strict=True))
    return {key: "" if key == missing else half for key, half in halves[:: -1 if is_turned else 1]}


def load_all(text):
    return formats.load_all(io.StringIO(text), lambda _: None)


def meant(records):
    return [
        formats.parse_id(":".join(filter(None, (each["position_id"], each["match_id"]))))
        for each in records
        if each["position_id"]
    ]


@given(
    st.sampled_from(MARKED + SEPARATED + UNMARKED),
    st.lists(st.tuples(st.booleans(), st.sampled_from(["", "", *LABELS])), min_size=1, max_size=6),
)
def test_any_layout_is_read_right_or_refused(write, shapes):
    missing = {each for _, each in shapes}
    if missing >= set(LABELS) and (write in UNMARKED or ("" not in missing and write in SEPARATED)):
        return  # Two incomplete records can then be the very text of one whole record.
    records = [record(index, *shape) for index, shape in enumerate(shapes)]
    try:
        found = load_all(write(records))
    except bg.FormatError:
        return
    assert found == meant(records)


@pytest.mark.parametrize("write", [rows(","), rows("\t")])
@pytest.mark.parametrize("gap", range(4))
def test_halves_pair_within_their_line(write, gap):
    records = [record(i, False, "match_id" * (i == gap)) for i in range(4)]
    assert load_all(write(records)) == meant(records)


@pytest.mark.parametrize("write", [labelled("\n", "\n\n"), labelled(" ", " and ")])
def test_labelled_halves_pair_as_gnu_backgammon_exports_them(write):
    records = [record(index) for index in range(4)]
    assert load_all(write(records)) == meant(records)


@pytest.mark.parametrize("text", ["{0}\n{1}\n{2}", "{1} {2}:{3}", "{2}:{3}\n{1}"])
@pytest.mark.filterwarnings("ignore::backgammon.formats.mat.ProblemWarning")
def test_a_match_id_in_doubt_is_refused(text):
    for read in load_all, formats.parse_id, gnubg.loads:
        with pytest.raises(bg.FormatError, match=r"line 2|not clear") as refusal:
            read(text.format(*IDS[0], *IDS[1]))
        assert refusal.value.code == "bad_format"


def test_the_reader_of_one_id_keeps_its_halves_together():
    records = [record(0, True), record(1, True)]
    with pytest.warns(mat.ProblemWarning):
        assert gnubg.loads(rows(",")(records)) == meant(records)[0]


def test_a_word_in_capitals_is_no_match_id():
    assert load_all(f"UNCLASSIFIED\n{':'.join(IDS[0])}") == meant([record(0)])


WRITERS = [
    gnubg.dumps,
    lambda s: gnubg.dumps(s).replace(":", " "),
    lambda s: formats.xgid.dumps(s)[5:],
]


@pytest.mark.parametrize(
    "writers", [w for n in (2, 3) for w in itertools.product(WRITERS, repeat=n)]
)
@pytest.mark.parametrize("between", ["", "\\n", "\ufeff", "+", "/", ":", ",", "\n"])
def test_ids_that_run_together_give_no_other_position_and_lose_none_in_silence(writers, between):
    states = [gnubg.loads(":".join(each)) for each in IDS]
    texts = [write(state) for write, state in zip(writers, states, strict=False)]
    meant = list(map(formats.parse_id, texts))
    try:
        found = load_all(between.join(texts))
    except bg.FormatError:
        return
    assert found == meant or (set(found) < set(meant) and found[0].notes.left_out)
