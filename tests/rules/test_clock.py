"""Clocks and forfeits."""

import copy
import itertools
import json as plain_json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backgammon as bg
from backgammon import events
from backgammon.formats import json
from game_setups import BLACK, MONEY, WHITE, concede, refused, take_turns

CLOCK = bg.Clock(reserve=600, delay=12)


class Timer:
    now = 1_000_000.25

    def __call__(self):
        return self.now


class Table:
    """A match that a host either keeps in memory, or loads again after every step."""

    def __init__(self, reloads, length=5, first=WHITE, **options):
        """With a `first` player, White is to roll the game's second turn."""
        self.timer, self.reloads = Timer(), reloads
        self.match = bg.Match(length, clock=CLOCK, timer=self.timer, **options)
        game = self.match.new_game(first=first and BLACK)
        if first:
            take_turns(game)

    def do(self, *steps):
        """A number is seconds that pass, and a word is the action of whoever it is open to."""
        for step in steps:
            game = self.match.game
            if not isinstance(step, str):
                self.timer.now += step
                self.match.time_left(WHITE)
            elif step == "play":
                game.play(game.legal_plays()[0])
            elif step == "black resigns":
                game.resign(by=BLACK)
            elif step == "new_game":
                self.match.new_game(first=WHITE)
            elif step in ("pause", "resume"):
                getattr(self.match, step)()
            else:
                getattr(game, step)()
            if self.reloads:
                self.match = json.loads(json.dumps(self.match), timer=self.timer)
        return self.match.time_left(WHITE), self.match.time_left(BLACK)


@pytest.fixture(params=[False, True], ids=["in memory", "reloaded"])
def table(request):
    return lambda **options: Table(request.param, **options)


@pytest.mark.parametrize(
    ("steps", "left"),
    [
        pytest.param([5, "roll", 20, "play"], (587, 600), id="a turn of 25 s costs 13 s"),
        pytest.param(
            [1, "roll", "play", "roll", "play", 20], (592, 600), id="unused delay is lost"
        ),
        pytest.param(["roll", "play", 13, "double", 14, "take", 15], (598, 596), id="cube"),
        pytest.param(["roll", 10, "play", "undo", 10], (592, 600), id="undo gives no new delay"),
        pytest.param(["roll", 20, "play", 30, "undo"], (562, 600), id="the undoer pays the wait"),
        pytest.param([10, "resign", 5, "reject", 10], (592, 600), id="an offer gives no new delay"),
        pytest.param([20, "resign", 9999, "reject"], (592, 600), id="a slow answer costs nobody"),
        pytest.param([5, *["black resigns", 200, "reject"] * 4], (600, 600), id="nor do offers"),
        pytest.param([20, "pause", 9999, "resume", 1], (591, 600), id="a pause"),
        pytest.param([20, "resign", "pause", 50, "resume", 50, "reject"], (592, 600), id="both"),
        pytest.param(["roll", "play", "pause", 999, "resume", 13, "undo"], (599, 600), id="undo"),
        pytest.param([20, "pause", -3600, "resume", 1], (591, 600), id="a jump in a pause"),
        pytest.param([20, "resign", "accept", 9999], (592, 600), id="between games"),
        pytest.param([-3600, 20], (592, 600), id="a timer that jumps back stops no clock"),
        pytest.param([20, "roll", "play", -3600, 3620], (592, 592), id="and is put right"),
        pytest.param([20, "roll", "play", -50, "undo"], (592, 600), id="a jump before an undo"),
    ],
)
def test_only_time_beyond_the_delay_comes_off_the_reserve(table, steps, left):
    assert table().do(*steps) == left


def test_a_timer_that_jumps_back_gives_no_time_back():
    assert Table(reloads=False).do(30, -25, 1) == (581, 600)


