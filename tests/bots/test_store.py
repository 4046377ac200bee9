import array
import collections
import concurrent.futures as futures
import contextlib
import ctypes
import dataclasses
import datetime
import enum
import fractions
import functools
import hashlib
import importlib
import io
import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
import types
import zipfile
from pathlib import Path

import numpy as np
import pytest

import backgammon as bg
from backgammon import bots, coach
from backgammon._base.processes import WorkerPool
from backgammon.bots import _identity, _texts
from backgammon.bots._settings import Settings
from memories import KINDS, Instrumented, ThroughAliases
from sparring import SHORT, SPRINT, Gambler, KillsItsWorker, Racer, arbitrary


def players():
    return {"racer": Racer(), "random": bots.RandomBot(), "gambler": Gambler()}


def started(folder):
    """The seeds of the games that were begun. The store's own questions have the seed 0."""
    seeds = (int(seed) for log in folder.glob("*.log") for seed in log.read_text().split())
    return [seed for seed in seeds if seed]


@contextlib.contextmanager
def refused(cause):
    with pytest.raises(bg.BackgammonError, match=cause) as caught:
        yield
    assert caught.value.code == "store_mismatch"


@contextlib.contextmanager
def database(folder):
    with contextlib.closing(sqlite3.connect(folder / "league.sqlite")) as opened, opened:
        yield opened


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_league_that_was_killed_goes_on_and_no_game_is_lost_or_played_twice(tmp_path):
    calm, stormy = tmp_path / "calm", tmp_path / "stormy"
    calm.mkdir()
    stormy.mkdir()
    expected = bots.league({"racer": Racer(), "mortal": KillsItsWorker(None, calm)}, games=6)
    fatal = started(calm)[3]
    code = (
        "import sys; from backgammon import bots; from sparring import *;"
        f"players = dict(racer=Racer(), mortal=KillsItsWorker({fatal}, sys.argv[1]));"
        "bots.league(players, games=6, store=sys.argv[1])"
    )
    path = f"{Path(bg.__file__).parents[1]}{os.pathsep}{Path(__file__).parents[1]}"
    run = subprocess.run(
        [sys.executable, "-c", code, stormy], env=os.environ | {"PYTHONPATH": path}
    )
    assert run.returncode == -9
    again = {"racer": Racer(), "mortal": KillsItsWorker(fatal, stormy)}
    assert bots.league(again, games=6, store=stormy) == expected
    assert sorted(started(stormy)) == sorted([*started(calm), fatal])


def test_a_new_bot_plays_only_its_own_games(tmp_path):
    old = {**players(), "counted": KillsItsWorker(None, tmp_path)}
    options = {"games": 4, "store": tmp_path, "seed": None, "variant": SHORT, "luck": arbitrary}
    before = bots.league(old, **options)
    after = bots.league({**old, "a new one": Racer()}, **options)
    assert len(started(tmp_path)) == 4 * 4
    assert before.duels.items() < after.duels.items()
    assert (before.stored, after.stored) == (0, 24)
    assert "store" not in str(before)
    assert all("24 of the 40 games came from the store" in s for s in (str(after), after.to_html()))
    assert bots.league(old, **options) == before


@pytest.mark.parametrize("length", [None, 3])
def test_a_duel_plays_only_the_games_that_are_missing(tmp_path, length):
    def duel(games, **more):
        bot = KillsItsWorker(None, tmp_path)
        return bots.duel(bot, Racer(), games=games, match_length=length, variant=SHORT, **more)

    short, long, again = (duel(games, store=tmp_path) for games in (6, 12, 6))
    assert len(started(tmp_path)) == long.games
    assert (short.stored, long.stored, again.stored) == (0, short.games, short.games)
    assert f"from the store   {short.games} of the games" in str(long)
    assert (short, long) == (again, duel(12))


def test_a_sequential_test_goes_on_from_the_store_and_stops_where_it_would_have(tmp_path):
    options = {"until": bots.SPRT(0, 0.1), "variant": SPRINT}
    expected = bots.duel(Racer(), bots.RandomBot(), **options)
    for games, stored in (20, 0), (None, 20), (None, expected.games):
        result = bots.duel(Racer(), bots.RandomBot(), games=games, store=tmp_path, **options)
        assert result.stored == stored
    assert result == expected


def test_duels_and_a_league_share_a_store_but_not_their_dice(tmp_path):
    named, options = {"a": Racer(), "b": Gambler()}, {"games": 8, "variant": SHORT}
    assert bots.league(named, store=tmp_path, **options) == bots.league(named, **options)
    for names in ("a", "b"), ("b", "a"):
        pair = [named[name] for name in names]
        result = bots.duel(*pair, names=names, store=tmp_path, **options)
        assert result == bots.duel(*pair, names=names, **options)


@pytest.mark.parametrize("length", [None, 3])
def test_records_come_from_the_store_or_are_played_again(tmp_path, length):
    options = {"store": tmp_path, "variant": SHORT, "match_length": length}
    bots.duel(Gambler(), Racer(), games=2, **options)
    first = bots.duel(Gambler(), Racer(), games=4, save=tmp_path / "first.mat", **options)
    again = bots.duel(Gambler(), Racer(), games=4, record=True, **options)
    again.save(tmp_path / "again.mat")
    assert (first.stored, again.stored) == (0, first.games)
    assert (tmp_path / "first.mat").read_text() == (tmp_path / "again.mat").read_text()


