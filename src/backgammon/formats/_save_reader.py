"""The plain data of a version 1 save, replayed into games and matches."""

import re

from backgammon import events
from backgammon._cube import Cube
from backgammon._cup import Cup
from backgammon._dice import Dice, check_die
from backgammon._errors import FormatError, InvalidDiceError
from backgammon._fair_dice import FairDice, is_commitment, verify_dice
from backgammon._game import Game
from backgammon._match import Match
from backgammon._perform import perform
from backgammon._player import Player, as_names, as_score
from backgammon._position import Position
from backgammon._result import Ending, Result
from backgammon._sources import DiceSource
from backgammon._state import GameState, Phase
from backgammon._variant import Variant
from backgammon._win import Win
from backgammon.formats._save_node import Node
from backgammon.formats._save_writer import (
    ACTIONS,
    FLAGS,
    PLAYERS,
    RULES,
    WINS,
    write_position,
    write_result,
)

_PLAYERS = {PLAYERS[player]: player for player in Player}
_WINS = {str(WINS[win]): win for win in Win}
_ENDINGS = {ending.value: ending for ending in Ending}
_MATCH_ACTIONS = {name: name for name in ("new_game", "set_score", "abandon_game")}
_RECORD = ("commitment", "seed", "history", "position", "result")


class WrongSeedError(FormatError, InvalidDiceError):
    """A seed and a save do not belong together. Nothing tells which of the two is at fault."""


def read_match(node: Node) -> Match:
    node.only("length", "players", "variant", "start", "history", "score")
    length = node["length"].optional(Node.integer)
    start = node["start"]
    start.only("score", "is_crawford")
    with node:
        match = Match(
            length,
            variant=_variant(node["variant"]),
            players=_names(node["players"]),
            score=_score(start["score"]),
            is_crawford=start["is_crawford"].flag(),
        )
    for entry in node["history"].items():
        with entry:
            _read_match_entry(entry, match)
    node["score"].confirm(list(match.score))
    return match


def read_lone_game(node: Node) -> Game:
    node.only("players", "variant", "start", *_RECORD)
    return _replay(node, _state(node["start"], _variant(node["variant"])), _names(node["players"]))


def resume(game: Game, dice: DiceSource | None) -> None:
    """Give a replayed game its source of dice."""
    cup = game._cup
    if cup.commitment is None:
        if isinstance(dice, FairDice):
            raise WrongSeedError("commitment: the saved game has none, so it cannot take FairDice")
        cup.fill(dice)
    elif dice is not None:
        if not isinstance(dice, FairDice) or dice.commitment != cup.commitment:
            raise WrongSeedError(
                "commitment: dice= does not match the saved game's; "
                "pass FairDice(secret) with that game's own secret"
            )
        _verify(game, dice.secret, "history")
        cup.fill(dice, len(game.dice_thrown))
        if game.is_over:
            cup.reveal()


def _read_match_entry(node: Node, match: Match) -> None:
    action = node["action"].choice(_MATCH_ACTIONS)
    if action == "set_score":
        node.only("action", "score", "is_crawford")
        match.set_score(_score(node["score"]), is_crawford=node["is_crawford"].flag())
    elif action == "abandon_game":
        node.only("action")
        match.abandon_game()
    else:
        node.only("action", "first", *_RECORD)
        first = node["first"].optional(_player)
        game = _replay(node, match._next_state(first), match.players)
        match._check_new_seed(game.commitment)
        match._add(game)


