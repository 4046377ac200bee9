"""The "Fair dice" page, and the parts of it that other pages share."""

import json
import re
from collections.abc import Sequence
from importlib import resources

from backgammon._errors import InvalidDiceError
from backgammon._game import Game
from backgammon._state import check_type

_SLOT = '<script id="game" type="application/json">{}</script>'


def dice_checker(game: Game | None = None) -> str:
    """One self-contained HTML page that recomputes a game's fair dice in the browser.

    Without a game the page is blank, for players to paste into. With one it holds the commitment,
    the dice so far and, only once the game is over, the seed. Save or serve it as UTF-8.

    >>> from backgammon import draw
    >>> game = bg.Game(dice=bg.FairDice())
    >>> game.commitment in draw.dice_checker(game)
    True
    """
    if game is None:
        return _blank()
    check_type("game", game, Game)
    if game.commitment is None:
        raise InvalidDiceError("there is nothing to check: this game was not played with fair dice")
    return filled(game.commitment, (game.revealed_seed or b"").hex(), game.dice_thrown)


def filled(commitment: str, seed: str, dice: Sequence[int]) -> str:
    """The page with its three fields filled in."""
    # With no "<" in it, nothing in the data can end its script element.
    data = json.dumps(fields(commitment, seed, dice)).replace("<", "\\u003c")
    return _blank().replace(_SLOT.format("null"), _SLOT.format(data))


def fields(commitment: str, seed: str, dice: Sequence[int]) -> dict[str, str]:
    """What the page's ``FairDice.show(badge, game)`` takes as the game."""
    rolls = " ".join(re.findall("..?", "".join(map(str, dice))))
    return {"commitment": commitment, "seed": seed, "dice": rolls}


def shared(tag: str) -> str:
    """The page's whole "style" or "script" element that makes a badge."""
    page = _blank()
    start = page.index(f'<{tag} id="shared-{tag}">')
    return page[start : page.index(f"</{tag}>", start)] + f"</{tag}>"


def _blank() -> str:
    return (resources.files("backgammon.draw") / "fair_dice.html").read_text(encoding="utf-8")
