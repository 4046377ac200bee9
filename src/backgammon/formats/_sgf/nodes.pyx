# cython: auto_pickle=False, autotestdict=False, boundscheck=True, wraparound=True
"""The nodes of one game, turned into its entries."""

cimport cython

from backgammon.formats._replay.turns cimport Roll
from backgammon.formats._sgf.syntax cimport Node

import re
from functools import partial
from itertools import islice

from backgammon._base.errors import FormatError, located, quote
from backgammon._board.row import MAX_CHECKERS
from backgammon._rules.cube import Cube
from backgammon._rules.player import Player
from backgammon.formats._replay.entries import CubeTurn, Remark, SetUp, Unreadable
from backgammon.formats._replay.written import MAX_DIGITS
from backgammon.formats._sgf import analysis, points
from backgammon.formats._sgf.points import PLAYERS

cdef object WHITE = Player.WHITE, BLACK = Player.BLACK
# The notation of each pair of letters, for each player.
cdef list LEGS = [
    [f"{own.index(one)}/{own.index(other)}" for one in sorted(own) for other in sorted(own)]
    for own in points.LETTERS
]
_CUBE_VALUE = re.compile(rf"[0-9]{{1,{MAX_DIGITS}}}")
_OFFERS = ("double", "beaver", "raccoon")
# The game's result says all that matters of these.
_RESIGNATION = re.compile(r"resign.*|accept|reject")
cdef dict SETTINGS = {
    "CO": points.CUBE_OWNER,
    "CP": points.CUBE_OWNER,
    "PL": re.compile("[WBwb]?"),
    "DI": re.compile("(?:[0-9]{2})?"),
}
cdef object NOTHING = Remark()


def read_nodes(written, list nodes not None, bint is_match, bint may_be_position, bint is_ours):
    """Fill a game's entries. Returns how many actions it has, and the later nodes' properties."""
    cdef _GameNodes game = _GameNodes(written, is_match, may_be_position, is_ours)
    cdef set names = set()
    cdef Node node
    if may_be_position:
        acting = (each for each in nodes if "W" in each.properties or "B" in each.properties)
        game.is_short = next(islice(acting, 1, None), None) is None
    for node in nodes:
        if node.lone_name == "W" or node.lone_name == "B":
            game.act(node, WHITE if node.lone_name == "W" else BLACK, node.lone_value)
            continue
        given = node.all_properties()
        if node is not nodes[0]:
            names.update(given)
        if len(given) > 1 or not ("W" in given or "B" in given):
            game.arrange(node)
        for name, player in PLAYERS.items():
            if name in given:
                game.act(node, player, given[name][0])
                for action in given[name][1:]:
                    game.leave_out(node, name, action, "a node has only one move")
    game.set_up(None)
    if game.resignation:
        node, player, action = game.resignation
        if not written.outcome or written.outcome.winner is player:
            why = "the result in RE is not a win for the opponent"
            game.leave_out(node, points.COLOURS[player], action, why)
    return game.actions, names


@cython.final
cdef class _Arrangement:
    """The nodes between two actions. They set the board, the cube, the turn and the dice."""

    cdef object line, checkers, cleared, cube, turn, roll, remarks, comments, later_comments
    cdef bint roll_comes_first, cube_comes_first

    def __init__(self):
        self.line, self.cleared, self.cube, self.comments = 0, frozenset(), {}, []
        self.later_comments = []  # those in nodes after the board's

    cdef keep_roll_comment(self):
        # Dice that a play or other dice replace leave their comment behind.
        if self.remarks[1].comment:
            self.later_comments.append(Remark(self.remarks[1].comment))


