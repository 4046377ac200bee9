"""Boards, read back from the picture as a person would read them."""

import dataclasses
import re
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import backgammon as bg
from backgammon import draw
from backgammon.draw._look import COLOURS

WHITE, BLACK = bg.Player
START = bg.Position.start()


@pytest.fixture(scope="module")
def samples(data):
    """States with dice, from real games and from odd positions, with either side on roll."""
    states = []
    for name in ("games.npz", "scattered.npz"):
        with np.load(data / name) as file:
            rows = zip(file["boards"][::157], file["dice"][::157].tolist(), strict=True)
            for i, (row, dice) in enumerate(rows):
                states.append(bg.GameState(bg.Position(row), bg.Player(i % 2), tuple(dice)))
    return states


def shapes(element, part, tag):
    return element.findall(f".//*[@data-part='{part}']//{{*}}{tag}")


def words(picture, part):
    return [text.text for text in shapes(ElementTree.fromstring(picture), part, "text")]


def spot(shape):
    if shape.tag.endswith("circle"):
        return complex(float(shape.get("cx")), float(shape.get("cy")))
    size = complex(float(shape.get("width", 0)), float(shape.get("height", 0)))
    return complex(float(shape.get("x")), float(shape.get("y"))) + size / 2


class Picture:
    """Knows nothing of the layout: it goes by the printed point numbers."""

    def __init__(self, svg):
        self.root = ElementTree.fromstring(svg)
        self.numbers = {int(t.text): spot(t) for t in shapes(self.root, "numbers", "text")}
        self.middle = sum(self.numbers.values()) / 24 - 6j

    def point(self, place):
        """The number printed at a place's column; 25 on the bar, and 0 beside the board."""
        if abs(place.real - self.middle.real) < 20:
            return 25
        for number, label in self.numbers.items():
            same_half = (label.imag > self.middle.imag) == (place.imag > self.middle.imag)
            if same_half and abs(label.real - place.real) < 20:
                return number
        return 0

    def checkers(self, player):
        side = self.root.find(f".//*[@data-part='{player.name.lower()}']")
        places = [spot(circle) for circle in shapes(side, "checkers", "circle")]
        assert len(set(places)) == len(places)
        counts = Counter(map(self.point, places))
        for label in shapes(self.root, "counts", "text"):
            if any(abs(spot(label) - place) < 10 for place in places):
                counts[self.point(spot(label))] = int(label.text)
        counts[0] = len(shapes(side, "off", "rect"))
        return +counts

    def arrows(self):
        """Where each arrow starts and ends."""
        ends = []
        for shaft, head, *_ in self.root.findall(".//*[@data-part='arrow']"):
            tail, tip = (
                re.match(r"M([\d.]+) ([\d.]+)", p.get("d")).groups() for p in (shaft, head)
            )
            ends.append((complex(*map(float, tail)), complex(*map(float, tip))))
        return ends


def expected_checkers(position):
    """The mover's and the opponent's, both in the mover's numbering."""
    row = np.asarray(position).tolist()
    mover = Counter({0: row[26], 25: row[25], **{p: row[p] for p in range(1, 25)}})
    opponent = Counter({0: -row[27], 25: -row[0], **{p: -row[p] for p in range(1, 25)}})
    return +mover, +opponent


@pytest.mark.parametrize("viewer", [None, WHITE])
def test_svg_shows_every_checker_under_the_movers_point_number(samples, viewer):
    for i, state in enumerate(samples):
        picture = Picture(draw.svg(state, viewer=viewer, clockwise=i % 3 == 0))
        seen = picture.checkers(state.turn), picture.checkers(state.turn.opponent)
        assert seen == expected_checkers(state.position)


@pytest.mark.parametrize("viewer", [None, WHITE])
def test_text_shows_every_checker_under_the_movers_point_number(samples, viewer):
    for state in samples:
        board = draw.text(state, viewer=viewer)
        lines = board.splitlines()
        seen = {symbol: Counter() for symbol in "OX"}
        for numbers, rows in ((lines[1], lines[3:8]), (lines[15], lines[13:8:-1])):
            columns = {m.end() - 1: int(m[0]) for m in re.finditer(r"\d+", numbers)}
            for column, point in {**columns, 21: 25}.items():
                cells = [row[column - 1 : column + 1].strip(" .") for row in rows]
                if symbol := next((cell for cell in cells if cell in seen), None):
                    counts = [int(cell) for cell in cells if cell.isdigit()]
                    seen[symbol][point] = counts[0] if counts else cells.count(symbol)
        for symbol, count in re.findall(r"([OX]) off: (\d+)", board):
            seen[symbol][0] = int(count)
        assert (seen["OX"[state.turn]], seen["XO"[state.turn]]) == expected_checkers(state.position)
        assert board.isascii()


