"""The "Fair dice" badge and page."""

import functools
import json
import re
from collections.abc import Mapping, Sequence
from importlib import resources

from backgammon._base.messages import LANGUAGES, Message, translate
from backgammon._display.templates import environment
from backgammon._rules.fair_dice import PlayerSeeds

# An environment keeps the templates that it has compiled.
_environment = functools.cache(environment)

# The script's words, whose fields it fills in. A finding has a heading and a sentence.
_WORDS = {
    "no_commitment": (
        Message("Not checked yet"),
        Message("Paste the game’s commitment, seed and dice."),
    ),
    "bad_commitment": (
        Message("Cannot read the commitment"),
        Message("It must be 64 hexadecimal digits (0-9 and a-f)."),
    ),
    "bad_die": (
        Message("Cannot read the dice"),
        Message("“{text}” is not a die from 1 to 6."),
    ),
    "too_many": (
        Message("Too many dice"),
        Message("This page checks at most {count}."),
    ),
    "no_seed": (Message("No seed yet"), Message("The host reveals it when the game is over.")),
    "not_revealed": (
        Message("No seed"),
        Message("The game has ended, but the host has not revealed its seed."),
    ),
    "swapped": (
        Message("Not checked yet"),
        Message("The seed and the commitment are in each other’s place."),
    ),
    "wrong_seed": (
        Message("Wrong seed"),
        Message("This seed does not give the commitment. Are both whole, and from one game?"),
    ),
    "no_dice": (
        Message("No dice yet"),
        Message("The seed gives the commitment, but there are no dice to check."),
    ),
    "wrong_turn": (
        Message("A die differs"),
        Message("In turn {turn}, {name} rolled {found}, but the seed gives {right}."),
    ),
    "wrong_roll_off": (
        Message("A die differs"),
        Message("The roll-off was {found}, but the seed gives {right}."),
    ),
    "wrong_roll": (
        Message("A die differs"),
        Message("Roll {number} of the list was {found}, but the seed gives {right}."),
    ),
    "seed_not_used": (
        Message("Your seed was not used"),
        Message(
            "The dice fit the game’s seeds, but the seed that this browser made is not one of them."
            " That is normal if you began this game on another device."
            " If you did not, the host could have picked the dice."
        ),
    ),
    "fair_die": (Message("Fair dice"), Message("The seed gives the commitment and the one die.")),
    "fair": (
        Message("Fair dice"),
        Message("The seed gives the commitment and all {count} dice."),
    ),
    "unordered": (Message("The order within rolls was not checked."),),
    "no_roll_off": (Message("The list leaves out dice of the roll-off."),),
    "seeds": (Message("If the players added seeds, enter them too."),),
    "left_out": (Message("The list seems to leave out that roll: all the rest then fits."),),
    "assumed": (
        Message(
            "Turns and players assume that the game began with a roll-off, then a fresh roll."
            " If it did not, choose how it began."
        ),
    ),
    "own_seed": (Message("Your own seed was used too."),),
    "added_seeds": (Message("Added seeds were used too: {names}."),),
    "starter": (Message("By the seed, {name} starts."),),
    "players": (Message("White"), Message("Black")),
}


@functools.cache
def script() -> str:
    """The badge's JavaScript, in ASCII, with the words of every language."""
    words = {
        language: {
            key: [translate(text, language) for text in texts] for key, texts in _WORDS.items()
        }
        for language in LANGUAGES
    }
    source = (resources.files("backgammon._display") / "dice_badge.js").read_text(encoding="ascii")
    return source.replace("WORDS = {}", f"WORDS = {json.dumps(words)}")


def page(game: Mapping[str, str] | None, language: str) -> str:
    """The checker: blank, or filled in with `fields` and perhaps "start", "ended" and the names."""
    template = _environment(language).get_template("dice_page.html")
    return template.render(game=game, badge=script())


def fields(commitment: str, seed: str, dice: Sequence[int], added: PlayerSeeds) -> dict[str, str]:
    """What ``FairDice.show(badge, game)`` takes as the game."""
    rolls = " ".join(re.findall("..?", "".join(map(str, dice))))
    seeds = {"white_seed": added[0] or "", "black_seed": added[1] or ""}
    return {"commitment": commitment, "seed": seed, "dice": rolls, **seeds}
