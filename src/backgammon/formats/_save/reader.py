"""The plain data of a save, replayed into games and matches."""

import json
import math
import re
import time
from dataclasses import replace
from typing import Any

from backgammon._base.checks import as_seconds
from backgammon._base.errors import FormatError, InvalidDiceError, quote
from backgammon._rules import events
from backgammon._rules.clock import Clock, TimedTurn, Timekeeper, Timer
from backgammon._rules.dice_sources import DiceSource
from backgammon._rules.dice_stream import DiceStream
from backgammon._rules.fair_dice import FairDice, is_commitment, verify_dice
from backgammon._rules.game import Game, record_of, restore_notes
from backgammon._rules.match import Match, start_clocks
from backgammon._rules.notes import Notes
from backgammon._rules.plain import write_player, write_position, write_result
from backgammon._rules.player import Player
from backgammon._rules.record import Record
from backgammon._rules.state import GameState, Phase
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.formats._save import values
from backgammon.formats._save.field import VERSION, Field
from backgammon.formats._save.text import checksum, lay_out
from backgammon.formats._save.values import read, read_names, read_player, read_score
from backgammon.formats._save.writer import write_save

# Over 1,000 games. Anything larger is refused unread.
SIZE_LIMIT = 16 * 2**20

_MATCH_ACTIONS = {name: name for name in ("new_game", "set_score", "abandon_game", "forfeit")}
_CLOCK = "reserve delay turn previous jumped_from behind reading stopped_at is_paused"
_RECORD = ("commitment", "seed", "player_seeds", "history", "position", "result")
# The keys of an event's details, and how the first is read.
_DETAILS: dict[str, tuple[tuple[str, ...], values.Reader]] = {
    **dict.fromkeys(("roll_off", "roll"), (("thrown",), values.read_dice)),
    "play": (("play",), Field.text),
    "resign": (("win", "is_recorded"), values.read_win),
    "adjudicate": (("points",), Field.integer),
    "set_position": (("position",), values.read_position),
}
_TURNS = {"roll": ("thrown", list), "play": ("play", str)}


class WrongSeedError(FormatError, InvalidDiceError):
    """A seed and a save do not belong together. Nothing tells which of the two is at fault."""

    code = "wrong_seed"


# Tracebacks and pickles then give the name that users import.
WrongSeedError.__module__ = "backgammon.formats.json"


def read_save(save: dict[str, Any], timer: Timer) -> Game | Match:
    """What the save holds, without a source of dice. Its checksum is not checked."""
    version = Field(save)["version"].integer()
    if not 1 <= version <= VERSION:
        advice = "; upgrade the library to read it" if version > VERSION else ""
        raise FormatError(
            f"version: this library reads versions 1 to {VERSION}, not {quote(version)}{advice}"
        )
    root, is_match = Field(save, version=version), "match" in save
    root.only("format", "version", "match" if is_match else "game", "notes", "checksum")
    loaded = _match(root["match"], timer) if is_match else _lone_game(root["game"])
    if "notes" in root:
        _give_notes(loaded, read(Notes, root["notes"]))
    return loaded


def _match(node: Field, timer: Timer) -> Match:
    node.only("length", "players", "variant", "start", "history", "score", "clock")
    length = node["length"].optional(Field.integer)
    start = node["start"]
    start.only("score", "is_crawford")
    with node:
        match = Match(
            length,
            variant=read(Variant, node["variant"]),
            players=read_names(node["players"]),
            score=read_score(start["score"]),
            is_crawford=start["is_crawford"].flag(),
        )
    for entry in node["history"].items():
        with entry:
            _read_match_entry(entry, match)
    node["score"].confirm(list(match.score))
    if "clock" in node:
        start_clocks(match, _clocks(node["clock"], match.game, timer))
    return match


