"""A match in progress on disk: a save that anyone may see, and a secret file beside it.

The secret file holds the current game's seed and the settings. It is deleted when the match ends.
A seed that the save does not hold is first copied to a file of its own.
"""

import contextlib
import itertools
import json
import os
import secrets
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from backgammon._base.errors import BackgammonError, FormatError
from backgammon._base.files import read_bounded, write_atomically
from backgammon._base.messages import LANGUAGES, Message, translate
from backgammon._rules.fair_dice import FairDice
from backgammon._rules.match import Match
from backgammon._rules.player import Player
from backgammon.cli._arguments import DEFAULT_PLIES, OPPONENTS
from backgammon.cli._files import SECRET, create, load_save, naming, numbered
from backgammon.coach import LEVELS
from backgammon.formats import json as save_format

_FORMAT = "backgammon-play-secret/1"


@dataclass(frozen=True)
class PlayOptions:
    """Who plays Black and how well, and the language."""

    against: str = "coach"
    plies: int = DEFAULT_PLIES
    level: str | None = None
    language: str = "en"
    evaluator: str | None = None


@dataclass
class SavedMatch:
    """A match and its two files. It writes only over what it wrote or read itself."""

    match: Match
    path: Path
    settings: PlayOptions
    seed: str = ""
    written: bytes = b""

    @classmethod
    def begin(cls, match: Match, name: str | None, settings: PlayOptions) -> Self:
        """Claim new files: those that the user named, or else the first free ones."""
        path = Path("match.json" if name is None else name)
        if name is None:
            path = next(filter(_claim, numbered(path)))
        elif not _claim(path):
            taken = path if path.exists() else secret_path(path)
            advice = "go on with --resume" if path.exists() else "move it away"
            raise BackgammonError(f"{taken} exists: {advice}, or save under a new name")
        saved = cls(match, path, settings)
        try:
            saved.write_secret()
            saved.save()
        except OSError:
            path.unlink()
            secret_path(path).unlink()
            raise
        return saved

    @classmethod
    def resume(cls, name: str) -> Self:
        """Read the files back, with the dice where they were."""
        path = Path(name)
        if path.is_symlink() and not secret_path(path).exists():
            path = Path(os.path.realpath(path))
        saved = cls(_load_match(path), path, PlayOptions("human"), written=path.read_bytes())
        if saved.match.clock is not None and not saved.match.is_over:
            raise BackgammonError(f"{path} holds a match with clocks, which play does not keep")
        game, secret = saved.match.game, secret_path(path)
        commitment = None if game is None or game.to_act is None else game.commitment
        if secret.exists():
            saved._read_secret()
            saved._restore_seed()
        elif commitment:
            raise BackgammonError(
                f"{secret} is missing, and the dice cannot go on without its seed"
            )
        if saved.match.is_over:
            saved._remove_secret()
            remark = f", now with the seed from {secret}" if saved._has_seed() else ""
            raise BackgammonError(
                f"{path} holds a finished match{remark}: review it, or verify its dice"
            )
        if commitment:
            with naming(secret):
                dice = FairDice.from_hex(saved.seed)
            if dice.commitment != commitment:
                raise BackgammonError(
                    f"{secret} holds the seed of another game than the one in {path}: "
                    "use a save and a secret file from the same game"
                )
            saved.match = _load_match(path, dice)
        saved.write_secret()
        return saved

    def new_game(self) -> None:
        """Start a game. Its seed reaches the disk before any save that needs it."""
        dice = FairDice()
        self.save()
        self._keep_seed()
        self.seed = dice.secret.hex()
        self.write_secret()
        game = self.match.new_game(dice=dice)
        for player in Player if self.settings.against == "human" else [Player.WHITE]:
            game.add_seed(secrets.token_hex(8), by=player)
        self.save()

    def save(self) -> None:
        """Write the match, under a new name if another program has changed the file."""
        if not self._is_untouched():
            self.path = next(filter(_claim, numbered(self.path)))
            self.write_secret()
            self.say(
                Message(
                    "Something else changed the save, so the match goes on in {file}.",
                    file=self.path,
                )
            )
        self.restore_secret()
        text = save_format.dumps(self.match)
        write_atomically(self.path, text)
        self.written = text.encode()
        if self.match.is_over:
            self._remove_secret()

    def say(self, message: str) -> None:
        """Print a message in the match's language."""
        print(translate(message, self.settings.language))

    def write_secret(self) -> None:
        """Write the seed and the settings, for the owner's eyes only."""
        create(secret_path(self.path), 0o600)
        write_atomically(secret_path(self.path), self._secret_text())

    def restore_secret(self) -> None:
        """Write the secret file again if it was deleted while the match needs it."""
        if not (self.match.is_over or secret_path(self.path).exists()) and self._is_untouched():
            self.write_secret()

    def _secret_text(self) -> str:
        return json.dumps({"format": _FORMAT, "seed": self.seed, **asdict(self.settings)})

    def _restore_seed(self) -> None:
        """Put the seed into the save, if another program has ended its game without it."""
        try:
            dice = FairDice.from_hex(self.seed)
        except BackgammonError:
            return
        lacking = (game for game in self.match.games if game.is_over and not game.revealed_seed)
        if any(game.commitment == dice.commitment for game in lacking):
            self.match = _load_match(self.path, dice)
            self.save()

    def _has_seed(self) -> bool:
        """Whether the save holds the seed of the secret file."""
        games = self.match.games
        return any(game.revealed_seed.hex() == self.seed for game in games if game.revealed_seed)

    def _remove_secret(self) -> None:
        self._keep_seed()
        secret_path(self.path).unlink(missing_ok=True)

    def _keep_seed(self) -> None:
        """Copy the secret file if the save lacks its seed, as it does for an abandoned game."""
        if self.seed and not self._has_seed():
            names = itertools.islice(numbered(secret_path(self.path)), 1, None)
            kept = next(path for path in names if create(path, 0o600))
            write_atomically(kept, self._secret_text())
            self.say(Message("A seed that the save lacks is kept in {file}.", file=kept))

    def _read_secret(self) -> None:
        path = secret_path(self.path)
        with contextlib.suppress(ValueError, RecursionError):
            # Release 1.0 wrote no level and no language.
            fields = json.loads(read_bounded(path, 10_000, "a secret"))
            match fields:
                case {"format": kind, "seed": str(seed), "against": against, "plies": int(plies)}:
                    level, language = fields.get("level"), fields.get("language", "en")
                    is_known = level in (None, *LEVELS) and language in LANGUAGES
                    is_known &= isinstance(evaluator := fields.get("evaluator"), str | None)
                    if kind == _FORMAT and against in OPPONENTS and 0 <= plies <= 3 and is_known:
                        self.seed = seed
                        self.settings = PlayOptions(against, plies, level, language, evaluator)
                        return
        raise FormatError(f"{path} is damaged, or was not written by backgammon play")

    def _is_untouched(self) -> bool:
        try:
            return self.path.read_bytes() == self.written
        except FileNotFoundError:
            return False


def secret_path(save: Path) -> Path:
    """The file beside a save that holds its seed."""
    return save.with_name(save.name + SECRET)


def _claim(path: Path) -> bool:
    """Create both files, or neither."""
    if not create(path):
        return False
    is_claimed = False
    try:
        is_claimed = create(secret_path(path), 0o600)
    finally:
        if not is_claimed:
            path.unlink()
    return is_claimed


def _load_match(path: Path, dice: FairDice | None = None) -> Match:
    match = load_save(path, dice)
    if not isinstance(match, Match):
        raise FormatError(f"{path} holds a single game, and only a match can be resumed")
    return match
