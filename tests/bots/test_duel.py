import dataclasses
import math
import pickle
import sys
import sysconfig
import tracemalloc

import numpy as np
import pytest

import backgammon as bg
from backgammon import bots, coach
from backgammon.formats import gnubg
from sparring import SPRINT, FailsOnSixes, Gambler, NoPlanError, Racer


class Diary(bots.RandomBot):
    """Notes its seeds, and adds each state that it is shown to the latest game of a shared list."""

    keeps = "game"

    def __init__(self, games):
        super().__init__()
        self.games, self.seeds = games, []

    def reset(self, seed):
        super().reset(seed)
        self.seeds.append(seed)
        if not self.games or self.games[-1]:
            self.games.append([])

    def choose(self, state):
        self.games[-1].append((self, state))
        return super().choose(state)


def watch(**options):
    games = []
    first, second = Diary(games), Diary(games)
    return bots.duel(first, second, **options), games, first, second


def rolls(game, count=12):
    return [(state.turn, state.dice) for _, state in game[:count]]


@pytest.mark.parametrize("variant", [bg.BACKGAMMON, bg.TAVLA, bg.TOURNAMENT], ids=lambda v: v.name)
def test_each_set_of_dice_is_played_twice_with_the_seats_swapped(variant):
    _, games, first, _ = watch(games=6, variant=variant)
    assert len(games) == 6
    for one, other in zip(games[::2], games[1::2], strict=True):
        assert rolls(one) == rolls(other)
        assert {state.turn for bot, state in one if bot is first} == {bg.Player.WHITE}
        assert {state.turn for bot, state in other if bot is first} == {bg.Player.BLACK}
    assert rolls(games[0]) != rolls(games[2]) != rolls(games[4])
    assert all(state.variant == variant for game in games for _, state in game)


def test_both_matches_of_a_pair_share_the_dice_of_every_game():
    _, games, _, _ = watch(games=2, match_length=7, variant=bg.TOURNAMENT)
    second = [game[0][1].score for game in games].index((0, 0), 1)
    shared = list(zip(games[:second], games[second:], strict=False))
    assert len(shared) >= 3
    assert all(rolls(one) == rolls(other) for one, other in shared)
    assert rolls(games[0]) != rolls(games[1])


@pytest.mark.parametrize("variant", [bg.BACKGAMMON, bg.TAVLA], ids=lambda v: v.name)
def test_no_bot_gets_the_same_rolls_in_both_matches_of_a_pair(variant):
    def opening(game):
        turns = [(game.players[state.turn], state.dice) for state, _ in game.replay() if state.dice]
        return turns[0][0], [dice for _, dice in turns[:6]]

    options = {"games": 12, "match_length": 5, "variant": variant, "record": True}
    matches = bots.duel(bots.RandomBot(), bots.RandomBot(), **options).records
    found = set()
    for one, other in zip(matches[::2], matches[1::2], strict=True):
        for games in list(zip(one.games, other.games, strict=False))[1:]:
            (starter, dice), (other_starter, other_dice) = map(opening, games)
            found.add((starter == other_starter, dice == other_dice))
    assert found == {(True, False), (False, True)}


@pytest.mark.parametrize("match_length", [None, 3])
@pytest.mark.parametrize("name", ["backgammon", "tavla", "tournament", "nackgammon", "hypergammon"])
def test_a_bot_without_chance_draws_exactly_with_itself(name, match_length):
    variant = bg.Variant.from_name(name)
    result = bots.duel(Racer(), Racer(), games=20, variant=variant, match_length=match_length)
    assert (result.points_per_game, result.margin, result.win_rate) == (0, 0, 0.5)
    assert result.match_win_rate == (0.5 if match_length else None)


def test_the_seed_decides_the_result():
    def run(seed):
        return bots.duel(Gambler(), bots.RandomBot(), games=20, seed=seed)

    assert run(1) == run(np.int64(1))
    assert run(1).points != run(2).points != run(-2).points
    drawn = run(None)
    assert drawn == run(drawn.seed)
    assert drawn.seed.bit_length() > 64
    assert pickle.loads(pickle.dumps(drawn)) == drawn


def test_a_longer_duel_begins_with_the_shorter_one():
    short, long = (bots.duel(Racer(), Gambler(), games=n, variant=SPRINT) for n in (10, 400))
    assert long.points[:10] == short.points


