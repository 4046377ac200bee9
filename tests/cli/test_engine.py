"""``engine``."""

import dataclasses
import re
import subprocess

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backgammon as bg
from backgammon import bots, coach, formats
from backgammon.cli._engine import Ubgi, answer_gnubg

START = "position gnubgid 4HPwATDgc/ABMA"
LAST_ROLL = "position xgid XGID=--A--A------------------a-:0:0:1:00:0:0:0:0:10"
BLOCKED = bg.Position.from_points({25: 1, 6: 14}, {**dict.fromkeys(range(1, 7), 2), 8: 3}).id


def talk(*lines):
    session = Ubgi(coach.Coach(0), "coach")
    return [answer for line in lines for answer in session.answer(line)]


@pytest.mark.parametrize(
    ("lines", "answer"),
    [
        ([START, "dice 6 5", "go"], "bestmove 24/18 18/13"),
        ([f"position gnubgid {BLOCKED}", "dice 6 5", "go chequer"], "bestmove pass"),
        ([LAST_ROLL, "go cube"], "bestcube double"),
        ([LAST_ROLL, "go take"], "besttake take"),
        ([LAST_ROLL, "dice 6 5", "go turn"], "bestturn cube=double move=5/off 2/off"),
        (["set engine.ply 2", "get engine.ply"], "value engine.ply 2"),
        (["set engine.ply 5"], "error bad_value engine.ply cannot be '5'"),
        (["set engine.colour red"], "error unsupported there is no key 'engine.colour'"),
        (["go"], "error bad_state missing position"),
        ([START, "go"], "error bad_state missing dice"),
        ([START, "dice 3 1", START, "go"], "error bad_state missing dice"),
        ([START, "dice 0 7"], "error bad_value each die is from 1 to 6"),
        (["UBGI"], "error bad_command 'UBGI'"),
    ],
)
def test_each_command_gets_the_answer_of_the_specification(lines, answer):
    assert talk(*lines) == [answer]


def test_the_command_survives_any_bytes_and_keeps_a_bots_prints_out(start, tmp_path):
    (tmp_path / "loud.py").write_text(
        "from backgammon import coach\nprint('loading')\nclass Loud(coach.Coach):\n"
        "    def choose(self, state):\n        print('thinking')\n"
        "        __import__('os').write(1, b'native ')\n        return super().choose(state)"
    )
    sent = b"ubgi\r\n\xff\0\n" + b"x" * 9000 + f"\n{START}\ndice 6 1\ngo\nquit\nisready\n".encode()
    out, err = start("engine", "loud:Loud(0)").communicate(sent)
    words = [line.split()[0] for line in out.decode().splitlines()]
    assert words[-4:] == ["ubgiok", "error", "error", "bestmove"]
    assert set(words[:-4]) == {"id", "proto", "key"}
    assert err.split() == [b"loading", b"thinking", b"native"]


def test_each_game_gets_a_new_seed_that_follows_from_the_one_set():
    bot, seeds = bots.RandomBot(), []
    bot.reset, session = seeds.append, Ubgi(bot, "random")
    for line in ["newgame"] * 2 + ["set engine.seed 7", "newgame", "newgame"] * 2:
        assert session.answer(line) == []
    assert (len(set(seeds)), seeds[2], seeds[2:4]) == (4, 7, seeds[4:])


WORDS = "ubgi go cube take turn dice 1 6 set get engine.ply game.variant hypergammon newgame"
LINES = st.sampled_from([START, LAST_ROLL, "dice 2 2", "go", "go take"]) | st.lists(
    st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=3
).map(" ".join)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(LINES, max_size=12))
def test_any_lines_get_whole_lines_back(lines):
    *answers, last = talk(*lines, "isready")
    assert last == "readyok"
    assert all(answer.isprintable() for answer in answers)


def test_a_line_that_is_no_board_gets_an_error():
    assert answer_gnubg(bots.RandomBot(), bg.BACKGAMMON, "board:\x1b").startswith("Error: ")


