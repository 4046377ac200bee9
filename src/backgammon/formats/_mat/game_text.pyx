# cython: auto_pickle=False, autotestdict=False, boundscheck=True, wraparound=True
"""The cells and comments of one game, turned into its entries."""

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8
from libc.string cimport strpbrk, strstr

from backgammon.formats._replay.turns cimport Roll, is_ascii

import re

from backgammon._base.errors import quote
from backgammon._rules.cube import Cube
from backgammon._rules.player import Player
from backgammon.formats._mat import places, positions
from backgammon.formats._replay.board import turned
from backgammon.formats._replay.entries import CubeTurn, Remark, SetUp, Unreadable
from backgammon.formats._replay.written import MAX_DIGITS, Outcome, Tag, WrittenGame

cdef tuple PLAYERS = tuple(Player)
cdef frozenset _RESULTS = frozenset(("win", "loss", "resign"))
_NUMBER = re.compile(rf"(?:[=> ]|to)*(\d{{1,{MAX_DIGITS}}})\b", re.ASCII | re.IGNORECASE)
# What may follow a keyword and says no more than the reader has.
_USUAL = re.compile(
    r"(?:\W|to)*+(?:\d++(?![.,]\d))?(?:\W|points?|pts?|and|the|game|match|cube)*+", re.IGNORECASE
)
_VALUE = re.compile(r"^(?:=>|to)\s*\d+\s+", re.IGNORECASE)
_UNKNOWN = "it is neither a roll nor an action"
# A die with nothing left to move.
_NO_MOVE = re.compile(r"(?<!\S)(?:0/0|off/off)(?:\([1-4]\))?(?!\S)", re.IGNORECASE)


