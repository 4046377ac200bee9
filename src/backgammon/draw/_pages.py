"""What a web page needs: the clickable board, the "Fair dice" badge and the checker."""

from importlib import resources

from backgammon._base.checks import check_type
from backgammon._base.errors import InvalidDiceError, as_language
from backgammon._base.messages import translate
from backgammon._display import dice_page
from backgammon._display.phrases import short_names
from backgammon._rules.game import Game, record_of
from backgammon._rules.view import start


def board_script() -> str:
    """The JavaScript that defines ``<backgammon-board>``, for a site to serve or to put in a page.

    The element shows a game's :meth:`~backgammon.Game.view`, and reports the moves that a player
    makes by click, drag or keyboard. :doc:`/boards` lists its properties and colours.

    >>> from backgammon import draw
    >>> html = f"<script>{draw.board_script()}</script><backgammon-board></backgammon-board>"
    """
    return (resources.files("backgammon.draw") / "board.js").read_text(encoding="ascii")


def dice_badge() -> str:
    """The JavaScript of the "Fair dice" badge, for a site to serve or to put in its own page.

    It defines ``FairDice.show(element, game)``, which recomputes the dice and writes the verdict
    into the element. `game` is a game's :meth:`~backgammon.Game.view`, or any object with its
    ``commitment``, ``seed``, ``player_seeds`` and ``dice_thrown``. The nearest ``lang`` attribute
    picks the language.

    >>> from backgammon import draw
    >>> html = f"<p id='badge'></p><script>{draw.dice_badge()}</script>"
    """
    return dice_page.script()


def dice_checker(game: Game | None = None, *, language: str = "en") -> str:
    """One self-contained HTML page that recomputes a game's fair dice in the browser.

    Without a game the page is blank, for players to paste into. With one it holds the commitment,
    the players' seeds, the dice so far and, only once the game is over, the host's seed. Save or
    serve it as UTF-8.

    >>> from backgammon import draw
    >>> game = bg.Game(dice=bg.FairDice())
    >>> game.commitment in draw.dice_checker(game, language="tr")
    True
    """
    as_language(language)
    if game is None:
        return dice_page.page(None, language)
    check_type("game", game, Game)
    if game.commitment is None:
        raise InvalidDiceError("there is nothing to check: this game was not played with fair dice")
    seed = (game.revealed_seed or b"").hex()
    proof = dice_page.fields(game.commitment, seed, game.dice_thrown, game.player_seeds)
    if game.to_act is None and not seed:
        proof["ended"] = "yes"
    white, black = (translate(name, language) for name in short_names(game.players))
    return dice_page.page(
        proof | {"start": start(record_of(game)), "white": white, "black": black}, language
    )
