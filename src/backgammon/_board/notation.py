"""Notation as people type and paste it. `turn.pyx` reads and writes its plain form."""

import re

from backgammon._base.errors import IllegalPlayError, NotationError, quote
from backgammon._base.messages import Message
from backgammon._base.text import clean
from backgammon._board.dice import Dice
from backgammon._board.moves import Leg, dice_to_play
from backgammon._board.row import BAR
from backgammon._board.turn import MAX_LENGTH, find_play, legs_of_words, plain_legs

_PASS = re.compile(
    r"|0|0?[-/]+0?|pass?|none|blocked|gele|fan(?:s|ned)?|dance[sd]?"
    r"|no (?:legal |possible )?(?:move|play)s?|can(?:'?t| ?not) (?:move|play|enter)"
)
_BETWEEN_MOVES = re.compile(r"[,;&]| and | ve ")
_SLASH = re.compile(r" *(?:->|→|[-/]) *")
_SPACE_AROUND_MARK = re.compile(r" +(?=[(*x])|(?<=x) +")
# Before a slash, as in "13 / 9", two digits are a point and not the roll.
_ROLL = re.compile(
    rf"([1-6])(?: ?[-,/x]? ?([1-6]) ?[:)\]]+|([1-6])(?!{_SLASH.pattern}[1-9a-z])(?: |$))"
)
# Without a colon, "4-2" in front is the roll only if it makes no legal play as a move.
_ROLL_OR_MOVE = re.compile(r"([1-6])-([1-6]) (.*[-/].*)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*+)(\w.*?)\1")
_HIT = re.compile(r"\w *[*∗]")


def read_legs(text: str) -> list[Leg]:
    """Each source and target in `text`, with repeats written out. Legality is not checked."""
    return plain_legs(text) or _legs(_tidy(text))


def read_untidy(text: str, row: bytes, dice: Dice) -> bytes:
    """Reads notation that needs tidying. Returns the row after the play, from the other side."""
    typed, text, to_play = text, _tidy(text), dice_to_play(dice)
    # Tidying strips every star at the end, whether it marks a hit or closes **bold** text.
    says_hit = bool(_HIT.search(_EMPHASIS.sub(r"\2", typed)))
    if roll := _ROLL.match(text):
        written = Dice(int(roll[1]), int(roll[2] or roll[3]))
        if written != dice:
            raise NotationError(
                Message(
                    "the play is written for {written}, but the roll is {dice}",
                    written=str(written),
                    dice=str(dice),
                ),
                code="wrong_roll",
            )
        text = clean(text[roll.end() :])
    try:
        return find_play(row, to_play, _legs(text), says_hit)
    except IllegalPlayError:
        roll = _ROLL_OR_MOVE.fullmatch(text)
        if roll is None or Dice(int(roll[1]), int(roll[2])) != dice:
            raise
    return find_play(row, to_play, _legs(roll[3]), says_hit)


def _tidy(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"notation is text, not {type(text).__name__}")
    if len(text) > MAX_LENGTH:
        raise NotationError(
            Message(
                "a play has at most {most} characters, not {length}",
                most=MAX_LENGTH,
                length=f"{len(text):,}",
            )
        )
    return clean(text).lower()


def _legs(text: str) -> list[Leg]:
    if _PASS.fullmatch(text):
        return []
    legs = []
    for word in _SPACE_AROUND_MARK.sub("", _SLASH.sub("/", _BETWEEN_MOVES.sub(" ", text))).split():
        more = legs_of_words(word)
        if more is None:
            # Tidying takes off the text's last bracket.
            typed = word + ")" * (word.count("(") > word.count(")"))
            raise NotationError(
                Message("{word} is not a move such as 13/8, bar/22* or 6/off(2)", word=quote(typed))
            )
        if (point := max(map(max, more))) > BAR:
            raise NotationError(
                Message("there is no point {point}, in {word}", point=point, word=quote(word))
            )
        legs += more
    return legs