def _replay(node: Node, start: GameState, players: tuple[str, str]) -> Game:
    commitment = node["commitment"].optional(Node.text)
    if commitment is not None and not is_commitment(commitment):
        raise node["commitment"].error("expected 64 hexadecimal digits in lower case")
    game = Game._unfilled(start, players, Cup(commitment))
    for entry in node["history"].items():
        with entry:
            event = _event(entry, game)
            perform(game, event)
            if (actual := game._history[-1].player) is not event.player:
                raise entry["player"].error(f"replaying gives {PLAYERS[actual]}")
    node["position"].confirm(write_position(game.position))
    node["result"].confirm(write_result(game.result))
    if (seed := node["seed"].optional(Node.text)) is not None:
        if commitment is None or not game.is_over:
            raise node["seed"].error("only a finished game with a commitment has a seed")
        if not re.fullmatch("[0-9a-f]+", seed) or len(seed) % 2:
            raise node["seed"].error("expected pairs of hexadecimal digits in lower case")
        game._cup.seed = bytes.fromhex(seed)
        _verify(game, game._cup.seed, node.path)
    return game


def _verify(game: Game, seed: bytes, where: str) -> None:
    assert game.commitment is not None
    if not (report := verify_dice(game.commitment, seed, game.dice_thrown)):
        raise FormatError(f"{where}: {report}")


def _event(node: Node, game: Game) -> events.Event:
    kind = node["action"].choice(ACTIONS)
    player = _player(node["player"])

    def detail(key: str) -> Node:
        node.only("player", "action", key)
        return node[key]

    match kind:
        case events.RolledOff:
            return events.RolledOff(player, _dice(detail("thrown")))
        case events.Rolled:
            game._allow("roll", Phase.ROLL, None)
            thrown = _dice(detail("thrown"))
            return events.Rolled(player, game._roll_off_dice() or _roll(node["thrown"]), thrown)
        case events.Played:
            game._allow("play", Phase.PLAY, None)
            assert game.dice is not None
            return events.Played(player, game.position.parse_play(detail("play").text(), game.dice))
        case events.Resigned:
            return events.Resigned(player, detail("win").choice(_WINS))
        case events.Adjudicated:
            return events.Adjudicated(player, detail("points").integer())
        case events.PositionSet:
            return events.PositionSet(player, _position(detail("position")))
    node.only("player", "action")
    return kind(player)


def _state(node: Node, variant: Variant) -> GameState:
    node.only(
        *("position", "turn", "dice", "cube", "score", "match_length", "resignation", "result"),
        *FLAGS,
    )
    cube = node["cube"]
    cube.only("value", "owner")
    with node:
        return GameState(
            _position(node["position"]),
            _player(node["turn"]),
            node["dice"].optional(_roll),
            Cube(cube["value"].integer(), cube["owner"].optional(_player)),
            _score(node["score"]),
            node["match_length"].optional(Node.integer),
            variant=variant,
            resignation=node["resignation"].optional(_resignation),
            result=node["result"].optional(_result),
            **{flag: node[flag].flag() for flag in FLAGS},
        )


def _variant(node: Node) -> Variant:
    node.only("start", *RULES)
    with node:
        return Variant(start=_position(node["start"]), **{r: node[r].flag() for r in RULES})


def _result(node: Node) -> Result:
    node.only("winner", "points", "win", "ending", "explanation")
    win = node["win"].optional(lambda name: name.choice(_WINS))
    ending = node["ending"].choice(_ENDINGS)
    return Result(
        _player(node["winner"]),
        node["points"].integer(),
        win,
        ending,
        explanation=node["explanation"].text(),
    )


def _resignation(node: Node) -> events.Resigned:
    node.only("player", "win")
    return events.Resigned(_player(node["player"]), node["win"].choice(_WINS))


def _position(node: Node) -> Position:
    with node:
        return Position(node.integers())


def _dice(node: Node) -> tuple[int, ...]:
    with node:
        return tuple(check_die(die) for die in node.integers())


def _roll(node: Node) -> Dice:
    dice = _dice(node)
    if len(dice) != 2:
        raise node.error(f"a roll is 2 dice, not {len(dice)}")
    return Dice(*dice)


def _score(node: Node) -> tuple[int, int]:
    with node:
        return as_score(node.integers())


def _names(node: Node) -> tuple[str, str]:
    with node:
        return as_names([name.text() for name in node.items()])


def _player(node: Node) -> Player:
    return node.choice(_PLAYERS)