def test_the_real_program_seats_it_for_whole_matches_with_the_cube(start, gnubg):
    engine = start("engine", "coach:0", "--protocol", "gnubg")
    address = engine.stdout.readline().decode().split()[-1]
    assert [each.laddr.ip for each in psutil.Process(engine.pid).net_connections()] == ["127.0.0.1"]
    asked = []
    for seat in bg.Player:
        own = f"set player {seat.opponent:d}"
        commands = [
            *("set display off", "set seed 3", f"{own} gnubg", f"{own} cube evaluation plies 0"),
            *(f"{own} chequer evaluation plies 0", f"set player {seat:d} external {address}"),
            *("new match 5", f"save match {seat:d}.sgf", ""),
        ]
        words = [gnubg, "--tty", "--quiet", "--no-rc"]
        subprocess.run(words, input="\n".join(commands).encode(), capture_output=True, timeout=120)
        match = formats.load(f"{seat:d}.sgf", on_problem=pytest.fail)
        assert match.is_over
        # The program's own record shows that the bot knew the score and the cube at every turn.
        for state, event in (step for game in match.games for step in game.replay()):
            if state.to_act is seat and not (state.is_opening or state.resignation):
                if isinstance(event, bg.events.Played):
                    assert event.play == coach.Coach(0).choose(state)
                else:
                    coach.Coach(0).act(twin := bg.Game.from_state(state))
                    assert type(twin.history[-1]) is type(event)
                asked.append(type(event))
    assert {bg.events.Doubled, bg.events.Took} <= set(asked)


RECKLESS = """\
from backgammon import coach

class Reckless(coach.Coach):
    games = 0

    def doubles(self, state):
        # By turns, where a beaver is a clear take and where it is a clear drop.
        low, high = (0.33, 0.42) if self.games % 2 else (0, 0.15)
        return state.cube.value < 16 and low < self.value(state).probabilities.win < high

    def reset(self, seed):
        self.games += 1
        print(seed, flush=True)
"""


@pytest.mark.parametrize("seat", bg.Player)
def test_the_real_program_seats_it_for_money_with_beavers(start, gnubg, tmp_path, seat):
    (tmp_path / "reckless.py").write_text(RECKLESS)
    engine = start("engine", "reckless:Reckless(0)", "--protocol", "gnubg")
    address, own = engine.stdout.readline().decode().split()[-1], f"set player {seat.opponent:d}"
    # After an outside player has taken a beaver, the program waits for the command "play".
    commands = [
        *("set display off", "set seed 3", "set automatic game off", "set jacoby off"),
        *("set beavers 1", f"{own} gnubg", f"{own} cube evaluation plies 0"),
        *(f"{own} chequer evaluation plies 0", f"set player {seat:d} external {address}"),
        *(
            "new session",
            *(game := ["play"] * 3),
            *["new game", *game] * 11,
            "save match money.sgf",
            "",
        ),
    ]
    words = [gnubg, "--tty", "--quiet", "--no-rc"]
    subprocess.run(words, input="\n".join(commands).encode(), capture_output=True, timeout=120)
    engine.terminate()
    games = formats.load("money.sgf", on_problem=pytest.fail).games
    assert len(games) == len(set(re.findall(rb"\d+", engine.communicate()[1]))) == 12
    answers = []
    for state, event in (step for game in games for step in game.replay()):
        if state.to_act is seat and (state.beaver_pending or state.double_pending):
            rules = dataclasses.replace(state.variant, raccoons=False)
            expected = coach.Coach(0).act(
                bg.Game.from_state(dataclasses.replace(state, variant=rules))
            )
            answers.append((state.beaver_pending, isinstance(event, bg.events.Dropped)))
            assert answers[-1][1] == (expected is bg.Action.DROP)
    assert {(True, True), (True, False)} <= set(answers)


@pytest.mark.parametrize(("colour", "may_double"), [("-1", "1:0"), ("1", "0:1")])
def test_a_doubler_who_is_far_ahead_takes_a_beaver(colour, may_double):
    ahead = bg.Position.from_points({3: 2, 2: 2}, {6: 2, 5: 2}, checkers=15)
    turn = bg.Player.WHITE if colour == "1" else bg.Player.BLACK
    board = np.asarray(ahead if colour == "1" else ahead.flip())[:26]
    cells = ":".join(map(str, board))
    line = f"board:gnubg:me:0:0:0:{cells}:{colour}:0:0:0:0:2:{may_double}:1:1:-1:0:25:11:11"
    line += ":0:0:0:0:0:1"
    assert formats.fibs.loads(line).turn is turn
    assert answer_gnubg(coach.Coach(0), bg.BACKGAMMON, line) == "take"


@pytest.mark.parametrize(
    "line",
    ["position gnubgid 4HPw", "position", "postion xgid x", "dice 3 7", "set game.variant tavla"],
)
def test_a_position_or_roll_that_may_be_stale_gets_no_play(line):
    session = Ubgi(bots.RandomBot(), "random")
    *_, last = map(session.answer, [START, "dice 3 1", line, "go"])
    assert last[0].startswith("error bad_state missing")
