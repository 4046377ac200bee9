import contextlib
import itertools
import re
import signal
import sqlite3
import subprocess
import sys
import tracemalloc

import pytest

import backgammon as bg
from backgammon import bots, formats
from backgammon.bots import _duel, _saving, _store, _tally
from sparring import SHORT, SPRINT, Gambler, Racer, arbitrary


def points_in(*paths):
    matches = [match for path in paths for match in formats.load_all(path, on_problem=pytest.fail)]
    games = [game for match in matches for game in match.games]
    return tuple(
        g.result.points * (1 if g.players[g.result.winner] == "new" else -1) for g in games
    )


def duel(**options):
    return bots.duel(Gambler(), Gambler(), names=("new", "old"), **options)


@pytest.mark.parametrize("variant", [bg.BACKGAMMON, bg.TOURNAMENT, bg.TAVLA], ids=repr)
@pytest.mark.parametrize(("length", "name"), [(None, "a.mat"), (3, "a.mat"), (3, "a.SGF")])
def test_a_duel_saves_as_one_file_with_the_bots_names(tmp_path, variant, length, name):
    path, later = tmp_path / name, tmp_path / f"later-{name}"
    result = duel(games=4, match_length=length, variant=variant, record=True, save=path)
    matches = formats.load_all(path)
    assert (len(matches), result.files) == (4 if length else 1, (str(path),))
    assert {match.variant.cube for match in matches} == {variant.cube}
    assert points_in(path) == result.points
    result.save(later)
    assert later.read_bytes() == path.read_bytes()


def test_a_saved_duel_keeps_its_automatic_doubles(tmp_path):
    variant = bg.Variant(automatic_doubles=2)
    result = bots.duel(Racer(), bots.RandomBot(), games=30, variant=variant, record=True)
    result.save(tmp_path / "duel.mat")
    cubes = [game.cube.value for game in formats.load(tmp_path / "duel.mat").games]
    assert cubes == [game.cube.value for game in result.records]
    assert max(cubes) > 1


@pytest.mark.parametrize("length", [None, 3])
@pytest.mark.parametrize(("limit", "value"), [("MAX_SIZE", 6000), ("MAX_GAMES", 7)])
def test_a_full_file_goes_on_in_parts_and_no_older_part_stays(
    tmp_path, monkeypatch, length, limit, value
):
    monkeypatch.setattr(_saving.mat, limit, value)
    (tmp_path / "a-2.mat").write_text("mine")
    for old in "a.part2.mat", "a.part900.mat":
        (tmp_path / old).write_text("of an older duel")
    result = duel(games=30, match_length=length, variant=SHORT, save=tmp_path / "a.mat")
    assert result.files[:2] == (str(tmp_path / "a.mat"), str(tmp_path / "a.part2.mat"))
    assert {*map(str, tmp_path.glob("a.*"))} == {*result.files}
    assert result.files[-1] in str(result)
    assert (points_in(*result.files), result.records) == (result.points, ())
    size = (lambda path: len(points_in(path))) if value == 7 else _saving.os.path.getsize
    assert max(map(size, result.files)) <= value
    assert (tmp_path / "a-2.mat").read_text() == "mine"


def test_games_are_on_disk_as_they_end_and_ctrl_c_gives_the_result_so_far(tmp_path):
    class Interrupted(Racer):
        games = 0

        def reset(self, seed):
            assert (
                path.read_text() == "old" if not self.games else len(points_in(path)) == self.games
            )
            self.games += 1
            if self.games == 6:
                raise KeyboardInterrupt

    (path := tmp_path / "a.mat").write_text("old")
    with pytest.raises(KeyboardInterrupt) as caught:
        bots.duel(Interrupted(), Gambler(), names=("new", "old"), variant=SHORT, save=path)
    assert caught.value.partial.points == points_in(path)
    assert caught.value.partial.games == 5


@pytest.mark.parametrize(("games", "counted"), [(200, 0), (10**6, 0.7)])
def test_a_stop_loses_none_of_the_games_that_were_played_side_by_side(tmp_path, games, counted):
    def evaluator(rows):
        if (games == 200 and len(rows) < sizes[0] / 20) or sum(sizes) > 30_000:
            raise KeyboardInterrupt
        sizes[0] = max(sizes[0], len(rows))
        sizes.append(len(rows))
        return arbitrary(rows)

    sizes, options = [0], {"names": ("new", "old"), "variant": SHORT, "save": tmp_path / "a.mat"}
    with pytest.raises(KeyboardInterrupt) as caught:
        bots.duel(bots.GreedyBot(evaluator), bots.RandomBot(), games=games, **options)
    saved, partial = points_in(options["save"]), caught.value.partial
    points = partial.points if partial else ()
    assert saved[: len(points)] == points
    assert len(points) >= counted * len(saved)
    assert len(saved) > 100
    if counted == 0:
        assert f"leave out {len(saved) - len(points)} " in caught.value.__notes__[0]


