import concurrent.futures as futures
import logging
import multiprocessing
import signal
import sys
import threading
import time

import pytest

import backgammon as bg
from backgammon import bots
from backgammon._base.work import MAX_SUBMITTED, interrupts, run_chunks
from sparring import (
    FailsOnSixes,
    Gambler,
    KillsItsWorker,
    Racer,
    arbitrary,
    give_up,
    wait_for,
    work_until_stopped,
)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """A real Dask cluster of two worker processes, on loopback."""
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module", params=["threads", "processes", "dask"])
def executor(request):
    if request.param == "dask":
        pool = request.getfixturevalue("client").get_executor()
    elif request.param == "threads":
        pool = futures.ThreadPoolExecutor(4)
    else:
        pool = futures.ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))
    with pool:
        yield pool


@pytest.mark.parametrize("options", [{"games": 150}, {"games": 10, "match_length": 3}], ids=str)
def test_the_same_seed_gives_the_same_result_on_any_executor(executor, options):
    players = Gambler(), bots.RandomBot()
    alone = bots.duel(*players, seed=5, **options)
    assert bots.duel(*players, seed=5, executor=executor, **options) == alone


def test_luck_records_and_games_side_by_side_are_the_same_on_any_executor(executor):
    players = bots.GreedyBot(arbitrary), bots.RandomBot()
    options = {"games": 10, "variant": bg.HYPERGAMMON, "luck": arbitrary, "record": True}
    alone, there = (bots.duel(*players, executor=where, **options) for where in (None, executor))
    assert there == alone
    assert [game.history for game in there.records] == [game.history for game in alone.records]


@pytest.mark.parametrize("executor", ["threads", "processes"], indirect=True)
def test_work_under_way_ends_soon_after_ctrl_c(executor, tmp_path):
    def chunks():
        yield tmp_path / "work"
        wait_for(tmp_path / "work.started")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(run_chunks(work_until_stopped, chunks(), executor=executor, total=2, unit=""))
    assert wait_for(tmp_path / "work.stopped")


def test_a_bots_fault_is_the_same_on_any_executor(executor):
    errors = []
    for where in None, executor:
        with pytest.raises(bots.BotError) as caught:
            bots.duel(Racer(), FailsOnSixes(), games=40, executor=where)
        errors.append(caught)
    alone, there = (caught.value for caught in errors)
    assert (str(there), there.state, there.seed) == (str(alone), alone.state, alone.seed)
    assert there.partial == alone.partial
    assert "in choose" in "".join(getattr(there, "__notes__", [])) or there.__cause__


def test_a_sequential_test_stops_at_the_same_pair_on_any_executor(executor):
    options = {"until": bots.SPRT(0, 0.5), "variant": bg.TAVLA}
    result = bots.duel(Racer(), Gambler(), executor=executor, **options)
    assert result.verdict is not None
    assert result == bots.duel(Racer(), Gambler(), **options)


def test_a_league_is_the_same_on_any_executor(executor, tmp_path):
    players = {"racer": Racer(), "gambler": Gambler(), "random": bots.RandomBot()}
    table = bots.league(players, games=12, store=tmp_path, executor=executor)
    assert table == bots.league(players, games=12)


def test_timed_bots_play_on_any_executor(executor):
    result = bots.duel(Racer(), Gambler(), games=2, move_seconds=60, executor=executor)
    assert result == bots.duel(Racer(), Gambler(), games=2)


def test_a_dead_worker_process_leaves_the_games_that_had_ended(tmp_path):
    whole = bots.duel(KillsItsWorker(None, tmp_path), Racer(), games=20)
    fatal = int(next(tmp_path.glob("*.log")).read_text().split()[10])
    with (
        futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        pytest.raises(bots.BotError, match="worker process died") as caught,
    ):
        bots.duel(KillsItsWorker(fatal, tmp_path), Racer(), games=20, executor=pool)
    assert caught.value.partial.points == whole.points[:10]


def test_an_error_that_cannot_travel_still_arrives_by_name(executor):
    with pytest.raises(Exception, match="no plan for 3-3"):
        list(run_chunks(give_up, [3], executor=executor, total=1, unit=""))


def test_a_bot_that_cannot_be_copied_is_refused():
    bot = Racer()
    bot.lock = threading.Lock()
    with futures.ThreadPoolExecutor(1) as pool, pytest.raises(bots.BotError, match="copies"):
        bots.duel(bot, Racer(), games=2, executor=pool)