def test_viewer_keeps_the_board_still_when_the_turn_changes(samples):
    def checkers(state):
        root = ElementTree.fromstring(draw.svg(state, viewer=BLACK))
        return [spot(circle) for circle in shapes(root, "checkers", "circle")]

    for state in samples[::10]:
        other = bg.GameState(state.position.flip(), state.turn.opponent)
        assert checkers(other) == checkers(state)


def test_movers_home_is_at_the_bottom_right_unless_the_other_player_is_viewing():
    state = bg.GameState(START, BLACK)
    for viewer, is_below in ((None, True), (BLACK, True), (WHITE, False)):
        picture = Picture(draw.svg(state, viewer=viewer))
        ace = picture.numbers[1] - picture.middle
        assert (ace.real > 0, ace.imag > 0) == (True, is_below)


def test_each_move_has_an_arrow_from_its_source_to_its_target(samples):
    for i, state in enumerate(samples):
        plays = state.legal_plays()
        play = plays[i % len(plays)]
        picture = Picture(draw.svg(state, play, WHITE, clockwise=i % 3 == 0))
        arrows = picture.arrows()
        assert [(picture.point(tail), picture.point(tip)) for tail, tip in arrows] == [
            (move.source, move.target) for move in play.moves
        ]
        assert len({tip for _, tip in arrows}) == len(arrows)
        rings = [c for c in shapes(picture.root, "landings", "circle") if c.get("fill") == "none"]
        assert [picture.point(spot(ring)) for ring in rings] == [
            move.target for move in play.moves if move.hit
        ]


def test_clockwise_puts_home_on_the_left_and_the_cube_across_from_the_tray():
    state = bg.GameState(bg.Position.from_points({6: 2}, {5: 3}))
    picture = Picture(draw.svg(state, clockwise=True))
    (cube,), off = shapes(picture.root, "cube", "rect"), shapes(picture.root, "off", "rect")
    assert picture.numbers[1].imag > picture.middle.imag
    assert max(spot(slab).real for slab in off) < picture.numbers[1].real
    assert picture.numbers[1].real < picture.numbers[12].real < spot(cube).real


def test_second_play_has_its_own_colour_and_hides_no_arrow_of_the_first(samples):
    colours = {"arrow": "#000001", "second-arrow": "#000002"}
    for state in samples[::5]:
        plays = state.legal_plays()[0], state.legal_plays()[-1]
        svg = draw.svg(state, plays[0], second_play=str(plays[1]), colors=colours)
        picture = Picture(svg)
        heads = [
            arrow[-1].get("fill") for arrow in picture.root.findall(".//*[@data-part='arrow']")
        ]
        assert heads == ["#000001"] * len(plays[0].moves) + ["#000002"] * len(plays[1].moves)
        assert len(set(picture.arrows())) == len(heads)
        assert words(svg, "legend") == list(map(str, plays))
        assert [key.get("fill") for key in shapes(picture.root, "legend", "rect")] == [
            *colours.values()
        ]


def test_pips_can_be_hidden_from_the_eye_and_from_a_screen_reader():
    state = bg.GameState(START, score=(1, 2), match_length=7)
    assert words(draw.svg(state, pips=False), "captions")[:4] == [
        *("Black", "score 2", "White", "score 1")
    ]
    assert "167" not in draw.svg(state, pips=False) + draw.svg(START, pips=False)


def test_every_colour_can_be_changed():
    state = bg.GameState(bg.Position.from_points({8: 2}, {20: 1, 6: 2}), dice=(3, 1))
    for part, usual in COLOURS.items():
        svg = draw.svg(state, "8/5* 8/7", second_play="8/7/4", colors={part: "#ABC"})
        assert '"#aabbcc"' in svg, part
        assert usual not in svg or usual == "#fffdf8", part


def test_writing_is_light_on_a_dark_colour_and_dark_on_a_light_one():
    for frame, is_light in (("navy", True), ("Yellow", False)):
        root = ElementTree.fromstring(draw.svg(START, colors={"frame": frame}))
        assert (root.find(".//*[@data-part='numbers']").get("fill") > "#8") is is_light


@pytest.mark.parametrize(
    "arguments",
    [
        {"size": 49},
        {"size": 5001},
        {"colors": {"felt": "#fff"}},
        {"colors": {"field": "gren"}},
        {"colors": {"field": "#fff\n"}},
        {"colors": {"field": "url(other.svg)"}},
        {"second_play": "8/5 6/5"},
    ],
)
def test_a_look_that_cannot_be_drawn_is_refused(arguments):
    with pytest.raises(bg.BackgammonError) as caught:
        draw.svg(START, **arguments)
    assert caught.value.code == "invalid"