def _clocks(node: Field, game: Game | None, timer: Timer) -> Timekeeper:
    node.only(*_CLOCK.split())
    with node:
        keeper = Timekeeper(Clock(_seconds(node["reserve"]), _seconds(node["delay"])), timer)
    # Before version 3, no director could give a player more than the reserve.
    most = keeper.clock.reserve if node.version < 3 else math.inf
    keeper.turn, keeper.previous = (_turn(node[key], most) for key in ("turn", "previous"))
    keeper.jumped_from = node["jumped_from"].optional(_seconds)
    if "behind" in node:
        keeper.behind = _seconds(node["behind"])
    elif keeper.jumped_from is not None:
        keeper.behind = keeper.jumped_from - keeper.turn.began
    if "reading" in node:
        keeper.reading = _seconds(node["reading"])
    keeper.behind = max(keeper.behind, 0.0)
    player = record_of(game).on_the_clock if game else None
    is_offered = game is not None and game.phase is Phase.RESIGNATION
    if node.version >= 3:
        node["turn"]["player"].confirm(write_player(player))
        keeper.is_paused = node["is_paused"].flag()
        keeper.stopped_at = node["stopped_at"].optional(_seconds)
        if (keeper.stopped_at is not None) != (keeper.is_paused or is_offered):
            raise node["stopped_at"].error("it is a time just during a pause or an offer to resign")
        return keeper
    # Before version 3, the clock ran for whoever was to act, even before the first roll and during
    # an offer to resign.
    ran = None if game is None or game.state.needs_roll_off else game.to_act
    node["turn"]["player"].confirm(write_player(ran))
    keeper.stopped_at = keeper.turn.began if is_offered else None
    if player is not ran:
        interrupted = player is not None and player is keeper.previous.player
        keeper.turn = keeper.previous if interrupted else keeper.turn._replace(player=player)
    return keeper


def _lone_game(node: Field) -> Game:
    node.only("players", "variant", "start", *_RECORD)
    variant = read(Variant, node["variant"])
    # Release 2.0 played a game on with more checkers than its variant has, as in backgammon.
    if max(values.read_position(node["start"]["position"]).checkers) > max(variant.start.checkers):
        variant = replace(variant, start=BACKGAMMON.start)
    start = read(GameState, node["start"], variant=variant)
    game = Game.from_state(start, _stream(node), players=read_names(node["players"]))
    _replay(node, game)
    return game


def with_variant(saved: Game | Match, variant: Variant) -> Game | Match:
    """The save under other rules, if its own were only assumed and all else stays the same."""
    if not saved.notes.cube_is_assumed or variant.start != saved.variant.start:
        return saved
    save = json.loads(lay_out(write_save(saved)))
    save["match" if isinstance(saved, Match) else "game"]["variant"] = values.write(variant)
    try:
        again = read_save(save, time.time)
    except FormatError:
        return saved
    if checksum(write_save(again)) != checksum(save):
        return saved
    _give_notes(again, replace(again.notes, cube_is_assumed=False))
    return again


def game_for(match: Match, dice: DiceSource) -> Game | None:
    """The game that takes these dice: a finished one that lacks their seed, or else the latest."""
    if isinstance(dice, FairDice):
        for game in match.games:
            if game.is_over and game.revealed_seed is None and game.commitment == dice.commitment:
                return game
    return match.game


def resume(game: Game, dice: DiceSource) -> None:
    """Give a replayed game its source of dice."""
    stream = record_of(game).stream
    if stream.commitment is None and isinstance(dice, FairDice):
        raise WrongSeedError("commitment: the saved game has none, so it cannot take FairDice")
    if stream.commitment is not None:
        if not isinstance(dice, FairDice) or dice.commitment != stream.commitment:
            raise WrongSeedError(
                "commitment: dice= does not match the saved game's; "
                "pass FairDice(secret) with that game's own secret, "
                "or FairDice.from_hex(text) if you stored secret.hex()"
            )
        _verify(game, dice.secret, "history")
    stream.draw_from(dice, len(game.dice_thrown))
    if game.is_over:
        stream.reveal()


