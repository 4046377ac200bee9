"""However a bot keeps its state, its games are those that it would play alone, one by one."""

import array
import concurrent.futures as futures
import contextlib
import ctypes
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backgammon as bg
import memories
from backgammon import bots, coach
from backgammon._base.processes import WorkerPool
from backgammon.bots._memory import own_copy
from memories import KINDS, SHARERS, InAHelper, InAnArray, LastPlay, OnCoach
from sparring import SHORT, Gambler, arbitrary

OTHERS = [
    bots.RandomBot,
    Gambler,
    lambda: bots.GreedyBot(arbitrary),
    lambda: coach.Coach(0, evaluator=arbitrary),
    lambda: coach.Coach.at_level("club", evaluator=arbitrary),
]


class Seeds(bots.RandomBot):
    def __init__(self):
        self.seeds = []

    def reset(self, seed):
        self.seeds.append(seed)
        super().reset(seed)


def assert_played_alone(makers, result):
    """Plays the duel's dice again with new bots, by `act`, one game after the other."""
    seeds = Seeds(), Seeds()
    bots.duel(*seeds, games=result.games, seed=result.seed, variant=SHORT)
    players = {"first bot": makers[0](), "second bot": makers[1]()}
    for number, played in enumerate(result.records):
        for bot, noted in zip(players.values(), seeds, strict=True):
            bot.reset(noted.seeds[number])
        game = bg.Game(variant=SHORT, dice=bg.ScriptedDice(played.dice_thrown))
        while not game.is_over:
            players[played.players[game.to_act]].act(game)
        assert game.history == played.history


@settings(max_examples=35)
@given(st.sampled_from(KINDS), st.sampled_from(OTHERS + KINDS), st.booleans(), st.integers(0, 99))
def test_in_a_duel_against_any_opponent(kind, other, is_first, seed):
    makers = (kind, other) if is_first else (other, kind)
    options = {"games": 6, "seed": seed, "variant": SHORT, "record": True}
    assert_played_alone(makers, bots.duel(makers[0](), makers[1](), **options))


@pytest.mark.parametrize("kind", KINDS + OTHERS)
def test_in_both_seats_at_once(kind):
    bot = kind()
    assert_played_alone((kind, kind), bots.duel(bot, bot, games=6, variant=SHORT, record=True))


def test_as_a_subclass_of_a_weak_level():
    result = bots.duel(OnCoach.weak(), OTHERS[2](), games=6, variant=SHORT, record=True)
    assert_played_alone((OnCoach.weak, OTHERS[2]), result)


@pytest.fixture(scope="module", params=[futures.ThreadPoolExecutor, WorkerPool])
def executor(request):
    with request.param(2) as pool:
        yield pool


@pytest.mark.parametrize("kind", KINDS[2:])
def test_on_an_executor(kind, executor):
    makers, options = (kind, OTHERS[2]), {"games": 20, "variant": SHORT, "record": True}
    assert_played_alone(makers, bots.duel(kind(), OTHERS[2](), executor=executor, **options))


@pytest.mark.parametrize("kind", [LastPlay, InAHelper])
def test_with_a_time_limit(kind):
    bot, options = kind(), {"games": 4, "variant": SHORT, "record": True, "move_seconds": 60}
    assert_played_alone((kind, kind), bots.duel(bot, bot, **options))


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
@pytest.mark.parametrize("kind", KINDS + OTHERS[:3])
def test_in_a_vector_environment(kind, mode):
    gymnasium = pytest.importorskip("gymnasium")
    pytest.importorskip("pettingzoo")
    name, options = "backgammon.env:Backgammon-v0", {"variant": replace(SHORT, cube=False)}
    tables = gymnasium.make_vec(name, 3, mode, opponent=kind(), **options)
    alone = gymnasium.make_vec(name, 1, "sync", opponent=kind(), **options)
    info, ended = tables.reset(seed=[2, 1, 3])[1], 0
    alone.reset(seed=1)
    for _ in range(80):
        actions = 155 - info["action_mask"][:, ::-1].argmax(axis=1)
        observations, _, done, _, info = tables.step(actions)
        assert np.array_equal(observations[1], alone.step(actions[1:2])[0][0])
        ended += done[1]
    assert ended > 1


def test_in_a_process_pool_or_refused():
    options = {"games": 6, "variant": SHORT, "record": True}
    with futures.ProcessPoolExecutor(1) as pool:
        for kind in memories.ThroughAliases, memories.Patched:
            assert_played_alone(
                (kind, Gambler), bots.duel(kind(), Gambler(), executor=pool, **options)
            )
        with refused("lambda"):
            bots.duel(memories.InALambda(), Gambler(), executor=pool, **options)


def test_a_copy_keeps_a_tensor_and_its_array_in_one_memory():
    torch = pytest.importorskip("torch")
    bot = InAnArray()
    bot.buffer, bot.tensor = np.zeros((3, 4), np.float32), torch.zeros(2)
    bot.view, bot.array = torch.from_numpy(bot.buffer)[1:, ::2], bot.tensor.numpy()
    twin = own_copy(bot)
    twin.buffer[2, 2] = twin.array[1] = 7
    assert (twin.view.tolist(), twin.tensor.tolist()) == ([[0, 0], [0, 7]], [0, 7])
    assert bot.view.sum() == bot.tensor.sum() == 0


