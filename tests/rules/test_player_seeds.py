"""The seeds that players add to fair dice."""

import hmac

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backgammon as bg
from backgammon import coach
from backgammon.formats import json
from game_setups import BLACK, WHITE, refused, take_turns

seeds = st.none() | st.text(":ab0ş😀\r\n ", min_size=1, max_size=4)


def seeded(white, black):
    game = bg.Game(dice=bg.FairDice("host"), first=WHITE)
    for player, seed in ((BLACK, black), (WHITE, white)):
        if seed is not None:
            game.apply({"action": "seed", "seed": seed}, by=player)
    return game


@settings(max_examples=20, deadline=None)
@given(seeds, seeds)
def test_the_dice_follow_the_recipe_through_a_save(white, black):
    game = json.loads(json.dumps(seeded(white, black)), dice=bg.FairDice("host"))
    take_turns(game, 3).adjudicate(WHITE, 1)
    tail = f":{(white or '').encode().hex()}:{(black or '').encode().hex()}" * bool(white or black)
    digests = (hmac.digest(b"host", f"die:{i}{tail}".encode(), "sha256") for i in range(6))
    assert game.dice_thrown == tuple(next(b for b in each if b < 252) % 6 + 1 for each in digests)
    assert game.view(None)["player_seeds"] == [white, black]
    assert json.loads(json.dumps(game)).verify()


@pytest.mark.parametrize("length", [1, 32, 63, 64, 65, 200])
def test_a_die_is_the_standard_hmac_for_a_seed_of_any_length(length):
    seed = bytes(range(256 - length, 256))
    digests = (hmac.digest(seed, b"die:%d" % index, "sha256") for index in range(1200))
    expected = [next(byte for byte in each if byte < 252) % 6 + 1 for each in digests]
    source = bg.FairDice(seed)
    assert [source.die() for _ in expected] == expected
    assert bg.verify_dice(source.commitment, seed, expected)


def test_seeds_that_read_alike_give_other_dice():
    pairs = [(None, None), ("a", None), (None, "a"), ("a:", "b"), ("a", ":b"), ("a:b", None)]
    games = [take_turns(seeded(*pair), 8) for pair in pairs]
    assert len({game.dice_thrown for game in games}) == len(pairs)
    games[1].adjudicate(WHITE, 1)
    assert "Fair dice" in coach.Coach(0).review(games[1]).to_text()
    assert not bg.verify_dice(games[1].commitment, "host", games[1].dice_thrown)


@pytest.mark.parametrize(
    ("game", "seed", "code"),
    [
        (bg.Game(), "a", "no_fair_dice"),
        (take_turns(seeded(None, None)), "a", "dice_thrown"),
        (seeded("a", None), "b", "already_seeded"),
        *((seeded(None, "a"), seed, "bad_seed") for seed in ("", "a" * 1001, "\ud800")),
        (seeded(None, None), 7, "bad_request"),
    ],
)
def test_a_refused_seed_has_a_code_and_changes_nothing(game, seed, code):
    with refused(game, "seed", bg.BackgammonError) as caught:
        game.apply({"action": "seed", "seed": seed}, by=WHITE)
    assert caught.value.code == code
    assert caught.value.message("tr") != caught.value.message("en")
    assert game.view(WHITE)["can_seed"] is code.startswith("bad")
