import concurrent.futures as futures
import dataclasses
import gc
import json
import os
import pickle
import signal
import socket
import subprocess
import sys

import psutil
import pytest

import backgammon as bg
from backgammon import bots
from backgammon.bots import _gnubg
from sparring import FailsOnSixes, ends

OPENING = bg.GameState(bg.Position.start(), dice=(3, 1))
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and shell scripts")


@pytest.fixture(scope="module")
def bot(gnubg):
    with bots.GnubgBot(plies=0, program=gnubg) as bot:
        yield bot


@pytest.fixture
def started(monkeypatch):
    """The programs that are started during the test."""
    processes = []

    class Noted(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            if self.args[0] != "/bin/sh":
                processes.append(self)

    monkeypatch.setattr(subprocess, "Popen", Noted)
    return processes


def all_ended(processes):
    return bool(processes) and all(process.returncode is not None for process in processes)


def script(folder, body):
    path = folder / "not gnubg"
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("turn", bg.Player)
@pytest.mark.parametrize(
    ("dice", "notation"),
    [((3, 1), "8/5 6/5"), ((4, 2), "8/4 6/4"), ((6, 1), "13/7 8/7"), ((6, 5), "24/13")],
)
def test_it_makes_the_standard_opening_plays_from_either_seat(bot, turn, dice, notation):
    state = bg.GameState(bg.Position.start(), turn, dice)
    assert bot.choose(state) == state.position.parse_play(notation, dice)


def test_it_plays_as_the_recorded_gnubg_judged_and_better_when_it_looks_ahead(bot, data):
    lines = (data / "decisions.jsonl").read_text().splitlines()[:100]
    cubeless = bg.Variant(cube=False)

    def mean_loss(player):
        total = 0
        for decision in map(json.loads, lines):
            position = bg.Position.from_id(decision["position"])
            play = player.choose(bg.GameState(position, dice=decision["dice"], variant=cubeless))
            total += decision["loss"][play.after.id]
        return total / len(lines)

    with bots.GnubgBot(plies=2) as deeper:
        assert mean_loss(deeper) < mean_loss(bot) < 0.005


def last_roll(checkers, **options):
    """The mover has one roll to bear these off, as the opponent needs only one more."""
    return bg.GameState(bg.Position.from_points(checkers, {1: 1}), **options)


@pytest.mark.parametrize("turn", bg.Player)
@pytest.mark.parametrize(
    ("checkers", "doubles", "takes"),
    [({6: 1, 5: 1}, False, True), ({5: 1, 2: 1}, True, True), ({3: 1, 1: 1}, True, False)],
    ids=["6 of 36", "19 of 36", "34 of 36"],
)
def test_it_handles_the_cube_by_the_odds_of_a_last_roll(bot, turn, checkers, doubles, takes):
    for cube in bg.Cube(), bg.Cube(2, turn), bg.Cube(2**20, turn):
        state = last_roll(checkers, turn=turn, cube=cube)
        assert bot.doubles(state) is doubles
        assert bot.takes(dataclasses.replace(state, double_pending=True)) is takes
    rules = bg.Variant(beavers=True, raccoons=True)
    game = bg.Game.from_state(last_roll(checkers, turn=turn, variant=rules))
    game.double()
    game.beaver()
    game.raccoon()
    assert bot.takes(game.state) is takes


@pytest.mark.parametrize("length", [5, 200])
def test_it_knows_the_score(bot, length):
    trailing = bg.GameState(
        bg.Position.start(), score=(length - 5, length - 1), match_length=length
    )
    assert bot.doubles(trailing)
    assert not bot.doubles(dataclasses.replace(trailing, score=(0, 0)))
    assert not bot.doubles(dataclasses.replace(trailing, is_crawford=True))


def test_it_never_turns_a_dead_cube_and_always_takes_one(bot):
    state = last_roll({3: 1, 1: 1}, score=(4, 2), match_length=5)
    assert not bot.doubles(state)
    assert bot.takes(dataclasses.replace(state, double_pending=True))


@pytest.mark.parametrize("cube", [16, 64, 128])
@pytest.mark.parametrize("length", [65, 129, 10**6])
def test_it_answers_about_any_cube_in_a_match_longer_than_it_knows(bot, cube, length):
    owned = bg.Cube(cube, bg.Player.WHITE)
    state = bg.GameState(bg.Position.start(), match_length=length, cube=owned)
    assert not bot.doubles(state)
    assert bot.takes(dataclasses.replace(state, double_pending=True))


def test_there_is_nothing_to_take_where_nobody_may_double(bot):
    with pytest.raises(bg.IllegalActionError):
        bot.takes(OPENING)


@pytest.mark.parametrize(
    ("variant", "length"), [(bg.TOURNAMENT, 3), (bg.TAVLA, None), (bg.NACKGAMMON, None)]
)
def test_it_beats_a_random_bot_and_leaves_no_process(gnubg, started, variant, length):
    bot = bots.GnubgBot(plies=0)
    result = bots.duel(bot, bots.RandomBot(), games=2, variant=variant, match_length=length)
    assert result.win_rate == 1
    assert all_ended(started)


def test_in_tavla_it_does_not_run_from_a_backgammon_that_would_not_count(bot):
    position = bg.Position.from_id("ZgAAIGOCDcAHAA")
    plays = [
        str(bot.choose(bg.GameState(position, dice=(6, 1), variant=variant)))
        for variant in (bg.Variant(cube=False), bg.TAVLA)
    ]
    assert plays[0] == "24/17"
    assert "24/" not in plays[1]


@pytest.mark.parametrize(
    "variant",
    [
        bg.HYPERGAMMON,
        bg.Variant(backgammons=False),
        bg.Variant(cube_limit=2),
        bg.Variant(crawford=False),
    ],
    ids=repr,
)
def test_rules_that_it_cannot_be_told_are_refused(bot, variant):
    state = bg.GameState(variant.start, match_length=5, variant=variant)
    for method, asked in (
        (bot.choose, state.after(bg.Dice(3, 1))),
        (bot.doubles, state),
        (bot.takes, state),
    ):
        with pytest.raises(bots.BotError, match="another game"):
            method(asked)


def test_it_gives_the_same_result_on_threads(gnubg, started):
    players, options = (bots.GnubgBot(plies=0), bots.RandomBot()), {"variant": bg.TAVLA}
    with futures.ThreadPoolExecutor(2) as pool:
        there = bots.duel(*players, games=2, executor=pool, **options)
    assert all_ended(started)
    assert there == bots.duel(*players, games=2, **options)


def test_a_duel_that_fails_leaves_no_process(gnubg, started):
    with pytest.raises(bots.BotError, match="FailsOnSixes"):
        bots.duel(bots.GnubgBot(plies=0), FailsOnSixes(), games=20)
    assert all_ended(started)


def test_the_program_ends_with_the_bot_and_a_copy_has_its_own(gnubg, started):
    with bots.GnubgBot(plies=0) as original:
        assert not started
        play = original.choose(OPENING)
        copy = pickle.loads(pickle.dumps(original))
        assert copy.choose(OPENING) == play
    assert [process.returncode is None for process in started] == [False, True]
    del copy
    gc.collect()
    assert all_ended(started)


@posix
@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"])
def test_the_program_ends_with_python(gnubg, ending):
    code = (
        "import os, backgammon as bg; from backgammon import bots; bot = bots.GnubgBot(plies=0);"
        "bot.choose(bg.GameState(bg.Position.start(), dice=(3, 1)));"
        f"print(bot._running[True, True].process.pid, flush=True); {ending}"
    )
    assert ends(int(subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE).stdout))


