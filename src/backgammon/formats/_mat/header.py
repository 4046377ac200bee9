"""The comments of a transcript, both ways: its tags, the players' names and the notes."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote_from_bytes, unquote_to_bytes

from backgammon._rules.notes import Notes
from backgammon._rules.player import DEFAULT_NAMES
from backgammon._rules.variant import Variant
from backgammon.formats._mat.places import Place, read_place
from backgammon.formats._replay.own_tags import (
    AFTER_THE_GAMES,
    OF_A_GAME,
    RULES,
    tags_to_write,
    take_tags,
)
from backgammon.formats._replay.remarks import is_only_a_date, read_date
from backgammon.formats._replay.tags import tag_key
from backgammon.formats._replay.written import WrittenMatch, composed

_MAX_NAME = 60
_FACTS = {"Site": "place", "Event": "event", "Round": "round", "Transcriber": "annotator"}

_TAG = re.compile(r'\[([\w .-]{1,40}) ["“](.*)["”] ?\]')
_TAG_AND_REMARK = re.compile(r'(\[[\w .-]{1,40} ["“].*["”] ?\])\s*[;#](.*)')
_BETWEEN_TAGS = re.compile(r'(?<=["”]\])[\s;]*+(?=\[[\w .-]{1,40} ["“])')
_PLAYER_NUMBER = re.compile(r"^(player ?)([12])\b", re.IGNORECASE)
_RATING = re.compile(r", ?(\d{3,4}(?:\.\d+)?(?:/\d+)?)$", re.ASCII)
_SETTING = re.compile(r"set *pos\b|set +\w{1,20} *=", re.IGNORECASE)


class Comment(NamedTuple):
    """A line that starts with ``;`` or ``#``."""

    line: int
    key: str
    """The key of a tag, such as ``; [Key "value"]``; empty for free text."""
    text: str
    name: str = ""
    """The tag's name as it is spelled."""

    @property
    def is_setting(self) -> bool:
        """Whether it is an order such as ``Set Pos=...``, which changes the game."""
        return not self.key and bool(_SETTING.match(self.text))


def read_comments(line: int, comment: str) -> list[Comment]:
    """The free text of a line, or each of its tags."""
    text = comment[1:].strip()
    if not (tag := _TAG.fullmatch(text)):
        if both := _TAG_AND_REMARK.fullmatch(text):
            return [*read_comments(line, f";{both[1]}"), Comment(line, "", both[2].strip())]
        return [Comment(line, "", text)]
    tags = [tag]
    if "]" in tag[2] and tag[1] != "Comment" and not text.endswith(" ]"):
        tags = [_TAG.fullmatch(part) or tag for part in _BETWEEN_TAGS.split(text)]
    return [Comment(line, tag_key(each[1]), each[2], each[1]) for each in tags]


def tag_line(name: str, value: str) -> str:
    """A tag as it is written."""
    # The space tells the reader that this is one tag, though its value looks like several.
    space = " " if "]" in value and _BETWEEN_TAGS.search(f'"{value}"') else ""
    return f'; [{name} "{value}"{space}]'


def read_header(
    written: WrittenMatch, comments: list[Comment], *, has_games: bool
) -> dict[int, dict[Place, list[str]]]:
    """Give a match its tags, exact names and notes. Returns the comments on each game's moves."""
    lines: list[str] = []
    moves: dict[int, dict[Place, list[str]]] = {}
    for _, key, text, _ in comments:
        if key == "comment" and (about := read_place(text)):
            game, place, line = about
            moves.setdefault(game, {}).setdefault(place, []).append(line)
        elif key in ("", "comment"):
            lines.append(text)
    last = {comment.key: comment.text.strip() for comment in comments}
    date_key = "eventdate" if last.get("eventdate") else "date"
    date = read_date(last.get(date_key, ""))
    facts = {*map(tag_key, _FACTS), is_only_a_date(last.get(date_key, "")) and date_key}
    names, spellings = written.names, composed(*written.names)

    def belongs(key: str, text: str) -> bool:
        if key in ("player1", "player2"):
            return any(name in spellings for name in composed(text, plain_name(text)))
        if key in ("exactname1", "exactname2"):
            return _exact_name(text, names, int(key[-1]) - 1) is not None
        if key == "holds":
            return text.strip().lower() == "game"
        if key in AFTER_THE_GAMES:
            return not has_games
        return key in RULES or key == "money" or bool(OF_A_GAME.fullmatch(key))

    given = (
        (line, name, text)
        for line, key, text, name in comments
        if key not in ("", "comment") and not (key in facts and text.strip() == last[key])
    )
    written.tags = take_tags(written, given, belongs)
    # In what we write, player 1 is the left one. eXtreme Gammon's may be the right one.
    swapped = composed(*(last[key] for key in ("player2", "player1") if key in last))
    if names[0] != names[1] and swapped == spellings:
        swap = functools.partial(_PLAYER_NUMBER.sub, lambda n: f"{n[1]}{3 - int(n[2])}")
        written.other_tags = [(swap(name), text) for name, text in written.other_tags]
    exact = list(names)
    for column in (0, 1):
        if tag := written.tags.get(f"exactname{column + 1}"):
            exact[column] = _exact_name(tag.text, names, column) or ""
    written.names = exact[0], exact[1]
    written.notes = Notes(
        date=date,
        comment="\n".join(lines).strip(),
        **{field: last.get(tag_key(name), "") for name, field in _FACTS.items()},  # type: ignore[arg-type]
    )
    return moves


