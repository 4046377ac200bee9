"""``duel``."""

import contextlib
import os
import re
import signal
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import backgammon as bg
from backgammon import bots, coach, formats

RANDOMS = "random", "random (2)"
MODULE = """\
import time
from backgammon import bots, coach

def wait():
    # In short steps, as a sleep misses a signal that arrives just before it begins.
    for _ in range(2400):
        time.sleep(0.05)

class First(bots.Bot):
    def choose(self, state):
        return state.legal_plays()[0]

class Crashes(bots.Bot):
    def choose(self, state):
        return 1 / 0

class Hangs(bots.Bot):
    def choose(self, state):
        print("started", flush=True)
        wait()

class Catches(First):
    def choose(self, state):
        try:
            print("started", flush=True)
            wait()
        except:
            return super().choose(state)

class Needy(First):
    def __init__(self, weights):
        pass

class NoBot:
    pass

class Net(coach.Coach):
    def __init__(self, path, plies):
        super().__init__(plies, evaluator=coach.Network.load(path))

def policy(observations, masks):
    return masks.argmax(axis=1)

def evaluate(rows):
    return coach.Network.load("mine.npz")(rows)
"""


@pytest.fixture(autouse=True)
def users_module(empty_folder):
    Path("mybots.py").write_text(MODULE)
    Path("broken.py").write_text("\nimport no_such_library\n")
    yield
    sys.modules.pop("mybots", None)


def test_options_reach_the_arena(run):
    options = {"games": 6, "match_length": 3, "variant": bg.TAVLA, "seed": 7}
    expected = bots.duel(bots.RandomBot(), bots.RandomBot(), names=RANDOMS, **options)
    words = ["--games", 6, "--length", 3, "--variant", "tavla", "--seed", 7]
    assert run("duel", "random", "random", *words) == (0, f"{expected}\n", "")


def test_bot_in_the_current_directory_gives_one_result_alone_and_on_processes(run, start):
    process = start("duel", "mybots:First", "random", "--games", "20", "--jobs", "2")
    out, err = process.communicate()
    assert (process.returncode, err) == (0, b"")
    assert out.startswith(b"mybots:First against random")
    alone = run("duel", "mybots.py:First", "random", "--games", 20).out
    assert out.decode().splitlines()[1:] == alone.splitlines()[1:]


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        ("nobody", "is not a bot"),
        ("expret", "beginner, casual"),
        ("mine.npz:Club", "'Club' is not a number of plies or a level"),
        ("mybots:evaluate:clup", "'clup' is not a number of plies or a level"),
        ("nowhere:Bot", "No module named 'nowhere'"),
        ("mybots:Second", "no attribute 'Second'"),
        ("mybots:Needy", "weights"),
        ("mybots:NoBot", "not a subclass"),
        ("mybots:policy", "PolicyBot(policy)"),
        ("mybots:Crashes", "ZeroDivisionError"),
        ("broken:Bot", "broken.py, line 2"),
        ("mybots:Net(mine.npz)", "text in quotes"),
        ("mybots:First:1", "only an evaluator"),
        ("absent.npz", "absent.npz"),
        ("mybots.py", "mybots.py:Name"),
        ("ubgi:", "command"),
        ("coach:9", "plies"),
        ("coach:x", "plies"),
        ("pubeval:2", "pubeval takes no number of plies"),
        ("random:0", "random takes no number of plies"),
        ("club:1", "give club, or coach:1"),
    ],
)
def test_bot_that_cannot_play_is_named_with_the_cause(run, bot, cause):
    status, out, err = run("duel", bot, "random", "--games", 2)
    assert (status, out) == (2, "")
    assert cause in err


def test_luck_is_measured_by_the_coach(run):
    expected = bots.duel(
        coach.Coach(0), bots.RandomBot(), games=2, luck=coach.evaluate, names=("coach:0", "random")
    )
    assert run("duel", "coach:0", "random", "--games", 2, "--luck") == (0, f"{expected}\n", "")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGINT", 130), ("SIGKILL", -9)])
