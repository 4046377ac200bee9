"""The errors that the library raises."""

import contextlib
import inspect
import os
import sys
import warnings
from collections.abc import Iterator

from backgammon._base.enums import Named
from backgammon._base.messages import LANGUAGES, translate


class Reason(Named):
    """Why a play, or one move of it, is against the rules."""

    NO_CHECKER = "no checker"
    """The mover has no checker where the move starts."""
    ENTER_FIRST = "enter first"
    """A checker on the bar must enter before any other moves."""
    BLOCKED = "blocked"
    """Two or more opposing checkers hold the point."""
    WRONG_DISTANCE = "wrong distance"
    """The move goes backwards, or does not fit the dice that are left."""
    NOT_ALL_HOME = "not all home"
    """Bearing off needs every remaining checker in the home board."""
    HIGHER_CHECKER = "higher checker"
    """A die larger than the point bears off only from the highest occupied point."""
    MORE_DICE = "more dice"
    """More of the dice can be played."""
    LARGER_DIE = "larger die"
    """Only one die can be played, and then it must be the larger."""


class BackgammonError(ValueError):
    """The base of every error that the library raises for bad input.

    >>> try:
    ...     bg.Position.start().parse_play("24/19 6/5", (5, 1))
    ... except bg.BackgammonError as error:
    ...     print(error.code)
    ...     print(error.message("tr"))
    blocked
    24/19 oynanamaz: 19. hanede rakibin kapısı var
    """

    code: str = "invalid"
    """What was refused, for a program to test. Wording may change between releases; codes stay."""

    _message = ""

    def __init__(self, *args: object, code: str | None = None) -> None:
        if len(args) == 1 and isinstance(args[0], str):
            self._message, args = args[0], (str(args[0]),)
        super().__init__(*args)
        if code is not None:
            self.code = code

    def message(self, language: str = "en") -> str:
        """The refusal in English (``"en"``) or Turkish (``"tr"``).

        Errors that only a programmer or a file can cause are in English either way.
        """
        return translate(self._message or str(self), as_language(language))


class InvalidPositionError(BackgammonError):
    """A row, an array of rows or a Position ID is not a possible position.

    >>> bg.Position.from_id("z" * 14)
    Traceback (most recent call last):
    backgammon.InvalidPositionError: ... it holds more than 30 checkers
    """

    code = "invalid_position"


class InvalidDiceError(BackgammonError):
    """A die, a roll or a source of dice cannot be used.

    >>> bg.Dice(True, 2)
    Traceback (most recent call last):
    backgammon.InvalidDiceError: a die is a whole number from 1 to 6, not True
    """

    code = "invalid_dice"


class NotationError(BackgammonError):
    """Text cannot be read as a play."""

    code = "bad_notation"


class IllegalPlayError(BackgammonError):
    """A play is against the rules; :attr:`reason` says which.

    >>> try:
    ...     bg.Position.start().parse_play("8/5", (3, 1))
    ... except bg.IllegalPlayError as error:
    ...     error.reason
    Reason.MORE_DICE
    """

    reason: Reason
    """The rule that the play breaks."""

    def __init__(self, message: str, reason: Reason) -> None:
        super().__init__(message, code=reason.name.lower())
        self.reason = reason

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str(self), self.reason), vars(self)


class AmbiguousPlayError(BackgammonError):
    """Notation fits several plays; the message and :attr:`choices` list them."""

    code = "ambiguous_play"

    choices: tuple[str, ...]
    """The notation of each play that fits."""

    def __init__(self, message: str, choices: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.choices = choices


class IllegalActionError(BackgammonError):
    """An action is not allowed at this moment of the game, or not for this player.

    >>> bg.Game(first=bg.Player.WHITE).roll(by=bg.Player.BLACK)
    Traceback (most recent call last):
    backgammon.IllegalActionError: Black cannot roll: White is to roll
    """

    code = "illegal_action"


class FormatError(BackgammonError):
    """An ID, a transcript or a save cannot be read or written."""

    code = "bad_format"


# Tracebacks and pickles then give the names that users import.
for _error in (BackgammonError, *BackgammonError.__subclasses__()):
    _error.__module__ = "backgammon"


def repr_of(thing: object) -> str:
    """A user's repr may raise, as when it reads an attribute that `reset` has not yet set."""
    try:
        return repr(thing)
    except Exception:
        return f"{type(thing).__name__}()"


def as_language(language: str) -> str:
    """One of `LANGUAGES`. Each public function that takes a language checks it with this."""
    if language not in LANGUAGES:
        raise BackgammonError(
            f"there is no language {quote(language)}: use {' or '.join(LANGUAGES)}",
            code="unknown_language",
        )
    return language


@contextlib.contextmanager
def located(where: str) -> Iterator[None]:
    """Turn a refusal inside the block into a `FormatError` whose message begins with `where`."""
    try:
        yield
    except BackgammonError as error:
        raise FormatError(f"{where}: {error}") from error


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the line that called the library."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("backgammon."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def quote(value: object, limit: int = 60) -> str:
    """The repr of a user's value for a message, cut short where it is long."""
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge number"
    text = repr(value[: limit + 1] if isinstance(value, str | bytes) else value)
    return text if len(text) <= limit else f"{text[:limit]}..."


def place_of(error: BaseException) -> str:
    """For a message: the last line that ran in the first file that is not ours or Python's."""
    import traceback  # Slow to import, and seldom needed.

    not_users = {"backgammon", *sys.stdlib_module_names}
    places = [
        # Code that was sent to another process may have lost its own note of its file.
        (frame.f_globals.get("__file__") or frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in not_users
    ]
    if not places:
        return ""
    file = places[0][0]
    # Without the folder, as the reason of a forfeit is stored and shared.
    return f" ({os.path.basename(file)}, line {dict(places)[file]})"
