"""What a person can type during a game, in English or Turkish."""

from backgammon._base.messages import Message, translate
from backgammon._board.win import Win
from backgammon._rules.refusals import why_no_cube, why_no_resignation
from backgammon._rules.state import GameState
from backgammon._rules.variant import is_tavla

# The last is "katmerli mars".
WINS = {"": 1, "single": 1, "gammon": 2, "mars": 2, "backgammon": 3, "backgammon mars": 3}

_TURKISH = {
    "zar": "roll",
    "vido": "double",
    "kabul": "accept",
    "pas": "pass",
    "ret": "reject",
    "pes": "resign",
    "katmerli": "backgammon",
    "geri": "undo",
    "hamleler": "moves",
    "ipucu": "hint",
    "tahta": "board",
    "yardim": "help",
    "cik": "quit",
    "e": "y",
    "evet": "yes",
    "h": "n",
    "hayir": "no",
}
# Turkish words are also typed on keyboards that lack these letters.
_PLAINER = str.maketrans("çı", "ci")


def words_of(line: str) -> list[str]:
    """The line's words in lower case, with Turkish commands as the English ones."""
    words = line.replace("İ", "i").lower().split()
    return [_TURKISH.get(word.translate(_PLAINER), word) for word in words]


def help_for(state: GameState, language: str, *, is_between_people: bool) -> str:
    """The commands that this game's rules have."""
    if is_tavla(state.variant):
        resign = Message('  resign       offer a single game; also "resign mars"')
    elif why_no_resignation(Win.BACKGAMMON, state.variant):
        resign = Message('  resign       offer a single game; also "resign gammon"')
    else:
        resign = Message(
            '  resign       offer a single game; also "resign gammon" and "resign backgammon"'
        )
    has_cube = not why_no_cube(state)
    lines = {
        Message("  13/8 6/5     make a play; also bar/22, 6/off, 13/7(2) and 24/13"): True,
        Message("  moves        list the legal plays; then a play's number will do"): True,
        Message("  hint         ask the coach"): state.position.checkers == (15, 15),
        Message(
            "  undo         go back to before the last play that was typed"
        ): not is_between_people,
        Message(
            "  undo         take the last play back, until the next roll or offer"
        ): is_between_people and has_cube,
        Message("  roll         roll the dice (or just press Enter)"): has_cube,
        Message(
            "  double       offer the cube, before you roll; the answer is take or drop"
        ): has_cube,
        Message(
            "  beaver       take a double, double again at once and keep the cube"
        ): state.variant.beavers,
        Message("  raccoon      take a beaver and double once more"): state.variant.raccoons,
        resign: True,
        Message("  board        show the board again, with its ID"): True,
        Message("  quit         stop here; the match is saved"): True,
        Message("The points are numbered from the side of the player on roll."): True,
    }
    return "\n".join(translate(line, language) for line, is_shown in lines.items() if is_shown)