def test_the_program_listens_on_the_loopback_address_only(gnubg, started, monkeypatch):
    def sockets():
        return [
            (each.status, each.laddr.ip)
            for each in psutil.Process(started[0].pid).net_connections()
        ]

    seen, connect = [], socket.create_connection
    monkeypatch.setattr(
        socket, "create_connection", lambda *to: seen.extend(sockets()) or connect(*to)
    )
    with bots.GnubgBot(plies=0) as bot:
        bot.choose(OPENING)
        assert seen + sockets() == [("LISTEN", "127.0.0.1"), ("ESTABLISHED", "127.0.0.1")]


@pytest.mark.parametrize("turn", bg.Player)
def test_it_reads_the_score_the_right_way_round_for_a_take(bot, turn):
    """With 13 chances in 36, a drop to 2 away each is better than playing for the match."""
    for doubler, taker, takes in (1, 3, False), (3, 1, True):
        score = (doubler, taker)[:: -1 if turn is bg.Player.BLACK else 1]
        cube = bg.Cube(2, turn)
        state = last_roll({4: 1, 2: 1}, turn=turn, cube=cube, score=score, match_length=5)
        assert bot.takes(dataclasses.replace(state, double_pending=True)) is takes


@posix
@pytest.mark.parametrize(("signal_name", "cause"), [("SIGKILL", "died.*9"), ("SIGSTOP", "hangs")])
def test_death_and_hanging_are_reported_and_the_bot_recovers(gnubg, started, signal_name, cause):
    with bots.GnubgBot(plies=0) as bot:
        play = bot.choose(OPENING)
        bot._running[True, True].timeout = 0.3
        started[0].send_signal(getattr(signal, signal_name))
        with pytest.raises(bots.BotError, match=cause) as caught:
            bot.choose(OPENING)
        assert caught.value.state == OPENING
        assert all_ended(started)
        assert bot.choose(OPENING) == play