@cython.final
cdef class GameText:
    """Collects one game as its lines come."""

    def __init__(self, line):
        self.written, self.offered_at = WrittenGame(line), -1
        self.turns, self.results, self.other_tags = [], [], []
        self.settings, self.comments = {}, {}

    cdef add_cells(self, list cells):
        cdef Cell cell
        for cell in cells:
            if cell.kind is None:
                self.turns.append(cell)
                continue
            if cell.text and cell.kind != "garbled" and not _USUAL.fullmatch(cell.text):
                self.has_extra_words = True
            elif cell.kind not in _RESULTS and ("!" in cell.text or "?" in cell.text):
                self.has_extra_words = True
            # "Accepts" and "Rejects" otherwise answer a double.
            answer = cell.head[:6].lower() if self.offered_at == len(self.turns) else ""
            if answer == "reject":
                self.results.pop()
                self.written.has_rejected_resignation = True
            elif answer != "accept":
                (self.results if cell.kind in _RESULTS else self.turns).append(cell)
            self.offered_at = len(self.turns) if cell.kind == "resign" else -1

    cdef add_comment(self, comment):
        # Free text is about the turn before it.
        if comment.is_setting:
            self.settings.setdefault(len(self.turns), []).append(comment)
        elif comment.key not in ("", "comment"):
            self.other_tags.append((comment.line, comment.name, comment.text))
        else:
            self.comments.setdefault(("move", len(self.turns)), []).append(comment.text)

    cdef finish(self, length, dict comments):
        # The `WrittenGame`. `comments` are those that the header has for each `Place`.
        cdef list turns = self.turns, entries = self.written.entries
        cdef Cell cell, last = None
        cdef Py_ssize_t move = 0
        # Turns alternate, which shows that the right player opened even if the blank was lost.
        if turns and not (<Cell>turns[0]).is_placed:
            cell = turns[0]
            if len(turns) == 1:
                why = "the spacing that shows who has the game's only turn is lost"
                self.written.oddities.append((cell.line, f"{why}; read as the left player's"))
            elif not (<Cell>turns[1]).side:
                cell.side = True
        if self.is_swapped:
            for cell in turns + self.results:
                cell.side = not cell.side
        if comments:
            self.place_comments(comments)
        self.add_remark(entries, "move", 0)
        for cell in turns:
            if self.settings:
                self.add_settings(entries, move)
            move += 1
            if self.comments:
                self.add_remark(entries, "roll", move)
            if cell.kind is None:
                self.add_roll(entries, cell, move)
            else:
                self.add_remark(entries, "move", move)
                entries.append(action_of(cell, last))
                if self.has_extra_words and cell.kind != "garbled":
                    self.add_unknown_words(entries, cell, move)
            last = cell
        if self.settings:
            self.add_settings(entries, move)
        self.add_remark(entries, "move", move + 1)
        self.written.outcome = self.outcome(length)
        self.written.shows_resignation = "resign" in [cell.kind for cell in self.results]
        return self.written

    cdef add_unknown_words(self, list entries, Cell cell, Py_ssize_t move):
        # Words after a cube action are a remark only if what is due after that action follows.
        cdef Cell after = self.turns[move] if move < len(self.turns) else None
        cdef bint is_missing = after is None or after.side == cell.side
        if cell.kind in ("take", "drop") and cell.side != self.is_swapped:
            return  # It is in the right column, so what is due has a row of its own.
        if cell.kind == "drop":
            is_missing = not self.results
        elif cell.kind == "double":
            is_missing = is_missing or after.kind is None
        if is_missing and not _USUAL.fullmatch(cell.text):
            words = _VALUE.sub("", cell.text)
            if cell.kind == "drop":
                why = f"{quote(words)} is left out: it is not a result"
                self.written.oddities.append((cell.line, why))
            else:
                entries.append(Unreadable(cell.line, words, _UNKNOWN))

    cdef place_comments(self, dict comments):
        cdef Cell cell
        moves = []
        for cell in self.turns:
            head = f"{cell.kind.title()}s" if cell.kind else f"{cell.first}{cell.second}:"
            moves.append((cell.side, f"{head} {cell.text}"))
        set_count = sum(map(len, self.settings.values()))
        spots, oddities = places.Moves(moves, set_count).find(comments)
        for spot, lines in zip(spots, comments.values()):
            self.comments.setdefault(spot, []).extend(lines)
        self.written.oddities.extend([(self.written.line, why) for why in oddities])

    cdef add_roll(self, list entries, Cell cell, Py_ssize_t move):
        player, text = PLAYERS[cell.side], cell.text
        cdef bint is_record = <Py_UCS4>"(" in text and text[:7].lower() == "illegal"
        if cell.first == cell.second == 0:
            # Nothing was rolled: the player resigned, or release 1.0 set a position.
            if is_record:
                entries.append(positions.read_record(cell.line, text, player))
                self.written.tags.setdefault("starter", Tag(cell.line, str(player)))
            if is_record or not text.strip("? "):
                self.add_remark(entries, "move", move)
                return
        entries.append(cell)
        cell.remark = self.remark("move", move) if self.comments else None
        if is_record:
            entries.append(positions.read_record(cell.line, text, player.opponent))
        else:
            cell.is_played, cell.text = True, notation_in(text)
            if cell.text is not text and cell.text and text.endswith(("!", "?")):
                self.has_extra_words = True

    cdef add_settings(self, list entries, Py_ssize_t turns):
        for line, _, text, _ in self.settings.pop(turns, ()):
            if entries and isinstance(entries[-1], Roll) and entries[-1].text is None:
                entries[-1].is_played = False  # The position shows what the unknown play was.
            self.positions_set += 1
            self.add_remark(entries, "position", self.positions_set)
            entry = positions.read_set_pos(line, text)
            entries.append(swapped(entry) if self.is_swapped and type(entry) is SetUp else entry)

    cdef add_remark(self, list entries, str part, Py_ssize_t move):
        if self.comments and (remark := self.remark(part, move)):
            entries.append(remark)

    cdef remark(self, str part, Py_ssize_t move):
        lines = self.comments.get((part, move))
        return Remark("\n".join(lines).strip()) if lines else None

    cdef outcome(self, length):
        # The result, from the cell that gives points: the winner's, or else the loser's.
        cdef Cell cell, chosen = None, last = self.turns[-1] if self.turns else None
        cdef list wins = [cell for cell in self.results if cell.kind == "win"]
        for cell in wins + self.results:
            if points := number_in(cell):
                chosen = cell
                break
        for cell in wins if chosen or wins else self.results:
            if cell is not chosen:
                why = "the game has a result already" if number_in(cell) else "it gives no points"
                self.written.oddities.append((cell.line, f"{quote(str(cell))} is left out: {why}"))
        if chosen is None:
            return None
        self.check_losses(chosen, points)
        self.written.ends_match = "and the match" in chosen.text.lower()
        if chosen.is_placed:
            is_beside_play = last is not None and last.line == chosen.line and last.kind is None
            if is_beside_play and chosen.kind == "loss":
                doubt = f"{quote(str(chosen))} beside a play does not show who lost"
                return Outcome(chosen.line, winner_of(chosen), points, False, doubt)
            return Outcome(chosen.line, winner_of(chosen), points, True, "", is_beside_play)
        for cell in self.results:
            # "Resigned" stands in either column.
            if cell.is_placed and cell.head.lower() != "resigned":
                return Outcome(chosen.line, winner_of(cell), points, is_certain=False)
        if "match" in chosen.text.lower() and length and (score := self.written.score):
            able = [player for player in PLAYERS if score[player] + points >= length]
            if len(able) == 1:
                return Outcome(chosen.line, able[0], points, is_certain=False)
        doubt = f"the spacing that shows who {quote(str(chosen))} belongs to is lost"
        return Outcome(chosen.line, winner_of(chosen), points, is_certain=False, doubt=doubt)

    cdef check_losses(self, Cell chosen, points):
        # A loss or a resignation must agree with the result. "Resigned" stands in either column.
        cdef Cell cell
        for cell in self.results:
            is_placed = chosen.is_placed and cell.is_placed and cell.head.lower() != "resigned"
            # Galaxy writes "Losses" after the last play of a row, whoever has lost.
            if cell.kind == "loss" and self.turns and (<Cell>self.turns[-1]).line == cell.line:
                is_placed = False
            is_other = is_placed and winner_of(cell) is not winner_of(chosen)
            if cell.kind != "win" and (is_other or (number_in(cell) or points) != points):
                why = f"{quote(str(cell))} is left out: it disagrees with {quote(str(chosen))}"
                self.written.oddities.append((cell.line, why))


