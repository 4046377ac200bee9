"""One game at the keyboard: shows the board, asks, and says what happened."""

from backgammon import draw, events
from backgammon._base.errors import BackgammonError, IllegalActionError, NotationError, quote
from backgammon._base.messages import Message, translate
from backgammon._board.win import Win
from backgammon._display.phrases import short_names
from backgammon._rules.action import Phase
from backgammon._rules.game import Game, record_of, rewind
from backgammon._rules.narration import tell
from backgammon._rules.player import Player
from backgammon._rules.state import offers_made
from backgammon.bots import Bot
from backgammon.cli._console import ask
from backgammon.cli._hint import advise
from backgammon.cli._play.commands import WINS, help_for, words_of
from backgammon.cli._positions import POINT, in_reading_order
from backgammon.coach import Coach
from backgammon.formats import gnubg

_PROMPTS = {
    Phase.PLAY: Message("{name}, play {dice}> "),
    Phase.ROLL: Message("{name}, roll (Enter) or double> "),
    Phase.DOUBLE: Message("{name}, take or drop> "),
    Phase.RESIGNATION: Message("{name}, accept or reject> "),
}
_BEAVER_PROMPT = Message("{name}, take, drop or beaver> ")
_BEAVERED_PROMPT = Message("{name}, roll (Enter) or drop> ")
_RACCOON_PROMPT = Message("{name}, roll (Enter), drop or raccoon> ")
_PLAIN_ACTIONS = ("roll", "double", "take", "drop", "beaver", "raccoon", "accept", "reject")


class Turns:
    """Moves a game on, one action at a time. A bot, if there is one, plays Black."""

    def __init__(self, game: Game, bot: Bot | None, language: str) -> None:
        self._game, self._record, self._bot, self._language = game, record_of(game), bot, language
        self._names = short_names(game.players)
        self._rolled_at: int | None = None
        self._has_listed = False

    def step(self) -> None:
        """Take one action, and report it. EOFError means that the player wants to stop."""
        game = self._game
        before = self._record.count
        if game.phase is Phase.ROLL_OFF:
            game.roll_off()
        elif game.phase is Phase.ROLL and not (game.can_double or game.state.beaver_pending):
            game.roll()
        elif game.phase is Phase.PLAY and game.legal_plays()[0].is_pass:
            game.play(game.legal_plays()[0])
        elif self._bot is not None and game.to_act is Player.BLACK:
            self._bot.act(game)
        else:
            self._let_person_act()
        for index in range(before, self._record.count):
            self._say(self._tell(index))

    def _say(self, message: str) -> None:
        print(translate(message, self._language))

    def _let_person_act(self) -> None:
        game = self._game
        assert game.to_act is not None
        before = self._record.count
        # Whoever was asked whether to roll has just seen the board.
        if self._rolled_at != before:
            self._show_board()
        prompt = _BEAVER_PROMPT if game.can_beaver else _PROMPTS[game.phase]
        if game.phase is Phase.ROLL and game.state.beaver_pending:
            prompt = _RACCOON_PROMPT if game.can_raccoon else _BEAVERED_PROMPT
        prompt = prompt.filled(name=self._names[game.to_act], dice=game.dice)
        self._has_listed = False
        while self._record.count == before:
            try:
                self._obey(ask(translate(prompt, self._language)))
            except BackgammonError as error:
                print(f"  {error.message(self._language)}")
        has_rolled = game.phase is Phase.PLAY and self._record.count > before
        self._rolled_at = self._record.count if has_rolled else None

    def _show_board(self) -> None:
        print(f"\n{draw.text(self._game, viewer=Player.WHITE, language=self._language)}")

    def _obey(self, line: str) -> None:
        game = self._game
        is_doubled = game.phase is not Phase.RESIGNATION and offers_made(game.state)
        match words_of(line):
            case [] if game.phase is Phase.ROLL:
                game.roll()
            case [] | ["help" | "?"]:
                print(help_for(game.state, self._language, is_between_people=self._bot is None))
            case ["quit" | "exit" | "q"]:
                raise EOFError
            case ["accept"] if is_doubled:
                game.take()
            case ["pass" | "reject"] if is_doubled:
                game.drop()
            case ["pass"]:
                game.play("pass")
            case [action] if action in _PLAIN_ACTIONS:
                self._record.push(action)
            case ["resign", *kind] if " ".join(kind) in WINS:
                game.resign(Win(WINS[" ".join(kind)]))
            case ["undo"]:
                self._undo()
            case ["board"]:
                self._show_board()
                print(gnubg.dumps(game.state))
            case ["hint"] if game.position.checkers != (15, 15):
                raise BackgammonError(
                    Message("this game has no hints: the coach needs 15 checkers on each side")
                )
            case ["hint"]:
                print(advise(game.state, Coach(), language=self._language))
            case ["moves"]:
                for number, play in enumerate(in_reading_order(game.state), 1):
                    print(f"{number:4}. {play}")
                self._has_listed = True
            # Before the list is shown, "13" is more likely the start of "13/7".
            case [word] if word.isdecimal() and self._has_listed and game.phase is Phase.PLAY:
                plays = {str(i): play for i, play in enumerate(in_reading_order(game.state), 1)}
                if word not in plays:
                    raise NotationError(
                        Message('"moves" numbers the plays from 1 to {last}', last=len(plays))
                    )
                game.play(plays[word])
            case _ if any(map(str.isdigit, line)) and not line.strip().isdecimal():
                game.play(line)
            case _:
                raise NotationError(
                    Message('{line} is not an answer here; type "help"', line=quote(line))
                )

    def _undo(self) -> None:
        """Takes back the last typed play and all since, but never a ruling.

        It goes back past a roll or an offer only against a bot, with fair dice, which repeat.
        """
        history = self._game.history
        passes_rolls = self._bot is not None and self._game.commitment is not None
        for index, event in reversed(list(enumerate(history))):
            if isinstance(event, events.PositionSet):
                raise IllegalActionError(Message("a director's ruling cannot be taken back"))
            is_typed = self._bot is None or event.player is Player.WHITE
            if is_typed and isinstance(event, events.Played) and not event.play.is_pass:
                if not passes_rolls and history[index + 1 :]:
                    why = Message("a play can be taken back only until the next roll or offer")
                    raise IllegalActionError(why)
                rewind(self._game, index)
                name = self._names[event.player]
                self._say(Message("{name} takes back {play}.", name=name, play=str(event.play)))
                return
        raise IllegalActionError(Message("there is no play to take back"))

    def _tell(self, index: int) -> str:
        match self._record.event_at(index):
            case events.Played(Player.BLACK, play) if self._bot is not None and not play.is_pass:
                # The next board carries White's numbers, on which the play would be hard to find.
                return Message(
                    "{name} plays {play}, on your numbers {turned}.",
                    name=self._names[Player.BLACK],
                    play=str(play),
                    turned=POINT.sub(lambda point: str(25 - int(point[0])), str(play)),
                )
        return tell(self._record, index, self._names)