@pytest.mark.parametrize("error", [-30, 0, 5], ids="corrected {:+} s".format)
@pytest.mark.parametrize(("jump", "turns"), [(3600, 70), (3600, 1), (400, 41)])
def test_a_timer_that_is_put_right_many_turns_later_charges_nobody(table, jump, turns, error):
    table = table()
    table.timer.now += 11 - jump  # Nobody read the timer just before it jumped.
    table.do("roll", "play")
    for _ in range(turns - 1):
        # From the opening position, the game cannot end.
        table.match.game.set_position(bg.Position.start())
        table.timer.now += 11
        table.match.game.roll()
        table.match.game.play(table.match.game.legal_plays()[0])
    assert table.do(0, jump + error) == (600, 600)
    assert sorted(table.do(20)) == [592, 600]


def test_a_jump_forward_that_is_put_right_before_the_loss_is_recorded_costs_nothing(table):
    table = table()
    assert table.do(20, 3600) == (0, 600)
    assert (table.do(-3600), table.match.check_time()) == ((592, 600), None)


@pytest.mark.parametrize("parts", [(1800, 1800), (3000, 600), (700, 2900), (1200, 1200, 1200)])
def test_a_timer_that_is_put_right_in_parts_charges_nobody(table, parts):
    table = table()
    table.do(-3600, "roll", "play")
    for part in parts:
        assert table.do(0, part, "roll", "play") == (600, 600)
    assert sorted(table.do(20)) == [592, 600]


# Each action comes after this many seconds, in which the clock of this player runs.
STORY = [
    (15, WHITE, "roll"),
    (5, WHITE, "pause"),
    (900, None, "resume"),
    (5, WHITE, "black resigns"),
    (120, None, "reject"),
    (5, WHITE, "play"),
    (20, BLACK, "roll"),
    (5, BLACK, "pause"),
    (4000, None, "resume"),
    (5, BLACK, "resign"),
    (20, None, "accept"),
    (4000, None, "new_game"),
    (900, None, "roll"),
    (20, WHITE, "play"),
    (20, BLACK, "roll"),
]


@pytest.mark.parametrize("is_polled", [False, True])
def test_a_jump_back_and_its_correction_charge_nobody_whenever_they_come(table, is_polled):
    # In a wait of over half the jump, too little of the jump shows unless the timer is read.
    jump = 3600 if is_polled and not table().reloads else 9000
    for jump_at, correction_at in itertools.combinations(range(len(STORY)), 2):
        at = table()
        left, turn, delay = [600, 600], None, 0
        for index, (seconds, payer, action) in enumerate(STORY):
            at.timer.now += jump * ((index == correction_at) - (index == jump_at))
            for _ in range(5):
                at.timer.now += seconds / 5
                if is_polled:
                    # A host that loads the match for each request does not store it after a poll.
                    seen = copy.copy(at.match) if at.reloads else at.match
                    assert seen.check_time() is None
            if payer is not None:
                delay, turn = delay if payer is turn else 12, payer
                left[payer] -= max(0, seconds - delay)
                delay = max(0, delay - seconds)
            found = at.do(action)
            assert all(0 <= found[each] - left[each] <= 60 for each in bg.Player), (jump_at, index)


def test_a_long_stop_is_not_taken_for_the_correction(table):
    assert table().do(-60, "pause", 900, "resume", 60, 20) == (592, 600)


def test_a_jump_forward_that_is_put_right_during_a_pause_costs_nothing(table):
    assert table().do(20, 3600, "pause", -3600, "resume", 1) == (591, 600)


def test_a_jump_back_before_the_first_roll_is_noticed_after_a_save():
    timer = Timer()
    match = bg.Match(5, clock=bg.Clock(600, 12), timer=timer)
    match.new_game(first=WHITE)
    match = json.loads(json.dumps(match), timer=timer)
    timer.now -= 3600
    match.game.roll()
    timer.now += 3600
    assert (match.check_time(), match.time_left(WHITE)) == (None, 600)


def test_a_jump_back_gives_an_absent_player_at_most_twice_its_length(table):
    for jump in (1, 3600):
        at = table()
        at.do(-jump, "roll", "play", 612 + 2 * jump)
        assert at.match.check_time() is BLACK