cdef swapped(set_up):
    cube = set_up.cube
    if cube and cube.owner:
        cube = Cube(cube.value, cube.owner.opponent)
    return set_up._replace(board=set_up.board and turned(set_up.board), cube=cube)


cdef action_of(Cell cell, Cell last):
    if cell.kind == "garbled":
        return Unreadable(cell.line, str(cell), _UNKNOWN)
    # GNU Backgammon writes a raccoon as a second beaver.
    is_raccoon = last is not None and last.kind == cell.kind == "beaver"
    value = None if cell.kind in ("take", "drop") else number_in(cell)
    return CubeTurn(cell.line, PLAYERS[cell.side], "raccoon" if is_raccoon else cell.kind, value)


cdef str notation_in(str text):
    # None where the play is said to be unknown. Few have a mark, "illegal", "off" or "0/0".
    cdef const char* letters = PyUnicode_AsUTF8(text) if is_ascii(text) else NULL
    if letters and not (strpbrk(letters, b"!?lLfF") or strstr(letters, b"0/0")):
        return text
    cdef str moves = text.rstrip("!? "), plain = moves.lower()
    if (text and not moves) or plain == "illegal play":
        return None
    return _NO_MOVE.sub("", moves).strip() if "0/0" in plain or "off/" in plain else moves


cdef number_in(Cell cell):
    # The value of the cube, or the points won.
    found = _NUMBER.match(cell.text)
    return int(found[1]) if found else None


cdef winner_of(Cell cell):
    return PLAYERS[cell.side if cell.kind == "win" else not cell.side]
