# cython: auto_pickle=False, autotestdict=False, boundscheck=True, wraparound=True
"""The lines of a transcript, sorted into matches and games. Nothing here knows the rules."""

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8
from libc.string cimport strpbrk

from backgammon.formats._mat.game_text cimport GameText
from backgammon.formats._mat.rows cimport Rows
from backgammon.formats._replay.turns cimport is_ascii

import dataclasses
import re

from backgammon._base.errors import FormatError, quote
from backgammon._rules.player import DEFAULT_NAMES
from backgammon._rules.variant import NACKGAMMON
from backgammon.formats._encoding import NAME_BYTES
from backgammon.formats._kinds import HEAD, OUTSIDE, left_out, within_head, without_colours
from backgammon.formats._mat import header
from backgammon.formats._mat.brackets import score_without_remarks, without_remarks
from backgammon.formats._mat.places import read_place
from backgammon.formats._mat.tabs import USUAL_WIDTH, tab_width
from backgammon.formats._replay.board import board_of
from backgammon.formats._replay.entries import SetUp
from backgammon.formats._replay.own_tags import OF_A_GAME, RULES, RULINGS, is_readable, take_tags
from backgammon.formats._replay.tags import start_text
from backgammon.formats._replay.turns import Roll
from backgammon.formats._replay.written import MAX_DIGITS, MAX_GAMES, Tag, WrittenMatch, composed

MAX_SIZE = 10_000_000
cdef Py_ssize_t MAX_LINE = 1_000, MAX_STRAY_LINES = 1_000, LINES_AHEAD = 50

_NO_LENGTH = (
    "this is not a match transcript: no line such as '7 point match' comes before the games"
)
_EXTRA_WORDS = "remarks beside a heading, a score, a move or a result"
_NACKGAMMON = board_of(NACKGAMMON.start)
_FLAGS = re.ASCII | re.IGNORECASE
_ODD_SPACES = "\v\f\x85\xa0\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(8192, 8203)))
_INVISIBLE = "\0\x1a\u200b\ufeff"
_MONEY = r"money\s+(?:session|game|match|play)|unlimited(?:\s+(?:session|game|match|point))?"
_LENGTH = re.compile(rf"(?:(\d{{1,9}})[\s-]+points?\s+match|{_MONEY})\b([^:]*)", _FLAGS)
_LENGTH_HINT = re.compile(rf"points?\s+match|{_MONEY}", re.IGNORECASE)
_LENGTH_AT_END = re.compile(
    rf"(?:(?<!\d)\d{{1,9}}[\s-]+points?\s+match|{_MONEY})\s*+(?:[(\[{{;].*)?$", _FLAGS
)
_LACKS_NUMBER = re.compile(r"(?:[/>:-]|wins?|loss?es) ?$", _FLAGS)
_TOO_LONG = re.compile(r"\d{10,}[\s-]+points?\s+match", _FLAGS)
_GAME = re.compile(r"game\s+(\d+)(?:(\s[^:]*)|:)?", _FLAGS)
_ROW = re.compile(r"\d+\)\s+\d\d:|(?:\d+\W\s*)?[1-6]\W?[1-6]:\s*(?:\d+|bar)[/-]", _FLAGS)
_RUN_ON = re.compile(r"([^:]+ : )(?![0-9]++  )([0-9]{1,9}+)(?:[^\s:][^:]*)? : [0-9]+")
_SCORE = re.compile(rf":\s*(\d{{1,{MAX_DIGITS}}})(?:\s+|$)", _FLAGS)