@cython.final
cdef class _GameNodes:
    cdef object written, next_roller
    cdef tuple resignation  # the node, player and text of an offer, unless play has gone on
    cdef list entries
    cdef dict cube
    cdef _Arrangement pending
    cdef bint is_match, may_be_position, is_ours
    cdef bint is_short  # whether the game has no result, and one action at most
    cdef Py_ssize_t actions, offers

    def __init__(self, written, is_match, may_be_position, is_ours):
        self.written, self.entries, self.next_roller = written, written.entries, WHITE
        self.cube, self.is_match, self.may_be_position = {}, is_match, may_be_position
        self.is_ours = is_ours

    cdef leave_out(self, Node node, name, value, why):
        what = quote(f"{name}[{value}]")
        self.written.oddities.append((node.line, f"{what} is left out: {why}"))

    cdef _Arrangement arranged(self):
        self.pending = self.pending or _Arrangement()
        return self.pending

    cdef arrange(self, Node node):
        cdef dict given = node.all_properties()
        cdef _Arrangement next_ = self.arranged()
        is_action = "W" in given or "B" in given
        is_board = "AE" in given or "AW" in given or "AB" in given
        for name, values in SETTINGS.items():
            if name in given and not values.fullmatch(node.text(name).strip()):
                self.leave_out(node, name, node.text(name), "it cannot have that value")
        turn = PLAYERS.get(node.text("PL").strip().upper()) if "PL" in given else None
        if is_board:
            # Checkers that open a game, with nothing cleared, are the whole board.
            is_whole = not ("AE" in given or next_.checkers or self.actions)
            with located(f"line {node.line}"):
                cleared = set(points.read_places(given.get("AE", ["a:y"] if is_whole else [])))
                added = [points.read_places(given.get(name, [])) for name in ("AW", "AB")]
            is_edit = self.is_edit(next_, added, turn)
            if next_.checkers and "AE" in given and (next_.roll or not self.may_be_position):
                if not is_edit:
                    self.set_up(None)
                    next_ = self.arranged()
            white, black = [
                [place for place in before if place not in cleared] + new
                for before, new in zip(next_.checkers or ([], []), added)
            ]
            if (most := max(len(white), len(black))) > MAX_CHECKERS:
                raise FormatError(f"line {node.line}: a side has {most:,} checkers")
            next_.checkers, next_.cleared = (white, black), next_.cleared | cleared
            next_.line, next_.roll_comes_first = node.line, next_.roll is not None
            # The game starts from this board. The dice stay only while the turn is their roller's.
            if is_edit and not self.actions:
                next_.roll_comes_first = False
                if turn is next_.roll.player.opponent:
                    next_.keep_roll_comment()
                    next_.roll = None
        for name in [name for name in ("CO", "CP", "CV") if name in given]:
            next_.cube[name.replace("CO", "CP")] = node.text(name).strip().upper()
            next_.line, next_.cube_comes_first = next_.line or node.line, next_.roll is None
        if "DI" in given and not is_action and has_dice(dice := node.text("DI").strip()):
            if next_.roll_comes_first:
                self.set_up(turn)
                next_ = self.arranged()
            if next_.roll:
                next_.keep_roll_comment()
            roller = turn or next_.turn or self.next_roller
            next_.roll = roll_in(dice, node, roller)
            next_.remarks = self.remarks(node, roller)
        elif "C" in given and not is_action:
            is_later = next_.checkers and not is_board
            (next_.later_comments if is_later else next_.comments).append(Remark(comment_of(node)))
        next_.turn = turn or next_.turn

    cdef bint is_edit(self, _Arrangement arranged, checkers, turn) except -1:
        # Whether a board after a roll was set while the dice lay there, and is not their play.
        # GNU Backgammon keeps the dice of the roll-off when its user sets up a position.
        if self.is_ours or arranged.roll is None:
            return False
        if turn is (roller := arranged.roll.player):
            return True
        return not self.actions and (
            self.is_short or not points.may_be_play(arranged.checkers, checkers, roller)
        )

    cdef set_up(self, actor):
        # Enters what was arranged, now that it is known who acts next.
        if self.pending is None:
            return
        arranged, entries, self.pending = self.pending, self.entries, None
        entries += arranged.comments
        rolled = []
        # Dice count if they end the game, or if they are thrown in turn and a board follows them as
        # their play. Other dice are replaced by the next action, even the opponent's: the user has
        # changed whose turn it is.
        roller = arranged.roll and arranged.roll.player
        is_due = roller is self.next_roller or not self.actions
        if arranged.roll and (
            actor is None or (arranged.roll_comes_first and is_due and roller is not actor)
        ):
            rolled = [arranged.remarks[0], arranged.roll, arranged.remarks[1]]
            self.next_roller = roller.opponent if arranged.roll_comes_first else roller
        elif arranged.roll:
            arranged.keep_roll_comment()
        set_up = [self.read_set_up(arranged)] if arranged.checkers or arranged.cube else []
        # In a saved position the nodes come in any order. In a game, dice and then a board are an
        # illegal play.
        if arranged.roll_comes_first and (actor or not self.may_be_position):
            if arranged.cube_comes_first:
                entries.append(SetUp(arranged.line, None, set_up[0].cube))
            entries += rolled + set_up + arranged.later_comments
        else:
            entries += set_up + arranged.later_comments + rolled

    cdef read_set_up(self, _Arrangement arranged):
        self.cube |= arranged.cube
        with located(f"line {arranged.line}"):
            board = points.read_board(*arranged.checkers) if arranged.checkers else None
            cube = None
            if arranged.cube:
                if not _CUBE_VALUE.fullmatch(value := self.cube.get("CV", "1")):
                    raise FormatError(f"the cube cannot show {quote(value)}")
                cube = Cube(int(value), PLAYERS.get(self.cube.get("CP", "")))
        return SetUp(arranged.line, board, cube, arranged.turn, points.cells_but(arranged.cleared))

    cdef act(self, Node node, player, str action):
        for letter in action:
            if not (c'a' <= <int>letter <= c'z' or c'1' <= <int>letter <= c'6'):
                action = "".join(action.split()).lower()
                break
        # PlayStrategy writes an empty turn for White when Black starts.
        if not has_dice(action) and (not action or _RESIGNATION.fullmatch(action)):
            if action:
                self.written.shows_resignation = action != "reject"
                self.written.has_rejected_resignation |= action == "reject"
            if action.startswith("re"):
                self.resignation = None if action == "reject" else (node, player, action)
            if "C" in node.all_properties():
                self.arranged().comments.append(Remark(comment_of(node)))
            return
        self.set_up(player)
        self.actions += 1
        if action == "double" and not self.offers:
            self.next_roller = player
        self.may_be_position, self.resignation = False, None
        offers, self.offers = self.offers, 0
        before_roll = remark = NOTHING
        if node.lone_name is None:
            before_roll, remark = self.remarks(node, player)
        if action in ("double", "take", "drop"):
            if action == "double":
                self.offers, action = offers + 1, _OFFERS[min(offers, 2)]
            # After a beaver DA is the analysis of the first double again.
            if before_roll.cube and (offers < 2 or before_roll.cube.is_beaver):
                remark = remark._replace(cube=before_roll.cube, has_match_chances=self.is_match)
            self.add_remark(remark)
            self.entries.append(CubeTurn(node.line, player, action))
            return
        try:
            if not has_dice(action):
                raise FormatError("it is neither a roll nor an action")
            roll = roll_in(action, node, player)
            roll.is_played, roll.text = True, _read_moves(player, action, 2)
        except FormatError as error:
            self.add_remark(Remark(remark.comment))
            self.entries.append(Unreadable(node.line, action, str(error)))
            return
        self.next_roller = BLACK if player is WHITE else WHITE
        self.add_remark(before_roll)
        self.entries.append(roll)
        if remark is not NOTHING and remark != NOTHING:
            roll.remark = remark

    cdef inline add_remark(self, remark):
        if remark is not NOTHING and remark != NOTHING:
            self.entries.append(remark)

    cdef tuple remarks(self, Node node, player):
        # What a node says about the choice not to double, and about its own action.
        if len(node.all_properties()) == 1:
            return NOTHING, NOTHING
        cube, candidates = None, []
        try:
            cube = analysis.read_cube(node)
            candidates = list(analysis.read_candidates(node, partial(_read_moves, player)))
        except ValueError:
            self.written.oddities.append((node.line, "the analysis is damaged, and is left out"))
        missed = analysis.read_mark(node, analysis.MISSED_DOUBLE)
        mark, luck = analysis.read_mark(node, analysis.MARK), analysis.read_luck(node)
        before_roll = Remark(cube=cube, mark=missed, has_match_chances=bool(cube and self.is_match))
        return before_roll, Remark(comment_of(node), candidates, None, mark, luck)


cpdef str _read_moves(player, str letters, Py_ssize_t start=0):
    """Pairs of letters as notation."""
    cdef list own = LEGS[player is BLACK], legs = []
    cdef unsigned int source, target
    for start in range(start, len(letters), 2):
        source = <int>letters[start] - c'a'
        target = <int>letters[start + 1] - c'a' if start + 1 < len(letters) else 26
        if source >= 26 or target >= 26:
            raise FormatError("its moves are not pairs of letters")
        legs.append(own[26 * source + target])
    return " ".join(legs)


cdef str comment_of(Node node):
    return "\n".join(node.all_properties().get("C", ()))


cdef inline bint has_dice(str text) noexcept:
    return len(text) > 1 and c'0' <= <int>text[0] <= c'9' and c'0' <= <int>text[1] <= c'9'


cdef Roll roll_in(str text, Node node, player):
    cdef Roll roll = Roll.__new__(Roll)
    roll.line, roll.side = node.line, player is BLACK
    roll.first, roll.second = <int>text[0] - c'0', <int>text[1] - c'0'
    return roll
