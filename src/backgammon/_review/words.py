"""The sentences and tables about a match that the page and the text share."""

import contextlib
import unicodedata
from collections.abc import Sequence

from backgammon._base.errors import FormatError
from backgammon._base.messages import Message, Plural, translate
from backgammon._board.position import Play
from backgammon._display.phrases import figure, points, short_names, stakes
from backgammon._display.table import Row, Table
from backgammon._review import facts, tables
from backgammon._review.decision import Choice, Decision, Mark, ResignAction
from backgammon._review.figures import decimal, percent
from backgammon._review.findings import Findings, GameSummary
from backgammon._review.judging import resigned_equity
from backgammon._rules.player import Player
from backgammon._rules.scoring import win_name
from backgammon._rules.state import GameState
from backgammon.formats import xgid

MARKS = {
    Mark.DOUBTFUL: Message("doubtful"),
    Mark.BAD: Message("bad"),
    Mark.VERY_BAD: Message("very bad"),
}
_ACTIONS = tables.CUBE_ACTIONS | {
    ResignAction.RESIGN: Message("resign"),
    ResignAction.PLAY_ON: Message("play on"),
    ResignAction.ACCEPT: Message("accept"),
    ResignAction.REJECT: Message("reject"),
}
# The luck from which GNU Backgammon calls a roll lucky.
_JOKER = 0.3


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

    def subtitle(self, review: Findings) -> str:
        played = Plural(
            "{stakes}, {n} game.",
            "{stakes}, {n} games.",
            stakes=stakes(review.variant, review.match_length),
            n=len(review.games),
        )
        return self.say(played, Message("Score: {score}.", score=self._score(review.score)))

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
        return f"{self.say(won)}: {why}." if why else f"{self.say(won)}."

    def choice(self, choice: Choice) -> str:
        return self.say(tables.notation(choice) if isinstance(choice, Play) else _ACTIONS[choice])

    def made(self, decision: Decision) -> str:
        """Such as "3-1: 6/5 6/3"."""
        roll = f"{decision.made.dice}: " if isinstance(decision.made, Play) else ""
        return roll + self.choice(decision.made)

    def instead(self, mistake: Decision) -> str:
        made, best = self.made(mistake), self.choice(mistake.best)
        return self.say(Message("{made} instead of {best}", made=made, best=best))

    def place(self, decision: Decision) -> str:
        return self.say(Message("Game {game}, move {move}", game=decision.game, move=decision.move))

    def line(self, mistake: Decision) -> str:
        assert mistake.mark is not None
        return (
            f"{self.place(mistake)}, {self.names[mistake.player]}, {self.instead(mistake)} "
            f"({self.say(MARKS[mistake.mark])}, {self.say(decimal(mistake.loss))})"
        )

    def question(self, decision: Decision) -> str:
        name, state = self.names[decision.player], decision.state
        if state.dice is not None:
            return self.say(Message("How should {name} play {dice}?", name=name, dice=state.dice))
        if state.double_pending:
            return self.say(Message("How should {name} answer the double?", name=name))
        return self.say(Message("Should {name} double?", name=name))

    def table(self, decision: Decision) -> Table:
        if decision.candidates:
            return tables.plays(decision.candidates, decision.made, language=self.language)
        if decision.cube is not None:
            doubler = self.names[decision.state.turn]
            return tables.cube(decision.cube, doubler, decision.made, language=self.language)
        assert decision.play_on is not None
        offered = resigned_equity(decision.state)
        equities = {ResignAction.ACCEPT: -offered, ResignAction.REJECT: decision.play_on}
        if decision.made is ResignAction.RESIGN:
            equities = {ResignAction.RESIGN: offered, ResignAction.PLAY_ON: decision.play_on}
        rows = [
            Row(
                (_ACTIONS[action], decimal(equity, signed=True)),
                tables.note(action, decision.best, decision.made),
            )
            for action, equity in equities.items()
        ]
        head = (Message("Choice"), Message("Equity for {name}", name=self.names[decision.player]))
        return tables.translated(Table(head, rows), self.language)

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
            doubler = self.names[state.turn]
            found = tables.cube_verdict(decision.cube, doubler, language=self.language).split("\n")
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
        return [self.say(remark) for remark in found]

    def _score(self, score: Sequence[int]) -> str:
        return ", ".join(f"{self.names[player]} {figure(score[player])}" for player in Player)


def id_of(state: GameState) -> str:
    with contextlib.suppress(FormatError):  # An XGID has no room for a huge cube or score.
        return xgid.dumps(state)
    return state.position.id


def fence(name: str) -> str:
    """A name in Arabic or Hebrew script would otherwise turn the figures beside it round."""
    is_right_to_left = {"R", "AL"} & set(map(unicodedata.bidirectional, name))
    return f"\u2068{name}\u2069" if is_right_to_left else name