def test_a_bots_seed_does_not_give_away_the_dice():
    _, games, first, second = watch(games=8, seed=7)
    seeds = first.seeds + second.seeds
    assert len(set(seeds)) == 16
    assert all(0 <= seed < 2**32 for seed in seeds)
    thrown = [[dice for _, dice in rolls(game, 8)] for game in games]
    for guess in {7, *range(8), *(seed + step for seed in seeds for step in (0, 1, -1) if seed)}:
        game, guessed = bg.Game(dice=bg.RandomDice(guess)), []
        for _ in range(8):
            game.roll()
            guessed.append(game.dice)
            game.play(game.legal_plays()[0])
        assert guessed not in thrown


def test_the_figures_follow_from_the_games():
    result = bots.duel(bots.RandomBot(), bots.RandomBot(), games=120)
    points = np.array(result.points)
    assert result.games == len(points) == 120
    assert result.points_per_game == pytest.approx(points.mean())
    assert result.win_rate == np.mean(points > 0)
    assert result.gammon_rate == np.mean(points >= 2) > 0
    assert result.backgammon_rate == np.mean(points == 3) > 0
    assert result.gammon_loss_rate == np.mean(points <= -2) > 0
    assert result.backgammon_loss_rate == np.mean(points == -3)
    pairs = points.reshape(60, 2).mean(axis=1)
    assert result.margin == pytest.approx(2.001 * pairs.std(ddof=1) / math.sqrt(60), rel=1e-4)
    assert (result.matches, result.match_win_rate, result.match_margin) == (0, None, None)
    assert f"{result.points_per_game:+.3f} +/- {result.margin:.3f}" in str(result)


def test_the_margin_covers_the_truth_about_95_times_in_100():
    """Equal bots have a truth of 0. The count is binomial: 380, give or take 4.4."""
    duels = [
        bots.duel(bots.RandomBot(), bots.RandomBot(), games=60, variant=SPRINT, seed=seed)
        for seed in range(400)
    ]
    assert 368 <= sum(abs(duel.points_per_game) <= duel.margin for duel in duels) <= 392


def test_a_duel_of_matches_counts_matches_and_their_games():
    result, games, first, _ = watch(games=6, match_length=3)
    assert (result.matches, result.games) == (6, len(games))
    score, won = [0, 0], []
    for points in result.points:
        score[points < 0] += abs(points)
        if max(score) >= 3:
            won.append(score[0] >= 3)
            score = [0, 0]
    assert (len(won), result.match_win_rate) == (6, sum(won) / 6)
    assert len(first.seeds) == len(games)
    assert "in 6 matches" in str(result)


class Doubler(Racer):
    def doubles(self, state):
        assert state.can_double
        return np.True_


class Dropper(Racer):
    def takes(self, state):
        assert state.phase is bg.Phase.DOUBLE
        return False


def test_the_cube_is_the_bots_to_turn():
    assert bots.duel(Doubler(), Dropper(), games=4).points == (1, 1, 1, 1)
    assert set(map(abs, bots.duel(Doubler(), Racer(), games=10).points)) <= {2, 4, 6}
    assert bots.duel(Doubler(), Dropper(), games=10, variant=bg.TAVLA).points_per_game == 0


def test_the_cube_stops_at_4096():
    assert set(map(abs, bots.duel(Doubler(), Doubler(), games=4).points)) <= {4096, 8192, 12288}


def test_a_bot_that_raises_is_named_with_the_state_that_makes_it_raise_again():
    with pytest.raises(
        bots.BotError, match=r"FailsOnSixes\(\), the second bot.*NoPlanError"
    ) as caught:
        bots.duel(Racer(), FailsOnSixes(), games=20)
    error = caught.value
    assert isinstance(error.__cause__, NoPlanError)
    assert error.bot == "FailsOnSixes()"
    assert gnubg.dumps(error.state) in str(error)
    with pytest.raises(NoPlanError):
        FailsOnSixes().choose(error.state)
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), vars(copy)) == (str(error), vars(error))


