"""A review for a terminal."""

import textwrap

from backgammon import draw
from backgammon._base.messages import Message
from backgammon._review import summaries
from backgammon._review.decision import Decision
from backgammon._review.findings import Findings, GameSummary
from backgammon._review.words import Words, id_of
from backgammon._rules.fair_dice import verify_dice


def whole(review: Findings, language: str) -> str:
    """The summary, and then each mistake with its board."""
    words, mistakes = Words(review.players, language), review.mistakes
    parts = [summary(review, language)]
    for game in review.games:
        number = words.say(Message("Game {game}", game=game.number))
        heading = f"{number}. {words.start(game)} {words.outcome(game)}"
        parts.append(f"{heading}\n{words.say(_dice(game))}".rstrip())
        parts += [
            indented(words.line(mistake), board(mistake, words), "", answer(mistake, words))
            for mistake in mistakes
            if mistake.game == game.number
        ]
    return "\n\n".join(parts)


def summary(review: Findings, language: str) -> str:
    """The totals and the worst mistakes."""
    words = Words(review.players, language)
    parts = [
        f"{words.title}. {words.subtitle(review)}",
        str(summaries.totals(review.totals, words.names, language)),
    ]
    if worst := [f"  {words.line(mistake)}" for mistake in summaries.worst(review)]:
        parts.append(str(summaries.errors(review.totals, words.names, language)))
        parts.append("\n".join([words.say(Message("Biggest mistakes")) + ":", *worst]))
    else:
        parts.append(words.say(Message("The coach found no mistakes.")))
    return "\n\n".join(parts)


def board(decision: Decision, words: Words) -> str:
    white, black = words.names
    drawn = draw.text(decision.state, players=(white, black), language=words.language)
    return f"{drawn}\n{id_of(decision.state)}"


def answer(decision: Decision, words: Words) -> str:
    return "\n".join([str(words.table(decision)), words.facts(decision), *words.remarks(decision)])


def indented(heading: str, *lines: str) -> str:
    return "\n".join([heading, *(textwrap.indent(line, "    ") for line in lines)])


def _dice(game: GameSummary) -> str:
    if game.commitment is None or game.seed is None:
        return ""
    if verify_dice(game.commitment, game.seed, game.dice):
        return Message("Fair dice: the seed gives the commitment and every die.")
    return Message("The dice FAILED: the seed does not give the commitment and every die.")
