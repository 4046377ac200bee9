"""`table`: reads each source in turn, and reports what it cannot use."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator, Sized
from pathlib import Path
from typing import TypeAlias

from backgammon._base.checks import check_type
from backgammon._base.errors import BackgammonError, FormatError, warn
from backgammon._base.files import check_not_text
from backgammon._base.progress import progress_bar
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant
from backgammon.formats._folders import File, Unreadable, as_many, files_in, load_file, why_left_out
from backgammon.formats._problem import ProblemWarning
from backgammon.formats._table.columns import Columns, TableBuilder

Item: TypeAlias = Match | Game | str | os.PathLike[str]

_KINDS = (Match, Game, str, os.PathLike)


def table(
    sources: Iterable[Item] | Item,
    on_problem: Callable[[str], object] | None = None,
    encoding: str | None = None,
    *,
    variant: Variant | None = None,
    progress: bool | None = None,
) -> Columns:
    """A row for each decision of many matches, as ``{column: numpy array}``.

    pandas, polars and pyarrow take the result as it is. :doc:`/collections` lists the columns.
    `sources` is a file, a folder, a ZIP archive, a match or a game, or any iterable of those.

    A file that cannot be read is left out. `on_problem` gets a line of text, beginning with the
    file's name, for each such file and for each oddity. Without `on_problem` these are warnings,
    and it is an error if files were given but none could be read. `encoding` and `variant` are as
    in `load`.
    The progress bar shows in a terminal or a notebook, unless `progress` is True or False.

    >>> from backgammon import formats
    >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    >>> dice = game.roll()
    >>> play = game.play("8/5 6/5")
    >>> game.double()
    >>> columns = formats.table(game)
    >>> columns["action"].tolist(), columns["play"].tolist(), columns["dice"].tolist()
    (['play', 'double'], ['8/5 6/5', ''], [31, 0])
    """
    if on_problem is not None and not callable(on_problem):
        raise TypeError(f"on_problem must be callable, not {type(on_problem).__name__}")
    if variant is not None:
        check_type("variant", variant, Variant)
    report = on_problem or functools.partial(warn, category=ProblemWarning)
    refusals: list[str] = []

    def refuse(line: str) -> None:
        refusals.append(line)
        report(line)

    items = as_many(sources)
    opened: Iterable[Match | Game | File] = _opened(items, refuse)
    total = len(opened := list(opened)) if isinstance(items, Sized) else 0
    builder = TableBuilder(report)
    with progress_bar(total, "file", progress) as advance:
        for number, item in enumerate(opened, 1):
            if isinstance(item, Match | Game):
                builder.add(item, f"#{number}")
            else:
                lines, why = _add_file(builder, item, encoding, variant)
                for line in lines:
                    report(f"{item}: {line}")
                if why:
                    refuse(why)
            advance(1)
    if refusals and on_problem is None and not builder.matches:
        raise FormatError(f"no match could be read: {refusals[-1]}")
    return builder.finished()


def _opened(
    items: Iterable[object], refuse: Callable[[str], None]
) -> Iterator[Match | Game | File]:
    for item in items:
        if not isinstance(item, _KINDS):
            raise TypeError(f"a table is made of matches or paths, not {type(item).__name__}")
        if isinstance(item, Match | Game):
            yield item
            continue
        check_not_text(item)
        try:
            found, left_out = files_in(Path(item))
        except BackgammonError as error:
            refuse(str(error))
            continue
        for file in left_out:
            refuse(f"{file}: left out, as {why_left_out(file)}")
        yield from found


def _add_file(
    builder: TableBuilder, file: File, encoding: str | None, variant: Variant | None
) -> tuple[list[object], str]:
    """Add the file's matches. Returns its oddities, and the whole message if it was left out."""
    lines: list[object] = []
    why = ""
    # A name that is not UTF-8 has surrogates, which pandas, polars and pyarrow refuse.
    source = str(file).encode(errors="backslashreplace").decode()
    try:
        loaded = load_file(file, lines.append, lines.append, encoding, variant)
        if all(isinstance(each, GameState) for each in loaded):
            held = "a position" if len(loaded) == 1 else f"{len(loaded):,} positions"
            return lines, f"{file}: it holds {held}, not a match"
        for number, played in enumerate(loaded, 1):
            if not isinstance(played, GameState):
                builder.add(played, source)
            else:
                lines.append(f"record {number} is left out: it is a position, not a match")
    except OSError as error:
        why = Unreadable(f"{file}: {error.strerror or error}")
    except BackgammonError as error:
        why = Unreadable(f"{file}: {error}")
    return lines, why
