"""The sentences and tables that the pages and the text share."""

import contextlib
import math
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Self, cast

from backgammon._base.errors import FormatError
from backgammon._base.messages import Message, Plural, translate
from backgammon._board.moves import Leg
from backgammon._board.position import Play
from backgammon._board.row import BAR, OFF, place, sides
from backgammon._display.names import printable, shorten
from backgammon._display.phrases import decimal, figure, points, short_names, stakes
from backgammon._display.table import Row, Table
from backgammon._review import facts, stored, tables
from backgammon._review.decision import Choice, Decision, Mark, Ruling, is_forced
from backgammon._review.findings import GameSummary, Review, StudiedMatch, Study
from backgammon._review.judging import cube_choices, resignation_choices
from backgammon._review.tables import percent
from backgammon._rules.advice import with_raccoon
from backgammon._rules.events import PositionSet
from backgammon._rules.player import Player
from backgammon._rules.scoring import Ending, win_name
from backgammon._rules.state import GameState, offers_made
from backgammon.formats import xgid

MARKS = {
    Mark.DOUBTFUL: Message("doubtful"),
    Mark.BAD: Message("bad"),
    Mark.VERY_BAD: Message("very bad"),
}
PLAYS_ONLY = Message(
    "Nobody doubles, and the file does not say that there was a cube, so only the checker play is"
    " rated, as in a game with no cube. If the game is tavla, use --variant tavla. To rate the"
    " cube too, use --variant backgammon."
)
OUR_COACH = "backgammon for Python"
"""The coach's name in a file that holds its analysis."""
RECENT = 10
"""A study's trend is the rating over this many matches."""
_WORST = 5
_CUBE_QUESTIONS = (
    Message("Should {name} double?"),
    Message("How should {name} answer the double?"),
    Message("How should {name} answer the beaver?"),
    Message("How should {name} answer the raccoon?"),
)
_LEVELS = {
    "champion": Message("champion"),
    "exact": Message("exact"),
    "rollout": Message("rollout"),
    "book": Message("opening book"),
}
# The luck from which GNU Backgammon calls a roll lucky.
_JOKER = 0.3


class FileNotice(str):
    """A line about a file. Its details are in English only, so other languages show its `gist`."""

    source: str
    gist: str

    @classmethod
    def on(cls, source: str, gist: str, details: object = None) -> Self:
        remark = cls(f"{source}: {details or gist}")
        remark.source = source
        remark.gist = Message("{source}: {gist}", source=source, gist=gist)
        return remark

    def said(self, language: str) -> str:
        return printable(self if language == "en" else translate(self.gist, language))


