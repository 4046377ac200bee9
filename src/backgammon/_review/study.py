"""A study of one player over many matches, of which none is kept in memory."""

import dataclasses
import functools
import itertools
import math
import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple, TypeAlias

from backgammon import formats
from backgammon._analysis.rating import SCALE
from backgammon._base.errors import BackgammonError, quote
from backgammon._base.files import check_not_text
from backgammon._base.messages import LANGUAGES, Message, translate
from backgammon._base.statistics import mean_and_margin
from backgammon._base.work import run_chunks
from backgammon._board.position import Play
from backgammon._engine.search.analyst import Analyst
from backgammon._review import stored
from backgammon._review.copies import Copies, Moves
from backgammon._review.decision import Decision, ResignAction, Thresholds, lacks_analysis
from backgammon._review.facts import plan_of
from backgammon._review.findings import (
    Review,
    StudiedMatch,
    Study,
    Tally,
    Totals,
    add_tallies,
    all_decisions,
    has_rating,
    largest_first,
    plus,
)
from backgammon._review.judging import (
    Unjudged,
    in_chunks,
    judge,
    length_of,
    questions,
    rules_of,
)
from backgammon._review.words import PLAYS_ONLY, FileNotice
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.player import Player, spoken_names
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.formats._folders import File, as_many, files_in, is_folder, load_file, why_left_out

Studied: TypeAlias = Review | Match | Game
Item: TypeAlias = Studied | str | os.PathLike[str]

_KINDS = (Review, Match, Game, str, os.PathLike)
_QUIZ = 20
_NAMES_OFFERED = 10


class _Chunk(NamedTuple):
    """Some decisions of a match. An empty chunk marks the end of an item, for the progress bar."""

    match: int
    analyst: Analyst | None
    questions: list[Unjudged]


@dataclasses.dataclass(slots=True)
class _Counted:
    """What one match adds to the study. It is kept apart, as a fuller copy may yet replace it."""

    match: StudiedMatch
    label: str
    fullness: tuple[int, int]
    """How many of the player's moves can be judged, and how many moves there are in all."""
    plies: int
    oddities: list[FileNotice]
    totals: Totals
    rejections: int = 0
    """How many rejected resignations it has. Some formats leave them out."""
    unanalysed: int = 0
    by_plan: defaultdict[str, Tally] = dataclasses.field(default_factory=lambda: defaultdict(Tally))

    @property
    def preference(self) -> tuple[int, ...]:
        """Of two copies, the study uses the one that says more."""
        has_rules, has_date = self.match.variant != BACKGAMMON, self.match.date is not None
        return *self.fullness, has_rules, has_date, self.rejections


def _judge(thresholds: Thresholds, chunk: _Chunk) -> tuple[int, list[Decision]]:
    return chunk.match, judge(chunk.analyst, thresholds, chunk.questions) if chunk.analyst else []