@pytest.mark.parametrize(
    ("method", "answer", "cause"),
    [
        ("choose", lambda state: "24/1", "played illegally"),
        ("choose", lambda state: None, "played illegally.*None"),
        ("choose", lambda state: 0, "played illegally"),
        ("choose", lambda state: bg.Position.start().legal_plays((6, 6))[0], "played illegally"),
        ("choose", lambda state: exit(), "SystemExit"),
        ("doubles", lambda state: None, r"doubles\(\).*None"),
        ("takes", lambda state: None, r"takes\(\).*None"),
        ("reset", lambda seed: 1 / 0, r"ZeroDivisionError in reset\(\)"),
    ],
)
def test_every_kind_of_fault_names_the_bot(method, answer, cause):
    faulty = Racer()
    setattr(faulty, method, answer)
    with pytest.raises(bots.BotError, match=rf"Racer\(\), the first bot, in game 1, .*{cause}"):
        bots.duel(faulty, Doubler(), games=2)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"games": 0}, bg.BackgammonError, "at least 2"),
        ({"games": 101}, bg.BackgammonError, "even"),
        ({"games": 10**30}, bg.BackgammonError, "at most 1,000,000,000"),
        ({"record": "games.mat"}, TypeError, "record"),
        ({"games": 1e3}, TypeError, "games"),
        ({"seed": "7"}, TypeError, "seed"),
        ({"match_length": 0}, bg.BackgammonError, "match"),
        ({"variant": "tavla"}, TypeError, "Variant"),
        ({"executor": 4}, TypeError, "Executor"),
        ({"bot": Racer}, TypeError, r"write Racer\(\)"),
        ({"opponent": print}, TypeError, "Bot"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(options, error, cause):
    with pytest.raises(error, match=cause):
        bots.duel(**{"bot": Racer(), "opponent": Racer(), **options})


def test_the_progress_bar_shows_when_asked_and_stays_out_of_logs(capsys):
    bots.duel(Racer(), Racer(), games=4)
    assert capsys.readouterr() == ("", "")
    bots.duel(Racer(), Racer(), games=4, progress=True)
    assert "/4" in capsys.readouterr().err


def test_memory_grows_only_by_the_results():
    def peak(games):
        tracemalloc.start()
        try:
            bots.duel(Racer(), Racer(), games=games, variant=SPRINT)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(500)
    # Free-threaded Python has larger objects, and needs 74 bytes a game. Python 3.15 needs 65.
    needs_more = sysconfig.get_config_var("Py_GIL_DISABLED") or sys.version_info >= (3, 15)
    most = 96 if needs_more else 64
    assert peak(4500) - peak(500) < 4000 * most


@pytest.mark.parametrize("match_length", [None, 3])
def test_the_records_hold_the_games_that_were_counted(match_length):
    options = {"games": 6, "match_length": match_length}
    result = bots.duel(Gambler(), Racer(), record=True, **options)
    games = [game for record in result.records for game in getattr(record, "games", [record])]
    signs = [1 if game.players[game.result.winner] == "first bot" else -1 for game in games]
    assert len(result.records) == 6
    assert result.points == tuple(s * g.result.points for s, g in zip(signs, games, strict=True))
    assert bots.duel(Gambler(), Racer(), **options).records == ()


def test_a_start_from_which_nobody_can_move_is_refused():
    closed = {25: 3, **dict.fromkeys(range(1, 7), 2)}
    start = bg.Position.from_points(closed, closed)
    with pytest.raises(bg.InvalidPositionError, match="never end"):
        bots.duel(Racer(), Racer(), variant=dataclasses.replace(bg.TAVLA, start=start))


def test_a_few_pairs_that_end_alike_do_not_look_certain():
    players = bots.PubevalBot(), bots.PubevalBot()
    assert [bots.duel(*players, games=games).margin for games in (18, 20)] == [math.inf, 0]


def test_refusals_name_the_argument_that_is_wrong():
    with pytest.raises(TypeError, match="names"):
        bots.duel(Racer(), Racer(), names="ab")
    with pytest.raises(bots.BotError, match="luck="):
        bots.duel(Racer(), Racer(), variant=bg.HYPERGAMMON, luck=coach.evaluate)


@pytest.mark.parametrize(("games", "luck"), [(2, None), (2, coach.evaluate), (6, coach.evaluate)])
def test_too_few_matches_have_no_margin(games, luck):
    players = {"a": bots.PubevalBot(), "b": bots.PubevalBot()}
    options = {"games": games, "match_length": 1, "luck": luck}
    result = bots.duel(*players.values(), **options)
    assert result.match_margin == result.margin == math.inf
    assert bots.league(players, **options).margins == {"a": math.inf, "b": math.inf}
    assert "too few matches" in str(result)
    assert "too few matches" in result._repr_html_()