class Words:
    """Each method gives plain text in the language."""

    def __init__(self, players: tuple[str, str], language: str, *, fenced: bool = False) -> None:
        self.language = language
        names = [self.say(name) for name in short_names(players)]
        self.names = tuple(map(fence, names) if fenced else names)

    def say(self, *sentences: str) -> str:
        return " ".join(translate(sentence, self.language) for sentence in sentences)

    @property
    def title(self) -> str:
        white, black = self.names
        return self.say(Message("{white} against {black}", white=white, black=black))

    def subtitle(self, review: Review) -> str:
        played = Plural(
            "{stakes}, {n} game.",
            "{stakes}, {n} games.",
            stakes=stakes(review.variant, review.match_length),
            n=len(review.games),
        )
        score = Message("Score: {score}.", score=self._score(review.score))
        sentences: list[str] = [played, score, *[PLAYS_ONLY] * review.plays_only]
        if review.analysed_by:
            program = _program(review.analysed_by)
            whose = Message("Analysis by {program}, as stored in the file.", program=program)
            sentences += [whose, _unanalysed(review.unanalysed)]
        return self.say(*sentences)

    def start(self, game: GameSummary) -> str:
        if game.is_crawford:
            return self.say(Message("Starts at {score} (Crawford).", score=self._score(game.score)))
        return self.say(Message("Starts at {score}.", score=self._score(game.score)))

    def outcome(self, game: GameSummary) -> str:
        if game.result is None:
            return self.say(Message("Unfinished."))
        name = self.names[game.result.winner]
        won = Message("{name} wins {points}", name=name, points=points(game.result.points))
        why = self.say(game.result.explanation)
        if game.result.ending is Ending.RULING:  # It may be a director's, or a file reader's.
            why = self.say(Message("the recorded result"))
        return f"{self.say(won)}: {why}." if why else f"{self.say(won)}."

    def ruling(self, review: Review, game: GameSummary, ruling: Ruling) -> str:
        """What happened where the moves do not lead to the board or the result that follows."""
        move, _, state, made = ruling
        if _is_illegal_play(ruling):
            told = Message(
                "At move {move}, {name} made an illegal play with {dice}. It stood, and is not"
                " rated.",
                move=move,
                name=self.names[made.player],
                dice=state.dice,
            )
        elif isinstance(made, PositionSet):
            told = Message("At move {move} the board was set by hand, not by a play.", move=move)
        elif state.result:
            name, won = self.names[state.result.winner], points(state.result.points)
            told = Message("Before that, {name} had won {points}.", name=name, points=won)
        else:
            told = _stop(review, game, move)
        return self.say(told)

    def ending(self, review: Review, game: GameSummary) -> str:
        """Why the game's moves do not lead to its result, or why they stop before the file's do."""
        if game.result is None and game.number in review.cut_short:
            turns = [d.move for d in review.decisions if d.game == game.number and d.state.dice]
            turns += [each.move for each in game.rulings if each.state.dice]
            return self.say(_stop(review, game, max(turns, default=0) + 1))
        results = (each for each in game.rulings if not isinstance(each.made, PositionSet))
        return " ".join(self.ruling(review, game, each) for each in results)

    def story(self, review: Review, game: GameSummary) -> str:
        """How a game began and ended, and what was set on the way."""
        boards = (
            self.ruling(review, game, r) for r in game.rulings if isinstance(r.made, PositionSet)
        )
        told = [self.start(game), self.outcome(game), *boards, self.ending(review, game)]
        return " ".join(filter(None, told))

    def oddities(self, review: Review) -> list[str]:
        """The file's oddities. They are in English only, so other languages say where they are."""
        if self.language == "en":
            return [printable(problem) for _, problem in review.oddities]
        return [self.say(_gist(*oddity)) for oddity in review.oddities]

    def board_change(self, ruling: Ruling) -> str:
        """Such as "3-1: 8/5 6/4 (illegal)"."""
        if _is_illegal_play(ruling):
            legs = " ".join("/".join(map(place, leg)) for leg in illegal_legs(ruling))
            play = legs or Message("no play")
            return self.say(Message("{dice}: {play} (illegal)", dice=ruling.state.dice, play=play))
        return self.say(Message("The board is set by hand"))

    def choice(self, choice: Choice) -> str:
        return self.say(tables.name_of(choice))

    def made(self, decision: Decision) -> str:
        """Such as "3-1: 6/5 6/3"."""
        roll = f"{decision.made.dice}: " if isinstance(decision.made, Play) else ""
        return roll + self.choice(decision.made)

    def instead(self, mistake: Decision) -> str:
        made, best = self.made(mistake), self.choice(mistake.best)
        return self.say(Message("{made} instead of {best}", made=made, best=best))

    def place(self, game: int, move: int) -> str:
        return self.say(Message("Game {game}, move {move}", game=game, move=move))

    def line(self, mistake: Decision) -> str:
        assert mistake.mark is not None
        place, name = self.place(mistake.game, mistake.move), self.names[mistake.player]
        return (
            f"{place}, {name}, {self.instead(mistake)} "
            f"({self.say(MARKS[mistake.mark])}, {self.say(decimal(mistake.loss))})"
        )

    def question(self, decision: Decision) -> str:
        name, state = self.names[decision.player], decision.state
        if state.dice is not None:
            return self.say(Message("How should {name} play {dice}?", name=name, dice=state.dice))
        return self.say(_CUBE_QUESTIONS[offers_made(state)].filled(name=name))

    def table(self, decision: Decision) -> Table:
        """Each choice, with its worth to the player who decides."""
        made, state, name = decision.made, decision.state, self.names[decision.player]
        if not decision.is_analysed:
            return Table((), [])
        if decision.candidates:
            return tables.plays(decision.candidates, made, language=self.language)
        if decision.cube is None:
            assert decision.play_on is not None
            equities = resignation_choices(state, made, decision.play_on)
        elif offers_made(state):
            equities = cube_choices(decision.cube, state)
        else:
            doublers = with_raccoon(decision.cube, state.variant, state.cube.value)
            played = decision.answer or made
            return tables.cube(decision.cube, name, played, doublers, language=self.language)
        return tables.choices(equities, name, decision.best, made, self.language)

    def facts(self, mistake: Decision) -> str:
        """One line on what can be counted on the board."""
        if isinstance(mistake.made, Play) and isinstance(mistake.best, Play):
            return self.say(*facts.differences(mistake.made, mistake.best))
        state = mistake.state
        return self.say(*facts.standing(state.position, self.names[state.turn]))

    def remarks(self, decision: Decision) -> list[str]:
        """What goes under the table."""
        state, found = decision.state, []
        if decision.cube is not None:
            if offers_made(state) < 2:
                doubler = self.names[state.turn]
                verdict = tables.cube_verdict(decision.cube, doubler, language=self.language)
                found = verdict.split("\n")
        elif offer := state.resignation:
            name, win = self.names[offer.player], win_name(offer.win, state.variant)
            found = [Message("The offer by {name} is {win}.", name=name, win=win)]
        elif decision.luck >= _JOKER:
            found = [Message("A lucky roll: {luck}.", luck=decimal(decision.luck, signed=True))]
        elif decision.luck <= -_JOKER:
            found = [Message("An unlucky roll: {luck}.", luck=decimal(decision.luck))]
        if decision.mark and decision.match_loss is not None:
            cost = percent(decision.match_loss)
            found.append(Message("The mistake costs {cost} in match chances.", cost=cost))
        if decision.is_analysed:
            found.append(Message("Level of analysis: {level}.", level=_level(decision.level)))
        elif is_forced(state):
            found.append(Message("There was no choice."))
        else:
            found.append(Message("The file has no analysis of this decision."))
        return [self.say(remark) for remark in found]

    def _score(self, score: Sequence[int]) -> str:
        return ", ".join(f"{self.names[player]} {figure(score[player])}" for player in Player)