class StudyBuilder:
    """Makes one study: reads each item in turn, and keeps the running totals.

    With no `analyst_for`, a match is judged by the analysis stored in its file.
    """

    def __init__(
        self,
        name: str,
        analyst_for: Callable[[Match | Game], Analyst] | None,
        thresholds: Thresholds,
        report: Callable[[str], object] | None,
        encoding: str | None,
        variant: Variant | None,
    ) -> None:
        self._name, self._analyst_for, self._thresholds = name, analyst_for, thresholds
        self._report, self._encoding, self._variant = report, encoding, variant
        self._skipped: list[FileNotice] = []
        self._unjudged: list[FileNotice] = []
        self._guesses: list[FileNotice] = []
        self._numbers = itertools.count()
        self._counted: dict[int, _Counted] = {}
        self._copies = Copies()
        self._absent = 0
        self._others: Counter[str] = Counter()
        self._worst: list[tuple[int, Decision]] = []

    def study(
        self, given: Iterable[object] | Item, executor: Executor | None, progress: bool | None
    ) -> Study:
        items = as_many(given)
        opened = list(self._opened(items)) if isinstance(items, Sized) else self._opened(items)
        done = run_chunks(
            functools.partial(_judge, self._thresholds),
            (chunk for number, item in enumerate(opened, 1) for chunk in self._read(item, number)),
            executor=executor,
            total=len(opened) if isinstance(opened, Sized) else 0,
            unit="match",
            size=lambda chunk: not chunk.questions,
            progress=progress,
        )
        for match, decisions in done:
            self._add(match, decisions)
        return self._finished()

    def _opened(self, items: Iterable[object]) -> Iterator[Item | File]:
        for item in items:
            if not isinstance(item, _KINDS):
                kind = type(item).__name__
                raise TypeError(f"a study is of reviews, matches or paths, not {kind}")
            check_not_text(item)
            if isinstance(item, str | os.PathLike) and is_folder(item):
                found, left_out = files_in(Path(item))
                for path in left_out:
                    self._skip(str(path), why_left_out(path))
                yield from found
            else:
                yield item

    def _read(self, item: Item | File, number: int) -> Iterator[_Chunk]:
        if isinstance(item, Studied):
            yield from self._begin(item, f"#{number}", None, [])
        else:
            file = os.fspath(item) if isinstance(item, os.PathLike) else item
            for record, place, oddities in self._load(file):
                yield from self._begin(record, str(file), place, oddities)
        yield _Chunk(0, None, [])

    def _load(
        self, file: str | File
    ) -> Iterator[tuple[Match | Game, int | None, list[FileNotice]]]:
        """Each match of a file, with its number if there are several, and its oddities."""
        problems: list[formats.mat.Problem] = []
        path, guesses = str(file), list[str]()
        try:
            records = load_file(
                file, problems.append, guesses.append, self._encoding, self._variant
            )
        except OSError as error:
            return self._skip(path, Message("it cannot be opened"), error.strerror or error)
        except BackgammonError as error:
            return self._skip(path, Message("it cannot be read as a match"), error)
        # This is listed even if the player is not found, since a wrong guess can hide the name.
        for guess in guesses[:1]:
            self._guesses.append(FileNotice.on(path, Message("its encoding is a guess"), guess))
            self._tell(self._guesses[-1])
        if any(isinstance(record, GameState) for record in records):
            self._skip(path, Message("it holds a position, not a match"))
        for number, record in enumerate(records, 1):
            if not isinstance(record, GameState):
                place = number if len(records) > 1 else None
                yield record, place, [_oddity(path, p) for p in problems if p.match == number]

    def _begin(
        self, record: Studied, source: str, place: int | None, oddities: list[FileNotice]
    ) -> Iterator[_Chunk]:
        """Add a review, or give the work that a match needs."""
        sides = _sides_of(self._name, record.players)
        if not sides:
            self._absent += 1
            if not self._counted:
                self._others.update(record.players)
            return
        side, label = sides[0], f"{source} #{place}" if place else source
        if len(sides) > 1:
            self._skip(label, Message("both players have this name"))
            self._unjudged.append(self._skipped[-1])
            return
        choices: Sequence[Decision | Unjudged]
        judged: list[Decision] = []
        asked: list[Unjudged] = []
        analyst, program, plies = None, None, 0
        if isinstance(record, Review):
            choices, program, plies = all_decisions(record), record.analysed_by, record.plies
            date, rules, plays_only = record.date, record.variant, record.plays_only
            length, mark = record.match_length, self._thresholds.mark
            judged = [
                dataclasses.replace(d, mark=mark(d.loss)) for d in choices if d.player is side
            ]
        else:
            choices = everyones = questions(record)
            date, rules, length = record.notes.date, rules_of(record), length_of(record)
            plays_only = rules != record.variant
            asked = [choice for choice in everyones if choice.player is side]
            try:
                if self._analyst_for is None:
                    judged, asked = stored.judge(record, self._thresholds, asked), []
                    program = stored.program_of(record)
                else:
                    analyst = self._analyst_for(record)
                    plies = analyst.plies
            except BackgammonError as error:
                if self._analyst_for is None:
                    self._skip(label, Message("it holds no analysis of this player"))
                else:
                    self._skip(label, Message("the coach cannot judge this game"), error)
                self._unjudged.append(self._skipped[-1])
                return
        moves = Moves(choices, side, _folded(record.players[side.opponent]).replace("ı", "i"))
        match = StudiedMatch(
            source=source,
            date=date,
            players=record.players,
            side=side,
            variant=rules,
            analysed_by=program,
            number=place,
        )
        fullness = moves.own - sum(map(lacks_analysis, judged)), len(moves)
        remarks = [*oddities, *[FileNotice.on(source, PLAYS_ONLY)] * plays_only]
        this = _Counted(match, label, fullness, plies, remarks, Totals(is_for_money=not length))
        this.rejections = sum(choice.made is ResignAction.REJECT for choice in choices)
        number = next(self._numbers)
        if not self._replaces_its_copies(this, moves):
            return
        if holders := self._copies.leave_out_shared_games(moves):
            gist = Message(
                "it shares games with {other}, and they count only there",
                other=", ".join(self._counted[holder].label for holder in holders),
            )
            if not any(map(moves.counts, choices)):
                self._skip(label, gist)
                return
            remarks.append(FileNotice.on(label, gist))
        judged, asked = [*filter(moves.counts, judged)], [*filter(moves.counts, asked)]
        self._counted[number], self._copies[number] = this, moves
        for remark in remarks:
            self._tell(remark)
        self._add(number, judged)
        yield from (_Chunk(number, analyst, chunk) for chunk in in_chunks(asked))

    def _replaces_its_copies(self, this: _Counted, moves: Moves) -> bool:
        """Skips the earlier copies and parts of a match if it is preferred, or else the match."""
        copies = self._copies.of(moves)
        for number in copies:
            if self._counted[number].preference >= this.preference:
                self._skip_copy(this, self._counted[number])
                return False
        for number in copies:
            self._skip_copy(self._counted.pop(number), this)
            del self._copies[number]
            self._worst = [each for each in self._worst if each[0] != number]
        return True

    def _skip_copy(self, copy: _Counted, used: _Counted) -> None:
        if copy.fullness[1] < used.fullness[1]:
            self._skip(copy.label, Message("it is a part of {whole}", whole=used.label))
        else:
            self._skip(copy.label, Message("it is the same match as {first}", first=used.label))

    def _skip(self, source: str, gist: str, details: object = None) -> None:
        self._skipped.append(FileNotice.on(source, gist, details))
        self._tell(self._skipped[-1])

    def _tell(self, notice: FileNotice) -> None:
        if self._report:
            self._report(notice)

    def _add(self, match: int, decisions: Iterable[Decision]) -> None:
        if (counted := self._counted.get(match)) is None:
            return  # It was replaced while a worker was judging it.
        for decision in decisions:
            counted.totals.add(decision)
            counted.unanalysed += lacks_analysis(decision)
            if decision.is_rated:
                plan = plan_of(decision)
                counted.by_plan[plan] = plus(counted.by_plan[plan], decision)
                counted.match = plus(counted.match, decision)
            is_asked = decision.mark and not isinstance(decision.made, ResignAction)
            if is_asked and all(decision.state != other.state for _, other in self._worst):
                ranked = sorted([*self._worst, (match, decision)], key=lambda each: -each[1].loss)
                # The second half is for the places of a match that is replaced.
                self._worst = ranked[: 2 * _QUIZ]
        plays = counted.totals.rated[Play].decisions
        counted.match = dataclasses.replace(counted.match, _rated_plays=plays)

    def _finished(self) -> Study:
        if not (counted := self._counted.values()):
            raise BackgammonError(self._why_empty())
        summed, by_plan = Totals(), defaultdict[str, Tally](Tally)
        for each in counted:
            summed.include(each.totals)
            add_tallies(by_plan, each.by_plan)
        matches = [each.match for each in counted]
        first, rated = matches[0], [match for match in matches if match.decisions]
        totals, margin = summed.summary(first.players[first.side]), math.inf
        if has_rating(totals):
            losses = [match.loss * match.weight for match in rated]
            _, margin = mean_and_margin(losses, [match.decisions for match in rated])
        return Study(
            **{field.name: getattr(totals, field.name) for field in dataclasses.fields(totals)},
            margin=SCALE * margin,
            matches=tuple(sorted(matches, key=lambda match: (not match.date, match.date))),
            by_plan=largest_first(by_plan),
            worst=tuple((self._counted[n].match, decision) for n, decision in self._worst[:_QUIZ]),
            skipped=tuple(self._skipped),
            oddities=(*self._guesses, *(oddity for each in counted for oddity in each.oddities)),
            absent=self._absent,
            unanalysed=sum(each.unanalysed for each in counted),
            plies=min(
                (each.plies for each in counted if each.match.analysed_by is None), default=0
            ),
            thresholds=self._thresholds,
        )

    def _why_empty(self) -> str:
        if self._unjudged:
            why = self._unjudged[0]
            return f"no match of {quote(self._name)} could be judged; the first is {why}"
        if self._others:
            names = ", ".join(quote(name) for name, _ in self._others.most_common(_NAMES_OFFERED))
            return f"{quote(self._name)} plays in no match that could be judged; others: {names}"
        return ": ".join(["there is no match to study", *self._skipped[:1]])


def _oddity(path: str, problem: formats.mat.Problem) -> FileNotice:
    gist = Message(
        "something at line {line} is against the rules or does not add up; the check command"
        " says what",
        line=problem.line,
    )
    return FileNotice.on(path, gist, problem)


def _sides_of(name: str, players: tuple[str, str]) -> list[Player]:
    """The players with exactly this name, or else ignoring case, or else in another language."""
    for language in LANGUAGES:
        shown = [translate(each, language) for each in spoken_names(players)]
        for spelling in (str, _folded, _folded_in_turkish):
            if sides := [side for side in Player if spelling(shown[side]) == spelling(name)]:
                return sides
    return []


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKD", name.strip()).casefold().replace("i\u0307", "i")


def _folded_in_turkish(name: str) -> str:
    # The capital of i is İ, and that of ı is I.
    return _folded(unicodedata.normalize("NFKC", name).replace("I", "ı"))
