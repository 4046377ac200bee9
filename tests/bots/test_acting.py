import pytest

import backgammon as bg
from backgammon import bots
from game_setups import BLACK, MONEY, WHITE, game_at, refused


class Doubler(bots.RandomBot):
    def doubles(self, state):
        return True

    def takes(self, state):
        return state.cube.value < 2


def test_act_alone_plays_a_game_from_the_roll_off_to_its_end():
    game, bot = bg.Game(dice=bg.RandomDice(1)), Doubler()
    actions = []
    while not game.is_over:
        actions.append(bot.act(game).value)
    assert actions == ["roll", "play", "double", "take", "roll", "play", "double", "drop"]
    with refused(game, "the game is over"):
        bot.act(game)


@pytest.mark.parametrize("answer", [None, "drop", bg.Action.DROP, 0.3, [False]], ids=repr)
@pytest.mark.parametrize("method", ["doubles", "takes", "accepts"])
def test_an_answer_that_is_not_yes_or_no_is_an_error_and_changes_nothing(method, answer):
    game, bot = game_at({6: 2}, {6: 2}), bots.RandomBot()
    if method != "doubles":
        game.double() if method == "takes" else game.resign()
    setattr(bot, method, lambda state: answer)
    before = game.state
    with pytest.raises(bots.BotError, match=rf"{method}\(\) returned .*True or False"):
        bot.act(game)
    assert game.state == before


def test_a_bot_never_turns_a_dead_cube():
    game = game_at({6: 2}, {6: 2}, [2, 1], match_length=5, score=(4, 2))
    assert (game.can_double, Doubler().act(game)) == (True, bg.Action.ROLL)


@pytest.mark.parametrize(
    ("loser", "win", "fields", "answer"),
    [
        ({13: 15}, 1, {}, "reject"),
        ({13: 15}, 1, {"turn": BLACK}, "reject"),
        ({13: 15}, 2, {}, "accept"),
        ({13: 14}, 1, {}, "accept"),
        ({6: 15}, 1, {}, "accept"),
        ({13: 15}, 1, {"variant": MONEY}, "accept"),
        ({13: 15}, 1, {"match_length": 5, "score": (0, 4)}, "accept"),
    ],
)
def test_by_default_a_bot_accepts_unless_a_gammon_that_counts_is_in_sight(
    loser, win, fields, answer
):
    game = game_at(*(loser, {1: 4})[:: -1 if "turn" in fields else 1], **fields)
    game.resign(win, by=WHITE)
    assert bots.RandomBot().act(game).value == answer