def test_a_jump_back_saves_nobody_whose_clock_is_read_often():
    table = Table(reloads=False)
    table.do(-3600, "roll", "play", *[5] * 123)
    assert table.match.check_time() is BLACK


def test_a_save_that_has_only_the_reading_before_the_jump_is_put_right_too():
    table = Table(reloads=False)
    table.do(-3600)
    save = plain_json.loads(json.dumps(table.match))
    del save["checksum"], save["match"]["clock"]["behind"]
    table.match = json.loads(plain_json.dumps(save), timer=table.timer)
    assert table.do(3620) == (592, 600)


def test_time_for_a_money_game_is_set_once_it_has_begun(table):
    table = table(length=None)
    table.match.forfeit(WHITE)
    with pytest.raises(bg.IllegalActionError) as caught:
        table.match.set_time(WHITE, 90)
    assert caught.value.code == "no_game"
    table.match.new_game()
    table.match.set_time(WHITE, 90)
    assert table.do(50, "roll") == (90, 600)


def test_no_clock_runs_before_the_first_roll(table):
    table = table(first=None)
    assert table.do(9999, "resign", 9999, "reject", 9999, "roll_off", 9999) == (600, 600)
    assert sorted(table.do("roll", 20)) == [592, 600]
    table.match.game.adjudicate(WHITE, 1)
    table.match.new_game()
    assert (sorted(table.do(9999)), table.match.check_time()) == ([592, 600], None)


def test_an_undo_that_would_lose_on_time_is_withheld(table):
    table = table()
    assert table.do("roll", 601, "play", 10) == (11, 600)
    assert bg.Action.UNDO in table.match.game.actions(WHITE)
    table.do(6)
    assert bg.Action.UNDO not in table.match.game.actions(WHITE)
    with refused(table.match, "would use up the reserve") as caught:
        table.match.game.undo()
    assert caught.value.code == "no_time_to_undo"


def test_a_paused_match_refuses_players_but_takes_rulings(table):
    table = table()
    table.do(20, "pause", "pause", 500)
    match = table.match
    assert (match.is_paused, match.game.actions(WHITE)) == (True, ())
    assert match.view(None)["clocks"]["running"] is None
    assert match.game.view(WHITE)["status"] == "The match is paused."
    with refused(match, "the match is paused"):
        match.game.roll()
    match.game.adjudicate(BLACK, 1)
    match.new_game()
    assert table.do(500, "resume", "roll", 13) == (592, 599)


def test_a_ruling_on_the_board_does_not_wipe_out_a_loss_on_time(table):
    table = table()
    table.do("roll", 700)
    game = table.match.game
    with pytest.raises(bg.IllegalActionError) as refusal:
        game.set_position(game.position.flip())
    assert game.view(BLACK)["status"] == "White has run out of time."
    assert (refusal.value.code, table.match.check_time()) == ("out_of_time", WHITE)


def test_a_director_gives_time_back_after_the_host_was_down(table):
    table = table()
    table.do("roll", 9999)
    table.match.set_time(WHITE, 900)
    assert (table.do(10), table.match.check_time()) == ((890, 600), None)
    table.do("play")
    table.match.set_time(WHITE, 50)
    table.match.set_time(BLACK, 70)
    assert table.do(5, "undo") == (45, 70)
    with refused(table.match, "negative", bg.BackgammonError):
        table.match.set_time(WHITE, -1)
    with pytest.raises(bg.IllegalActionError, match="no clocks"):
        bg.Match(5).pause()


@pytest.mark.parametrize(
    ("name", "left", "running"),
    [("opening", [600, 600], "white"), ("offer", [592, 600], "white")],
)
def test_version_2_clocks_that_ran_where_they_no_longer_do_go_on_fairly(name, left, running):
    path = Path(__file__).parents[1] / "formats" / "saves" / f"{name}_v2.json"
    match = json.load(path, timer=lambda: 9999)
    assert (match.check_time(), match.view(None)["clocks"]["running"]) == (None, None)
    match = json.loads(json.dumps(match), timer=lambda: 9999)
    match.game.reject() if name == "offer" else match.game.roll()
    clocks = match.view(None)["clocks"]
    assert (clocks["left"], clocks["running"]) == (left, running)


