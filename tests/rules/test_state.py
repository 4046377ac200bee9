import dataclasses
import inspect
import pickle
from dataclasses import replace

import numpy as np
import pytest

import backgammon as bg
from backgammon.events import Resigned
from backgammon.formats import json
from game_setups import BLACK, MONEY, WHITE

START = bg.Position.start()
RULING = bg.Result(WHITE, 1, None, bg.Ending.RULING)

MOMENTS = [
    ({"needs_roll_off": True, "is_opening": True}, bg.Phase.ROLL_OFF, WHITE),
    ({"turn": BLACK, "is_opening": True}, bg.Phase.ROLL, BLACK),
    ({"turn": BLACK, "dice": (1, 3)}, bg.Phase.PLAY, BLACK),
    ({"double_pending": True, "variant": MONEY}, bg.Phase.DOUBLE, BLACK),
    ({"dice": (6, 6), "resignation": Resigned(BLACK, 2)}, bg.Phase.RESIGNATION, WHITE),
    ({"double_pending": True, "resignation": Resigned(WHITE, 1)}, bg.Phase.RESIGNATION, BLACK),
    ({"result": RULING}, bg.Phase.OVER, None),
]


def test_players_index_scores_and_are_both_truthy():
    assert (WHITE, BLACK) == (0, 1)
    assert all(bg.Player)
    assert (WHITE.opponent, BLACK.opponent) == (BLACK, WHITE)
    assert f"{WHITE} {BLACK:>6} {BLACK:d}" == "White  Black 1"


@pytest.mark.parametrize("value", [0, -2, 3, 6])
def test_a_cube_shows_a_power_of_two(value):
    with pytest.raises(bg.BackgammonError, match=str(value)):
        bg.Cube(value)


@pytest.mark.parametrize(("fields", "phase", "to_act"), MOMENTS)
def test_a_state_shows_who_must_do_what_and_a_game_plays_on_from_it(fields, phase, to_act):
    state = bg.GameState(START, **fields)
    assert (state.phase, state.to_act) == (phase, to_act)
    game = bg.Game.from_state(state)
    assert (game.state, game.phase, game.to_act, game.history) == (state, phase, to_act, ())
    assert json.loads(json.dumps(game)).state == state
    assert {pickle.loads(pickle.dumps(state))} == {state}


def test_a_double_is_still_pending_once_a_resignation_in_the_state_is_rejected():
    state = bg.GameState(START, double_pending=True, resignation=Resigned(WHITE, 1))
    game = bg.Game.from_state(state)
    game.reject()
    assert game.state == replace(state, resignation=None)


def test_a_game_from_a_finished_position_has_its_result():
    state = bg.GameState(bg.Position.from_points({6: 15}, {}), cube=bg.Cube(2, WHITE))
    assert (state.phase, state.can_double) == (bg.Phase.OVER, False)
    assert bg.Game.from_state(state).result == bg.Result(BLACK, 4, 2, bg.Ending.BEAR_OFF)


def test_a_state_is_made_with_the_order_and_the_defaults_of_its_fields():
    given = inspect.signature(bg.GameState).parameters.values()
    declared = [field for field in dataclasses.fields(bg.GameState) if field.init]
    assert [each.name for each in given] == [field.name for field in declared]
    assert [each.default for each in given][1:] == [field.default for field in declared][1:]


def test_plain_values_become_the_librarys_own():
    state = bg.GameState(START, 1, [1, 3], bg.Cube(np.int64(2), 0), np.array([1, 2]), np.int8(5))
    twin = bg.GameState(START, BLACK, bg.Dice(3, 1), bg.Cube(2, WHITE), (1, 2), 5)
    assert (repr(state), hash(state)) == (repr(twin), hash(twin))


def test_position_for_turns_the_board_round_for_the_waiting_player():
    position = bg.Position.from_points({6: 2}, {1: 15})
    state = bg.GameState(position, BLACK)
    assert (state.position_for(BLACK), state.position_for(WHITE)) == (position, position.flip())


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"turn": 2}, "WHITE"),
        ({"dice": (0, 7)}, "1 to 6"),
        ({"match_length": 0}, "None is money"),
        ({"match_length": 5, "score": (5, 0)}, "once a player has 5"),
        ({"match_length": 5, "variant": MONEY}, "money"),
        ({"is_crawford": True}, "only a match"),
        ({"match_length": 5, "score": (3, 0), "is_crawford": True}, "3-0"),
        ({"match_length": 2, "score": (1, 0), "is_crawford": True, "cube": bg.Cube(2)}, "Crawford"),
        ({"variant": bg.TAVLA, "cube": bg.Cube(2, WHITE)}, "no cube"),
        ({"variant": bg.TAVLA, "double_pending": True}, "no cube"),
        ({"variant": bg.TAVLA, "resignation": Resigned(WHITE, 3)}, "no backgammon"),
        ({"dice": (3, 1), "double_pending": True}, "before the roll"),
        ({"cube": bg.Cube(2, BLACK), "double_pending": True}, "Black owns"),
        ({"dice": (3, 1), "is_opening": True}, "there are dice"),
        ({"needs_roll_off": True}, "is_opening"),
        ({"result": RULING, "double_pending": True}, "over"),
    ],
)
def test_a_state_cannot_contradict_itself(fields, cause):
    with pytest.raises(bg.BackgammonError, match=cause):
        bg.GameState(START, **fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"position": START.id},
        {"cube": 2},
        {"score": (1.5, 0)},
        {"is_crawford": "no"},
        {"resignation": bg.Win.SINGLE},
        {"result": WHITE},
    ],
)
def test_a_field_of_the_wrong_type_is_named(fields):
    with pytest.raises(TypeError, match=next(iter(fields))):
        bg.GameState(**{"position": START, **fields})