@pytest.mark.parametrize(
    ("make", "view"),
    [
        (lambda: array.array("b", [0, 0]), lambda part: np.frombuffer(part, np.int8)[1:]),
        (lambda: bytearray(2), lambda part: np.asarray(memoryview(part)[::-1])),
        (ctypes.c_int8 * 2, lambda part: np.ctypeslib.as_array(part)[1:]),
        (lambda: np.zeros(2), lambda part: np.broadcast_to(part[1:], 5)),
        (lambda: np.zeros(2), lambda part: np.lib.stride_tricks.sliding_window_view(part, 1)[1]),
    ],
)
def test_a_copy_keeps_a_view_in_the_memory_that_it_shows(make, view):
    bot = InAnArray()
    bot.buffer = make()
    bot.view = view(bot.buffer)
    twin = own_copy(bot)
    twin.buffer[1] = 7
    assert (twin.view[0], bot.view[0]) == (7, 0)
    assert twin.view.flags.writeable == bot.view.flags.writeable


@pytest.mark.parametrize(
    ("kind", "view"),
    [
        (np.int8, np.ctypeslib.as_ctypes),
        (np.int8, lambda part: ctypes.c_int8.from_buffer(part, 1)),
        (np.int8, np.ma.masked_array),
        (object, lambda part: part[1:]),
    ],
)
def test_a_bot_is_refused_if_parts_of_its_copy_would_stop_sharing_memory(kind, view):
    bot = InAnArray()
    bot.buffer = np.zeros(2, kind)
    bot.view = view(bot.buffer)
    with refused("share memory"):
        bots.duel(bot, bot, games=2)


def test_a_copy_shares_the_functions_that_were_handed_to_the_bot():
    log, lock, bot = [], threading.Lock(), InAnArray()
    bot.note, bot.evaluator = log.append, lambda rows: lock
    twin = own_copy(bot)
    twin.note(1)
    assert (log, twin.evaluator(0)) == ([1], lock)


class Around(bots.Bot):
    def __init__(self, inner=None):
        self.inner = inner or InAnArray()

    def reset(self, seed):
        self.inner.reset(seed)

    def choose(self, state):
        return self.inner.choose(state)


@pytest.mark.parametrize("other", [Around, lambda inner: inner])
def test_as_a_part_of_its_opponent(other):
    inner, options = InAnArray(), {"games": 6, "variant": SHORT, "record": True}
    assert_played_alone((Around, Around), bots.duel(Around(inner), other(inner), **options))


@pytest.mark.parametrize("meanwhile", [lambda bot: bots.duel(bot, bot, games=2), bots.benchmark])
def test_in_an_episode_while_it_is_measured(meanwhile):
    pytest.importorskip("pettingzoo")
    gymnasium, bot = pytest.importorskip("gymnasium"), InAnArray()
    with gymnasium.make("backgammon.env:Backgammon-v0", opponent=bot) as table:
        info = table.reset(seed=0)[1]
        while not bot.notes[1]:
            info = table.step(info["action_mask"].argmax())[4]
        before = bot.notes.tolist()
        meanwhile(bot)
        assert bot.notes.tolist() == before


@contextlib.contextmanager
def refused(cause):
    with pytest.raises(bots.BotError, match=cause) as caught:
        yield
    assert caught.value.code == "cannot_play"


@pytest.mark.parametrize(("kind", "variable"), SHARERS.items())
def test_memory_that_no_copy_owns_is_refused_where_two_games_would_share_it(kind, variable):
    assert bots.duel(kind(), Gambler(), games=4, variant=SHORT).games == 4
    with refused(f"in {variable},"):
        bots.duel(kind(), kind(), games=2)
    pytest.importorskip("pettingzoo")
    gymnasium = pytest.importorskip("gymnasium")
    for mode in "vector_entry_point", "sync":
        name, options = "backgammon.env:Backgammon-v0", {"opponent": kind(), "variant": SHORT}
        tables = gymnasium.make_vec(name, 3, mode, **options)
        with contextlib.closing(tables), refused(f"in {variable},"):
            info = tables.reset(seed=0)[1]
            for _ in range(100):
                info = tables.step(info["action_mask"].argmax(axis=1))[4]


def test_threads_that_share_a_global_count_no_game():
    class Meets(memories.InAGlobal):
        def reset(self, seed):
            together.wait()

    together = threading.Barrier(2, timeout=30)
    with futures.ThreadPoolExecutor(2) as pool, refused("in LAST,"):
        bots.duel(Meets(), Gambler(), games=2, executor=pool)


def test_a_shared_object_that_is_no_bot_is_refused_too():
    one, other = InAnArray(), InAnArray()
    other.notes = one.notes
    with refused("in self.notes,"):
        bots.duel(one, other, games=2)


def test_a_cache_a_log_and_a_counter_may_be_shared():
    kind, options = memories.Instrumented, {"games": 6, "variant": SHORT, "record": True}
    result = bots.duel(kind(), kind(), **options)
    assert len(memories.LOG) == memories.CALLS == kind.plays > 6
    assert_played_alone((InAnArray, InAnArray), result)