@posix
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("echo no weights; exit 3", r"died \(exit status 3\).*no weights"),
        ("sleep 100; true", "hangs: no answer in 0.5 seconds"),
        ("yes $(seq 3000)", "floods"),
        ("cat", "opens no external socket"),
        ("echo Waiting for a connection; cat", "could not be reached"),
    ],
    ids=["exits", "sleeps", "floods", "echoes", "lies"],
)
def test_a_program_that_misbehaves_is_reported(tmp_path, started, body, cause):
    timeout = 0.5 if "hangs" in cause else 60
    with (
        bots.GnubgBot(program=script(tmp_path, body), timeout=timeout) as bot,
        pytest.raises(bots.BotError, match=cause),
    ):
        bot.choose(OPENING)
    assert all_ended(started)


@posix
def test_a_program_that_dies_as_it_starts_is_an_error_and_no_forfeit(tmp_path):
    bot = bots.GnubgBot(program=script(tmp_path, "exit 3"))
    with pytest.raises(bots.BotError, match="exit status 3"):
        bots.duel(bot, bots.RandomBot(), games=2, move_seconds=5)


def test_a_missing_program_is_reported_at_once(tmp_path, monkeypatch):
    with pytest.raises(bots.BotError, match=r"not found.*absent"):
        bots.GnubgBot(program=tmp_path / "absent")
    monkeypatch.setattr(_gnubg.shutil, "which", lambda name: None)
    with pytest.raises(bots.BotError, match=r"not on PATH.*Install"):
        bots.GnubgBot()


@pytest.mark.parametrize(
    "options", [{"plies": -1}, {"plies": 8}, {"timeout": 0}, {"timeout": float("nan")}], ids=str
)
def test_settings_out_of_range_are_refused(options):
    with pytest.raises(bg.BackgammonError, match=next(iter(options))):
        bots.GnubgBot(**options)


def test_money_games_do_not_change_its_plays_at_double_match_point(gnubg):
    at_match_point = dataclasses.replace(OPENING, dice=(4, 2), match_length=3, score=(2, 2))
    with bots.GnubgBot(0, program=gnubg) as bot:
        for dice in (5, 1), (2, 2), (6, 5):
            bot.choose(dataclasses.replace(OPENING, dice=dice))
        assert str(bot.choose(at_match_point)) == "8/4 6/4"
