import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backgammon as bg
import naive
from backgammon import Reason
from strategies import cells, positions, rolls

START = bg.Position.start()
board = bg.Position.from_points


@settings(max_examples=250)
@given(positions(), rolls, st.randoms(use_true_random=False))
def test_moves_replay_to_the_result_and_text_reads_back(position, dice, rng):
    legal = naive.sequences(cells(position), tuple(dice))
    plays = position.legal_plays(dice)
    for play in rng.sample(plays, min(len(plays), 12)):
        assert naive.flip(legal[tuple((m.source, m.die) for m in play.moves)]) == cells(play.after)
        assert sum(m.hit for m in play.moves) == cells(play.after)[25] + cells(position)[0]
        assert str(play).count("*") == sum(m.hit for m in play.moves)
        assert play.is_pass == (not play.moves)
        assert position.parse_play(str(play), dice) == play
        shuffled = rng.sample(play.moves, len(play.moves))
        assert (
            position.parse_play(",".join(f"{m.source}-{m.target}" for m in shuffled), dice) == play
        )


@pytest.mark.parametrize(
    ("position", "dice", "typed", "written"),
    [
        (START, (6, 5), "24/18/13", "24/13"),
        (START, (3, 1), "6 / 5,  8–5", "8/5 6/5"),
        (START, (4, 4), "24/20 20/16 24/16", "24/16(2)"),
        (START, (2, 2), "6/4 (2) 13/11(2)", "13/11(2) 6/4(2)"),
        (board({25: 1, 13: 2}, {3: 1}), (3, 3), "B/22 13/10(2) 22/19", "bar/22*/19 13/10(2)"),
        (board({25: 1, 13: 3}, {3: 1}), (3, 3), "25/22 13/10(3)", "bar/22* 13/10(3)"),
        (board({7: 1, 3: 2}, {20: 1}), (6, 2), "7/5 5/O", "7/5*/off"),
        (board({6: 4}, {21: 1}), (2, 2), "6/4(4)*", "6/4*(4)"),
        (board({5: 1}, {1: 1}), (6, 3), "5/0", "5/off"),
        (board({5: 1}, {23: 1}), (6, 3), "5/off", "5/2*/off"),
        (board({25: 1}, {6: 2}), (6, 6), "Pass", "pass"),
        # Stops left out: the quiet route, else the only one.
        (board({13: 1}, {17: 1}), (5, 3), "13/5", "13/5"),
        (board({13: 1}, {17: 1, 15: 2}), (5, 3), "13/5", "13/8*/5"),
        (board({13: 1}, {17: 1, 15: 1}), (5, 3), "13/10/5", "13/10*/5"),
    ],
)
def test_forgiving_input_is_written_the_usual_way(position, dice, typed, written):
    assert str(position.parse_play(typed, dice)) == written


@pytest.mark.parametrize(
    "typed",
    [
        *("4-2: 8/4 6/4", "42: 8/4 6/4", "24:8/4 6/4", "(4, 2) 8/4 6/4", "42 8-4 6-4"),
        *("4-2 8/4 6/4", "4–2: **8/4 6/4**", "8/4;6/4", "8/4 6/4.", "8/4 and 6/4!", "8->4 6→4"),
        *(
            "8−4 6—4",
            "8/\u200b4\xa06/4\u200e",
            "８／４\u3000６／４",
            "“8/4 6/4”",
            "[b]8/4 6/4[/b]?",
        ),
    ],
)
def test_a_play_is_read_as_people_type_and_paste_it(typed):
    assert str(START.parse_play(typed, (4, 2))) == "8/4 6/4"


@pytest.mark.parametrize("count", ["x2", " x2", " X 2", "×2", "(x2)", " (2x)", "*x2", "(2)"])
def test_a_count_may_be_written_with_x(count):
    assert str(START.parse_play(f"24/18{count} 13/7{count}", (6, 6))) == "24/18(2) 13/7(2)"


