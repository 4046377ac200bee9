"""Fuzz the compiled readers of notation and of Position IDs, against plain statements of each.

    pip install atheris
    python fuzz/board.py -max_total_time=60

Options go to libFuzzer. Run it on the build with sanitizers that `.ci/run` makes, so that a read
past the end of a text is a find too.
"""

import base64
import contextlib
import itertools
import re
import sys

import atheris

with atheris.instrument_imports(include=["backgammon"]):
    import backgammon as bg
    from backgammon._board.turn import read_word

PLACES = {"bar": 25, "b": 25, "off": 0, "o": 0}
PLACE = r"(?:bar|off|b|o|[0-9]{1,2})"
WORD = re.compile(rf"({PLACE}(?:\*?/{PLACE})+)\*?(?:(?:\(x?|x)([1-4])x?\)?\*?)?")
# Each byte picks a piece, since few random letters are anything like notation.
PIECES = [*PLACES, *map(str, range(27)), *"//////**(()xx  -\0é\ud800", "(2)", "*/", "ba", "of"]


def check_word(word: str) -> None:
    legs = None
    if found := WORD.fullmatch(word):
        names = found[1].replace("*", "").split("/")
        stops = [PLACES[name] if name in PLACES else int(name) for name in names]
        legs = list(itertools.pairwise(stops)) * int(found[2] or 1)
    assert read_word(word) == legs


def check_plays(position: bg.Position, dice: bg.Dice, text: str) -> None:
    if plays := position.legal_plays(dice):
        play = plays[len(text) % len(plays)]
        assert position.parse_play(str(play), dice) == play
    with contextlib.suppress(bg.BackgammonError):
        assert position.parse_play(text, dice) in plays


def fuzz(data: bytes) -> None:
    key, rest = data[:11].ljust(11, b"\0"), data[11:]
    text = "".join(PIECES[byte % len(PIECES)] for byte in rest)
    for word in text.split():
        check_word(word)
    with contextlib.suppress(bg.InvalidPositionError):
        bg.Position.from_id(data.decode("utf-8", "surrogateescape"))
    code = base64.b64encode(key).decode()[:14]
    try:
        position = bg.Position.from_id(code)
    except bg.InvalidPositionError:
        position = bg.Position.start()
    else:
        assert position.id == code
    check_plays(position, bg.Dice.all()[sum(key) % 21], text)


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], "-max_len=60", "-len_control=0", *sys.argv[1:]], fuzz)
    atheris.Fuzz()
