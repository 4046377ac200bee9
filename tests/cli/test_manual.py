"""The sessions in the manual's page on the command line print what they show."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
SESSIONS = re.findall(r"^\$ backgammon (.*)\n((?:(?!\$|```).*\n)*)", PAGE, re.M)


@pytest.mark.parametrize(("command", "shown"), SESSIONS, ids=[s[0][:20] for s in SESSIONS])
def test_session(run, transcript, command, shown):
    _, out, err = run(*shlex.split(command))
    assert err == ""
    assert doctest.OutputChecker().check_output(shown, out, doctest.ELLIPSIS), out