def test_workers_end_with_the_command(start, name, status):
    process = start(
        *("duel", "mybots:Hangs", "random", "--jobs", "2"),
        # A shell's background job ignores Ctrl-C, and its children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert process.stdout.readline().startswith(b"started")
    process.send_signal(getattr(signal, name))
    # The workers share the pipes, so these close only when the last worker has ended.
    _, err = process.communicate(timeout=60)
    assert process.returncode == status
    assert (
        name == "SIGKILL" or err.strip() == b"backgammon: stopped early. There are no figures yet."
    )


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGINT", 130)])
def test_a_bot_that_catches_everything_cannot_keep_the_command_running(start, name, status):
    process = start(
        *("duel", "mybots:Catches", "random"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert process.stdout.readline().startswith(b"started")
    process.send_signal(getattr(signal, name))
    process.communicate(timeout=60)
    assert process.returncode == status


def test_a_duel_with_a_store_goes_on_over_its_own_file_unless_that_was_changed(run):
    words = "duel", "random", "pubeval", "--store", "kept", "--save", "a.mat", "--games"
    assert [run(*words, games).status for games in (2, 4, 4)] == [0, 0, 0]
    run("duel", "random", "pubeval", "--save", "unbroken.mat", "--games", 4)
    content = Path("unbroken.mat").read_bytes()
    assert Path("a.mat").read_bytes() == content
    Path("a.mat").write_bytes(content + b"; my note\n")
    assert run(*words, 4, "--force", "--seed", 1).status == 2
    assert (run(*words, 6).status, b"my note" in Path("a.mat").read_bytes()) == (2, True)


@pytest.mark.parametrize(
    "other",
    ["coach:0 random --games 4", "random pubeval --games 2", "random pubeval --until 0 1"],
)
def test_only_the_duel_that_wrote_a_file_goes_on_over_it(run, other):
    options = "--store", "kept", "--save", "a.mat"
    run("duel", "random", "pubeval", "--games", 4, *options)
    content = Path("a.mat").read_bytes()
    assert (run("duel", *other.split(), *options).status, Path("a.mat").read_bytes()) == (
        2,
        content,
    )


@pytest.mark.parametrize("first", [(), ("--games", 4)])
def test_a_duel_from_starts_goes_on_with_as_many_games_or_more(run, first):
    Path("book.txt").write_text("4HPwATDgc/ABMA\nsGfwATDgc/ABMA\n")
    words = "duel", "random", "pubeval", "--starts", "book.txt", "--store", "s", "--save", "a.sgf"
    runs = first, ("--games", 2), (), ("--games", 4), ("--games", 6), ()
    assert [run(*words, *games).status for games in runs] == [0, 2, 0, 0, 0, 2]


def test_parts_of_an_older_duel_go_only_by_force(run):
    run("duel", "random", "random", "--games", 2, "--save", "a.part2.mat")
    words = "duel", "random", "random", "--games", 2, "--save", "a.mat"
    assert (run(*words).status, Path("a.part2.mat").exists()) == (2, True)
    assert (run(*words, "--force").status, Path("a.part2.mat").exists()) == (0, False)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(
    ("name", "status", "jobs"), [("SIGINT", 130, "1"), ("SIGTERM", 143, "2"), ("SIGHUP", 129, "1")]
)
def test_a_duel_that_is_stopped_prints_its_figures_and_keeps_its_games(
    run, start, name, status, jobs
):
    words = "duel", "random", "random", "--until", "0", "0.001", "--store", "kept"
    process = start(
        *(*words, "--save", "a.mat", "--jobs", jobs),
        preexec_fn=lambda: signal.signal(getattr(signal, name), signal.SIG_DFL),
    )
    while not (Path("a.mat").exists() and "Game 5" in Path("a.mat").read_text()):
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(getattr(signal, name))
    out, err = process.communicate(timeout=60)
    games = int(re.search(rb"([\d,]+) games, seed 0", out)[1].replace(b",", b""))
    assert (process.returncode, b"undecided" in out, b"Traceback" in err) == (status, True, False)
    if left_out := re.search(rb"leave out ([\d,]+) of the games", out + err):
        games += int(left_out[1].replace(b",", b""))
    # While one worker starts, the other can play more games than one file holds.
    saved = [formats.load(path, on_problem=pytest.fail) for path in Path().glob("a*.mat")]
    assert sum(len(session.games) for session in saved) == games
    assert "4 of the games" in run(*words, "--games", 4).out


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("handler", "status"), [("SIG_DFL", 129), ("SIG_IGN", 0)])
def test_a_closed_terminal_stops_a_duel_except_under_nohup(run, start, handler, status):
    Path("hangup.py").write_text(
        "import os, signal\nfrom backgammon import bots\n"
        "class Bot(bots.RandomBot):\n"
        "    def reset(self, seed):\n"
        "        super().reset(seed)\n"
        "        if os.path.exists('a.mat') and 'HANG_UP' in os.environ:\n"
        "            signal.raise_signal(signal.SIGHUP)\n"
    )
    words = "duel", "hangup:Bot", "random", "--games", "4", "--store", "s", "--save", "a.mat"
    process = start(
        *words,
        environment={"HANG_UP": "1"},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, getattr(signal, handler)),
    )
    process.communicate(timeout=60)
    assert (process.returncode, run(*words).status) == (status, 0)


def test_a_league_without_the_cube_says_so(run):
    out = run("league", "random", "pubeval", "--games", 2, "--no-cube").out
    assert "2 games of backgammon without the cube" in out


def test_a_negative_lead_may_have_an_exponent(run):
    words = "duel", "random", "random", "--games", 2, "--until"
    assert run(*words, "-5e-2", "5e-2") == (0, run(*words, -0.05, 0.05).out, "")


def test_too_long_a_time_for_a_move_is_told_the_limit(run):
    status, _, err = run("duel", "random", "random", "--move-seconds", "1e10")
    assert (status, f"at most {int(threading.TIMEOUT_MAX):,}" in err) == (2, True)


def test_a_duel_says_when_its_starts_bring_other_rules(run):
    Path("book.txt").write_text("0GfwQSDgc/ABMA:cAkAAAAAAAAA")
    status, _, err = run("duel", "random", "random", "--starts", "book.txt")
    assert (status, "jacoby=True" in err) == (0, True)


def test_starts_are_read_from_a_file(run, transcript):
    state = bg.GameState(
        bg.Position.start(), dice=(6, 5), score=(1, 0), match_length=2, is_crawford=True
    )
    Path("book.txt").write_text(formats.xgid.dumps(state))
    expected = bots.duel(bots.RandomBot(), bots.RandomBot(), starts=[state], names=RANDOMS)
    assert run("duel", "random", "random", "--starts", "book.txt") == (0, f"{expected}\n", "")
    Path("book.txt").write_text(state.position.id)
    assert "2 matches" in run("duel", "random", "random", "--starts", "book.txt", "--length", 1).out
    assert "needs positions" in run("duel", "random", "random", "--starts", "match.mat").err


@pytest.mark.parametrize(
    "page",
    [
        "new/league.sqlite",
        "./new/../new/league.sqlite-journal",
        "link",
        "new",
        "here/league.sqlite",
    ],
)
def test_a_page_never_takes_the_place_of_a_store_that_is_yet_to_be_made(run, page):
    if page != "new":
        Path("new").mkdir()
    if target := {"link": "new/league.sqlite", "here/league.sqlite": "new"}.get(page):
        link = Path(Path(page).parts[0])
        with contextlib.suppress(OSError):
            link.symlink_to(target, target_is_directory=target == "new")
        if not link.is_symlink():
            pytest.skip("symbolic links cannot be made here")
    outcome = run(
        "league", "random", "random", "--games", 2, "--store", "new", "--html", page, "--force"
    )
    assert (outcome.status, "the store" in outcome.err) == (2, True)
    assert not Path("new/league.sqlite").exists()


def test_the_coachs_levels_are_bots(run):
    expected = bots.duel(
        *map(coach.Coach.at_level, ("club", "beginner")), games=2, names=("club", "coach:beginner")
    )
    assert run("duel", "club", "coach:beginner", "--games", 2) == (0, f"{expected}\n", "")


@pytest.fixture
def network():
    chance = np.random.default_rng(0)
    network = coach.Network.from_layers([(chance.normal(0, 0.1, (196, 5)), np.zeros(5))])
    network.save("mine.npz")
    return network


@pytest.mark.parametrize(
    "spec", ["mine.npz:0", "mybots:evaluate:0", "mybots:Net('mine.npz', plies=0)"]
)
def test_a_network_file_an_evaluator_and_a_class_with_arguments_are_bots(run, network, spec):
    players = coach.Coach(0, evaluator=network), bots.RandomBot()
    expected = bots.duel(*players, games=2, names=(spec, "chance"))
    assert run("duel", spec, "chance=random", "--games", 2) == (0, f"{expected}\n", "")


@pytest.mark.parametrize("spec", ["mine.npz", "mybots:evaluate"])
def test_hint_takes_an_evaluator(run, network, spec):
    best = coach.Coach(0, evaluator=network).rank(bg.GameState(bg.Position.start(), dice=(3, 1)))[0]
    out = run("hint", "start", "31", "--plies", 0, "--top", 1, "--evaluator", spec).out
    assert str(best.play) in out != run("hint", "start", "31", "--plies", 0, "--top", 1).out


def test_a_resumed_match_keeps_its_network_and_runs_code_only_when_told(run, network):
    run("play", "--evaluator", "mine.npz", "--plies", 0, "--save", "a.json")
    run("play", "--evaluator", "mybots:evaluate", "--plies", 0, "--save", "b.json")
    assert run("play", "--resume", "a.json").status == 0
    assert "add --evaluator mybots:evaluate" in run("play", "--resume", "b.json").err
    assert run("play", "--resume", "b.json", "--evaluator", "mybots:evaluate").status == 0
    Path("mine.npz").unlink()
    assert "mine.npz" in run("play", "--resume", "a.json").err


def test_a_sequential_duel_is_saved_for_review(run):
    out = run("duel", "club", "random", "--until", 0, 2, "--no-cube", "--save", "duel.mat").out
    assert "club is better" in out
    assert "club against random" in run("review", "duel.mat", "--plies", 0, "--text").out
    assert "--force" in run("duel", "club", "random", "--save", "duel.mat").err


def test_a_league_prints_its_table_and_writes_its_page(run):
    players = {"random": bots.RandomBot(), "random (2)": bots.RandomBot(), "me": coach.Coach(0)}
    expected = bots.league(players, games=4)
    words = "random", "random", "me=coach:0", "--games", 4, "--store", "kept", "--html", "page.html"
    assert run("league", *words) == (0, f"{expected}\n", "")
    assert Path("page.html").read_text("utf-8").strip() == expected.to_html().strip()
    assert "seed is 0, not 1" in run("league", *words, "--seed", 1).err


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("old/mybots.py:First", "Rename one"),
        ("old/wrapper.py:First", "Rename one"),
        ("mistyped/mybots.py:First", "mistyped"),
    ],
)
def test_a_module_never_stands_in_for_another_of_its_name(run, other, cause):
    Path("old").mkdir()
    Path("old/mybots.py").write_text(MODULE.replace("[0]", "[-1]"))
    Path("old/wrapper.py").write_text("from mybots import First")
    status, _, err = run("duel", "mybots.py:First", other, "--games", 2)
    assert (status, cause in err, "Rename" in err) == (2, True, "old" in other)


