"""Bots that hang, crash, raise or play illegally."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

import backgammon as bg
from backgammon import bots, coach, formats
from backgammon._engine.search import search
from backgammon.bots import _timed
from sparring import Faulty, Ponders, Racer, ends, wait_for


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
        ("hangs", "did not answer in 1 s"),
        ("crashes", "crashed its process"),
        ("raises", "NoPlanError"),
        ("cheats", "played illegally"),
    ],
)
def test_a_timed_bot_forfeits_and_the_rest_go_on_and_no_process_is_left(tmp_path, fault, reason):
    options = {"games": 4, "names": ("bad", "good"), "record": True}
    bad = Faulty(fault, seed_of_game(2), tmp_path)
    result = bots.duel(bad, bots.RandomBot(), move_seconds=1, **options)
    points = bots.duel(Racer(), bots.RandomBot(), **options).points
    assert result.points == (points[0], -3, *points[2:])
    assert [(forfeit.name, forfeit.number) for forfeit in result.forfeits] == [("bad", 2)]
    assert reason in result.forfeits[0].reason
    assert "bad forfeited 1" in str(result)
    assert os.name != "posix" or all(map(ends, map(int, (tmp_path / "pids").read_text().split())))
    result.save(tmp_path / "duel.mat")
    session = formats.load(tmp_path / "duel.mat")
    assert session.score[0] - session.score[1] == sum(result.points)


def test_loading_and_warming_up_are_no_forfeit_but_slow_play_is():
    slow_starter = Ponders(reset=0.4, choose=0.4, doubles=0.4)
    assert not bots.duel(slow_starter, coach.Coach(0), games=2, move_seconds=0.2).forfeits
    result = bots.duel(Ponders(every=0.2), Racer(), games=2, move_seconds=0.1)
    assert [forfeit.name for forfeit in result.forfeits] == ["Ponders()"] * 2


def test_a_bot_may_build_its_bear_off_tables_but_its_spare_time_runs_out(monkeypatch):
    monkeypatch.setattr(_timed, "_WARM_UP_SECONDS", 0.5)
    process = _timed.BotProcess(Ponders(every=0.25), 0.05)
    race = bg.GameState(bg.Position.from_points({6: 2, 5: 1}, {6: 2}, checkers=15), dice=(2, 1))
    seat = _timed.TimedSeat(process, "here", 0)
    with contextlib.closing(process):
        seat.set_up()
        seat.ask(race)
        with pytest.raises(bots.BotError, match="did not answer"):
            [seat.ask(race) for _ in range(2)]


@pytest.mark.parametrize(
    ("reset", "cause"), [(len, "raised TypeError"), (lambda _: os._exit(1), "crashed")]
)
def test_a_bot_that_cannot_get_ready_is_an_error_and_no_forfeit(reset, cause):
    bot = Racer()
    bot.reset = reset
    with pytest.raises(bots.BotError, match=f"in game 1, {cause}") as caught:
        bots.duel(bot, Racer(), games=2, move_seconds=5)
    assert caught.value.code == "cannot_play"


@pytest.mark.parametrize(
    ("bot", "starts"),
    [
        (coach.Coach(0), None),
        (bots.GreedyBot(coach.evaluate), None),
        (coach.Coach(0), [bg.GameState(bg.HYPERGAMMON.start)]),
    ],
)
def test_a_game_that_a_network_does_not_know_is_an_error_and_no_forfeit(bot, starts):
    variant = None if starts else bg.HYPERGAMMON
    with pytest.raises(bots.BotError, match="15 checkers") as caught:
        bots.duel(bot, Racer(), games=2, variant=variant, starts=starts, move_seconds=5)
    assert caught.value.code == "cannot_play"


def test_a_library_that_is_missing_is_an_error_and_no_forfeit():
    bot = Racer()
    bot.choose = lambda state: __import__("no_such_library")
    with pytest.raises(bots.BotError, match="no_such_library"):
        bots.duel(bot, Racer(), games=2, move_seconds=5)


@pytest.mark.parametrize("variant", [bg.BACKGAMMON, bg.TAVLA, bg.Variant(jacoby=True)], ids=repr)
def test_the_coach_builds_its_tables_before_the_game(monkeypatch, variant):
    search._solve_all.cache_clear()
    (bot := coach.Coach(0)).check_rules(variant)
    monkeypatch.setattr(search, "ShortBearoffs", None)
    ending = bg.Position.from_points({6: 2, 3: 2}, {5: 2, 2: 2}, checkers=15)
    for cube in [bg.Cube(), bg.Cube(2, bg.Player.BLACK)][: 1 + variant.cube]:
        assert bot.rank(bg.GameState(ending, dice=(2, 1), cube=cube, variant=variant))


def test_a_bot_may_grow_by_hundreds_of_megabytes():
    class Hoards(Racer):
        def choose(self, state):
            self.turns = getattr(self, "turns", 0) + 1
            if self.turns == 2:
                self.table = b"x" * 400_000_000
                time.sleep(1.1)
            return super().choose(state)

    assert not bots.duel(Hoards(), Racer(), games=2, move_seconds=60).forfeits


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_suspended_run_forfeits_nothing():
    code = """