def _gist(game: int, oddity: str) -> str:
    """An oddity begins with its line, as `formats.mat.Problem` writes it."""
    gist = Message(
        "something at line {line} is against the rules or does not add up; the check command"
        " says what",
        line=line[0] if (line := re.search(r"\d+", oddity)) else "?",
    )
    source = Message("Game {game}", game=game) if game else Message("The header")
    return Message("{source}: {gist}", source=source, gist=gist)


def _stop(review: Review, game: GameSummary, move: int) -> Message:
    if game.number in review.cut_short:
        return Message(
            "The game could not be replayed to its end, so its review stops at move {move}.",
            move=move,
        )
    return Message("The record stops at move {move}, before the game’s end.", move=move)


def illegal_legs(ruling: Ruling) -> list[Leg]:
    """Moves that change the player's checkers as an illegal play did, or else no moves."""
    if not (isinstance(ruling.made, PositionSet) and _is_illegal_play(ruling)):
        return []
    before, _ = sides(bytes(ruling.state.position))
    _, after = sides(bytes(ruling.made.position))
    sources, targets = [], []
    for point in range(BAR, OFF - 1, -1):
        sources += [point] * (before[point] - after[point])
        targets += [point] * (after[point] - before[point])
    return list(zip(sources, targets, strict=False))


def _is_illegal_play(ruling: Ruling) -> bool:
    if not isinstance(ruling.made, PositionSet) or ruling.state.dice is None:
        return False
    return all(play.after != ruling.made.position for play in ruling.state.legal_plays())


def worst(review: Review) -> list[Decision]:
    return sorted(review.mistakes, key=lambda mistake: -mistake.loss)[:_WORST]