def _read_match_entry(node: Field, match: Match) -> None:
    action = node["action"].choice(_MATCH_ACTIONS)
    if action == "set_score":
        node.only("action", "score", "is_crawford")
        match.set_score(read_score(node["score"]), is_crawford=node["is_crawford"].flag())
    elif action == "forfeit":
        node.only("action", "player")
        match.forfeit(read_player(node["player"]))
    elif action == "abandon_game":
        node.only("action")
        match.abandon_game()
    else:
        node.only("action", "first", "cube", *_RECORD)
        first = node["first"].optional(read_player)
        cube = node["cube"].integer() if "cube" in node else 1
        _replay(node, match.new_game(_stream(node), first=first, cube=cube))


def _stream(node: Field) -> Any:
    """A stream with the saved commitment, to stand in for a source of dice."""
    commitment = node["commitment"].optional(Field.text)
    if commitment is not None and not is_commitment(commitment):
        raise node["commitment"].error("expected 64 hexadecimal digits in lower case")
    return DiceStream(commitment)


def _replay(node: Field, game: Game) -> None:
    if "player_seeds" in node:
        for player, added in zip(Player, node["player_seeds"].items(2), strict=True):
            if added.value is not None:
                with added:
                    game.add_seed(added.text(), by=player)
    history, record = node["history"], record_of(game)
    for index, event in enumerate(history.values()):
        if not _push_turn(record, event):
            with (entry := history.item(index)):
                _push_event(record, entry)
    node["position"].confirm(write_position(game.position))
    node["result"].confirm(game.result and write_result(game.result))
    if (seed := node["seed"].optional(Field.text)) is not None:
        if game.commitment is None or not game.is_over:
            raise node["seed"].error("only a finished game with a commitment has a seed")
        if not re.fullmatch("[0-9a-f]+", seed) or len(seed) % 2:
            raise node["seed"].error("expected pairs of hexadecimal digits in lower case")
        record.stream.seed = bytes.fromhex(seed)
        _verify(game, record.stream.seed, node.path)


def _verify(game: Game, seed: bytes, where: str) -> None:
    assert game.commitment is not None
    report = verify_dice(game.commitment, seed, game.dice_thrown, player_seeds=game.player_seeds)
    if not report:
        raise FormatError(f"{where}: {report}")


def _push_turn(record: Record, event: Any) -> bool:
    """The fast path for a valid roll or play. With no `Field`, it cannot explain an error."""
    try:
        action = event["action"]
        key, kind = _TURNS[action]
        if len(event) == 3 and type(detail := event[key]) is kind:
            record.push(action, values.PLAYERS_BY_NAME[event["player"]], detail)
            return True
    except (LookupError, TypeError, ValueError):
        pass
    return False


def _push_event(record: Record, node: Field) -> None:
    kind, player = node["action"].choice(events.BY_ACTION), read_player(node["player"])
    action = events.ACTION_OF[kind]
    keys, reader = _DETAILS.get(action, ((), None))
    node.only("player", "action", *keys)
    detail = reader(node[keys[0]]) if reader else None
    if action == "resign":
        detail = detail, "is_recorded" not in node or node["is_recorded"].flag()
    record.push(action, player, detail)
    # The rules work out the player of a roll-off and of a new position.
    if (actual := record.event_at(record.count - 1).player) is not player:
        raise node["player"].error(f"replaying gives {write_player(actual)}")


def _turn(node: Field, most: float) -> TimedTurn:
    node.only("player", "began", "left")
    left = [_seconds(item) for item in node["left"].items()]
    if len(left) != 2 or not 0 <= min(left) <= max(left) <= most:
        raise node["left"].error(f"expected two numbers from 0 to {most:g}")
    player = node["player"].optional(read_player)
    return TimedTurn(player, _seconds(node["began"]), (left[0], left[1]))


def _seconds(node: Field) -> float:
    with node:
        return as_seconds(node.value if type(node.value) is float else node.integer(), "a time")


def _give_notes(loaded: Game | Match, notes: Notes) -> None:
    if isinstance(loaded, Game):
        restore_notes(loaded, notes)
    else:
        loaded.notes = notes
