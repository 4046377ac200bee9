"""Bots that hang, crash, raise or play illegally."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import bots, coach, formats
from sparring import Faulty, Gambler, Racer, ends, wait_for


def seed_of_game(number):
    class Notes(Racer):
        def reset(self, seed):
            seeds.append(seed)

    seeds = []
    bots.duel(Notes(), Racer(), games=number + number % 2)
    return seeds[number - 1]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("hangs", "did not answer in 2 seconds"),
        ("crashes", "crashed its process"),
        ("raises", "NoPlanError"),
        ("cheats", "played illegally"),
    ],
)
def test_a_timed_bot_forfeits_and_the_rest_go_on_and_no_process_is_left(tmp_path, fault, reason):
    options = {"games": 4, "names": ("bad", "good"), "record": True}
    bad = Faulty(fault, seed_of_game(2), tmp_path)
    result = bots.duel(bad, bots.RandomBot(), move_seconds=2, **options)
    points = bots.duel(Racer(), bots.RandomBot(), **options).points
    assert result.points == (points[0], -3, *points[2:])
    assert [(forfeit.name, forfeit.number) for forfeit in result.forfeits] == [("bad", 2)]
    assert reason in result.forfeits[0].reason
    assert "bad forfeited 1" in str(result)
    assert os.name != "posix" or all(map(ends, map(int, (tmp_path / "pids").read_text().split())))
    result.save(tmp_path / "duel.mat")
    session = formats.load(tmp_path / "duel.mat")
    assert session.score[0] - session.score[1] == sum(result.points)


def test_a_forfeit_loses_the_whole_match_whoever_it_is(tmp_path):
    class Local(Racer):
        def choose(self, state):
            return None

    result = bots.duel(Racer(), Local(), games=2, match_length=7, move_seconds=60)
    assert (result.match_win_rate, result.games) == (1, 2)
    assert {forfeit.name for forfeit in result.forfeits} == {"Local()"}


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_hanging_bot_ends_when_its_duel_is_killed(tmp_path):
    code = (
        "import sys; from backgammon import bots; from sparring import Faulty;"
        "bots.duel(Faulty('hangs', None, sys.argv[1]), bots.RandomBot(), move_seconds=600)"
    )
    folder = Path(__file__).parents[1]
    path = {"PYTHONPATH": f"{Path(bg.__file__).parents[1]}{os.pathsep}{folder}"}
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], env=os.environ | path) as duel:
        wait_for(tmp_path / "pids")
        duel.kill()
    assert all(map(ends, map(int, (tmp_path / "pids").read_text().split())))


def test_a_bot_that_cannot_be_sent_to_a_process_is_an_error_and_no_forfeit():
    bot = Racer()
    bot.lock = threading.Lock()
    with pytest.raises(bg.BackgammonError, match=r"process of its own.*lock"):
        bots.duel(bot, Racer(), games=2, move_seconds=1)


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), True, "5"])
def test_a_time_is_a_positive_number(seconds):
    with pytest.raises(bg.BackgammonError, match="move_seconds"):
        bots.duel(Racer(), Racer(), move_seconds=seconds)


@pytest.mark.parametrize("at_once", [1, 512])
@pytest.mark.parametrize("failing", [1, 10, 11])
def test_an_error_keeps_the_games_before_it(at_once, failing):
    class Fails(Racer):
        keeps = "seed"

        def reset(self, seed):
            self.is_due = seed == fatal

        def choose(self, state):
            return None if self.is_due else super().choose(state)

    fatal, opponent = seed_of_game(failing), Racer()
    opponent.games_at_once = at_once
    with pytest.raises(bots.BotError, match=f"in game {failing},") as caught:
        bots.duel(Fails(), opponent, games=20)
    partial = caught.value.partial
    if failing == 1:
        assert partial is None
    else:
        assert partial.points == bots.duel(Racer(), Racer(), games=20).points[: failing - 1]
        assert partial.points_per_game == pytest.approx(sum(partial.points) / (failing - 1))


@pytest.mark.parametrize("variant", [bg.BACKGAMMON, bg.TOURNAMENT, bg.TAVLA], ids=repr)
@pytest.mark.parametrize("length", [None, 3])
def test_a_duel_saves_as_one_file_with_the_bots_names(tmp_path, variant, length):
    options = {"games": 6, "match_length": length, "variant": variant, "names": ("new", "old")}
    result = bots.duel(Gambler(), Gambler(), record=True, **options)
    result.save(tmp_path / "duel.mat")
    matches = formats.load_all(tmp_path / "duel.mat", on_problem=pytest.fail)
    games = [game for match in matches for game in match.games]
    signs = [1 if game.players[game.result.winner] == "new" else -1 for game in games]
    assert len(matches) == (6 if length else 1)
    assert result.points == tuple(s * g.result.points for s, g in zip(signs, games, strict=True))
    assert {match.variant.cube for match in matches} == {variant.cube}
    with pytest.raises(bg.BackgammonError, match="record=True"):
        bots.duel(Racer(), Racer(), games=2).save(tmp_path / "duel.mat")


def test_a_saved_duel_keeps_its_automatic_doubles(tmp_path):
    variant = bg.Variant(automatic_doubles=2)
    result = bots.duel(Racer(), bots.RandomBot(), games=30, variant=variant, record=True)
    result.save(tmp_path / "duel.mat")
    cubes = [game.cube.value for game in formats.load(tmp_path / "duel.mat").games]
    assert cubes == [game.cube.value for game in result.records]
    assert max(cubes) > 1


def test_an_error_in_close_loses_no_game():
    class Clings(Racer):
        def close(self):
            raise OSError("disk full")

    with pytest.raises(bots.BotError, match=r"OSError in close\(\): disk full") as caught:
        bots.duel(Clings(), Racer(), games=4)
    assert caught.value.partial.points == bots.duel(Racer(), Racer(), games=4).points


def test_an_error_in_the_evaluator_of_luck_keeps_the_games_before_it():
    def luck(rows):
        if len(calls) == limit:
            raise MemoryError("the GPU is full")
        calls.append(rows)
        return coach.evaluate(rows)

    calls, limit = [], None
    before = bots.duel(Racer(), Racer(), games=2, luck=luck)
    calls, limit = [], len(calls)
    with pytest.raises(bots.BotError, match=r"luck=.*GPU is full") as caught:
        bots.duel(Racer(), Racer(), games=4, luck=luck)
    assert caught.value.partial == before