import os, signal, time
from backgammon import bots

class Suspends(bots.RandomBot):
    turns = 0
    def choose(self, state):
        self.turns += 1
        if self.turns == 3:
            os.kill(os.getppid(), signal.SIGSTOP)
            time.sleep(1.2)
            os.kill(os.getppid(), signal.SIGCONT)
            time.sleep(0.05)
        return super().choose(state)

print(bots.duel(Suspends(), bots.RandomBot(), games=2, move_seconds=1).forfeits)
"""
    path = {"PYTHONPATH": str(Path(bg.__file__).parents[1])}
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | path).strip()
        == b"()"
    )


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


@pytest.mark.parametrize("failing", [1, 10, 11])
def test_an_error_keeps_the_games_before_it(failing):
    class Fails(Racer):
        def reset(self, seed):
            self.is_due = seed == fatal

        def choose(self, state):
            return None if self.is_due else super().choose(state)

    fatal, opponent = seed_of_game(failing), Racer()
    with pytest.raises(bots.BotError, match=f"in game {failing},") as caught:
        bots.duel(Fails(), opponent, games=20)
    partial = caught.value.partial
    if failing == 1:
        assert partial is None
    else:
        assert partial.points == bots.duel(Racer(), Racer(), games=20).points[: failing - 1]
        assert partial.points_per_game == pytest.approx(sum(partial.points) / (failing - 1))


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


def test_with_a_time_limit_an_error_in_close_stops_no_league():
    class Clings(bots.RandomBot):
        def close(self):
            raise OSError("disk full")

    players = {"a": Clings(), "b": bots.RandomBot(), "c": bots.RandomBot()}
    with pytest.warns(UserWarning, match="disk full"):
        table = bots.league(players, games=2, move_seconds=60)
    assert (len(table.duels), table.forfeits) == (3, ())


def test_a_league_names_the_bot_whose_keeps_is_wrong():
    wrong = bots.RandomBot()
    wrong.keeps = []
    with pytest.raises(bg.BackgammonError, match="rocket"):
        bots.league({"rocket": wrong, "other": bots.RandomBot()})


@pytest.mark.parametrize("method", ["choose", "doubles", "takes"])
def test_a_method_that_always_hangs_gets_the_long_warm_up_only_once(monkeypatch, method):
    class Worker:
        is_usable = True

        def call(self, seconds, function, *arguments):
            if function is _timed._ask and arguments[0] is states[method]:
                granted.append(seconds.left)
                self.is_usable = False
                raise TimeoutError

    monkeypatch.setattr(_timed, "Worker", Worker)
    monkeypatch.setattr(_timed, "Countdown", lambda seconds: SimpleNamespace(left=seconds))
    states = {name: bg.GameState(bg.Position.start(), dice=(2, 1)) for name in ("other", method)}
    granted, process = [], _timed.BotProcess(Racer(), 1)
    for _ in range(3):
        process.call(None, _timed._sit_down)
        process.decide("accepts", states["other"])
        with pytest.raises(TimeoutError):
            process.decide(method, states[method])
    assert granted == [21, 4, 4]


class NoRepr(Racer):
    def __repr__(self):
        return self.missing


@pytest.mark.parametrize("options", [{}, {"store": "store"}])
def test_a_bot_whose_repr_raises_plays_under_the_name_of_its_class(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    assert bots.duel(NoRepr(), Racer(), games=2, **options).names[0] == "NoRepr()"


@pytest.mark.parametrize("method", ["reset", "choose", "close"])
def test_a_repr_that_raises_does_not_hide_the_fault_of_a_bot(method):
    bot = NoRepr()
    setattr(bot, method, lambda *_: 1 / 0)
    with pytest.raises(bots.BotError, match="ZeroDivisionError") as caught:
        bots.duel(bot, Racer(), games=2)
    assert caught.value.bot == "NoRepr()"


@pytest.mark.parametrize("options", [{"move_seconds": 60}, {}])
def test_a_repr_that_raises_does_not_hide_a_failed_copy(options):
    bot = NoRepr()
    bot.lock, bot.keeps = threading.Lock(), "game"
    with pytest.raises(bots.BotError, match=r"NoRepr\(\).*lock") as caught:
        bots.duel(bot, bot, games=2, **options)
    assert caught.value.code == "cannot_play"


def test_an_error_gives_the_line_in_the_file_of_the_bot():
    bot = Racer()
    bot.choose = lambda state: bg.Dice(7, 7)
    # As cloudpickle leaves a function that it sends to another process.
    bot.choose.__code__ = bot.choose.__code__.replace(co_filename="<dynamic-code>")
    with pytest.raises(bots.BotError) as caught:
        bots.duel(bot, Racer(), games=2)
    assert f"(test_faults.py, line {bot.choose.__code__.co_firstlineno})" in str(caught.value)


def test_a_bot_whose_repr_raises_can_be_copied_for_an_executor():
    with ThreadPoolExecutor(1) as executor:
        assert bots.duel(NoRepr(), Racer(), games=2, executor=executor).names[0] == "NoRepr()"