@pytest.mark.parametrize(
    "typed",
    ["no play", "Fan", "0", "0/0", "-", "(no move)", "Can’t move.", "66:", "6-6: dances", "gele"],
)
def test_words_for_a_blocked_roll_are_the_pass_and_nothing_else(typed):
    assert board({25: 1}, {6: 2}).parse_play(typed, (6, 6)).is_pass
    with pytest.raises(bg.IllegalPlayError, match="can be played"):
        START.parse_play(typed, (6, 6))


@pytest.mark.parametrize("typed", ["5-1: 8/4 6/4", "51 8/4 6/4", "(1-5) 8/4 6/4"])
def test_a_roll_in_front_must_be_the_roll_given(typed):
    with pytest.raises(bg.NotationError, match="written for 5-1, but the roll is 4-2"):
        START.parse_play(typed, (4, 2))


def test_plain_notation_has_the_same_limit_as_any_other():
    assert str(START.parse_play("8/5 6/5".ljust(200), (3, 1))) == "8/5 6/5"
    with pytest.raises(bg.NotationError, match="at most 200 characters"):
        START.parse_play("8/5 6/5".ljust(201), (3, 1))


def test_what_looks_like_the_roll_is_a_move_where_that_is_legal():
    assert str(START.parse_play("6-3 24/18", (6, 3))) == "24/18 6/3"


def test_routes_that_hit_different_checkers_are_listed():
    position = board({13: 1}, {17: 1, 15: 1})
    with pytest.raises(bg.AmbiguousPlayError, match=r"13/10\* 10/5 or 13/8\* 8/5") as caught:
        position.parse_play("13/5", (5, 3))
    choices = {position.parse_play(choice, (5, 3)) for choice in caught.value.choices}
    assert choices == set(position.legal_plays((5, 3)))


@pytest.mark.parametrize(
    ("position", "dice", "text", "reason"),
    [
        (START, (3, 1), "10/7 6/5", Reason.NO_CHECKER),
        (START, (3, 1), "bar/22 6/5", Reason.NO_CHECKER),
        (START, (2, 2), "24/22(3) 6/4", Reason.NO_CHECKER),
        (board({6: 1}, {}), (3, 1), "6/2", Reason.NO_CHECKER),
        (board({25: 1, 13: 2}, {1: 1}), (3, 1), "13/10 13/12", Reason.ENTER_FIRST),
        (board({25: 2, 13: 2}, {1: 1}), (3, 1), "bar/22 13/12", Reason.ENTER_FIRST),
        (START, (5, 1), "24/19 6/5", Reason.BLOCKED),
        (START, (6, 5), "24/19/13", Reason.BLOCKED),
        (START, (5, 5), "24/4", Reason.BLOCKED),
        (START, (3, 1), "8/11 6/5", Reason.WRONG_DISTANCE),
        (START, (3, 1), "8/8", Reason.WRONG_DISTANCE),
        (START, (3, 1), "off/3", Reason.WRONG_DISTANCE),
        (START, (3, 1), "8/4 6/5", Reason.WRONG_DISTANCE),
        (START, (3, 1), "8/5 8/5", Reason.WRONG_DISTANCE),
        (START, (1, 1), "6/5(4) 8/7", Reason.WRONG_DISTANCE),
        (START, (6, 1), "6/off 6/5", Reason.NOT_ALL_HOME),
        (board({5: 2, 3: 2}, {1: 1}), (6, 1), "3/off 5/4", Reason.HIGHER_CHECKER),
        (START, (3, 1), "8/5", Reason.MORE_DICE),
        (START, (3, 1), "pass", Reason.MORE_DICE),
        (START, (2, 2), "13/11(3)", Reason.MORE_DICE),
        (bg.Position.from_id("8P8BAwD/PwAAIA"), (6, 5), "24/19", Reason.LARGER_DIE),
    ],
)
def test_an_illegal_play_is_refused_with_its_reason(position, dice, text, reason):
    with pytest.raises(bg.IllegalPlayError) as caught:
        position.parse_play(text, dice)
    assert caught.value.reason is reason


