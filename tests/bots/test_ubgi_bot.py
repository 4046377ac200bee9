import concurrent.futures as futures
import dataclasses
import sys

import pytest

import backgammon as bg
from backgammon import bots, coach
from sparring import SHORT, Racer, ends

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
    elif word == "newgame":
        print("error bad_command")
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


def test_an_engine_with_only_the_core_is_rated_on_its_plays_alone(plain):
    result, expected = bots.benchmark(plain(FIRST_PLAY)), bots.benchmark(First())
    assert (result.cube_rating, result.levels) == (None, {})
    assert result.rating == expected.play_rating


def test_an_engine_may_begin_a_line_with_a_byte_order_mark(plain):
    bot = plain(r"sys.stdout.buffer.write(b'\xef\xbb\xbfbestmove 8/5 6/5\n')")
    assert str(bot.choose(OPENING)) == "8/5 6/5"
    bot.close()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "cube=False"),
        ({"variant": bg.HYPERGAMMON}, "hyper"),
    ],
)
def test_rules_that_an_engine_does_not_declare_are_refused(plain, options, cause):
    with pytest.raises(bots.BotError, match=f"'Plain 1'.*{cause}"):
        bots.duel(plain(FIRST_PLAY), Racer(), games=2, **options)


@pytest.mark.parametrize(
    ("at_go", "cause"),
    [
        ("print('bestcube double')", "did not answer with bestmove.*'bestcube double'"),
        ("sys.stdout.buffer.write(b'error \\xff\\x1b\\n')", r"\\x1b"),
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
    bot._engine.timeout = 0.5 if "hangs" in cause else 60
    with pytest.raises(bots.BotError, match=f"the engine 'Plain 1' .*{cause}"):
        bot.choose(OPENING)


# As real ones do, it greets, chatters, rejects a key that it lists, and loads at the first game.
CHATTY = """\
import sys, time, backgammon as bg
print("WARNING: no bear-off database", flush=True)
delay = float(sys.argv[2])
for line in sys.stdin:
    print(line, end="", file=open(sys.argv[1], "a"))
    word, *rest = line.split()
    if word == "ubgi":
        print("key engine.seed int * 42 ! rng", "key engine.takes bool true", sep="\\n")
        print("key game.variant enum backgammon|nackgammon|tavla backgammon", "ubgiok", sep="\\n")
    elif word == "isready":
        print("nearly", "readyok", sep="\\n")
    elif word == "set":
        print("error unsupported", rest[0])
    elif word == "newgame":
        time.sleep(delay)
        delay = 0
    elif word == "position":
        position = bg.Position.from_id(rest[1])
    elif word == "dice":
        dice = tuple(map(int, rest))
    elif word == "go":
        print("thinking...\\nbestmove", position.legal_plays(dice)[0])
    sys.stdout.flush()
"""


@pytest.mark.parametrize(
    ("start", "seconds"), [(bg.NACKGAMMON.start, None), (OPENING.position, 0.3)]
)
def test_an_engine_may_chatter_reject_what_the_user_did_not_set_and_load_late(
    tmp_path, start, seconds
):
    bot = bots.UbgiBot([sys.executable, "-c", CHATTY, tmp_path / "log", str(2 * (seconds or 0))])
    options = {"games": 2, "variant": dataclasses.replace(CUBELESS, start=start)}
    expected = bots.duel(First(), Racer(), **options).points
    assert bots.duel(bot, Racer(), move_seconds=seconds, **options).points == expected
    assert (tmp_path / "log").read_text().count("newgame\nisready\n") == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"variant": bg.TAVLA}, "backgammons=False"),
        ({"variant": bg.Variant(backgammons=False)}, "backgammons=False"),
        ({"variant": bg.Variant(crawford=False), "match_length": 3, "move_seconds": 9}, "crawford"),
        ({"variant": SHORT}, "fewer than 15"),
    ],
)
def test_rules_that_an_engine_cannot_be_told_are_refused(tmp_path, options, cause):
    bot = bots.UbgiBot([sys.executable, "-c", CHATTY, tmp_path / "log", "0"])
    with pytest.raises(bots.BotError, match=cause) as caught:
        bots.duel(bot, Racer(), games=2, **options)
    assert caught.value.code == "cannot_play"


def test_our_engine_is_sent_every_rule_that_changes_a_decision(tmp_path):
    (tmp_path / "spy.py").write_text(
        "from backgammon import bots\nclass Spy(bots.RandomBot):\n    def choose(self, state):\n"
        f"        print(repr(state.variant), file=open({str(tmp_path / 'log')!r}, 'a'))\n"
        "        return super().choose(state)"
    )
    asked = [
        (bg.Variant(backgammons=False, cube_limit=2, jacoby=True), None),
        (bg.Variant(crawford=False), 5),
        (bg.TAVLA, 5),
        (CUBELESS, 5),
        (dataclasses.replace(CUBELESS, winner_starts=False), 5),
        (dataclasses.replace(bg.HYPERGAMMON, backgammons=False), None),
        (bg.BACKGAMMON, 5),
    ]
    with bots.UbgiBot([*OURS, f"{tmp_path / 'spy.py'}:Spy"]) as bot:
        for rules, length in asked:
            bot.choose(bg.GameState(rules.start, dice=(3, 1), match_length=length, variant=rules))
    assert (tmp_path / "log").read_text().splitlines() == [repr(rules) for rules, _ in asked]


def test_an_option_that_the_engine_refuses_is_an_error(plain):
    with pytest.raises(bots.BotError, match=r"rejected depth=2: .error unsupported depth"):
        plain(FIRST_PLAY, options={"depth": 2}).choose(OPENING)


# It declares the keys in its arguments, and answers no `set`.
SILENT = """\
import sys
for line in sys.stdin:
    if line == "ubgi\\n":
        print(*sys.argv[1:], "ubgiok", sep="\\n", flush=True)
    elif line == "isready\\n":
        print("readyok", flush=True)
    elif line == "quit\\n":
        break
"""


@pytest.mark.parametrize(
    ("declared", "allowed", "ruled_out"),
    [
        (["key a int -1..4 1 ! depth"], [{"a": -1}, {"a": 4}], [{"b": 1}, {"a": 5}, {"a": 1.5}]),
        (["key a int 42", "key b int * 1"], [{"a": 99, "b": -(2**63)}], [{"a": "deep"}]),
        (["key a enum x|yz x", "key b string * x"], [{"a": "yz", "b": "y z"}], [{"a": "y"}]),
        ([], [{"a": 1}], []),
    ],
)
def test_an_option_is_refused_if_the_engines_declarations_rule_it_out(declared, allowed, ruled_out):
    def start(options):
        with bots.UbgiBot([sys.executable, "-Sc", SILENT, *declared], options=options) as bot:
            bot.reset(0)

    for options in allowed:
        start(options)
    for options in ruled_out:
        with pytest.raises(bots.BotError) as caught:
            start(options)
        assert caught.value.code == "cannot_play"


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
