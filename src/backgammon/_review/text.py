"""A review and a study for a terminal."""

import textwrap
from collections.abc import Iterable

from backgammon import draw
from backgammon._base.messages import Message
from backgammon._review import tables
from backgammon._review.decision import Decision
from backgammon._review.findings import GameSummary, Review, Study
from backgammon._review.words import RECENT, Words, about, id_of, labeller, matches, troubles, worst
from backgammon._rules.fair_dice import verify_dice


def of_review(review: Review, language: str, *, summary: bool) -> str:
    words, mistakes = Words(review.players, language), review.mistakes
    parts = [
        f"{words.title}. {words.subtitle(review)}",
        str(tables.totals(review.totals, words.names, language)),
    ]
    if mistakes:
        parts.append(str(tables.errors(review.totals, words.names, language)))
        parts.append(
            _listed(words.say(Message("Biggest mistakes")), map(words.line, worst(review)))
        )
    else:
        parts.append(words.say(Message("The analysis found no mistakes.")))
    for game in () if summary else review.games:
        number = words.say(Message("Game {game}", game=game.number))
        heading = f"{number}. {words.story(review, game)}"
        parts.append(f"{heading}\n{words.say(_dice(game))}".rstrip())
        parts += [
            _indented(words.line(mistake), _board(mistake, words), "", _answer(mistake, words))
            for mistake in mistakes
            if mistake.game == game.number
        ]
    if review.oddities and not summary:
        parts.append(_listed(words.say(Message("Oddities")), words.oddities(review)))
    return "\n\n".join(parts)


def of_study(study: Study, language: str, *, summary: bool) -> str:
    words = Words((study.name, ""), language)
    heading = words.say(Message("Study of {name}", name=words.names[0]))
    shown = [
        tables.totals([study], words.names[:1], language),
        tables.by_plan(study, language),
        tables.by_error(study, language),
        matches(study.matches[-RECENT:] if summary else study.matches, language),
    ]
    parts = [f"{heading}. {about(study, language)}", *(str(each) for each in shown if each.rows)]
    if summary:
        return "\n\n".join(parts)
    parts += [_listed(*each) for each in troubles(study, language).items()]
    if study.worst:
        asked, answers = [words.say(Message("Quiz"))], [words.say(Message("Answers"))]
        label = labeller(study.matches)
        for number, (match, decision) in enumerate(study.worst, 1):
            words = Words(match.players, language)
            asked.append(
                _indented(f"{number}. {words.question(decision)}", _board(decision, words))
            )
            line = f"{number}. {label(match)}: {words.line(decision)}"
            answers.append(_indented(line, _answer(decision, words)))
        parts += asked + answers
    return "\n\n".join(parts)


def _board(decision: Decision, words: Words) -> str:
    white, black = words.names
    drawn = draw.text(decision.state, players=(white, black), language=words.language)
    return f"{drawn}\n{id_of(decision.state)}"


def _answer(decision: Decision, words: Words) -> str:
    return "\n".join([str(words.table(decision)), words.facts(decision), *words.remarks(decision)])


def _indented(heading: str, *lines: str) -> str:
    return "\n".join([heading, *(textwrap.indent(line, "    ") for line in lines)])


def _listed(heading: str, lines: Iterable[str]) -> str:
    return "\n  ".join([f"{heading}:", *lines])


def _dice(game: GameSummary) -> str:
    if game.commitment is None or game.seed is None:
        return ""
    if verify_dice(game.commitment, game.seed, game.dice, player_seeds=game.player_seeds):
        return Message("Fair dice: the seed gives the commitment and every die.")
    return Message("The dice FAILED: the seed does not give the commitment and every die.")