def about(study: Study, language: str) -> str:
    """What a study is based on."""
    sentences: list[str] = [Plural("{n} match.", "{n} matches.", n=len(study.matches))]
    if math.isfinite(study.margin):
        sentences.append(
            Message(
                "The PR is {rating} ± {margin}, with 95% confidence.",
                rating=decimal(study.rating, 1),
                margin=decimal(study.margin, 1),
            )
        )
    programs = Counter(match.analysed_by for match in study.matches if match.analysed_by)
    for program, count in programs.most_common():
        sentences.append(
            Plural(
                "Analysis by {program}, as stored in {n} match.",
                "Analysis by {program}, as stored in {n} matches.",
                program=_program(program),
                n=count,
            )
        )
    if programs:
        sentences.append(_unanalysed(study.unanalysed))
    if study.absent:
        sentences.append(Message("Matches of other players: {n}.", n=study.absent))
    if study.skipped:
        sentences.append(Message("Skipped: {n}.", n=len(study.skipped)))
    if study.oddities:
        sentences.append(Message("Oddities: {n}.", n=len(study.oddities)))
    return " ".join(translate(sentence, language) for sentence in sentences)


def _program(name: str) -> str:
    return Message("an unknown program") if name == stored.UNKNOWN else shorten(name, 40)


def _unanalysed(count: int) -> str:
    if not count:
        return Message("No decision lacks analysis.")
    return Plural(
        "{n} decision has no analysis, and is not rated.",
        "{n} decisions have no analysis, and are not rated.",
        n=count,
    )


def troubles(study: Study, language: str) -> dict[str, list[str]]:
    """What was skipped and what is odd, each under its heading.

    A report is shown to others, so it leaves out the folder that all the files are in.
    """
    lists = {Message("What was skipped"): study.skipped, Message("Oddities"): study.oddities}
    notices = cast("dict[str, tuple[FileNotice, ...]]", lists)
    sources = [each.source for lines in notices.values() for each in lines]
    sources += [match.source for match in study.matches]
    paths = [*filter(os.path.isabs, sources)] or [*filter(None, sources)]
    try:
        folder = os.path.commonpath([*map(os.path.dirname, paths)])
    except ValueError:  # There is no such path, or they are on different drives.
        folder = ""
    start = printable(os.path.join(folder, "")) if os.path.basename(folder) else ""
    hidden = re.compile(rf"(?<![\w./\\-]){re.escape(start)}")
    return {
        translate(heading, language): [hidden.sub("", line.said(language)) for line in lines]
        for heading, lines in notices.items()
        if lines
    }


def matches(studied: Sequence[StudiedMatch], language: str) -> Table:
    label = labeller(studied)
    rows = [
        Row((label(m), shorten(m.opponent, 20), str(m.decisions), tables.rating(m)))
        for m in studied
    ]
    head = (Message("Match"), Message("Opponent"), Message("Decisions"), Message("PR"))
    return tables.translated(Table(head, rows), language)


def labeller(studied: Sequence[StudiedMatch]) -> Callable[[StudiedMatch], str]:
    """Names a match by its date and file, with as many folders as tell the file from the others."""
    paths = {PurePath(match.source).parts for match in studied}
    ends = Counter(path[start:] for path in paths for start in range(len(path)))

    def label(match: StudiedMatch) -> str:
        path = PurePath(match.source).parts
        start = max((start for start in range(len(path)) if ends[path[start:]] == 1), default=0)
        source = PurePath(*(shorten(part, 40) for part in path[start:])).as_posix()
        source += f" #{match.number}" if match.number else ""
        return f"{match.date} {source}" if match.date else source

    return label


def _level(level: str) -> str:
    plies = level.removesuffix("-ply")
    if plies.isdigit():
        return Message("{n}-ply", n=plies)
    return _LEVELS.get(level, level)


def id_of(state: GameState) -> str:
    with contextlib.suppress(FormatError):  # An XGID has no room for a huge cube or score.
        return xgid.dumps(state)
    return state.position.id


def fence(name: str) -> str:
    """Isolates a name in Arabic or Hebrew script, so that it cannot reorder the figures near it."""
    is_right_to_left = {"R", "AL"} & set(map(unicodedata.bidirectional, name))
    return f"\u2068{name}\u2069" if is_right_to_left else name