@pytest.mark.parametrize("dice", bg.Dice.all())
def test_dice_show_their_pips(dice):
    root = ElementTree.fromstring(draw.svg(bg.GameState(START, dice=dice)))
    assert [len(face) for face in root.findall(".//*[@data-part='pips']")] == list(dice)


@pytest.mark.parametrize(("owner", "side"), [(None, 0), (WHITE, 1), (BLACK, -1)])
def test_cube_lies_on_its_owners_side(owner, side):
    state = bg.GameState(START, cube=bg.Cube(4, owner))
    picture = Picture(draw.svg(state))
    (cube,) = shapes(picture.root, "cube", "rect")
    assert round((spot(cube) - picture.middle).imag / 200) == side
    assert words(draw.svg(state), "cube") == ["4"]
    assert draw.text(state).splitlines()[8 + 5 * side].endswith("| cube: 4")


def test_offered_cube_shows_the_doubled_value():
    state = bg.GameState(START, cube=bg.Cube(2, WHITE), double_pending=True)
    assert words(draw.svg(state), "cube") == ["4"]
    assert "White doubles to 4" in draw.text(state)


@pytest.mark.parametrize(
    "subject",
    [
        START,
        bg.GameState(START, variant=bg.TAVLA),
        bg.GameState(START, score=(4, 0), match_length=5, is_crawford=True),
    ],
)
def test_no_cube_is_drawn_where_there_is_none(subject):
    assert words(draw.svg(subject), "cube") == []
    assert "cube" not in draw.text(subject)


def test_cube_and_score_of_any_size_can_be_drawn():
    state = bg.GameState(START, cube=bg.Cube(2**20000, WHITE), score=(3**20000, 0))
    assert words(draw.svg(state), "cube") == ["2^20000"]
    assert max(map(len, draw.text(state).splitlines())) < 80


def test_name_score_and_pips_stay_with_their_player():
    position = bg.Position.from_points({6: 2}, {5: 3})
    state = bg.GameState(position, BLACK, score=(6, 2), match_length=7, is_crawford=True)
    assert words(draw.svg(state, players=("north", "south")), "captions") == [
        *("north", "score 6, 15 pips", "south", "score 2, 12 pips"),
        *("south on roll", "Match to 7, Crawford"),
    ]


def test_game_is_drawn_with_its_players_names():
    game = bg.Match(3, players=("north", "south")).new_game()
    assert draw.svg(game) == draw.svg(game.state, players=("north", "south"))


def test_finished_board_names_the_winner():
    state = bg.GameState(bg.Position.from_points({1: 1}, {6: 15}), BLACK, (2, 1))
    game = bg.Game.from_state(state)
    game.play("1/off")
    assert "Black wins 2 points" in draw.text(game)
    assert "Black has won" in draw.text(state.legal_plays()[0].after)


def test_positions_and_states_draw_themselves():
    for subject in (START, bg.GameState(START, BLACK, (6, 5))):
        assert subject._repr_svg_() == draw.svg(subject)
        assert str(subject) == draw.text(subject)


def test_boards_in_one_page_have_nothing_to_clash_over(samples):
    root = ElementTree.fromstring(draw.svg(samples[0], samples[0].legal_plays()[0]))
    assert not {name for element in root.iter() for name in element.attrib} & {"id", "class"}
    tags = {element.tag.partition("}")[2] for element in root.iter()}
    assert tags == {"svg", "g", "rect", "path", "circle", "text"}


def test_markup_in_a_name_stays_text():
    names = ("<script>a()</script>", "\"&amp;' ]]>")
    assert set(names) <= set(words(draw.svg(START, players=names), "captions"))


@given(st.text(st.characters(), max_size=60))
def test_no_name_breaks_the_xml_or_the_lines_of_a_terminal(name):
    name += "\x1b[2J\n\ud800\uffff\u202e"
    ElementTree.fromstring(draw.svg(START, players=(name[::-1], name)).encode())
    board = draw.text(START, players=(name[::-1], name))
    assert len(board.splitlines()) == 18
    assert not set(board) & set("\x1b\ud800\u202e")


