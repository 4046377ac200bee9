"""An outside program that reads and writes lines of text."""

import collections
import contextlib
import os
import subprocess
from collections.abc import Iterator, Sequence
from typing import IO

from backgammon._base.errors import quote
from backgammon._base.processes import Child, Countdown
from backgammon.bots._runner import CANNOT_PLAY, BotError

LONGEST_LINE = 10_000
_MOST_LINES = 100_000
_QUIT_SECONDS = 1


class Program(Child):
    """A running program. Its errors give its name and quote its last output."""

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        timeout: float,
        folder: str | None = None,
        **environment: str,
    ) -> None:
        self.name, self.timeout, self._last = name, timeout, ""
        try:
            variables = os.environ | environment
            super().__init__(command, _line, stderr=subprocess.PIPE, env=variables, cwd=folder)
        except OSError as error:
            raise BotError(f"{name} could not be started: {error}", code=CANNOT_PLAY) from error
        self._complaints = kept = collections.deque[bytes](maxlen=1)
        self._complaint_reader = self.listen(
            self.process.stderr, _line, lambda line: kept.append(line) if line else None
        )

    @contextlib.contextmanager
    def exchange(self, *, is_set_up: bool = False) -> Iterator[None]:
        """Stops the program on any error or Ctrl-C: half an answer would be read as the next."""
        try:
            try:
                yield
            except TimeoutError:
                raise self.error(
                    f"hangs: no answer in {self.timeout:g} seconds (a deep search may need a larger"
                    " timeout=)"
                ) from None
        except BaseException as error:
            self.stop()
            if is_set_up and isinstance(error, BotError):
                error.code = CANNOT_PLAY
            raise

    def send(self, *lines: str) -> None:
        self.write(*(f"{line}\n".encode() for line in lines))

    def lines(self) -> Iterator[str]:
        """The lines of one answer. Asking for more than the program says is an error."""
        countdown = Countdown(self.timeout)
        for _ in range(_MOST_LINES):
            if not (line := self.receive(countdown).decode(errors="replace")):
                raise self.death()
            line = line.removeprefix("\N{BYTE ORDER MARK}")
            self._last = line.strip() or self._last
            if len(line) > LONGEST_LINE:
                raise self.error(f"floods: a line has more than {LONGEST_LINE:,} characters")
            if line.strip():
                yield line.strip()
        raise self.error(f"floods: {_MOST_LINES:,} lines and no answer")

    def quit(self, command: str) -> None:
        """Gives the program a moment to end by itself, as it may have files to write."""
        if self.is_usable:
            self.send(command)
            self.reader.join(_QUIT_SECONDS)
        self.stop()

    def death(self) -> BotError:
        try:
            status = self.process.wait(_QUIT_SECONDS)
        except subprocess.TimeoutExpired:
            return self.error("closed its output")
        self._complaint_reader.join(_QUIT_SECONDS)
        cause = f"killed by signal {-status}" if status < 0 else f"exit status {status}"
        return self.error(f"died ({cause})")

    def error(self, fault: str) -> BotError:
        message = f"{self.name} {fault}"
        if self._last:
            message += f"; it last said {quote(self._last, 200)}"
        for complaint in self._complaints.copy():
            text = complaint.decode(errors="replace").strip()
            message += f"; its standard error ends with {quote(text, 200)}"
        return BotError(message)


def _line(pipe: IO[bytes]) -> bytes:
    return pipe.readline(LONGEST_LINE + 1)
