"""What every command owes to a shell: help, statuses, and never a traceback."""

import os
import shlex
import subprocess
import sys
import warnings
from importlib import metadata

import pytest

from backgammon.cli import _moves, main
from backgammon.cli._commands import parse

COMMANDS = ["moves", "show", "hint", "play", "review", "check", "verify", "duel"]


def test_help_lists_every_command(run):
    status, out, _ = run("--help")
    assert status == 0
    for command in COMMANDS:
        assert f"\n    {command} " in out


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_examples_that_parse(run, command):
    status, out, _ = run(command, "--help")
    examples = [shlex.split(line) for line in out.split("examples:\n")[1].splitlines()]
    assert status == 0
    assert examples
    for _, *words in examples:
        assert parse(words).run.__module__.startswith(f"backgammon.cli._{command}")


@pytest.mark.parametrize(
    "words", [[], ["mvoes"], ["moves"], ["moves", "start", "31", "--id"], ["duel", "random"]]
)
def test_wrong_arguments_get_the_usage_and_status_2(run, words):
    status, out, err = run(*words)
    assert (status, out) == (2, "")
    assert err.startswith("usage: backgammon")


def test_version_is_the_distributions(run):
    assert run("--version") == (0, f"backgammon {metadata.version('backgammon-tavla')}\n", "")


def test_error_cannot_carry_escape_codes_to_the_terminal(run):
    status, _, err = run("verify", "\x1b[2J.json")
    assert status == 2
    assert "[2J.json" in err
    assert "\x1b" not in err


def test_ctrl_c_during_the_imports_prints_no_traceback():
    program = """
import sys
def press(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        raise KeyboardInterrupt
sys.addaudithook(press)
from backgammon.cli import main
sys.exit(main(["duel", "casual", "casual"]))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "")


def test_moves_loads_nothing_that_only_other_commands_need():
    program = (
        "import sys; from backgammon.cli import main; main(['moves', 'start', '31']);"
        "print(*sys.modules, file=sys.stderr)"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "backgammon.cli._positions" in loaded.split()
    assert not {"tqdm", "jinja2", "backgammon.coach", "backgammon.bots"} & set(loaded.split())


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe in another way")
@pytest.mark.parametrize("words", [["moves", "start", "31"], ["moves", "start", "22", "--svg"]])
def test_closed_pipe_ends_the_command_in_silence(start, words):
    reader, writer = os.pipe()
    os.close(reader)
    process = start(*words, stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == (b"", 141)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_full_disk_is_one_line_and_status_2(start):
    with open("/dev/full", "wb") as full:
        process = start("show", "start", stdout=full)
    assert process.communicate()[1].splitlines() == [b"backgammon: No space left on device"]
    assert process.returncode == 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("words", [["check", "missing.mat"], ["mvoes"]])
def test_standard_error_that_cannot_be_written_leaves_the_status_alone(start, words):
    with open("/dev/full", "wb") as full:
        assert start(*words, stderr=full).wait() == 2


@pytest.mark.parametrize("name", ["stdin", "stdout", "stderr"])
@pytest.mark.parametrize("is_missing", [True, False])
def test_missing_or_closed_stream_leaves_the_status_alone(capsys, monkeypatch, name, is_missing):
    with open(os.devnull, "w") as closed:
        monkeypatch.setattr(sys, name, None if is_missing else closed)
    assert main(["check", "missing.mat"]) == main(["mvoes"]) == 2
    assert "backgammon:" not in capsys.readouterr().out
    assert main(["show", "start"]) == 0


def test_warning_is_one_plain_line(run, monkeypatch):
    monkeypatch.setattr(_moves, "run", lambda _: warnings.warn("a\nguess", stacklevel=1) or 0)
    assert run("moves", "start") == (0, "", "backgammon: warning: a guess\n")


def test_ascii_console_gets_plain_letters(start):
    words = ["play", "--variant", "tavla", "--against", "human", "--names", "Çağrı", "界"]
    process = start(*words, environment={"PYTHONIOENCODING": "ascii"})
    out, err = process.communicate("şeş\n".encode())
    assert (process.returncode, err) == (0, b"")
    assert "Cagri 0, Jie 0" in out.decode("ascii")
