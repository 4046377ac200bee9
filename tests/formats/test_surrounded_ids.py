"""The text around an ID does not change how it is read."""

import io
import itertools
import urllib.parse

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import backgammon as bg
from backgammon import formats
from backgammon.formats import fibs, gnubg, ogid, xgid

WRITERS = [lambda state: state.position.id, gnubg.dumps, xgid.dumps, ogid.dumps, fibs.dumps]
SURROUNDINGS = [
    *("Is {id} easy?", "Look at {id}.", "Try {id}: what now?", "Try {id}: I would run."),
    *("{id} # 31", "1. {id}\n2. {id}\n", "#12 {id}", "12) {id}", "7 {id}", "7\t{id}\n"),
    *("{id}\t0.125\n", ",position_id\n0,{id}\n", '"{id}",0.125', "0;{id};x", "0\t7\t{id}\t8"),
    *("<td>{id}</td>", "<ul><li>{id}</li></ul>", "{id}<br/>", "**{id}**", "[td]{id}[/td]"),
    "<html><body><table><tr><td>7</td><td>{id}</td><td>0.125</td></tr></table></body></html>",
    *("https://example.org/view?id={quoted}&side=left", "https://example.org/view#{id}"),
    *("https://example.org/position/{quoted}", "See https://example.org/position/{id}."),
    *("{id} https://example.org/AAA/a/b/c/d/e/f/g", "{id} is by the NCAAchampionsoftheyear"),
    "{id} is the pick of NCAAchampionsoftheyear\n{id}\n",
    *("[url=https://example.org/?p={quoted}]this one[/url]", "[URL=https://example.org/{id}]it"),
    *("{id}\n„{id}“", "{id}\n「{id}」", "「{id}」", "•{id}", "局面\uff1a{id}"),
    *("| 1 | {id} | 14:35 |", "{id} 11:15 PM", "{id} 25,000", "12:35:16 {id}"),
    *("7 point match\nGame 3.\n{id}", "Money session\nGame 1.\n{id}\nGame 4.\n{id}"),
]


def check(written, surroundings=SURROUNDINGS):
    alone = formats.parse_id(written)
    quoted = urllib.parse.quote(written, safe="")
    for text in (
        f"[url=https://example.org/?p={quoted}]{written}[/url]",
        f"https://example.org/?to=https://example.org/?p%3D{urllib.parse.quote(quoted)}&a=1",
        f"{written[:5]}<wbr>{written[5:]}",
    ):
        assert formats.load_all(io.StringIO(text)) == [alone], text
    for around in surroundings:
        text = around.format(id=written, quoted=quoted)
        assert formats.parse_id(text) == alone, text
        assert formats.load_all(io.StringIO(text)) == [alone] * around.count("{"), text


@st.composite
def ids(draw):
    position = bg.Position.start()
    for dice in draw(st.lists(st.sampled_from(bg.Dice.all()), max_size=60)):
        after = draw(st.sampled_from(list(position.legal_plays(dice)))).after
        position = position if after.is_over else after.flip()
    turn, dice = draw(st.sampled_from(bg.Player)), draw(st.sampled_from(bg.Dice.all()))
    return draw(st.sampled_from(WRITERS))(bg.GameState(position, turn, dice, match_length=7))


pytestmark = pytest.mark.filterwarnings("error")


@given(ids())
@example("u/MNAAC2bSMABg")
@example("sM+DAyDgewfBAA")
@example("hg94Bijg28hgAg")
@example("b/cAABLgc/BAYA")
@example("77cccchhhhjjjj:3366668888dddoo:N0N:24:B:R:11:11:17:0")
@example("77cccchhhhjjjj:3366668888dddoo:N0N:24:B:R:0:0:7")
@example(":111222223334448:B1N::W:G:10:14:25:0")
def test_an_id_is_read_as_it_is_alone(written):
    check(written)


@pytest.mark.filterwarnings("ignore::UnicodeWarning")
def test_the_positions_of_real_matches_are_read_as_they_are_alone(real_matches):
    positions = sorted(set(formats.table(real_matches, lambda _: None)["position_id"].tolist()))
    for written, around in zip(positions, itertools.cycle(SURROUNDINGS)):
        check(written, [around])


