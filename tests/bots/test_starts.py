from dataclasses import replace

import pytest

import backgammon as bg
from backgammon import bots, formats
from sparring import SHORT, Gambler, Racer, arbitrary

WHITE, BLACK = bg.Player
START = bg.GameState(SHORT.start, variant=SHORT)
MONEY = [
    START,
    replace(START, turn=BLACK, dice=bg.Dice(6, 5)),
    replace(START, cube=bg.Cube(4, BLACK)),
    replace(START, double_pending=True),
    bg.Game(variant=SHORT).state,
]
MATCHES = [
    replace(START, match_length=5, score=(2, 1), cube=bg.Cube(2, WHITE)),
    replace(START, match_length=3, score=(0, 2), is_crawford=True),
    replace(START, match_length=3, score=(0, 2)),
]
SURE_WIN = bg.GameState(bg.Position.from_points({1: 1}, {6: 2}, checkers=15))


def first_state(game):
    return next(game.replay())[0]


def test_each_start_is_played_twice_with_the_same_dice_and_the_seats_swapped():
    result = bots.duel(Racer(), Racer(), starts=iter(MONEY), record=True, luck=arbitrary)
    assert (result.games, result.pairs) == (10, (0,) * 5)
    for start, one, other in zip(MONEY, result.records[::2], result.records[1::2], strict=True):
        assert first_state(one) == first_state(other) == start
        assert (one.history, one.players) == (other.history, other.players[::-1])


def test_a_game_is_a_start_and_stays_as_it_is():
    game = bg.Game.from_state(MONEY[1])
    assert bots.duel(Racer(), Gambler(), starts=game) == bots.duel(
        Racer(), Gambler(), starts=[MONEY[1]]
    )
    assert game.state == MONEY[1]


def test_more_games_go_through_the_starts_again_with_other_dice():
    records = bots.duel(Racer(), Gambler(), starts=MONEY[:2], games=8, record=True).records
    assert [first_state(game) for game in records[::2]] == MONEY[:2] * 2
    assert records[0].dice_thrown != records[4].dice_thrown


def test_the_cube_of_a_start_counts():
    start = replace(SURE_WIN, cube=bg.Cube(8, BLACK))
    assert bots.duel(Racer(), Racer(), starts=start).points == (8, -8)


@pytest.mark.parametrize(
    ("score", "is_crawford", "next_is_crawford"),
    [((3, 0), False, True), ((0, 4), True, False), ((0, 4), False, False), ((1, 1), False, False)],
)
def test_a_match_is_played_out_from_its_start(score, is_crawford, next_is_crawford):
    start = replace(SURE_WIN, match_length=5, score=score, is_crawford=is_crawford)
    result = bots.duel(Racer(), Racer(), starts=[start], record=True)
    second = first_state(result.records[1])
    assert (second.score, second.is_crawford) == ((score[0] + 1, score[1]), next_is_crawford)
    assert (result.matches, result.match_win_rate, result.games) == (2, 0.5, len(result.records))
    last = result.records[-1]
    assert last.state.score[last.result.winner] + last.result.points >= 5


@pytest.mark.parametrize(
    ("starts", "name"),
    [(MONEY, "a.sgf"), (MATCHES, "a.sgf"), ([MONEY[4], MONEY[1], MONEY[4]], "a.mat")],
)
def test_games_from_starts_are_saved_whole(tmp_path, starts, name):
    result = bots.duel(Gambler(), Racer(), starts=starts, save=tmp_path / name, record=True)
    loaded = [each for path in result.files for each in formats.load_all(path, pytest.fail)]
    games = [game for record in loaded for game in getattr(record, "games", [record])]
    ends = [
        [(game.players[game.result.winner], game.result.points, game.position) for game in found]
        for found in (games, result.records)
    ]
    assert ends[0] == ends[1]


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"starts": []}, bg.BackgammonError, "at least one"),
        ({"starts": "book.txt"}, TypeError, "list of GameState"),
        ({"starts": [bg.Position.start()]}, TypeError, "GameState"),
        ({"starts": [START, SURE_WIN]}, bg.BackgammonError, "position 2 .* rules"),
        ({"starts": MONEY, "variant": bg.TAVLA}, bg.BackgammonError, "position 1 .* rules"),
        ({"starts": MONEY, "match_length": 5}, bg.BackgammonError, "for money, .* to 5"),
        ({"starts": MONEY + MATCHES}, bg.BackgammonError, "position 6 .* all for money"),
        (
            {"starts": [START.after(bg.Action.DOUBLE).after(bg.Action.DROP)]},
            bg.BackgammonError,
            "over",
        ),
        ({"starts": MONEY, "save": "a.mat"}, bg.FormatError, "sgf"),
    ],
)
def test_bad_starts_are_refused_before_any_game(options, error, cause):
    with pytest.raises(error, match=cause):
        bots.duel(Racer(), Racer(), **options)


BOOK = [replace(START, dice=dice) for dice in bg.Dice.all()]
NEVER = bots.SPRT(0, 0.001)


def order_of(**options):
    result = bots.duel(Racer(), Gambler(), starts=BOOK, record=True, **options)
    order = [BOOK.index(first_state(game)) for game in result.records]
    assert order[::2] == order[1::2]
    return order[::2]


def test_a_sequential_test_takes_the_starts_in_an_order_that_the_seed_decides():
    one, again, other = (order_of(until=NEVER, games=42, seed=seed) for seed in (0, 0, 1))
    assert one == again != other
    assert one != sorted(one) == sorted(other) == order_of()


def test_a_store_keeps_the_order_of_the_starts_when_the_seed_is_drawn(tmp_path):
    options = {"until": NEVER, "seed": None, "store": tmp_path}
    first, longer = order_of(games=20, **options), order_of(games=42, **options)
    assert (longer[:10], sorted(longer)) == (first, [*range(21)])


@pytest.mark.parametrize(("first", "then"), [(None, NEVER), (NEVER, None)])
def test_a_store_never_mixes_the_two_orders_of_the_starts(tmp_path, first, then):
    order_of(games=2, store=tmp_path, until=first)
    with pytest.raises(bg.BackgammonError) as caught:
        order_of(games=4, store=tmp_path, until=then)
    assert caught.value.code == "store_mismatch"
