"""Actions, views and requests."""

import copy
import json
import random
import re
import typing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import backgammon as bg
from game_setups import BLACK, MONEY, WHITE, game_at, refused, snapshot, take_turns

MANUAL = (Path(__file__).parents[2] / "docs" / "hosting.md").read_text("utf-8")


def request(action, game):
    if action is bg.Action.PLAY:
        return {"action": "play", "play": str(game.legal_plays()[0]) if game.dice else "6/5"}
    return {"action": action.value}


@pytest.mark.parametrize("variant", [MONEY, bg.TAVLA, bg.TOURNAMENT], ids=repr)
def test_exactly_the_listed_actions_are_accepted_and_every_refusal_is_translated(variant):
    rng, match = random.Random(1), bg.Match(None if variant is MONEY else 3, variant=variant)
    for step in range(70):
        if match.game is None or match.game.is_over:
            if match.is_over:
                break
            source = bg.FairDice(f"secret {step}")
            match.new_game(dice=source)
        game, before = match.game, match.game.view(None)
        for player in bg.Player:
            for action in bg.Action:
                if action in game.actions(player):
                    copy.copy(game).apply(request(action, game), by=player)
                    continue
                with pytest.raises(bg.IllegalActionError) as caught:
                    game.apply(request(action, game), by=player)
                assert f"`{caught.value.code}`" in MANUAL
                assert not re.search(r"\b(the|is|cannot|White|Black)\b", caught.value.message("tr"))
        assert game.view(None) == before
        player, action = rng.choice([(p, a) for p in bg.Player for a in game.actions(p)])
        game.apply(request(action, game), by=player)
        text = json.dumps(view := match.view(player, language="tr"))
        assert json.loads(text) == view
        assert (source.secret.hex() in text) == game.is_over


def test_the_table_of_refusals_has_the_codes_of_the_source_and_no_others():
    # An installed copy has no Cython source.
    package = Path(__file__).parents[2] / "src" / "backgammon"
    places = "_base/errors", "_board/*", "_rules/*", "formats/_save/*", "_review/stored"
    files = [file for place in places for file in package.glob(f"{place}.py*") if file.is_file()]
    source = "\n".join(file.read_text("utf-8") for file in files)
    # A code is given by name, or stands beside its words.
    codes = {
        *re.findall(r'\bcode(?:: str)? ?= ?"(\w+)"', source),
        *re.findall(r'"([a-z]+_\w+)"(?:, |: )(?:Message\(|_ANSWER)', source),
        *(reason.name.lower() for reason in bg.Reason),
    }
    table = MANUAL.partition("| What is wrong | Codes |")[2].partition("\n\n")[0]
    cells = "".join(row.split("|")[2] for row in table.strip().splitlines())
    assert set(re.findall(r"`([a-z_]+)`", cells)) == codes


def test_a_view_has_the_keys_of_its_type_and_the_manual_explains_each():
    match = bg.Match(5)
    for view, kind in [(match.view(WHITE), bg.MatchView), (bg.Game().view(None), bg.GameView)]:
        assert view.keys() == typing.get_type_hints(kind).keys()
        assert [key for key in view if f"`{key}`" not in MANUAL] == []


def test_each_player_sees_the_board_their_way_up_and_a_spectator_whites():
    game = bg.Game(dice=bg.ScriptedDice([6, 5]), first=WHITE, players=("north", "south"))
    game.roll()
    game.play("24/13")
    white, black, spectator = (game.view(player) for player in (WHITE, BLACK, None))
    assert (white["board"][13], black["board"][12], spectator["board"]) == (6, -6, white["board"])
    assert black["board"] == np.asarray(game.position).tolist()
    assert white["pips"] == black["pips"] == [156, 167]
    assert [view["actions"] for view in (white, black, spectator)] == [
        ["undo", "resign"],
        ["roll", "double", "resign"],
        [],
    ]
    assert white["events"][-1] == {
        "player": "white",
        "action": "play",
        "play": "24/13",
        "text": "north plays 24/13.",
    }


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"variant": bg.TAVLA}, "no_cube"),
        ({"match_length": 1}, "one_point_match"),
        ({"match_length": 5, "score": (4, 0), "is_crawford": True}, "crawford_game"),
        ({"is_opening": True}, "before_first_play"),
        ({"cube": bg.Cube(2, BLACK)}, "opponents_cube"),
        ({"turn": BLACK}, "not_your_turn"),
    ],
)
def test_each_reason_not_to_double_has_its_own_code(fields, code):
    game = game_at({6: 2}, {6: 2}, **fields)
    with refused(game, "cannot double") as caught:
        game.apply({"action": "double"}, by=WHITE)
    assert caught.value.code == code


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)
NAMES = ["play", "resign", "adjudicate", "set_position", "forfeit", "roll_off", "__init__"]


@given(
    VALUES
    | st.fixed_dictionaries(
        {"action": st.sampled_from(NAMES) | VALUES},
        optional=dict.fromkeys(("play", "win", "by", "points"), VALUES),
    )
)
def test_a_malformed_request_is_refused_and_changes_nothing(request_):
    game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=WHITE)
    game.roll()
    if request_ != {"action": "resign"}:
        with refused(game, None, bg.BackgammonError) as caught:
            game.apply(request_, by=WHITE)
        assert caught.value.message("tr") != caught.value.message("en")


def test_a_spectator_cannot_act_for_the_player_on_turn():
    game = take_turns(bg.Game())
    before = snapshot(game)
    with pytest.raises(bg.IllegalActionError) as caught:
        game.apply({"action": "roll"}, by=None)
    assert (caught.value.code, snapshot(game)) == ("spectator", before)


def test_tavla_with_a_house_rule_keeps_tavlas_words():
    variant = bg.Variant(cube=False, crawford=False, backgammons=False, winner_starts=False)
    game = bg.Game(variant=variant, dice=bg.ScriptedDice([6, 5]), first=WHITE)
    game.roll()
    assert [offer["text"] for offer in game.view(WHITE)["resignations"]] == [
        "a single game",
        "a mars",
    ]
    game.resign(bg.Win.GAMMON)
    game.accept()
    view = game.view(None)
    assert [event["text"] for event in view["events"][:2]] == [
        "White rolls 6-5 (şeş beş).",
        "White offers to resign a mars.",
    ]
    assert view["status"] == "Black wins 2 points: a mars by resignation."