@pytest.mark.parametrize("step", ["_text", "write_atomically"])
@pytest.mark.parametrize("has_gap", [False, True])
def test_a_resumed_duel_that_is_stopped_leaves_no_fewer_games(tmp_path, monkeypatch, has_gap, step):
    def interrupting(*arguments):
        if next(calls) == stop:
            raise KeyboardInterrupt
        return original(*arguments)

    monkeypatch.setattr(_saving.mat, "MAX_GAMES", 4)
    owner = _saving.Saver if step == "_text" else _saving
    original, whole = getattr(owner, step), duel(games=10, variant=SHORT).points
    for stop in itertools.count():
        (folder := tmp_path / str(stop)).mkdir()
        options = {"variant": SHORT, "store": folder, "save": folder / "a.mat"}
        old, calls = duel(games=6, record=True, **options).records, itertools.count()
        if has_gap:
            with contextlib.closing(sqlite3.connect(folder / "league.sqlite")) as store, store:
                store.execute("DELETE FROM duels WHERE number = 1")
            saver = _saving.Saver(options["save"])
            for game in old[:1] + old[2:]:
                saver.add(game)
        result = None
        with monkeypatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
            patch.setattr(owner, step, interrupting)
            result = duel(games=10, **options)
        files = sorted(set(folder.iterdir()) - {folder / "league.sqlite"})
        assert len(points_in(*files)) >= 6 - has_gap
        if result:
            break
    assert (points_in(*files), result.files) == (whole, tuple(map(str, files)))


def test_saving_keeps_no_game_in_memory(tmp_path):
    def peak(games):
        tracemalloc.start()
        try:
            bots.duel(Racer(), Racer(), games=games, variant=SPRINT, save=tmp_path / "a.mat")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(20)
    assert peak(220) - peak(20) < 200 * 1000


def test_what_cannot_be_saved_is_refused(tmp_path):
    with pytest.raises(bg.BackgammonError, match="record=True"):
        duel(games=2).save(tmp_path / "a.mat")
    with pytest.raises(bg.BackgammonError, match=r"\.mat or \.sgf"):
        duel(games=10**6, save=tmp_path / "a.txt")


def test_ctrl_c_at_any_line_of_saving_spoils_no_later_game(tmp_path, monkeypatch):
    result = duel(games=6, record=True)
    monkeypatch.setattr(_saving.mat, "MAX_GAMES", 3)

    def interrupt(frame, event, _):
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return interrupt if frame.f_code is _saving.Saver.add.__code__ else None

    for line in itertools.count():  # noqa: B007
        saver, lines, kept = _saving.Saver(tmp_path / "a.mat"), itertools.count(), []
        for game, points in zip(result.records, result.points, strict=True):
            with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
                stack.callback(sys.settrace, sys.gettrace())
                sys.settrace(interrupt)
                saver.add(game)
                kept.append(points)
        if len(kept) == result.games:
            break
        saver.add(result.records[0])
        assert points_in(*saver.files) == (*kept, result.points[0])
    assert line > 30


@pytest.mark.usefixtures("_ctrl_c_is_heard")
@pytest.mark.parametrize("is_pressed_again", [False, True])
def test_ctrl_c_at_any_step_leaves_the_same_games_in_store_file_and_figures(
    tmp_path, monkeypatch, is_pressed_again
):
    def out_of_order(work, *arguments, **options):
        ended = sorted(play(work, *arguments, **options), key=lambda each: each[1].number)
        yield from (ended[number] for number in (1, 2, 0, 3))

    def interrupt(frame, event, _):
        if frame.f_code.co_name in ("add", "write", "_count", "_save") and (
            frame.f_globals["__name__"] in (_saving.__name__, _store.__name__, _tally.__name__)
        ):
            if event != "line" and next(steps) == step:
                signal.raise_signal(signal.SIGINT)
            return interrupt
        return None

    def save_the_rest(tally):
        if is_pressed_again:
            signal.raise_signal(signal.SIGINT)
        return save(tally)

    play, save = _duel.play, _tally.DuelTally.save_the_rest
    whole, seen = duel(games=4, variant=SHORT).points, set()
    monkeypatch.setattr(_duel, "play", out_of_order)
    monkeypatch.setattr(_tally.DuelTally, "save_the_rest", save_the_rest)
    monkeypatch.setattr(_store, "_WRITING_SECONDS", 1000)  # So each game is written at once.
    for step in itertools.count():
        folder, steps, error = tmp_path / str(step), itertools.count(), None
        with contextlib.ExitStack() as stack:
            before = signal.signal(signal.SIGINT, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGINT, before)
            stack.callback(sys.settrace, sys.gettrace())
            sys.settrace(interrupt)
            try:
                duel(games=4, variant=SHORT, store=folder, save=folder / "a.mat")
            except KeyboardInterrupt as caught:
                error = caught
            assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if error is None:
            break
        with contextlib.closing(sqlite3.connect(folder / "league.sqlite")) as store:
            stored = [n for (n,) in store.execute("SELECT number FROM duels ORDER BY number")]
        assert points_in(*folder.glob("*.mat")) == tuple(whole[number] for number in stored)
        if len(stored) < 4 or hasattr(error, "partial"):
            counted = error.partial.points if error.partial else ()
            assert counted == (whole[: len(stored)] if 0 in stored else ())
            left_out = re.findall(r"leave out (\d+)", "".join(getattr(error, "__notes__", ())))
            assert len(counted) + sum(map(int, left_out)) == len(stored)
        seen.add(len(stored))
    assert (seen - {0}, next(steps)) == ({1, 2, 3, 4}, step)


def test_a_write_that_fails_names_the_file_and_leaves_only_whole_games(tmp_path):
    pytest.importorskip("resource")
    code = """if True:
        import resource, sys
        from backgammon import bots
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        try:
            bots.duel(bots.RandomBot(), bots.RandomBot(), names=("new", "old"), save=sys.argv[1])
        except OSError as error:
            print(error.filename, error.partial.games, sep="\\n")
    """
    path = tmp_path / "duel.mat"
    output = subprocess.check_output([sys.executable, "-B", "-c", code, path], text=True)
    assert output.splitlines() == [str(path), str(len(points_in(path)))]