def test_an_equals_sign_in_a_files_name_names_no_bot(run, network):
    network.save("epoch=5.npz")
    assert run("duel", "epoch=5.npz:0", "random", "--games", 2).out.startswith("epoch=5.npz:0 ")


@pytest.mark.parametrize(
    ("words", "source"),
    [
        (("league", "random", "new=mine.npz:0", "--html"), "mine.npz"),
        (("league", "random", "mybots:evaluate:0", "--html"), "mybots.py"),
        (("league", "random", "mybots.py:Net('mine.npz', 0)", "--html"), "mine.npz"),
        (("league", "random", "ubgi:python mybots.py", "--html"), "mybots.py"),
        (("league", "random", "random", "--store", ".", "--html"), "league.sqlite"),
        (("review", "match.mat", "--evaluator", "mine.npz", "-o"), "mine.npz"),
        (("hint", "start", "--rolls", "--evaluator", "mine.npz", "--png"), "mine.npz"),
        (("hint", "start", "--rolls", "--evaluator", "mybots:evaluate", "--svg"), "mybots.py"),
    ],
)
def test_a_bots_files_and_a_store_are_never_written_over(run, network, transcript, words, source):
    run("league", "random", "random", "--games", 2, "--store", ".")
    before = Path(source).read_bytes()
    assert "is the file being read" in run(*words, source, "--force").err
    assert Path(source).read_bytes() == before


