import concurrent.futures as futures
import dataclasses
import sys

import pytest

import backgammon as bg
from backgammon import bots, coach
from sparring import Racer, ends

OPENING = bg.GameState(bg.Position.start(), dice=(3, 1))
CUBELESS = dataclasses.replace(bg.BACKGAMMON, cube=False)
OURS = [sys.executable, "-m", "backgammon", "engine"]

# Only the core of the specification. Its first argument is what it does at "go".
PLAIN = """\
import os, sys, time
open(sys.argv[2], "w").write(str(os.getpid()))
for line in sys.stdin:
    word, *rest = line.split()
    if word == "ubgi":
        print("id name Plain 1", "proto 0.2", "key engine.ply int 1..4 1", "ubgiok", sep="\\r\\n")
    elif word == "isready":
        print("readyok")
    elif word == "set" and rest[0] != "engine.ply":
        print("error unsupported", rest[0])
    elif word == "position":
        kind, board = rest
        assert kind == "gnubgid"
    elif word == "dice":
        dice = tuple(map(int, rest))
    elif word == "go":
        exec(sys.argv[1])
    sys.stdout.flush()
"""
FIRST_PLAY = (
    "import backgammon as bg; print('info depth 1');"
    "print('bestmove', *bg.Position.from_id(board).legal_plays(dice)[0].moves)"
)


class First(bots.Bot):
    def choose(self, state):
        return state.legal_plays()[0]


@pytest.fixture
def plain(tmp_path):
    yield lambda at_go, **options: bots.UbgiBot(
        [sys.executable, "-c", PLAIN, at_go, tmp_path / "pid"], **options
    )
    assert ends(int((tmp_path / "pid").read_text()))


def test_an_engine_with_only_the_core_plays_without_the_cube(plain):
    options = {"games": 2, "variant": CUBELESS}
    expected = bots.duel(First(), Racer(), **options).points
    bot = plain(FIRST_PLAY, options={"engine.ply": 2})
    assert bots.duel(bot, Racer(), **options).points == expected
    with futures.ThreadPoolExecutor(2) as pool:
        assert bots.duel(bot, Racer(), executor=pool, **options).points == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "cube=False"),
        ({"move_seconds": 60}, "cube=False"),
        ({"variant": bg.HYPERGAMMON}, "hyper"),
    ],
)
def test_rules_that_an_engine_does_not_declare_are_refused(plain, options, cause):
    with pytest.raises(bots.BotError, match=f"'Plain 1'.*{cause}"):
        bots.duel(plain(FIRST_PLAY), Racer(), games=2, **options)


@pytest.mark.parametrize(
    ("at_go", "cause"),
    [
        ("print('hello there')", "did not answer with bestmove.*'hello there'"),
        ("sys.stdout.buffer.write(b'\\xff\\x1b\\n')", r"\\x1b"),
        ("print('error bad_state no board')", "'error bad_state no board'"),
        ("print('bestmove 24/1')", "played illegally.*'bestmove 24/1'"),
        ("print('bestmove pass')", "played illegally.*'bestmove pass'"),
        ("print('info thinking', flush=True); time.sleep(600)", "hangs.*'info thinking'"),
        ("while True: print('info more')", "floods.*'info more'"),
        ("while True: print(end='x' * 999)", "floods.*'xxx"),
        ("while True: print('x' * 999, file=sys.stderr)", "hangs.*standard error.*'xxx"),
        ("sys.exit('no weights')", r"died \(exit status 1\).*'no weights'"),
    ],
)
def test_an_engine_that_misbehaves_is_named_and_quoted(plain, monkeypatch, at_go, cause):
    monkeypatch.setattr("backgammon.bots._program._MOST_LINES", 5000)
    bot = plain(at_go)
    bot.reset(0)
    bot._engine.timeout = 1 if "hangs" in cause else 60
    with pytest.raises(bots.BotError, match=f"the engine 'Plain 1' .*{cause}"):
        bot.choose(OPENING)


def test_an_option_that_the_engine_refuses_is_an_error(plain):
    with pytest.raises(bots.BotError, match="error unsupported depth"):
        plain(FIRST_PLAY, options={"depth": 2}).choose(OPENING)


def test_what_is_no_command_or_no_option_is_refused():
    with pytest.raises(TypeError, match="list"):
        bots.UbgiBot("engine --fast")
    with pytest.raises(bg.BackgammonError, match="one line"):
        bots.UbgiBot(["engine"], options={"engine.ply": "1\nquit"})
    with pytest.raises(bots.BotError, match=r"'no-such-engine' could not be started"):
        bots.UbgiBot(["no-such-engine"]).choose(OPENING)


@pytest.mark.parametrize(
    "options",
    [{}, {"match_length": 3}, {"variant": CUBELESS}, {"variant": bg.TAVLA, "match_length": 3}],
    ids=str,
)
def test_a_bot_plays_the_same_games_through_our_engine(options):
    served, club = bots.UbgiBot([*OURS, "club"]), coach.Coach.at_level("club")
    results = [bots.duel(bot, coach.Coach(0), games=4, **options) for bot in (served, club)]
    assert results[0].points == results[1].points
