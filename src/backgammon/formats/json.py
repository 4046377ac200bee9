"""Saves: a game or a match as versioned JSON, from which it resumes.

>>> from backgammon.formats import json
>>> source = bg.FairDice()
>>> game = bg.Game(dice=source)
>>> dice = game.roll()
>>> text = json.dumps(game)
>>> source.secret.hex() in text
False
>>> json.loads(text, dice=bg.FairDice(source.secret)).state == game.state
True
"""

import time
from typing import IO

from backgammon._base import files
from backgammon._base.errors import FormatError
from backgammon._rules.clock import Timer
from backgammon._rules.dice_sources import DiceSource
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon.formats import _kinds
from backgammon.formats._save import reader
from backgammon.formats._save.field import parse
from backgammon.formats._save.reader import WrongSeedError
from backgammon.formats._save.text import checksum, lay_out
from backgammon.formats._save.writer import write_save

__all__ = ["WrongSeedError", "dump", "dumps", "load", "loads"]


def dumps(game_or_match: Game | Match) -> str:
    """The save of a game or a match with its notes, in ASCII. It never holds an unrevealed seed.

    >>> from backgammon.formats import json
    >>> print(json.dumps(bg.Match(5)))
    {
     "format": "backgammon-save",
     "version": 3,
     "match": {
      "length": 5,
    ...
    """
    _kinds.check_played(game_or_match, _kinds.SAVE)
    save = write_save(game_or_match)
    try:
        save["checksum"] = checksum(save)
    except ValueError:
        raise FormatError("cannot save a number with thousands of digits") from None
    text = lay_out(save) + "\n"
    # Better to refuse now than to replace a good save with one that will not load.
    files.check_size(text, reader.SIZE_LIMIT, "a save")
    return text


def dump(game_or_match: Game | Match, path: files.Target | IO[bytes]) -> None:
    """Write a save to a path, replacing any file there in one step, or to an open file.

    >>> import pathlib, tempfile
    >>> from backgammon.formats import json
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     json.dump(bg.Match(5), pathlib.Path(folder, "match.json"))
    ...     json.load(pathlib.Path(folder, "match.json"))
    <Match of backgammon to 5: 'White' 0, 'Black' 0>
    """
    files.write_atomically(path, dumps(game_or_match))


def loads(
    text: str | bytes, dice: DiceSource | None = None, *, timer: Timer = time.time
) -> Game | Match:
    """The `Game` or `Match` in a save, replayed through the rules.

    `dice` is the source of dice for the game, or for the match's latest game. For a game with a
    commitment, pass a fresh ``FairDice(secret)``. It is checked, and continues after the dice
    already thrown. Without `dice`, such a game refuses to roll, and any other game gets new random
    dice. If an earlier game of the match ended without its seed, that game's `FairDice` go to it
    instead, and restore the seed.

    `timer` is for a match's clocks. They have kept running since the save, unless the match was
    paused.

    A save that is damaged, breaks the rules or is of a newer version raises a `FormatError` that
    says where. A seed that does not fit the save raises `WrongSeedError`.

    >>> from backgammon.formats import json
    >>> json.loads(json.dumps(bg.Game(first=bg.Player.BLACK)))
    <Game of backgammon: Black is to roll>
    """
    if not isinstance(text, str | bytes | bytearray):
        raise TypeError(f"a save is text or bytes, not {type(text).__name__}; load() takes a path")
    files.check_size(text, reader.SIZE_LIMIT, "a save")
    try:
        save = parse(text)
    except FormatError:
        kind = _kinds.identify(text if isinstance(text, str) else bytes(text)).kind
        if kind in (None, _kinds.SAVE, _kinds.OTHER_JSON):
            raise
        raise FormatError(f"this is not {_kinds.SAVE}: it is {kind}") from None
    loaded = reader.read_save(save, timer)
    # Last, because the replay can say more exactly where a save was changed.
    if "checksum" in save and save.pop("checksum") != checksum(save):
        raise FormatError("checksum: the save has been changed since it was written")
    if dice is None:
        return loaded
    if game := loaded if isinstance(loaded, Game) else reader.game_for(loaded, dice):
        reader.resume(game, dice)
    return loaded


def load(
    path: files.Source, dice: DiceSource | None = None, *, timer: Timer = time.time
) -> Game | Match:
    """The `Game` or `Match` saved at a path or in an open file. See `loads`."""
    return loads(files.read_bounded(path, reader.SIZE_LIMIT, "a save"), dice, timer=timer)