def write_notes(
    notes: Notes, variant: Variant, moves: Iterable[tuple[int, Place, str]]
) -> Iterator[str]:
    """The lines that `read_header` reads. `moves` holds a game, a place and its comment.

    Comments on moves stand in the header, since GNU Backgammon takes one among the rows for moves.
    """
    for name, field in _FACTS.items():
        if value := getattr(notes, field):
            yield tag_line(name, _printable(value))
    if notes.date:
        yield tag_line("EventDate", notes.date.isoformat().replace("-", "."))
    for name, value in tags_to_write(notes, variant, functools.partial(_fits, notes)):
        yield tag_line(name, _printable(value))
    for line in map(_printable, notes.comment.splitlines()):
        is_plain = not (line.lstrip().startswith("[") or _SETTING.match(line.lstrip()))
        yield f"; {line}".rstrip() if is_plain else tag_line("Comment", line)
    for game, place, comment in moves:
        for line in comment.splitlines():
            yield tag_line("Comment", f"Game {game}, {place}: {_printable(line)}")


def _fits(notes: Notes, name: str, value: str) -> bool:
    """Whether a tag can be written as it is, and would not be read as the event or the date."""
    key, is_date = tag_key(name), read_date(value) is not None
    if key == "eventdate" and (is_date or notes.date):
        return False
    if key == "date" and is_date and not notes.date:
        return False
    tag = _TAG.fullmatch(tag_line(name, "")[2:])
    return bool(tag and tag[1] == name) and key not in map(tag_key, _FACTS)


def plain_name(name: str) -> str:
    """A name from a score line, without the rating that GamesGrid adds to it."""
    return _RATING.sub("", name.strip()).strip()


def rating_tags(names: tuple[str, str]) -> tuple[tuple[str, str], ...]:
    """The ratings that `plain_name` takes off, as tags."""
    found = enumerate((_RATING.search(name.strip()) for name in names), 1)
    return tuple((f"Player {number} Elo", rating[1]) for number, rating in found if rating)


def safe_name(name: str, column: int) -> str:
    """A name with nothing in it that a reader could take for part of the format."""
    name = " ".join(re.sub(r'[:;"]|^\s*#', "_", _printable(name[:_MAX_NAME])).split())
    if plain_name(name) != name:
        name = name.replace(",", "_")
    return name or DEFAULT_NAMES[column]


def write_names(names: tuple[str, str]) -> Iterator[str]:
    """The players' tags, and the exact name wherever the safe one differs from it."""
    for column, name in enumerate(names):
        yield tag_line(f"Player {column + 1}", safe_name(name, column))
    for column, name in enumerate(names):
        if name != safe_name(name, column):
            exact = quote_from_bytes(name.encode("utf-8", "surrogatepass"))
            yield tag_line(f"ExactName{column + 1}", exact)


def _exact_name(text: str, names: tuple[str, str], column: int) -> str | None:
    """The name in an ``ExactName`` tag, unless someone has edited the score line since."""
    try:
        exact = unquote_to_bytes(text).decode("utf-8", "surrogatepass")
    except UnicodeError:
        return None
    return exact if safe_name(exact, column) == names[column] else None


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