def parse(str text not None):
    """A `WrittenMatch` for each match in a transcript."""
    cdef _Parser parser = _Parser()
    cdef Py_ssize_t number = 0
    cdef str line
    text = without_colours(text)
    # One at a time, since a search for one letter is a hundred times as fast as a pattern.
    for letter in _ODD_SPACES + _INVISIBLE:
        if letter in text:
            text = text.replace(letter, "" if letter in _INVISIBLE else " ")
    if not _LENGTH_HINT.search(text, 0, HEAD):
        raise FormatError(_NO_LENGTH + within_head(text))
    if "\r" in text:
        # Twice, since some programs end a line with CR CR LF.
        text = text.replace("\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    cdef list lines = text.split("\n")
    if "\t" in text and "\t\t" in text:
        parser.tabbed_lines = lines
    for line in lines:
        number += 1
        if line and (line := line.rstrip() if line[-1].isspace() else line):
            # Every way to write a match length has an "m", and few rows do.
            if parser.game is not None and (<Py_UCS4>"m" in line or <Py_UCS4>"M" in line):
                if start := _joined_at(lines, number, line):
                    parser.read(number, line[:start].rstrip())
                    line = line[start:]
            parser.read(number, line)
    return parser.finish()


cdef Py_ssize_t _joined_at(list lines, Py_ssize_t number, str line) except -1:
    # Where the next match's length begins, after a file with no final line break; otherwise 0.
    for ahead in lines[number : number + LINES_AHEAD]:
        if (ahead := ahead.strip()) and ahead[0] not in ";#":
            break
    else:
        return 0
    heading = _GAME.match(ahead)
    if not heading or heading[1] != "1" or len(line) > MAX_LINE:
        return 0
    found = _LENGTH_AT_END.search(line)
    if not found or not line[: found.start()].strip(";# \t") or _LENGTH.match(line.lstrip()):
        return 0
    if _LACKS_NUMBER.search(line, 0, found.start()):
        raise FormatError(
            f"line {number}: two files run together in {quote(line.strip())};"
            " put the match length on a line of its own"
        )
    return found.start()


@cython.final
cdef class _MatchText:
    cdef object line, length
    cdef tuple names
    cdef list header, games, oddities, ratings
    cdef dict last_ratings
    cdef bint has_extra_words
    cdef dict headed  # the games, by the number in their heading

    def __init__(self, line):
        self.line, self.ratings, self.last_ratings = line, [], {}
        self.header, self.games, self.oddities, self.headed = [], [], [], {}

    cdef str with_gap(self, str line):
        # A score line with the gap that GNU Backgammon leaves out after a long left name.
        found = _RUN_ON.fullmatch(line)
        if found is None or len(line[: found.end(2)].encode(errors="replace")) < NAME_BYTES:
            return line
        # The right name may itself begin with digits.
        start, end = found.span(2)
        if self.names:
            end = max(line.rfind(f"{self.names[1]} : "), start + 1)
        elif line[start] == "0":
            end = start + 1
        while end > start + 1 and self.length and int(found[2][: end - start]) >= self.length:
            end -= 1
        return f"{line[:end]}  {line[end:]}"

    cdef read_names(self, GameText game, tuple names, tuple given):
        # A score line's names show whose columns the game has. `given` has them with any ratings.
        written = game.written
        self.names = self.names or names
        if names != self.names and composed(*names) != composed(*self.names):
            game.is_swapped = _in_common(names[::-1], self.names) > _in_common(names, self.names)
            left, right = map(quote, self.names[::-1] if game.is_swapped else self.names)
            why = (
                f"the score line names {quote(names[0])} and {quote(names[1])}, unlike the first;"
                f" the left column is read as {left} and the right as {right}"
            )
            written.oddities.append((written.score_line, why))
        if game.is_swapped:
            written.score, given = written.score[::-1], given[::-1]
        for name, rating in header.rating_tags(given) if "," in given[0] + given[1] else ():
            if name not in self.last_ratings:
                self.ratings.append((name, rating))
            elif rating != self.last_ratings[name]:
                self.ratings.append((f"{name} in game {len(self.games)}", rating))
            self.last_ratings[name] = rating

    cdef finish(self):
        cdef GameText game
        tags = {key: Tag(line, text) for line, key, text, _ in self.header if key}
        names = self.names
        if names is None and {"player1", "player2"} <= tags.keys():
            names = tags["player1"].text, tags["player2"].text
        if names is None and not any([game.turns for game in self.games]):
            raise FormatError(f"this is not a match transcript: line {self.line} has no game")
        names = names or DEFAULT_NAMES
        written = WrittenMatch(self.line, self.length, names)
        lines = [comment for comment in self.header if not comment.is_setting]
        comments = header.read_header(written, lines, has_games=bool(self.games))
        written.holds = "Game" if "holds" in written.tags else None
        written.other_tags += self.ratings
        written.oddities += self.oddities + [
            (comment.line, f"{quote(comment.text)} is left out: no game follows")
            for comment in self.header
            if comment.is_setting
        ]
        of_games = {}
        for key, (line, text) in written.tags.items():
            if about := OF_A_GAME.fullmatch(key):
                what = f"the tag {about[2].title()} {quote(text)}"
                game = self.find_game(int(about[1]), what, line, written.oddities)
                of_games.setdefault(game, []).append((line, about[2].title(), text))
        for game in self.games:
            if given := of_games.get(game, []) + game.other_tags:
                game.written.tags = take_tags(written, given, _is_ruling)
        written.notes = dataclasses.replace(written.notes, tags=tuple(written.other_tags))
        by_game = {}
        for number, places in comments.items():
            what = f"each of {len(places):,} comments" if len(places) > 1 else "a comment"
            by_game[self.find_game(number, what, self.line, written.oddities)] = places
        written.games = [game.finish(self.length, by_game.get(game, {})) for game in self.games]
        if self.has_extra_words or any([game.has_extra_words for game in self.games]):
            written.notes = dataclasses.replace(written.notes, left_out=(_EXTRA_WORDS,))
        _find_nackgammon(written)
        return written

    cdef GameText find_game(self, number, what, line, list oddities):
        # The game with this number in its heading, since games may have been deleted or added.
        games = self.headed.get(number, ())
        if not games:
            why = f"{what} on game {number} is left out: there is no such game"
            oddities.append((line, why))
        elif len(games) > 1:
            why = f"several games are headed 'Game {number}'; {what} on it goes to the first"
            oddities.append((line, why))
        return games[0] if games else None


@cython.final
cdef class _Parser:
    cdef list matches
    # The latest match, and its latest game.
    cdef _MatchText match
    cdef GameText game
    cdef Rows rows
    # What has come since the last row. It is the next match's header, if one follows.
    cdef list comments, strays
    # The latest game but one, with the comments and strays that came after its last row. They wait
    # for the next score line, which may begin a new match.
    cdef tuple waiting
    cdef list titles  # the lines outside all games
    cdef Py_ssize_t headless  # the first of those that is a row, until it is reported
    cdef Py_ssize_t game_count, stray_count
    cdef object heading  # the number in the latest game's heading
    cdef str overflow  # the end of a long line, until the comment on that line takes it
    cdef Py_ssize_t result_comment  # the latest line where free text follows a result
    cdef list tabbed_lines  # all the lines, if the file has two tabs in a row

    def __init__(self):
        self.matches, self.comments, self.strays, self.titles = [], [], [], []
        self.overflow = ""

    cdef read(self, Py_ssize_t number, str line):
        cdef GameText game = self.game
        # Most lines are rows, and after a game's score a numbered line can be nothing else.
        if game is not None and len(line) <= MAX_LINE and self.rows.is_numbered(line):
            if game.turns or game.written.score:
                return self._read_row(game, number, line, self._plain(line))
        cdef str stripped = line.lstrip()
        cdef bint is_long = len(stripped) > MAX_LINE
        if game and not is_long and self._read_score(game, number, stripped):
            pass
        elif stripped[0] in ";#":
            self._read_comment(number, stripped)
        elif is_long and (game or _is_heading(stripped[:MAX_LINE].partition(";")[0].strip())):
            self.overflow = stripped[MAX_LINE:]
            if ";" in stripped[:MAX_LINE]:
                self.read(number, line[: len(line) - len(self.overflow)])
            if self.overflow:
                raise FormatError(f"line {number} is longer than {MAX_LINE:,} characters")
        elif is_long:
            self.titles.append(stripped)
        else:
            self._read_other(game, number, line)

    cdef _read_other(self, GameText game, Py_ssize_t number, str line):
        # A line that is neither a score nor a comment.
        cdef str plain = self._plain(line)
        cdef str words = plain.partition(";")[0].strip()
        if heading := _GAME.fullmatch(words):
            self._begin_game(number, plain)
            self.heading = int(heading[1])
            self.match.headed.setdefault(self.heading, []).append(self.game)
            self.game.has_extra_words = plain != line or _has_words(heading[2])
            self._read_end_of(number, plain)
        elif length := _LENGTH.fullmatch(words):
            self._begin_match(number, int(length[1] or 0))
            self.match.has_extra_words |= plain != line or _has_words(length[2])
            self._read_end_of(number, plain)
        elif game and not words:
            self._add_stray(number, line.strip())
        elif game:
            self._read_row(game, number, line, plain)
        else:
            if not self.headless and _ROW.match(words):
                self.headless = number
            self.titles.append(line.lstrip())

    cdef str _plain(self, str line):
        if not _may_have_remark(line):
            return line
        return without_remarks(line, self.rows.names if self.game else ())

    cdef finish(self):
        self._check_has_length()
        self._report_headless()
        self._file_comments()
        matches = [(<_MatchText>match).finish() for match in self.matches]
        if self.titles:
            notes = matches[0].notes
            matches[0].notes = dataclasses.replace(notes, left_out=(OUTSIDE, *notes.left_out))
            if why := left_out("\n".join(self.titles)):
                matches[0].oddities.append((1, why))
        return matches

    cdef _report_headless(self):
        if self.headless:
            why = "no heading such as 'Game 1' comes before these moves; they are left out"
            self.match.oddities.append((self.headless, why))
            self.headless = 0

    cdef _check_has_length(self):
        if self.matches:
            return
        for title in self.titles:
            if _TOO_LONG.match(title):
                raise FormatError(f"{quote(title)}: a match length has up to nine digits")
            if title[0] == ">" and _LENGTH.fullmatch(title.lstrip("> \t")):
                raise FormatError(
                    "this transcript is quoted, as in an email: remove the '>' before each line"
                )
        raise FormatError(_NO_LENGTH)

    cdef _begin_match(self, number, length):
        self._file_waiting()
        if self.game:
            self._end_match(number)
        cdef bint is_new = self.game or not self.matches or self._end_empty_match()
        if is_new:
            self.match = _MatchText(number)
            self.matches.append(self.match)
        elif length != self.match.length:
            # Of two such lines before the first game, one is a title.
            old, new = [f"a match to {n}" if n else "money" for n in (self.match.length, length)]
            why = f"this line says {new}, but an earlier one says {old}; this one stands"
            self.match.oddities.append((number, why))
        self.match.length = length
        self.titles += [text for _, text in self.strays]
        self.game, self.strays = None, []

    cdef bint _end_empty_match(self) except -1:
        # A match with no game ends where a second header names the players again.
        named = [index for index, comment in enumerate(self.comments) if comment.key == "player1"]
        later = [index for index in named if self.comments[index].line > self.match.line]
        if not later or later == named:
            return False
        self._file(None, self.comments[: later[0]], [])
        del self.comments[: later[0]]
        return True

    cdef _file_last_comments(self, GameText game, list comments):
        # What follows the last row is the next match's header, except a list of the game's IDs
        # and a position that is set in an unfinished game. Those are taken out of `comments`.
        cdef Py_ssize_t end = 0
        for count, comment in enumerate(comments, 1):
            if comment.key:
                break
            is_own = comment.text.startswith("XGID=") or (comment.is_setting and not game.results)
            if is_own or (end == count - 1 > 0 and not comment.text):
                end = count
        self._file(game, comments[:end], [])
        del comments[:end]

    cdef _end_match(self, number):
        self._file_last_comments(self.game, self.comments)
        start = self.comments[0].line if self.comments else number
        if self.result_comment and start == self.result_comment + 1:
            why = "this comment may be the first line of the next match; it stays with this one"
            self.game.written.oddities.append((self.result_comment, why))

    cdef _split_match(self):
        # Makes the latest game the first of another match, with the same length.
        cdef _MatchText old = self.match, new = _MatchText(self.game.written.line)
        game, comments, strays = self.waiting or (None, [], [])
        if game is not None:
            self._file_last_comments(game, comments)
        self.titles += [text for _, text in strays]
        self.waiting, has_rules = None, bool(_rules_in(comments))
        new.length, new.header = old.length, ([] if has_rules else _rules_in(old.header)) + comments
        new.games.append(old.games.pop())
        new.headed[self.heading] = [old.headed[self.heading].pop()]
        why = "other players start at 0-0; read as a new match with the same length"
        new.oddities.append((new.line, why if has_rules else f"{why} and rules"))
        self.match = new
        self.matches.append(new)

    cdef _begin_game(self, number, str line):
        self._check_has_length()
        self._report_headless()
        self.game_count += 1
        if self.game_count > MAX_GAMES:
            raise FormatError(f"line {number}: a transcript holds up to {MAX_GAMES:,} games")
        # A position that is set between two games is the later one's.
        is_between = self.game is None or bool(self.game.results)
        settings = [comment for comment in self.comments if is_between and comment.is_setting]
        self.comments = [c for c in self.comments if not (is_between and c.is_setting)]
        self._file_waiting()
        if self.comments or self.strays:
            self.waiting = self.game, self.comments, self.strays
        self.game, self.comments, self.strays = GameText(number), settings, []
        width = tab_width(self.tabbed_lines, number) if self.tabbed_lines else USUAL_WIDTH
        self.rows = Rows(line, self.match.names or (), self.game.written.oddities, width)
        self.rows.has_tab_stops = self.tabbed_lines is not None
        self.match.games.append(self.game)

    cdef _read_end_of(self, number, str heading):
        if ";" in heading:
            self._read_comment(number, heading[heading.index(";"):])

    cdef _read_comment(self, number, text):
        text, self.overflow = text + self.overflow, ""
        for comment in header.read_comments(number, text):
            if self.game and comment.key in RULINGS and is_readable(comment.key, comment.text):
                self.game.add_comment(comment)
            else:
                self.comments.append(comment)

    cdef _file_comments(self):
        # Gives what has come since the last row to the present game, or to the header.
        self._file_waiting()
        if self.comments or self.strays:
            self._file(self.game, self.comments, self.strays)
            self.comments, self.strays = [], []

    cdef _file_waiting(self):
        if self.waiting is not None:
            game, comments, strays = self.waiting
            self.waiting = None
            self._file(game, comments, strays)

    cdef _file(self, GameText game, list comments, list strays):
        if game is None:
            self.match.header += comments
        else:
            for comment in comments:
                # A comment that names its move means the same wherever it stands.
                if comment.key == "comment" and read_place(comment.text):
                    self.match.header.append(comment)
                else:
                    game.add_comment(comment)
            for line, text in strays:
                message = f"{quote(text)} is no part of a transcript, and is left out"
                game.written.oddities.append((line, message))
            self.stray_count += len(strays)

    cdef bint _read_score(self, GameText game, number, str line) except -1:
        # Takes the line as the score if the game still lacks one and it looks like one.
        written, match = game.written, self.match
        if game.turns or written.score or line[0] == ";":
            return False
        comment, typed = "", line
        line = score_without_remarks(line)
        cdef bint has_remark = line != typed
        # A name may hold a semicolon, so a comment begins only after both scores.
        if (end := line.find(";", line.find(":", line.find(":") + 1) + 1)) > 0:
            line, comment = line[:end].rstrip(), line[end:]
        line = match.with_gap(line)
        marks = list(_SCORE.finditer(line))
        if len(marks) < 2 or marks[-1].end() != len(line):
            return False
        # A name may hold a colon too; the widest gap is the one between the columns.
        right, left = marks.pop(), marks[0]
        if len(marks) > 1:
            left = max(marks, key=lambda mark: len(mark[0].expandtabs()))
        written.score, written.score_line = (int(left[1]), int(right[1])), number
        game.has_extra_words |= has_remark
        self.rows.has_spacing = "  " in left[0] or "\t" in left[0]
        given = line[: left.start()], line[left.end() : right.start()]
        names = self.rows.names = tuple(map(header.plain_name, given))
        if match.names and written.score == (0, 0):
            if not (_in_common(names, match.names) or _in_common(names[::-1], match.names)):
                self._split_match()
        self.match.read_names(game, names, given)
        self._read_end_of(number, comment)
        return True

    cdef _read_row(self, GameText game, Py_ssize_t number, str line, str plain):
        # `plain` is the line without its remarks.
        if (cells := self.rows.read(number, plain, len(game.results) > 0)) is None:
            return self._add_stray(number, line.strip())
        self._file_comments()
        game.add_cells(cells)
        game.has_extra_words |= plain is not line and plain != line
        if self.rows.comment:
            self._read_comment(number, self.rows.comment)
            # Free text is about this row. A tag may begin the header of a file that was joined on.
            # So may free text in an empty row.
            if cells and not any([comment.key or comment.is_setting for comment in self.comments]):
                if game.results and self.comments:
                    self.result_comment = number
                self._file_comments()

    cdef _add_stray(self, number, text):
        if len(self.strays) + self.stray_count >= MAX_STRAY_LINES:
            raise FormatError(
                f"this is not a match transcript: more than {MAX_STRAY_LINES:,} lines make no"
                f" sense, such as line {number}, {quote(text)}"
            )
        self.strays.append((number, text))


cdef int _in_common(tuple names, tuple others) except -1:
    # In how many columns the names are the same, apart from case and spacing.
    pairs = zip(composed(*names), composed(*others))
    return sum([a.casefold().split() == b.casefold().split() for a, b in pairs])


cdef list _rules_in(list comments):
    # The last readable tag for each rule.
    rules = {c.key: c for c in comments if c.key in RULES and is_readable(c.key, c.text)}
    return list(rules.values())


cdef bint _may_have_remark(str line) except -1:
    # Nearly every bracket is a count, as in "13/7(2)".
    if not is_ascii(line):
        return "(" in line or "[" in line or "{" in line
    cdef const char* bracket = strpbrk(PyUnicode_AsUTF8(line), b"([{")
    while bracket and bracket[0] == c'(' and c'0' <= bracket[1] <= c'9' and bracket[2] == c')':
        bracket = strpbrk(bracket + 3, b"([{")
    return bracket != NULL


cdef bint _is_heading(str words) except -1:
    return bool(_GAME.fullmatch(words) or _LENGTH.fullmatch(words))


cdef bint _has_words(str text) except -1:
    return text is not None and any(map(str.isalnum, text))


def _is_ruling(key, text):
    return key in RULINGS


cdef _find_nackgammon(written):
    # DailyGammon opens each game of Nackgammon with a dummy roll that sets up the board.
    for game in written.games:
        if len(game.entries) > 1 and type(set_up := game.entries[1]) is SetUp:
            roll = game.entries[0]
            is_dummy = isinstance(roll, Roll) and not (roll.is_played or roll.remark)
            if is_dummy and (roll.thrown, set_up.board) == ((1, 2), _NACKGAMMON):
                del game.entries[:2]
                written.tags.setdefault("variation", Tag(roll.line, "Nackgammon"))
                written.tags["start"] = Tag(roll.line, start_text(NACKGAMMON.start))