@settings(max_examples=60, deadline=None)
@given(
    st.sampled_from([None, 5]),
    st.lists(
        st.tuples(
            st.sampled_from([0, 0, 2, 13, 25]), st.sampled_from([WHITE, BLACK]), st.integers(0, 59)
        ),
        min_size=30,
        max_size=60,
    ),
)
def test_nobody_uses_up_the_others_time_or_wins_a_game_on_offer(length, steps):
    timer, rules = Timer(), bg.BACKGAMMON if length else replace(MONEY, raccoons=True)
    match = bg.Match(length, variant=rules, clock=bg.Clock(30, 12), timer=timer)
    game = match.new_game(bg.RandomDice(0))

    def left():
        return [match.time_left(player) for player in bg.Player]

    for seconds, player, choice in steps:
        before, offer = left(), game.state.resignation
        # Only a player who can move the game on, in a game that has begun, is ever charged.
        payer = None if offer or game.state.is_opening else game.to_act
        timer.now += seconds
        assert all(left()[each] == before[each] for each in bg.Player if each is not payer)
        if not game.is_over and (late := match.check_time()):
            assert late is payer
        if match.is_over:
            return
        if game.is_over:
            game = match.new_game(bg.RandomDice(choice))
        elif actions := game.actions(player):
            action, before = actions[choice % len(actions)].value, left()
            details = {"play": str(game.legal_plays()[0])} if action == "play" else {}
            game.apply({"action": action, **details}, by=player)
            assert left()[player.opponent] >= before[player.opponent]
            assert match.check_time() is None


def test_whoever_uses_up_the_reserve_loses_the_match(table):
    table = table(score=(3, 1))
    table.do("roll", 611.5)
    assert table.match.check_time() is None
    assert table.do(0.5) == (0, 600)
    match, game = table.match, table.match.game
    for request, player in [
        ({"action": "play", "play": "1"}, WHITE),
        ({"action": "resign"}, BLACK),
    ]:
        with refused(match, "White has run out of time") as caught:
            game.apply(request, by=player)
        assert (caught.value.code, game.actions(player)) == ("out_of_time", ())
    assert match.check_time() is WHITE
    table.do(100)
    match = table.match
    assert (match.check_time(), match.score, match.ending) == (WHITE, (3, 5), bg.Ending.TIME)
    assert match.game.history[-1] == events.TimedOut(WHITE)
    assert match.game.result == bg.Result(BLACK, 4, None, bg.Ending.TIME)
    assert match.view(None)["clocks"] == {
        "left": [0, 600],
        "running": None,
        "delay": 12,
        "is_paused": False,
    }


def test_a_match_keeps_its_reserves_from_game_to_game_and_money_refills_them(table):
    for length, left in [(5, 592), (None, 600)]:
        at = table(length=length)
        at.do(20)
        at.match.abandon_game()
        at.do(9999)
        at.match.new_game(first=BLACK).roll()
        assert at.do(13) == (left, 599)


def test_a_copy_has_clocks_of_its_own_on_the_same_timer():
    table = Table(reloads=False)
    twin = copy.copy(table.match)
    take_turns(twin.game)
    assert table.do(20) == (592, 600)
    assert (twin.time_left(WHITE), twin.time_left(BLACK)) == (600, 592)
    assert pickle.loads(pickle.dumps(table.match)).time_left(WHITE) == 592


@pytest.mark.parametrize(("offers", "cube"), [(1, 1), (2, 4), (3, 4)])
def test_of_unanswered_offers_only_a_beaver_raises_a_forfeit(offers, cube):
    match = bg.Match(None, variant=bg.Variant(beavers=True, raccoons=True))
    game = match.new_game(first=WHITE)
    game.roll(thrown=(3, 1))
    game.play("8/5 6/5")
    for offer in (game.double, game.beaver, game.raccoon)[:offers]:
        offer()
    match.forfeit(BLACK)
    assert match.score == (3 * cube, 0)