def test_a_dask_client_is_pointed_to_its_executor(client):
    with pytest.raises(TypeError, match=r"get_executor\(\)"):
        bots.duel(Racer(), Racer(), executor=client)


def test_work_that_ends_early_on_dask_logs_no_error(client, caplog, monkeypatch):
    log = logging.getLogger("tornado.application")
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    for _ in range(3):
        done = run_chunks(abs, range(30), executor=client.get_executor(), total=30, unit="")
        assert next(done) == 0
        done.close()
    time.sleep(0.3)
    log.error("another error", exc_info=futures.InvalidStateError())
    assert {r.message for r in caplog.records if r.name == log.name} == {"another error"}


def test_work_that_the_executor_cancels_says_so():
    class Closed(futures.Executor):
        def submit(self, *arguments):
            (future := futures.Future()).cancel()
            return future

    with pytest.raises(futures.CancelledError, match="shut down"):
        list(squares(2, Closed()))


def test_a_pool_of_interpreters_is_refused_with_the_cause(monkeypatch):
    # It is new in Python 3.14, where it is a kind of thread pool.
    kind = getattr(
        futures, "InterpreterPoolExecutor", type("Pool", (futures.ThreadPoolExecutor,), {})
    )
    monkeypatch.setattr(futures, "InterpreterPoolExecutor", kind, raising=False)
    with kind(1) as pool, pytest.raises(TypeError, match="numpy cannot run"):
        bots.duel(Racer(), Racer(), executor=pool)


def test_no_game_is_lost_or_counted_twice_when_a_dask_worker_is_killed(client, tmp_path):
    def started(folder):
        return [int(seed) for log in folder.glob("*.log") for seed in log.read_text().split()]

    calm, stormy = tmp_path / "calm", tmp_path / "stormy"
    calm.mkdir()
    stormy.mkdir()
    expected = bots.duel(KillsItsWorker(None, calm), Racer(), games=200)
    seeds = started(calm)
    workers = set(client.run(lambda: multiprocessing.current_process().pid).values())

    bot = KillsItsWorker(seeds[103], stormy)
    result = bots.duel(bot, Racer(), games=200, executor=client.get_executor())

    assert int((stormy / "killed").read_text()) in workers
    assert len(started(stormy)) > len(seeds) == 200
    assert result == expected


class Inline(futures.Executor):
    """Runs each call at once, and loses the result of those whose number is listed."""

    def __init__(self, loses=()):
        self.submitted, self.loses = 0, loses

    def submit(self, function, *arguments):
        future = futures.Future()
        if self.submitted in self.loses:
            future.set_exception(ConnectionError("the result was lost"))
        else:
            future.set_result(function(*arguments))
        self.submitted += 1
        return future


def squares(count, executor):
    return run_chunks(lambda n: n * n, range(count), executor=executor, total=count, unit="")


def test_work_is_submitted_only_a_bounded_way_ahead_of_its_results():
    executor = Inline()
    for number, square in enumerate(squares(5 * MAX_SUBMITTED, executor)):
        assert square == number**2
        assert executor.submitted <= number + MAX_SUBMITTED
    assert executor.submitted == 5 * MAX_SUBMITTED


def test_a_lost_result_is_worked_out_again_but_only_once():
    assert list(squares(4, Inline(loses={1}))) == [0, 1, 4, 9]
    with pytest.raises(ConnectionError):
        list(squares(4, Inline(loses={1, 4})))


def test_an_error_cancels_the_work_not_yet_started():
    started, go_on = [], threading.Event()

    def work(number):
        started.append(number)
        if number:
            go_on.wait(60)
        return 1 / number

    with futures.ThreadPoolExecutor(1) as pool:
        with pytest.raises(ZeroDivisionError):
            list(run_chunks(work, range(50), executor=pool, total=50, unit=""))
        go_on.set()
    assert started in ([0], [0, 1])


@pytest.mark.parametrize("in_order", [True, False])
def test_a_signal_inside_the_lock_of_a_future_is_an_ordinary_interrupt(in_order):
    class Idle(futures.Executor):
        def submit(self, *arguments):
            return futures.Future()

    def signal_once_unlocked(frame, event, function):
        name = function.__name__ if event == "c_return" else frame.f_code.co_name
        if name == "_release_save" and event.endswith("return"):
            sys.setprofile(None)
            signal.raise_signal(signal.SIGTERM)

    done = run_chunks(abs, [1], executor=Idle(), total=1, unit="", in_order=in_order)
    with interrupts():
        sys.setprofile(signal_once_unlocked)
        with pytest.raises(KeyboardInterrupt):
            next(done)