def test_a_finished_league_is_shown_without_gnu_backgammon(run, monkeypatch):
    words = "league", "gnubg:0", "random", "--no-cube", "--store", "kept", "--games"
    with monkeypatch.context() as patch:
        patch.setattr("shutil.which", lambda name: name)
        patch.setattr(bots.GnubgBot, "choose", lambda _, state: state.legal_plays()[0])
        assert run(*words, 2).status == 0
    monkeypatch.setattr("shutil.which", lambda name: None)
    assert "2 of the 2 games came from the store" in run(*words, 2).out
    status, _, err = run(*words, 4)
    assert (status, "was not found" in err) == (2, True)


def test_a_store_refuses_other_arguments_under_an_old_name(run):
    def league(weights):
        return run("league", f"new=mybots:Needy({weights})", "random", "--games", 2, "--store", ".")

    assert (league(5).status, league(5).status) == (0, 0)
    assert "the bot 'new'" in league(6).err


def test_a_start_that_does_not_fit_is_named_by_its_file_and_its_place(run):
    states = [bg.GameState(bg.Position.start(), dice=(3, 1), match_length=n) for n in (3, None)]
    Path("s.txt").write_text("\n".join(map(formats.xgid.dumps, states)))
    outcome = run("duel", "random", "random", "--starts", "s.txt", "--length", 3)
    assert outcome.status == 2
    assert "s.txt: position 2 of the starts is for money" in outcome.err