def test_a_broken_timer_changes_nothing():
    table = Table(reloads=False)
    table.timer.now = float("nan")
    with refused(table.match, "timer's reading", bg.BackgammonError):
        table.match.game.roll()


@pytest.mark.parametrize(
    "limits", [(-1, 12), (600, -1), (0, 0), (float("nan"), 1), (float("inf"), 1), (10**400, 1)]
)
def test_impossible_limits_are_refused(limits):
    with pytest.raises(bg.BackgammonError, match=r"reserve|delay"):
        bg.Clock(*limits)


def test_a_match_without_a_clock_never_runs_out():
    match = bg.Match(5)
    match.new_game()
    assert (match.clock, match.time_left(WHITE), match.check_time()) == (None, None, None)


def test_a_forfeit_between_games_leaves_the_last_result_alone():
    match = bg.Match(5)
    result = concede(match, WHITE, bg.Win.GAMMON).result
    match.forfeit(WHITE)
    for each in (match, json.loads(json.dumps(match))):
        assert (each.game.result, each.score, each.winner) == (result, (2, 5), BLACK)
        assert (each.ending, each.history[-1].player) == (bg.Ending.FORFEIT, WHITE)
        with refused(each, "the match is over"):
            each.forfeit(BLACK)


def test_a_forfeit_in_a_game_ends_it_and_reveals_its_seed():
    match = bg.Match(5, score=(1, 0))
    take_turns(match.new_game(dice=bg.FairDice())).double()
    match.forfeit(BLACK)
    loaded = json.loads(json.dumps(match))
    assert loaded.game.result == bg.Result(WHITE, 4, None, bg.Ending.FORFEIT)
    assert (loaded.game.history[-1], loaded.is_over) == (events.Forfeited(BLACK), True)
    assert loaded.game.verify()
    assert json.loads(json.dumps(match.game)).result == match.game.result


@pytest.mark.parametrize(
    ("variant", "checkers", "points"),
    [(bg.BACKGAMMON, 15, 3), (bg.TAVLA, 15, 2), (MONEY, 15, 1), (bg.BACKGAMMON, 14, 1)],
)
def test_a_forfeit_for_money_costs_the_most_that_the_game_could(variant, checkers, points):
    match = bg.Match(None, variant=variant)
    match.new_game(first=WHITE).set_position(bg.Position.from_points({6: checkers}, {6: 15}))
    match.forfeit(WHITE)
    assert match.score == (0, points)
    with refused(match, "no game is in progress"):
        match.forfeit(WHITE)


@pytest.mark.parametrize(
    ("key", "value"),
    [("left", [-1, 0]), ("left", [1]), ("began", float("nan")), ("began", "0"), ("player", None)],
)
def test_damaged_clocks_in_a_save_are_refused_with_the_place(key, value):
    save = plain_json.loads(json.dumps(Table(reloads=False).match))
    save["match"]["clock"]["turn"][key] = value
    with pytest.raises(bg.FormatError, match=rf"match\.clock\.turn\.{key}"):
        json.loads(plain_json.dumps(save))


def test_a_long_turn_of_a_reloaded_match_is_not_taken_for_the_correction_of_a_jump():
    timer = Timer()
    match = bg.Match(7, clock=CLOCK, timer=timer)
    match.new_game(first=WHITE).roll(thrown=(2, 1))
    for steps in [-120], [1] * 50, [120, 1]:
        for step in steps:
            timer.now += step
            match.check_time()
            match = json.loads(json.dumps(match), timer=timer)
        match.game.play(match.game.legal_plays()[0])
        match.game.roll(thrown=(2, 1))
    assert match.view(WHITE)["clocks"]["left"] == [600, 600 - (50 - 12)]
