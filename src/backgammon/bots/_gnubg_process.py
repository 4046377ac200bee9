"""A running GNU Backgammon, spoken to through its standard input and output."""

import collections
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterable

from backgammon._base.errors import quote
from backgammon.bots._runner import BotError

# The program prints no prompt into a pipe, but it repeats a command that it does not know.
_END = "end-of-answer"
_KEPT_LINES = 200
_LONGEST_LINE = 1000


def find_program(program: str | None) -> str:
    """The path of the program named, or of GNU Backgammon where it is usually installed."""
    # Windows has a console build with its own name. Debian's games are not on root's PATH.
    usual = ("gnubg-cli", "gnubg", "/usr/games/gnubg")
    for name in usual if program is None else (program,):
        if path := shutil.which(name):
            return os.path.abspath(path)
    missing = "gnubg is not on PATH" if program is None else f"{quote(program, 200)} is no program"
    raise BotError(
        f"GNU Backgammon was not found: {missing}. Install it (on Debian, apt install gnubg) "
        "or give its path as program="
    )


class GnubgProcess:
    """Ends at :meth:`stop`, at any failure, when it is collected, or when Python exits."""

    def __init__(self, path: str, timeout: float) -> None:
        try:
            self._process = subprocess.Popen(
                [path, "--tty", "--quiet", "--no-rc"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                # The answers are read in English, with a decimal point.
                env={**os.environ, "LC_ALL": "C", "LANG": "C", "LANGUAGE": "C"},
                start_new_session=True,
            )
        except OSError as error:
            raise BotError(f"GNU Backgammon could not be started: {error}") from error
        self._timeout = timeout
        self._owner = os.getpid()
        self.stop = weakref.finalize(self, _stop, self._process, self._owner)

    @property
    def is_usable(self) -> bool:
        """False once stopped, and in a forked child, whose parent still uses the pipes."""
        return self.stop.alive and self._owner == os.getpid()

    def ask(self, commands: Iterable[str]) -> str:
        """What the program prints for these commands."""
        timed_out = threading.Event()

        def give_up() -> None:
            timed_out.set()
            _kill(self._process)

        watchdog = threading.Timer(self._timeout, give_up)
        watchdog.daemon = True
        watchdog.start()
        try:
            answer, is_whole = self._exchange(commands)
            watchdog.cancel()
            if timed_out.is_set():
                raise BotError(
                    f"GNU Backgammon hangs: no answer in {self._timeout:g} seconds, so it was "
                    "stopped. A deep search may need a larger timeout="
                )
            if not is_whole:
                raise BotError(f"GNU Backgammon died ({self._cause_of_death()}){tail(answer)}")
        except BaseException:
            # After Ctrl-C too: half an answer in the pipe would be taken for the next one.
            watchdog.cancel()
            self.stop()
            raise
        return answer

    def _exchange(self, commands: Iterable[str]) -> tuple[str, bool]:
        send, receive = self._process.stdin, self._process.stdout
        assert send is not None
        assert receive is not None
        # Where the program has died, its last words are still there to read.
        with contextlib.suppress(OSError):
            send.write("\n".join([*commands, _END, ""]).encode())
            send.flush()
        lines: collections.deque[str] = collections.deque(maxlen=_KEPT_LINES)
        while line := receive.readline(_LONGEST_LINE).decode(errors="replace"):
            if _END in line:
                return "".join(lines), True
            lines.append(line)
        return "".join(lines), False

    def _cause_of_death(self) -> str:
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return "it closed its output"
        return f"killed by signal {-status}" if status < 0 else f"exit status {status}"


def tail(answer: str) -> str:
    """The end of the program's output, as the end of a message."""
    return f"; it last said {answer.strip()[-200:]!r}" if answer.strip() else ""


def _kill(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is not None:
        return
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            # The whole group, as the program may be a script that starts the real one.
            os.killpg(process.pid, signal.SIGKILL)


def _stop(process: subprocess.Popen[bytes], owner: int) -> None:
    if owner != os.getpid():
        return
    _kill(process)
    process.wait()
    for pipe in (process.stdin, process.stdout):
        if pipe is not None:
            with contextlib.suppress(OSError):
                pipe.close()