def test_no_caption_runs_into_another_or_off_the_paper(chromium):
    position = bg.Position.from_points(
        {25: 1, 23: 1, 21: 1, 18: 1}, {1: 1, 3: 1, 5: 1, 8: 1, 9: 11}
    )
    blots = bg.Position.from_points({25: 1, 22: 1, 20: 1, 17: 1}, {1: 1, 4: 1, 6: 1, 9: 1, 2: 11})
    money = dataclasses.replace(bg.BACKGAMMON, jacoby=True, beavers=True)
    boards = [
        draw.svg(state, max(state.legal_plays(), key=lambda play: len(str(play))), players=names)
        for names in (("W" * 99, "M" * 20), ("界" * 30, "a" * 10**6), ("m" * 20, "0" * 20))
        for state in (
            bg.GameState(blots, dice=(1, 1), score=(1234, 5678), variant=money),
            bg.GameState(position, BLACK, (1, 1), bg.Cube(), (24, 22), 25, True, bg.NACKGAMMON),
        )
    ]
    page = chromium.new_page()
    page.set_content("".join(boards))
    for boxes in page.eval_on_selector_all(
        "[data-part=captions]",
        """groups => groups.map(group => [...group.querySelectorAll("text")]
            .map(text => text.getBBox()).map(box => [box.x, box.x + box.width]))""",
    ):
        for left, right in zip(boxes[::2], boxes[1::2], strict=True):
            assert 0 < left[0] < left[1] < right[0] < right[1] < 700


POINT = START.parse_play("8/5 6/5", (3, 1))


@pytest.mark.parametrize(
    ("subject", "play", "second", "code"),
    [
        (POINT.after, POINT, None, "other_position"),
        (bg.GameState(START, dice=(6, 5)), POINT, None, "wrong_distance"),
        (START, POINT, START.parse_play("24/13", (6, 5)), "wrong_distance"),
        (START, "13/7", None, "ambiguous_play"),
        (START, "13/7", "24/18", "ambiguous_play"),
        (START, "8/5 6/5", "24/13", "invalid"),
        (START, "24/1", None, "invalid"),
        (START, "run", None, "bad_notation"),
    ],
)
def test_play_must_belong_to_the_board(subject, play, second, code):
    with pytest.raises(bg.BackgammonError) as caught:
        draw.svg(subject, play, second_play=second)
    assert caught.value.code == code


def test_a_roll_that_leaves_the_route_open_is_only_one_of_the_possible_rolls():
    position = bg.Position.from_points({18: 1, 6: 14}, {8: 1, 11: 1, 6: 13})
    with pytest.raises(bg.BackgammonError, match="3-2"):
        draw.svg(position, "18/13")


def test_the_second_play_helps_to_tell_the_roll():
    drawn = draw.svg(START, "13/7", second_play="8/4 6/4")
    assert drawn == draw.svg(START, START.parse_play("13/7", (4, 2)), second_play="8/4 6/4")


def test_notation_needs_no_dice_where_it_tells_the_roll(samples):
    assert draw.svg(START, "8/5 6/5") == draw.svg(START, POINT)
    assert draw.text(START, "24/20(2) 13/9(2)").endswith("plays 4-4: 24/20(2) 13/9(2)")
    endings = Counter()
    for state in samples[::3]:
        play = state.legal_plays()[0]
        try:
            endings[draw.text(state.position, str(play)).endswith(f": {play}")] += 1
        except bg.BackgammonError as error:
            endings[error.code] += 1
    assert set(endings) == {True, "ambiguous_play"}


@pytest.mark.parametrize(
    "arguments",
    [
        {"position_or_state": START.id},
        {"play": 3},
        {"viewer": 0.5},
        {"players": "ab"},
        {"size": "9"},
        {"colors": ["red"]},
        {"colors": {"bar": (0, 0, 0)}},
        {"pips": "no"},
    ],
)
def test_wrong_types_are_refused(arguments):
    with pytest.raises(TypeError):
        draw.svg(**{"position_or_state": START} | arguments)


@pytest.mark.parametrize(
    ("name", "columns"), [("สวัสดี", 4), ("👩\u200d👩\u200d👧", 2), ("東京", 4), ("S\u0327ule", 4)]
)
def test_a_name_takes_its_width_on_a_terminal(name, columns):
    line = draw.text(bg.Position.start(), players=("a", name)).splitlines()[0]
    assert line.replace(name, "x" * columns) == f"X {'x' * columns:33}167 pips"


def test_a_board_speaks_turkish_and_its_caption_has_the_players_name():
    state = bg.GameState(bg.Position.start(), bg.Player.BLACK, (3, 1), match_length=5)
    text = draw.text(state, players=("White", "south"), language="tr")
    assert text.endswith("5 sayılık maç. south 3-1 oynayacak")
    assert ("O Beyaz" in text, "küp: 1" in text) == (True, True)
    assert "south 3-1 oynadı: 8/5 6/5" in draw.svg(
        state, "8/5 6/5", players=("north", "south"), language="tr"
    )
    with pytest.raises(bg.BackgammonError, match="no language 'de'"):
        draw.svg(state, language="de")


def test_tavla_with_a_house_rule_is_still_called_tavla():
    variant = dataclasses.replace(bg.TAVLA, winner_starts=False)
    assert "Tavla to 5" in draw.text(bg.Match(5, variant=variant).new_game())