def test_games_that_end_out_of_order_are_stored_before_they_count(tmp_path):
    def evaluator(rows):
        calls.append(len(rows))
        if len(rows) > 100 and sum(size > 100 for size in calls) == 8:
            raise KeyboardInterrupt
        return arbitrary(rows)

    pair, options = (bots.GreedyBot(evaluator), bots.RandomBot()), {"games": 200, "variant": SHORT}
    calls = []
    with pytest.raises(KeyboardInterrupt) as caught:
        bots.duel(*pair, store=tmp_path, **options)
    partial = caught.value.partial
    whole = bots.duel(*pair, store=tmp_path, **options)
    assert whole == bots.duel(*pair, **options)
    assert 200 > whole.stored > (partial.games if partial else 0)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"variant": bg.TAVLA},
        {"match_length": 3},
        {"luck": coach.evaluate},
        {"move_seconds": 5},
        {"bots": {"new": Racer(), "racer": Gambler()}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_other_settings_are_refused_unless_the_store_has_no_games(tmp_path, change):
    options = {"bots": {"racer": Racer(), "old": Racer()}, "games": 2, "store": tmp_path}
    bots.league(**options)
    before = (tmp_path / "league.sqlite").read_bytes()
    with refused(f"in which (the )?{next(iter(change))[:3]}"):
        bots.league(**options | change)
    assert (tmp_path / "league.sqlite").read_bytes() == before
    if "move_seconds" not in change:
        with database(tmp_path) as opened:
            opened.execute("DELETE FROM games")
        assert bots.league(**options | change).stored == 0


def test_other_starts_are_refused(tmp_path):
    def duel(*rolls):
        starts = [bg.GameState(SHORT.start, dice=roll, variant=SHORT) for roll in rolls]
        return bots.duel(Racer(), Gambler(), starts=starts, store=tmp_path)

    assert (duel((3, 1), (4, 2)).stored, duel((3, 1), (4, 2)).stored) == (0, 4)
    with refused("starts"):
        duel((3, 1), (5, 2))


@pytest.mark.parametrize("make", [bots.GreedyBot, lambda net: coach.Coach(0, evaluator=net)])
def test_other_weights_under_an_old_name_are_refused(tmp_path, make):
    def league(bias):
        network = coach.Network.from_layers([(np.zeros((196, 5)), np.full(5, bias))])
        return bots.league({"net": make(network), "racer": Racer()}, games=2, store=tmp_path)

    assert league(0) == league(0)
    with refused("the bot 'net'"):
        league(1)


MINE = """
import os
from backgammon import bots
RARE = 999
def place(state):
    return int(os.environ.get("PLACE", 0)) if state.position.pips[0] != RARE else -1
class Mine(bots.Bot):
    def __init__(self, patience=900):
        self.patience = patience
    def choose(self, state):
        return state.legal_plays()[place(state)]
    def takes(self, state):
        return "DROPS" not in os.environ and state.cube.value < self.patience
"""


@pytest.mark.parametrize(
    ("edit", "arguments", "variable", "cause"),
    [
        (("RARE = 999", "RARE = 998"), (), {}, "RARE has"),
        (("else -1", "else 0"), (), {}, "the code of place"),
        (("", ""), (901,), {}, "self.patience"),
        (("", ""), (), {"PLACE": "-1"}, "other answers"),
        (("", ""), (), {"DROPS": "1"}, "other answers"),
        (("(bots.Bot):", '(bots.Bot):  # mine\n    """Mine."""'), (), {}, None),
        (("RARE = 999", "RARE = 999\nGAMES = 4\nclass Another: pass"), (), {}, None),
    ],
)
def test_a_bot_that_has_changed_gets_no_old_games(
    tmp_path, monkeypatch, edit, arguments, variable, cause
):
    def duel(text, *arguments):
        (tmp_path / "edited.py").write_text(text)
        try:
            bot = importlib.import_module("edited").Mine(*arguments)
            return bots.duel(bot, Racer(), games=2, variant=SHORT, store=tmp_path)
        finally:
            del sys.modules["edited"]

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    duel(MINE)
    for name, value in variable.items():
        monkeypatch.setenv(name, value)
    with refused(cause) if cause else contextlib.nullcontext():
        assert duel(MINE.replace(*edit) + "\n", *arguments).stored == 2


LATE = """
from backgammon import bots
class Mine(bots.Bot):
    def choose(self, state):
        if state.match_length == 99:
            import not_there
            {}
        return state.legal_plays()[0]
"""


@pytest.mark.parametrize(
    "edit",
    [("RARE = 999", "RARE = 998"), ("else -1", "else 0"), ("RARE = 999", "RARE = 999; RARE += 1")],
)
@pytest.mark.parametrize(
    "line",
    [
        "from late.book import place as f; f(state)",
        "import late.book; late.book.place(state)",
        "from . import book; book.place(state)",
    ],
)
def test_a_module_that_is_imported_in_a_method_is_part_of_the_bot(
    tmp_path, monkeypatch, line, edit
):
    def duel(book):
        (tmp_path / "late" / "book.py").write_text(book)
        try:
            bot = importlib.import_module("late").Mine()
            return bots.duel(bot, Racer(), games=2, variant=SHORT, store=tmp_path)
        finally:
            del sys.modules["late"]
            assert "late.book" not in sys.modules

    (tmp_path / "late").mkdir()
    (tmp_path / "late" / "__init__.py").write_text(LATE.format(line))
    (tmp_path / "late" / "book.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert [duel(MINE).stored, duel(MINE + "# A remark.").stored] == [0, 2]
    with refused("has changed"):
        duel(MINE.replace(*edit))


def test_a_store_reads_modules_without_running_them(tmp_path, monkeypatch):
    def duel():
        bot = importlib.import_module("lazy").Mine()
        return bots.duel(bot, Racer(), games=2, variant=SHORT, store=tmp_path).stored

    (folder := tmp_path / "outer" / "plain").mkdir(parents=True)
    ran, script = tmp_path / "ran", "\nif __name__ == '__main__':\n    print({})\n"
    (tmp_path / "lazy.py").write_text(LATE.format("from outer.plain.book import place"))
    (tmp_path / "outer" / "__init__.py").write_text(f"open({str(ran)!r}, 'w').close()")
    (folder / "book.py").write_text("from .deep import place" + script.format(1))
    (folder / "deep.py").write_text(MINE)
    monkeypatch.syspath_prepend(tmp_path)
    try:
        assert (duel(), ran.exists()) == (0, False)
        importlib.import_module("outer.plain.book")
        (folder / "book.py").write_text("'Text.'\nfrom .deep import place" + script.format(2))
        assert duel() == 2
        (folder / "deep.py").write_text(MINE.replace("RARE = 999", "RARE = 998"))
        with refused("outer.plain.deep"):
            duel()
    finally:
        for name in "lazy", "outer", "outer.plain", "outer.plain.book", "outer.plain.deep":
            sys.modules.pop(name, None)


@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_store_sees_a_value_that_is_set_in_a_module_that_a_method_imports(
    tmp_path, monkeypatch, is_loaded
):
    class Tuned(bots.Bot):
        def choose(self, state):
            import tuning

            tuning.CALLS[0] = tuning.CALLS[0] + 1
            return state.legal_plays()[-(state.position.pips[0] == tuning.RARE)]

    def duel():
        return bots.duel(Tuned(), Racer(), games=2, variant=SHORT, store=tmp_path).stored

    (tmp_path / "tuning.py").write_text("RARE, CALLS = 999, [0]")
    monkeypatch.syspath_prepend(tmp_path)
    try:
        if is_loaded:
            importlib.import_module("tuning")
        assert [duel(), duel()] == [0, 2]
        sys.modules["tuning"].RARE = 998
        with refused("RARE"):
            duel()
    finally:
        sys.modules.pop("tuning", None)


@pytest.mark.parametrize("is_loaded", [False, True])
@pytest.mark.parametrize("file", ["{}.py", "{}/__init__.py"])
def test_a_library_is_known_by_the_record_of_its_installation(
    tmp_path, monkeypatch, file, is_loaded
):
    def duel():
        bot = importlib.import_module(f"bot_{name}").Mine()
        return bots.duel(bot, Racer(), games=2, variant=SHORT, store=tmp_path).stored

    # Which modules are the user's is remembered, so each case has its own names.
    name = f"case_{len(file)}_{is_loaded}"
    library, mine = (tmp_path / file.format(f"{kind}_{name}") for kind in ("library", "my"))
    record = tmp_path / "library-1.0.dist-info" / "RECORD"
    for path in library, mine, record:
        path.parent.mkdir(exist_ok=True)
        path.write_text(MINE)
    record.write_text(f"{library.relative_to(tmp_path).as_posix()},sha256=,1\n")
    (tmp_path / f"bot_{name}.py").write_text(LATE.format(f"import library_{name}, my_{name}"))
    monkeypatch.syspath_prepend(tmp_path)
    for kind in ("library", "my") * is_loaded:
        importlib.import_module(f"{kind}_{name}")
    assert duel() == 0
    library.write_text(changed := MINE.replace("RARE = 999", "RARE = 998"))
    assert duel() == 2
    mine.write_text(changed)
    with refused(f"my_{name}"):
        duel()


class Holder(bots.Bot):
    def __init__(self, held):
        self.held = held

    @functools.cached_property
    def is_odd(self):
        return self.held is None

    def choose(self, state):
        return state.legal_plays()[self.is_odd]


class Tensor:
    """Like a tensor of PyTorch that is being trained, it cannot be turned into an array."""

    __module__ = "numpy"  # The store does not look inside a library's objects.

    def __init__(self, number):
        self._numbers = [[0.5, number]]

    def __array__(self, *_, **__):
        raise RuntimeError("it requires grad")

    def tolist(self):
        return self._numbers


class Layer:
    __module__ = "numpy"

    def __init__(self, number):
        self._weight = Tensor(number)

    def state_dict(self):
        return {"weight": self._weight}


@dataclasses.dataclass(frozen=True)
class Key:
    number: int


def opening(number):
    return bg.Position.start().legal_plays((3, 1))[number]


def archive(number):
    np.savez(file := io.BytesIO(), weights=[number])
    return np.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize(
    "holding",
    [
        lambda number: np.tile([0.5, number], (54264, 1)),
        lambda number: [0] * 20_000 + [number],
        lambda number: collections.ChainMap({"a": {"b": [number]}}),
        lambda number: (ring := [number]).extend([ring] * 50) or ring,
        fractions.Fraction,
        archive,
        Tensor,
        Layer,
        lambda number: np.array([[number], None], dtype=object),
        lambda number: np.full((number, 2 // number), None),
        lambda number: np.ma.array([1, 2], mask=[number == 1, number == 2]),
        lambda number: np.ma.array([1, None], mask=[number == 1, number == 2]),
        lambda number: np.ma.array([1, 2], mask=[True, False], fill_value=number),
        lambda number: np.array([number]).view(type("Table", (np.ndarray,), {})),
        lambda number: enum.Enum("Style", {"CAREFUL": number}).CAREFUL,
        lambda number: functools.partialmethod(max, number),
        lambda number: range(number, 10**12),
        lambda number: slice(0, 9, number),
        lambda number: array.array("d", [number]),
        lambda number: bytearray(20_000) + bytes([number]),
        lambda number: memoryview(bytes([number])),
        lambda number: collections.UserList([number]),
        lambda number: {"a": number}.values(),
        lambda number: {(bg.Position.start(), bg.Dice(3, 1)): opening(number)},
        lambda number: {opening(number).after},
        lambda number: bg.GameState(opening(number).after),
        lambda number: bg.Cube(2**number, bg.Player.WHITE),
        lambda number: [None, bg.TAVLA, bg.BACKGAMMON][number],
        lambda number: {Key(number): 0},
        lambda number: np.zeros((number, 2 // number)),
        lambda number: (ctypes.c_int8 * 2)(number),
        lambda number: datetime.timedelta(number),
        lambda number: re.compile("a" * number),
        lambda number: [None, min, max][number],
        lambda number: [None, opening, archive][number],
    ],
    ids=lambda holding: type(holding(1)).__name__,
)
@pytest.mark.filterwarnings("ignore:.*could not be copied")
def test_a_store_compares_all_of_the_data_that_a_bot_reads(tmp_path, holding):
    def duel(number):
        return bots.duel(Holder(holding(number)), Racer(), games=2, variant=SHORT, store=tmp_path)

    assert [duel(1).stored, duel(1).stored] == [0, 2]
    with refused("self.held"):
        duel(2)


def test_a_masked_array_that_the_bot_fills_still_counts(tmp_path):
    class Filler(Holder):
        def choose(self, state):
            self.held.filled()
            return super().choose(state)

    def duel(*mask):
        bot = Filler(np.ma.array([1, 2], mask=mask))
        return bots.duel(bot, Racer(), games=2, variant=SHORT, store=tmp_path)

    assert [duel(True, False).stored, duel(True, False).stored] == [0, 2]
    with refused("self.held"):
        duel(False, True)


def test_a_bot_with_objects_of_libraries_is_the_same_in_a_new_process(tmp_path):
    code = """if True:
        import ctypes, logging, random, sys, threading, numpy as np, backgammon as bg
        from backgammon import bots, coach
        class Mine(bots.RandomBot):
            def takes(self, state):
                return bool(HELD)
        state = bg.GameState(bg.Position.start(), dice=(3, 1))
        HELD = [
            {state, *state.legal_plays(), "a", "b"}, coach.Coach(0).rank(state), bg.RandomDice(),
            random.Random(), np.random.default_rng(), np.random.RandomState(), threading.Thread(),
            logging.getLogger("mine"), ctypes.pythonapi, object(), sys.stderr, bg.FairDice(),
        ]
        print(bots.duel(Mine(), bots.RandomBot(), games=2, store=sys.argv[1]).stored)
    """
    command = [sys.executable, "-c", code, tmp_path]
    runs = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": n}) for n in "12")
    assert [*map(int, runs)] == [0, 2]


@pytest.mark.parametrize(
    "wrap", [np.vectorize, functools.singledispatch, functools.singledispatchmethod]
)
def test_a_store_compares_a_function_inside_a_wrapper(tmp_path, wrap):
    def duel(function):
        return bots.duel(Holder(wrap(function)), Racer(), games=2, variant=SHORT, store=tmp_path)

    assert [duel(lambda x: x + 1).stored, duel(lambda x: x + 1).stored] == [0, 2]
    with refused("the code of"):
        duel(lambda x: x + 2)


@pytest.mark.parametrize(
    "holding",
    [
        lambda function: type("Memo", (dict,), {"__missing__": function})(),
        lambda function: type("Key", (), {"__lt__": function})(),
        lambda function: type("Key", (), {"__eq__": function, "__hash__": None})(),
        lambda function: type("Layer", (), {"__matmul__": functools.cache(function)})(),
        lambda function: type("Encoder", (json.JSONEncoder,), {"default": function})(),
        collections.defaultdict,
        lambda function: np.array([[function]], dtype=object),
    ],
)
def test_a_store_compares_code_that_runs_without_being_named(tmp_path, holding):
    def duel(function):
        held = holding(function)
        return bots.duel(Holder(held), Racer(), games=2, variant=SHORT, store=tmp_path)

    assert [duel(lambda *x: 1).stored, duel(lambda *x: 1).stored] == [0, 2]
    with refused("the code of"):
        duel(lambda *x: 2)


CHANCE = random.Random()


class Unsteady(bots.Bot):
    """Strays from its play by a generator that no `reset` seeds and no copy repeats."""

    def __init__(self, share):
        self._share = share

    def choose(self, state):
        plays, index = state.legal_plays(), int(os.environ.get("PLACE", 0))
        return CHANCE.choice(plays) if CHANCE.random() < self._share else plays[index]


@pytest.mark.parametrize("share", [0.01, 0.1, 1])
def test_a_bot_that_does_not_repeat_itself_goes_on_unless_it_has_changed(
    tmp_path, monkeypatch, share
):
    CHANCE.seed(0)
    options = {"games": 2, "variant": SHORT, "store": tmp_path}
    stored = [bots.duel(Unsteady(share), Racer(), **options).stored for _ in range(6)]
    assert stored == [0, 2, 2, 2, 2, 2]
    if share < 1:
        monkeypatch.setenv("PLACE", "-1")
        with refused("other answers"):
            bots.duel(Unsteady(share), Racer(), **options)


class Configured(bots.Bot):
    def __init__(self, inner, config):
        self.inner, self.config = inner, config

    def choose(self, state):
        return self.inner.choose(state)

    def takes(self, state):
        return state.cube.value < self.config["cube"][-1]


@pytest.mark.parametrize(
    ("share", "cubes", "cause"),
    [(0.12, [4], "self.inner._share"), (0.1, [64], "self.config"), (0.1, [4, 8], "self.config")],
)
def test_a_setting_that_hardly_shows_in_the_answers_is_a_change(tmp_path, share, cubes, cause):
    options = {"games": 2, "variant": SHORT, "store": tmp_path}
    bots.duel(Configured(Unsteady(0.1), {"cube": [4]}), Racer(), **options)
    with refused(cause):
        bots.duel(Configured(Unsteady(share), {"cube": cubes}), Racer(), **options)


@dataclasses.dataclass
class Counts(Racer):
    plays: int = 0
    seen: list = dataclasses.field(default_factory=list)

    def choose(self, state):
        self.plays += 1
        self.seen.append(state.dice)
        return super().choose(state) if self.seen else None


@pytest.mark.parametrize("kind", [Counts, *KINDS[2:], Instrumented])
def test_what_play_changes_in_a_bot_is_no_change_of_the_bot(tmp_path, kind):
    bot, options = kind(), {"variant": SHORT, "store": tmp_path}
    bots.duel(bot, Racer(), games=2, **options)
    assert bots.duel(bot, Racer(), games=4, **options).stored == 2
    assert bots.duel(kind(), Racer(), games=4, **options).stored == 4


class Scribbler(Racer):
    """Writes to the first item of what it holds, and to the second only in real games."""

    def __init__(self, held):
        self.held = held

    def reset(self, seed):
        self.held[0] = self.held[0] + 1
        self.held[1] = self.held[1] + bool(seed)


@pytest.mark.parametrize(
    "holding",
    [
        list,
        np.array,
        collections.UserList,
        lambda items: dict(enumerate(items)),
        lambda items: {0: 0, 1: 0, "book": {bg.Position.start(): items[2]}},
    ],
)
def test_an_item_counts_although_play_changes_others_beside_it(tmp_path, holding):
    def stored(bot, games):
        return bots.duel(bot, Racer(), games=games, variant=SHORT, store=tmp_path).stored

    bot = Scribbler(holding([0, 0, 0]))
    assert [stored(bot, 2), stored(bot, 4), stored(Scribbler(holding([0, 0, 0])), 4)] == [0, 2, 4]
    with refused("self.held"):
        stored(Scribbler(holding([0, 0, 1])), 4)


def test_a_new_bot_may_hold_one_that_has_played(tmp_path):
    inner = Scribbler([0, 0])
    for stored in 0, 2:
        bot = Configured(inner, {"cube": [4]})
        bot.reset = inner.reset
        assert bots.duel(bot, Racer(), games=2, store=tmp_path).stored == stored


def test_what_a_buffer_held_before_its_first_use_does_not_count(tmp_path):
    class Buffered(Holder):
        def reset(self, seed):
            self.held[:20] = self.held.size

    for stored in 0, 2:
        bot = Buffered(np.full(100, stored))
        assert bots.duel(bot, Racer(), games=2, variant=SHORT, store=tmp_path).stored == stored


def test_a_bot_is_the_same_on_a_worker(tmp_path):
    class Local(ThroughAliases):
        def doubles(self, state):
            return state.phase.value in {"never", "nor this", "nor that"}

    bot, options = Local(), {"games": 2, "store": tmp_path}
    with WorkerPool(1) as pool:
        bots.duel(bot, Racer(), executor=pool, **options)
    assert bots.duel(bot, Racer(), **options).stored == 2


def test_the_stores_questions_never_change_and_leave_no_trace_in_the_bot():
    class Noting(Racer):
        def choose(self, state):
            self.was_asked = True
            return min(state.legal_plays(), key=lambda play: play.after.id)

    found = [
        _identity.observe(Settings.checked(variant, length, 0, None, None), bot := Noting())[
            "answers"
        ]
        for variant, length in ((bg.BACKGAMMON, None), (bg.TOURNAMENT, 5), (bg.TAVLA, None))
    ]
    assert [len(answers[0]) for answers in found] == [82, 82, 41]
    assert hashlib.sha256(repr(found).encode()).hexdigest()[:16] == "4b002e72756507c0"
    assert not vars(bot)


@pytest.mark.parametrize("seconds", [None, 5])
def test_a_program_that_cannot_start_is_an_error_and_nothing_is_stored(tmp_path, seconds):
    named = {"z": bots.UbgiBot([tmp_path / "engine"]), "a": Racer(), "b": Racer()}
    with pytest.raises(bots.BotError, match="could not be started"):
        bots.league(named, games=2, move_seconds=seconds, store=tmp_path)
    with database(tmp_path) as opened:
        assert opened.execute("SELECT * FROM sqlite_master").fetchall() == []


def test_two_runs_open_a_new_store_together_and_it_has_no_write_ahead_log(tmp_path):
    def league(folder):
        named = {"a": Racer(), "b": bots.RandomBot()}
        return bots.league(named, games=4, seed=None, variant=SPRINT, store=folder)

    with futures.ThreadPoolExecutor(2) as pool:
        for number in range(4):
            one, other = pool.map(league, [tmp_path / str(number)] * 2)
            assert one == other
    with database(tmp_path / "0") as opened:
        assert opened.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_a_store_that_another_run_has_locked_is_waited_for(tmp_path):
    other = sqlite3.connect(tmp_path / "league.sqlite", check_same_thread=False)
    other.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")
    threading.Timer(0.2, other.close).start()
    assert bots.duel(Racer(), Racer(), games=2, variant=SPRINT, store=tmp_path).games == 2


def test_a_run_stores_nothing_once_another_has_taken_its_empty_store(tmp_path):
    class Overtaken(Racer):
        def reset(self, seed):
            if seed:
                bots.duel(Racer(), Racer(), games=2, seed=1, variant=SPRINT, store=tmp_path)

    with refused("another run"):
        bots.duel(Overtaken(), Racer(), games=4, variant=SPRINT, store=tmp_path)
    with database(tmp_path) as opened:
        assert opened.execute("SELECT count(*) FROM duels").fetchone() == (2,)


def net_written_on(system, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(zipfile, "sys", types.SimpleNamespace(platform=system))
        weights = np.arange(980).reshape(196, 5) % 7 / 50 - 0.06
        return bots.GreedyBot(coach.Network.from_layers([(weights, np.zeros(5))]))


@pytest.fixture
def of_2_0(tmp_path, monkeypatch):
    """The bots and the options of the sample store, which is copied to `tmp_path`."""
    shutil.copy(Path(__file__).with_name("store_v1") / "league.sqlite", tmp_path)
    net = net_written_on("linux", monkeypatch)
    named = {"racer": Racer(), "random": bots.RandomBot(), "net": net}
    return named, {"seed": None, "luck": coach.evaluate, "variant": bg.Variant(jacoby=True)}


@pytest.fixture
def without_luck(tmp_path, of_2_0):
    with database(tmp_path) as opened:
        opened.execute("UPDATE settings SET value = 'None' WHERE name = 'luck'")
    return of_2_0[0], of_2_0[1] | {"luck": None}


def test_a_network_is_the_same_on_any_system(tmp_path, monkeypatch):
    nets = [net_written_on(system, monkeypatch) for system in ("win32", "linux")]
    assert nets[0]._evaluator._content != nets[1]._evaluator._content
    assert [bots.duel(net, Racer(), games=2, store=tmp_path).stored for net in nets] == [0, 2]


def test_a_store_of_2_0_opens_on_another_system(tmp_path, monkeypatch, of_2_0):
    named = of_2_0[0] | {"net": net_written_on("win32", monkeypatch)}
    assert bots.league(named, games=6, store=tmp_path, **of_2_0[1]).stored == 18


def test_games_of_2_0_are_read_but_never_mixed_with_those_of_a_changed_bot(tmp_path, without_luck):
    (named, options), changed = without_luck, {"racer": Edited()}
    for bots_now, games in (named | changed, 8), (named | changed | {"new": Racer()}, 6):
        with refused("'racer'"):
            bots.league(bots_now, games=games, store=tmp_path, **options)
    with database(tmp_path) as opened:
        assert ("format", "1") in opened.execute("SELECT * FROM settings").fetchall()
    assert bots.league(named | changed, games=6, store=tmp_path, **options).stored == 18
    with refused("'racer'"):
        bots.league(named | changed, games=8, store=tmp_path, **options)
    named["retrained"] = changed["racer"]
    del named["racer"]
    assert bots.league(named, games=6, store=tmp_path, **options).stored == 6


def test_a_duel_checks_the_games_of_2_0_between_its_bots(tmp_path, without_luck):
    named, options = without_luck[0], without_luck[1] | {"store": tmp_path}
    with refused("'racer'"):
        bots.duel(Edited(), named["random"], names=("racer", "random"), games=2, **options)
    bots.duel(named["racer"], named["random"], names=("racer", "random"), games=2, **options)
    assert bots.league(named, games=8, **options).stored == 18


@pytest.mark.parametrize(
    ("make", "has_changed"),
    [
        (lambda own: coach.Coach(0), True),
        (lambda own: bots.GreedyBot(coach.evaluate), True),
        (lambda own: Wraps(coach.Coach(0)), True),
        (lambda own: coach.Coach.at_level("club", evaluator=own), True),
        (lambda own: coach.Coach(0, evaluator=own), False),
    ],
)
def test_a_bot_that_3_0_has_changed_adds_no_games_under_its_old_name(
    tmp_path, without_luck, make, has_changed
):
    named, options = without_luck[0], without_luck[1] | {"store": tmp_path}
    bot = make(named["net"]._evaluator)
    with database(tmp_path) as opened:
        label = min(_texts.labels_of_format_1(bot))
        opened.execute("UPDATE bots SET value = ? WHERE name = 'racer'", [label])
    for run in (
        lambda: bots.league({"racer": bot, "new": Racer()}, games=2, **options),
        lambda: bots.duel(bot, Racer(), names=("racer", "new"), games=2, **options),
    ):
        with refused("'racer'") if has_changed else contextlib.nullcontext():
            run()
    assert bots.league(named | {"racer": bot}, games=6, **options).stored == 18
    bots.league({"renamed": bot, "random": named["random"]}, games=2, **options)


def test_the_rarest_results_of_2_0_are_played_again(tmp_path):
    named, options = {"a": Racer(), "b": bots.RandomBot()}, {"variant": SHORT, "store": tmp_path}
    bots.league(named, games=80, **options)
    with database(tmp_path) as opened:
        opened.execute("UPDATE games SET result = json_set(result, '$.record', NULL)")
    assert bots.league(named, games=82, **options).stored == 80
    with database(tmp_path) as opened:
        opened.execute("UPDATE games SET result = json_set(result, '$.wins[0]', 9) WHERE number=70")
    with refused("other results"):
        bots.league(named, games=84, **options)


class Edited(bots.RandomBot):
    def __repr__(self):
        return "Racer()"


def content(folder):
    with database(folder) as opened:
        return [*opened.iterdump()]


@pytest.mark.parametrize("has_gap", [False, True])
def test_looking_at_a_store_of_2_0_changes_nothing(tmp_path, without_luck, has_gap):
    named, options = without_luck[0], without_luck[1] | {"store": tmp_path}
    if has_gap:
        with database(tmp_path) as opened:
            change = "SET result = json_set(result, '$.fault', ?) WHERE number = 1"
            opened.execute(f"UPDATE games {change}", ["Racer(), in game 2, could not start: no"])
    before = content(tmp_path)
    with pytest.warns(UserWarning, match="left out") if has_gap else contextlib.nullcontext():
        stored = bots.league(named | {"racer": Edited()}, games=6, **options).stored
    assert content(tmp_path) == before
    assert bots.league(named, games=8, **options).stored == stored


@pytest.mark.parametrize("plays", [False, True])
def test_another_bot_of_the_same_name_does_not_take_the_games_of_2_0(tmp_path, without_luck, plays):
    class Opponent(Racer):
        def reset(self, seed):
            assert plays or not seed

    named, options = without_luck[0], without_luck[1] | {"store": tmp_path}
    with contextlib.nullcontext() if plays else pytest.raises(bots.BotError):
        bots.duel(Edited(), Opponent(), names=("racer", "other"), games=2, **options)
    assert bots.league(named, games=6, **options).stored == 18
    with refused("'racer'") if plays else contextlib.nullcontext():
        assert bots.league(named, games=8, **options).stored == 18


@pytest.mark.parametrize("seconds", [None, 60])
def test_finished_games_are_shown_without_the_program_that_played_them(tmp_path, seconds):
    (engine := tmp_path / "engine.py").write_text(
        "import runpy; runpy.run_module('backgammon', run_name='__main__')"
    )
    named = {"a": bots.UbgiBot([sys.executable, engine, "engine", "random"]), "b": Racer()}
    options = {"store": tmp_path, "move_seconds": seconds}
    table = bots.league(named, games=2, **options)
    engine.unlink()
    before = content(tmp_path)
    with futures.ThreadPoolExecutor(1) as pool:
        for executor in None, pool:
            assert bots.league(named, games=2, executor=executor, **options) == table
    with pytest.raises(bots.BotError) as caught:
        bots.league(named, games=4, **options)
    assert caught.value.code == "cannot_play"
    with refused("'a'"):
        bots.league(named | {"a": bots.UbgiBot([tmp_path / "another"])}, games=2, **options)
    assert content(tmp_path) == before


ENGINE = "import sys; from backgammon.cli import main; main(['engine', 'random'])\n"


class Wraps(bots.Bot):
    def __init__(self, inner):
        self.inner = inner

    def choose(self, state):
        return state.legal_plays()[0] if state.match_length != 99 else self.inner.choose(state)


def engine_with(*words, **options):
    return bots.UbgiBot([sys.executable, "engine.py", *words], **options)


class LoadsLate(Racer):
    def __init__(self, path=None):
        self.path = path

    def reset(self, seed):
        self.weights = (self.path or Path("5.bin")).read_text(), os.path.dirname(__file__)
        with open("games.log", "a") as log:
            log.write(f"{seed}\n")


@pytest.mark.parametrize(
    ("make", "file"),
    [
        (engine_with, "engine.py"),
        (lambda: engine_with("--weights=my 5.bin"), "my 5.bin"),
        (lambda: Wraps(engine_with("5.bin:0")), "5.bin"),
        (lambda: Wraps(engine_with("mine:Mine('5.bin')")), "5.bin"),
        (lambda: Wraps(engine_with("mine:Mine")), "mine.py"),
        (lambda: Wraps(engine_with("-m", "mine")), "mine.py"),
        (lambda: Wraps(engine_with("-c", "./run 5.bin")), "5.bin"),
        (lambda: Wraps(engine_with(options={"engine.weights": "5.bin"})), "5.bin"),
        (lambda: Wraps(bots.UbgiBot(["./run.exe"])), "run.exe"),
        (lambda: Wraps(bots.UbgiBot(["run.exe"])), "bin/run.exe"),
        (lambda: Wraps(bots.GnubgBot(program="run.exe")), "bin/run.exe"),
        (LoadsLate, "5.bin"),
        (lambda: LoadsLate(Path("6.bin")), "6.bin"),
    ],
)
def test_a_file_that_a_bot_names_is_part_of_it_unless_the_bot_writes_it(
    tmp_path, monkeypatch, make, file
):
    def stored():
        return bots.duel(make(), Racer(), games=2, store="kept").stored

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    Path("bin").mkdir()
    for name in "engine.py", "games.log", file:
        Path(name).write_text(ENGINE)
    Path(file).chmod(0o755)
    assert stored() == 0
    Path(file).write_text(ENGINE)
    assert stored() == 2
    Path(file).write_text(f"{ENGINE}RARE = 998")
    with refused("the file"):
        stored()


def test_a_decided_test_and_an_extended_league_of_2_0_need_no_bot_to_start(
    tmp_path, monkeypatch, without_luck
):
    def results():
        league = bots.league(without_luck[0], games=8, store=tmp_path, **without_luck[1])
        options = {"until": bots.SPRT(0, 0.1), "variant": SPRINT, "store": tmp_path / "duel"}
        return league, bots.duel(Racer(), bots.RandomBot(), **options)

    expected = results()
    monkeypatch.setattr(bots.RandomBot, "check_rules", None)
    assert results() == expected


def test_only_forfeits_of_2_0_in_which_no_game_was_played_are_dropped(tmp_path, without_luck):
    faults = "could not start: no", "raised OSError: x, in game 1, could not start: no"
    with database(tmp_path) as opened:
        for number, fault in enumerate(faults):
            text = f"Racer(), 'racer', in game {number + 1}, {fault}"
            change = "SET result = json_set(result, '$.fault', ?) WHERE number = ?"
            opened.execute(f"UPDATE games {change} AND first = 'racer'", [text, number])
    table = bots.league(without_luck[0], games=6, store=tmp_path, **without_luck[1])
    assert (table.stored, len(table.forfeits)) == (17, 1)


def test_the_played_games_of_2_0_are_shown_where_the_others_cannot_be_added(tmp_path, of_2_0):
    def league(games=6):
        return bots.league(of_2_0[0], games=games, store=tmp_path, **of_2_0[1])

    whole = league().duels["racer", "random"]
    with database(tmp_path) as opened:
        change = "SET result = json_set(result, '$.fault', ?) WHERE first = 'racer' AND number = 1"
        opened.execute(f"UPDATE games {change}", ["Racer(), in game 2, could not start: no"])
    for _ in range(2):
        with pytest.warns(UserWarning, match="left out"):
            table = league()
        played = table.duels["racer", "random"]
        assert (table.stored, table.forfeits) == (17, ())
        assert (played.points, played.pairs) == (
            whole.points[2:] + whole.points[:1],
            whole.pairs[1:],
        )
    with refused("other luck"):
        league(8)


def test_a_store_with_an_empty_name_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(bg.BackgammonError, match="empty"):
        bots.duel(Racer(), Racer(), games=2, store="")
    assert not [*tmp_path.iterdir()]


def test_a_store_of_release_2_0_opens_whole(tmp_path, of_2_0):
    named, options = of_2_0
    table = bots.league(named, games=6, store=tmp_path, **options)
    assert (table.stored, table.seed) == (18, 39098240269461040419845110004374093484)
    assert table.ratings == pytest.approx(
        {"racer": 0.806, "net": -0.159, "random": -0.648}, abs=5e-4
    )
    with refused("other luck"):
        bots.league(named, games=8, store=tmp_path, **options)
    assert bots.league(named, games=6, store=tmp_path, **options) == table


def test_matches_of_2_0_whose_dice_have_changed_are_only_read(tmp_path, without_luck):
    with database(tmp_path) as opened:
        changes = ("3", "match_length"), (repr(bg.BACKGAMMON), "variant")
        opened.executemany("UPDATE settings SET value = ? WHERE name = ?", changes)
    named, options = without_luck[0], {"seed": None, "match_length": 3, "store": tmp_path}
    with refused("other dice"):
        bots.league(named, games=8, **options)
    assert bots.league(named, games=6, **options).stored == 18


def test_a_store_of_release_2_0_is_extended(tmp_path, without_luck):
    named, options = without_luck
    longer = bots.league(named, games=8, store=tmp_path, **options)
    played = bots.league(named, games=8, **options | {"seed": longer.seed})
    assert longer.stored == 18
    assert [d.points for d in longer.duels.values()] == [d.points for d in played.duels.values()]
    assert (tmp_path / "league.sqlite").read_bytes()[18] == 1  # 2 would be a write-ahead log.


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE settings SET value = '3' WHERE name = 'format'",
        "UPDATE games SET result = '[1]'",
        "UPDATE behaviour SET value = '{}'",
    ],
)
def test_a_damaged_or_later_store_is_refused(tmp_path, damage):
    bots.league(players(), games=2, variant=SPRINT, store=tmp_path)
    with database(tmp_path) as opened:
        opened.execute(damage)
    with pytest.raises(bg.FormatError):
        bots.league(players(), games=2, variant=SPRINT, store=tmp_path)


def test_a_file_that_is_no_store_is_refused(tmp_path):
    (tmp_path / "league.sqlite").write_text("my notes " * 100)
    for store in tmp_path, tmp_path / "league.sqlite":
        with pytest.raises(bg.BackgammonError, match="store"):
            bots.league(players(), store=store)
    assert (tmp_path / "league.sqlite").read_text() == "my notes " * 100


def test_a_store_knows_the_evaluator_of_luck_by_its_chances(tmp_path):
    def duel(share):
        def luck(rows):
            return coach.evaluate(rows) * share

        return bots.duel(bots.PubevalBot(), bots.PubevalBot(), games=2, luck=luck, store=tmp_path)

    assert [duel(share).stored for share in (0.9, 0.9, 0.90001)] == [0, 2, 2]
    with pytest.raises(bg.BackgammonError) as refusal:
        duel(0.8)
    assert refusal.value.code == "store_mismatch"


class Locked(bots.Bot):
    """It cannot be copied, it remembers every decision, and it cannot play once it is closed."""

    def __init__(self, step=1):
        self.lock, self.step, self.calls = threading.Lock(), step, []

    def choose(self, state):
        assert "close" not in self.calls
        self.calls.append("choose")
        plays = state.legal_plays()
        return plays[self.step * len(self.calls) % len(plays)]

    def close(self):
        self.calls.append("close")


@pytest.mark.parametrize("lock", [threading.Lock(), None])
@pytest.mark.parametrize("is_league", [False, True])
def test_a_store_changes_no_call_of_a_bot_which_is_closed_once(tmp_path, lock, is_league):
    def run(store):
        bot = Locked()
        bot.lock = lock
        if is_league:
            return bots.league({"a": bot, **players()}, games=4, store=store).cross, bot.calls
        return bots.duel(bot, Racer(), games=4, store=store).points, bot.calls

    result, calls = run(None)
    assert calls.index("close") == len(calls) - 1
    assert run(tmp_path) == (result, calls)


def test_with_a_time_limit_a_bot_is_closed_only_if_no_copy_played_a_game(tmp_path):
    class Holder(Racer):
        def close(self):
            self.calls.append("close")

    bot = Holder()
    bot.calls = []
    for calls in [], ["close"]:  # The second run finds its games in the store.
        bots.duel(bot, Racer(), games=2, move_seconds=60, store=tmp_path)
        assert bot.calls == calls


def test_games_of_a_bot_that_cannot_be_asked_are_never_reused_in_silence(tmp_path):
    bots.duel(Locked(), Racer(), games=2, store=tmp_path)
    for lock in threading.Lock(), None:
        bot = Locked()
        bot.lock = lock
        with pytest.warns(UserWarning, match="first bot.*copied") as caught:
            assert bots.duel(bot, Racer(), games=2, store=tmp_path).stored == 2
        assert (len(caught), bot.calls) == (1, ["close"])
    with pytest.raises(bg.BackgammonError) as refused:
        bots.duel(bot := Locked(step=2), Racer(), games=2, store=tmp_path)
    assert (refused.value.code, bot.calls) == ("store_mismatch", ["close"])


def test_a_bot_that_keeps_nothing_answers_itself_if_it_cannot_be_copied(tmp_path):
    class Book(bots.Bot):
        keeps = "nothing"

        def __init__(self, place):
            self.book = sqlite3.connect(":memory:")
            self.book.execute(f"CREATE TABLE book AS SELECT {place}")

        def choose(self, state):
            return state.legal_plays()[self.book.execute("SELECT * FROM book").fetchone()[0]]

        def close(self):
            self.book.close()

    for stored in 0, 2:
        assert bots.duel(Book(0), Racer(), games=2, store=tmp_path).stored == stored
    with pytest.raises(bg.BackgammonError) as refused:
        bots.duel(Book(-1), Racer(), games=2, store=tmp_path)
    assert refused.value.code == "store_mismatch"


def test_a_bot_that_cannot_be_sent_gets_no_advice_about_keeps():
    with futures.ThreadPoolExecutor(1) as pool:
        for options in {"move_seconds": 60}, {"executor": pool}:
            with pytest.raises(bots.BotError, match="lock") as caught:
                bots.duel(Locked(), Racer(), games=2, **options)
            assert caught.value.code == "cannot_play"
            assert "keeps" not in str(caught.value)