@pytest.mark.parametrize(
    "text",
    [
        "8",
        "???",
        "8/5x5",
        "8/",
        "8/5/",
        "eight/five",
        "26/23",
        "8/5(0)",
        "8/5(9)",
        "8//5",
        "8/5\x006",
        "8/5( 6/5",
        "008/5",
        "\ud800/5",
        "٨/٥",
        "8/5 " * 10**6,
    ],
    ids=lambda text: text[:12],
)
def test_text_that_is_no_notation_is_refused_briefly(text):
    with pytest.raises(bg.NotationError) as caught:
        START.parse_play(text, (3, 1))
    assert len(str(caught.value)) < 200


@settings(max_examples=300)
@given(positions(), rolls, st.data())
def test_whatever_is_accepted_moves_the_checkers_as_written(position, dice, data):
    row = cells(position)
    sources = st.sampled_from([point for point in range(1, 26) if row[point] > 0])
    distances = st.sampled_from([*dice, sum(dice)])
    drags = data.draw(st.lists(st.tuples(sources, distances), max_size=2 + 2 * dice.is_double))
    legs = [(source, max(source - distance, 0)) for source, distance in drags]
    with contextlib.suppress(bg.IllegalPlayError, bg.AmbiguousPlayError):
        play = position.parse_play(" ".join(f"{s}/{t}" for s, t in legs), dice)
        after = cells(play.after.flip())
        for point in range(1, 26):
            arrivals = sum((t == point) - (s == point) for s, t in legs)
            assert max(after[point], 0) == max(row[point], 0) + arrivals


@pytest.mark.parametrize(
    ("blots", "text", "played"),
    [
        ([22], "25/21*", "bar/22*/21"),
        ([24], "25/21*", "bar/24*/21"),
        ([22], "31: b-21 *", "bar/22*/21"),
        ([22], "**25/21***", "bar/22*/21"),
        ([22], "* 25/21*", "bar/22*/21"),
        ([22], "*25/21*", "bar/21"),
        ([22], "25/21", "bar/21"),
        ([22], "**25/21**", "bar/21"),
        ([22], "25/24/21*", "bar/21"),
        ([22, 21], "25/21*", "bar/21*"),
        ([], "25/21*", "bar/21"),
    ],
)
def test_a_written_hit_chooses_the_only_route_that_hits(blots, text, played):
    position = bg.Position.from_points({25: 1, 13: 1}, {6: 3} | {25 - p: 1 for p in blots})
    assert str(position.parse_play(text, (3, 1))) == played


@pytest.mark.parametrize("slash", [" / ", " - ", " -> ", " → "])
@pytest.mark.parametrize(
    ("dice", "text"), [((6, 5), "24/13"), ((3, 1), "13/10 6/5"), ((4, 2), "24/20 13/11")]
)
def test_a_first_point_before_a_spaced_slash_is_not_taken_for_the_roll(dice, text, slash):
    assert str(bg.Position.start().parse_play(text.replace("/", slash), dice)) == text


@pytest.mark.parametrize("text", ["8/5 ve 6/5", "3-1 8-5 6-5"])
def test_turkish_and_a_roll_before_dashes(text):
    assert str(START.parse_play(text, (3, 1))) == "8/5 6/5"


def test_a_bad_last_move_is_quoted_with_its_bracket():
    with pytest.raises(bg.NotationError, match=r"'13/7\(5\)' is not a move"):
        START.parse_play("13/7(5)", (6, 6))


def test_too_few_checkers_are_not_called_none():
    with pytest.raises(bg.IllegalPlayError, match="no checker left to play 8/4") as refused:
        START.parse_play("8/4(4)", (4, 4))
    assert refused.value.code == "no_checker"