WORDS = st.sampled_from(
    [
        "a",
        "the",
        "Backgammon",
        "Congratulating",
        "DISAPPOINTED",
        "administration",
        "GNUBackgammon2",
        "OpeningReplies",
        "wiki",
        "usr",
        "src",
        "README",
        "2024",
        "03",
        "12",
        "24/20",
        "and/or",
        "C++",
        "index.html",
        "20240312093000",
    ]
)


@given(
    st.sampled_from(["", "/", "https://example.org/", "https://example.org/?q=", "<td>"]),
    st.sampled_from([" ", "/", "+", "\t", ": ", "#", "</td><td>"]),
    st.lists(WORDS, min_size=2, max_size=6),
)
def test_words_paths_and_links_are_not_ids(start, between, words):
    with pytest.raises(bg.FormatError):
        formats.load_all(io.StringIO(start + between.join(words)))


LABELS = ["", "2:", "2)", "2.", "Pos2:", "a.txt:2:", "_", "__", "~~", "局面", "https://e.org/p/"]
ENDINGS = ["", "_", "__", "~~", "です", "/", ".png"]
XGID = "XGID=-a-B--E-B-a-dDB--b-bcb----:1:1:-1:00:0:0:0:5:10"
OGID = "444cchhiijjkkll:33555666688mmoo:W1N:56:W:R:1:3:9:0"
FIBS = fibs.dumps(ogid.loads(OGID))


@given(
    st.lists(
        st.tuples(st.sampled_from(LABELS), ids(), st.sampled_from(ENDINGS)),
        min_size=1,
        max_size=4,
        unique_by=lambda line: formats.parse_id(line[1]).position,
    ),
)
@example([("", XGID, ""), ("2:", OGID, "")])
@example([("", XGID, ""), ("", "4HPwATDgc/ABMA", "/")])
def test_every_id_of_a_list_is_read_or_the_text_is_refused(lines):
    lines = [*lines, *[("", "4HPwATDgc/ABMA:cInlAAAAAAAE", ""), ("", OGID, "")] * 3]
    try:
        found = formats.load_all(io.StringIO("\n".join(map("".join, lines))))
    except bg.FormatError:
        return
    assert found == [formats.parse_id(written) for _, written, _ in lines]


@pytest.mark.parametrize("written", [OGID, FIBS, "4HPwATDgc/ABMA", "4HPwATDgc/ABMA:cInlAAAAAAAE"])
@pytest.mark.parametrize(
    "around", ["_{id}_", "__{id}__", "~~{id}~~", "局面{id}です", "https://e.org/p/{quoted}/"]
)
def test_an_id_that_touches_marks_or_japanese_is_read(written, around):
    line = around.format(id=written, quoted=urllib.parse.quote(written, safe=""))
    assert formats.parse_id(line) == formats.parse_id(written)


@pytest.mark.parametrize(
    "line",
    [
        *(OGID[:length] for length in range(8, 35)),
        *(XGID[:length] for length in range(6, 14)),
        *(f"{label}{OGID}" for label in ("2:", "2)", "2.", "Pos2:")),
    ],
)
def test_an_id_that_is_not_read_is_refused_with_its_line(line):
    with pytest.raises(bg.FormatError, match="line 2") as caught:
        formats.load_all(io.StringIO(f"{XGID}\n{line}\n{OGID}\n"))
    assert caught.value.code == "bad_format"


@pytest.mark.parametrize(
    "remark",
    [
        *("at 11:11:11", "2024-11-11T11:22:33", "00000011", "cell:1234", "it begins with XGID="),
        *("https://e.org/1122aabb/?xgid=abc", "http://e.org:8888/a/", "the board: a prime: 5"),
    ],
)
def test_words_times_and_links_beside_ids_are_not_refused(remark):
    assert len(formats.load_all(io.StringIO(f"{XGID} ({remark})\nXGID={XGID[5:-2]}6\n"))) == 2


@pytest.mark.parametrize("between", ":,")
def test_a_link_may_go_on_after_a_match_id(between):
    link = f"https://e.org/p/2LbBAAfMPQMAMw{between}QQk3ARAAGAAE/view"
    assert formats.parse_id(link) == formats.parse_id(OGID)
