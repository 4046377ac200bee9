"""A study, with the reports that can be made of it."""

import dataclasses
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from backgammon._analysis.rating import rating
from backgammon._base.errors import as_language
from backgammon._base.messages import Message, Plural
from backgammon._display.names import printable, shorten
from backgammon._display.table import Row, Table
from backgammon._review import export, page, steps, summaries, text
from backgammon._review.decision import Decision
from backgammon._review.figures import decimal
from backgammon._review.study_findings import StudiedMatch, StudyFindings
from backgammon._review.tables import translated
from backgammon._review.words import Words, fence

RECENT = 10
"""The trend is the rating over this many matches."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Study(StudyFindings):
    """One player over many matches. It has the totals of a `PlayerSummary`, such as `rating`.

    >>> from backgammon import coach
    >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    >>> dice = game.roll()
    >>> play = game.play("6/3 6/5")
    >>> study = coach.study([game], player="White")
    >>> study.very_bad, study.to_dict()["worst"][0]["best"]
    (1, '8/5 6/5')
    """

    def to_html(self, language: str = "en") -> str:
        """One self-contained page, with the worst positions as a quiz, in "en" or "tr"."""
        language = as_language(language)
        questions = [
            steps.of_question(decision, words, source)
            for decision, words, source in _questions(self, language, fenced=True)
        ]
        rated = [match for match in self.matches if match.decisions]
        return page.render(
            "study.html",
            language,
            study=self,
            name=fence(shorten(self.name, 40)),
            subtitle=_subtitle(self),
            matches=_matches(self.matches, language),
            rated=rated,
            trend=_trend(rated),
            label=_label,
            printable=printable,
            RECENT=RECENT,
            steps=steps.packed(questions),
            has_steps=bool(questions),
        )

    def to_text(self, *, summary: bool = False, language: str = "en") -> str:
        """The totals, each match, the quiz, and last its answers.

        A `summary` has only the totals and the last ten matches.
        """
        words = Words((self.name, ""), as_language(language))
        heading = Message("Study of {name}", name=words.names[0])
        tables = [
            summaries.totals([self], words.names[:1], language),
            summaries.by_plan(self.by_plan, language),
            summaries.by_error(self, language),
            _matches(self.matches[-RECENT:] if summary else self.matches, language),
        ]
        parts = [f"{words.say(heading)}. {words.say(*_subtitle(self))}"]
        parts += [str(table) for table in tables if table.rows]
        if self.worst and not summary:
            asked, answers = [words.say(Message("Quiz"))], [words.say(Message("Answers"))]
            for number, (decision, words, source) in enumerate(_questions(self, language), 1):
                question = f"{number}. {words.question(decision)}"
                asked.append(text.indented(question, text.board(decision, words)))
                answer = f"{number}. {source}: {words.line(decision)}"
                answers.append(text.indented(answer, text.answer(decision, words)))
            parts += asked + answers
        return "\n\n".join(parts)

    def to_dict(self) -> dict[str, Any]:
        """The study as plain data, ready for ``json.dumps``."""
        return export.of_player(self) | {
            "margin": self.margin if math.isfinite(self.margin) else None,
            "plies": self.plies,
            "thresholds": dataclasses.asdict(self.thresholds),
            "matches": [_of_match(match) for match in self.matches],
            "by_plan": export.of_tallies(self.by_plan),
            "worst": [export.of_decision(d) | {"source": match.source} for match, d in self.worst],
            "skipped": list(self.skipped),
            "absent": self.absent,
        }

    def to_csv(self) -> str:
        """A row for each match. No name in it can become a spreadsheet's formula."""
        columns = ("source", "date", "opponent", "rating", "decisions", "mistakes", "loss")
        return export.csv_of(columns, map(_of_match, self.matches))


def _subtitle(study: StudyFindings) -> list[str]:
    sentences: list[str] = [Plural("{n} match.", "{n} matches.", n=len(study.matches))]
    if math.isfinite(study.margin):
        sentences.append(
            Message(
                "The PR is {rating} ± {margin}, with 95% confidence.",
                rating=decimal(study.rating, 1),
                margin=decimal(study.margin, 1),
            )
        )
    if study.absent:
        sentences.append(Message("Matches of other players: {n}.", n=study.absent))
    if study.skipped:
        sentences.append(Message("Skipped: {n}.", n=len(study.skipped)))
    return sentences


def _questions(
    study: StudyFindings, language: str, *, fenced: bool = False
) -> Iterator[tuple[Decision, Words, str]]:
    for match, decision in study.worst:
        yield decision, Words(match.players, language, fenced=fenced), _label(match)


def _label(match: StudiedMatch) -> str:
    source = shorten(os.path.basename(match.source), 40)
    return f"{match.date} {source}" if match.date else source


def _matches(matches: Sequence[StudiedMatch], language: str) -> Table:
    rows = [
        Row((_label(m), shorten(m.opponent, 20), str(m.decisions), summaries.rating_of(m)))
        for m in matches
    ]
    head = (Message("Match"), Message("Opponent"), Message("Decisions"), Message("PR"))
    return translated(Table(head, rows), language)


def _trend(matches: Sequence[StudiedMatch]) -> list[float]:
    windows = (matches[max(end - RECENT, 0) : end] for end in range(1, len(matches) + 1))
    return [rating(sum(m.loss for m in w), sum(m.decisions for m in w)) for w in windows]


def _of_match(match: StudiedMatch) -> dict[str, Any]:
    return export.of_tally(match) | {
        "source": match.source,
        "date": match.date and match.date.isoformat(),
        "opponent": match.opponent,
        "rating": match.rating if match.decisions else None,
    }
