"""Games and matches as the plain data of a save."""

from typing import Any

from backgammon import events
from backgammon._base.checks import check_type
from backgammon._rules.clock import Timekeeper
from backgammon._rules.game import Game, record_of
from backgammon._rules.match import Match, saved_parts
from backgammon._rules.notes import Notes
from backgammon._rules.plain import write_player, write_position, write_result
from backgammon.formats._save.field import FORMAT, VERSION, Field
from backgammon.formats._save.text import History
from backgammon.formats._save.values import read, write


def write_save(saved: Game | Match) -> dict[str, Any]:
    """All but the checksum."""
    save: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    rules = {"players": list(saved.players), "variant": write(saved.variant)}
    if isinstance(saved, Game):
        save["game"] = {**rules, "start": write(record_of(saved).start), **_record(saved)}
    else:
        start, keeper = saved_parts(saved)
        save["match"] = {"length": saved.length, **rules, "start": start._asdict()}
        save["match"] |= {"history": [*map(_match_entry, saved.history)], "score": saved.score}
        save["match"] |= {"clock": _clock(keeper)} if keeper else {}
    check_type("notes", saved.notes, Notes)
    if notes := write(saved.notes):
        # Anyone can make notes. Better to refuse bad ones now than to write what will not load.
        read(Notes, Field(notes, "notes"))
        save["notes"] = notes
    return save


def _match_entry(entry: Game | events.ScoreSet | events.GameAbandoned) -> dict[str, Any]:
    if isinstance(entry, events.MatchForfeited):
        return {"action": "forfeit", "player": write_player(entry.player)}
    if isinstance(entry, events.ScoreSet):
        return {"action": "set_score", "score": entry.score, "is_crawford": entry.is_crawford}
    if isinstance(entry, events.GameAbandoned):
        return {"action": "abandon_game"}
    start = record_of(entry).start
    first = None if start.needs_roll_off else start.turn
    cube = {"cube": start.cube.value} if start.cube.value > 1 else {}
    return {"action": "new_game", "first": write_player(first), **cube, **_record(entry)}


def _record(game: Game) -> dict[str, Any]:
    return {
        "commitment": game.commitment,
        "seed": None if game.revealed_seed is None else game.revealed_seed.hex(),
        **({"player_seeds": game.player_seeds} if any(game.player_seeds) else {}),
        "history": History(record_of(game)),
        "position": write_position(game.position),
        "result": game.result and write_result(game.result),
    }


def _clock(keeper: Timekeeper) -> dict[str, Any]:
    turn, previous = (
        dict(zip(("player", "began", "left"), write(each), strict=True))
        for each in (keeper.turn, keeper.previous)
    )
    data = {"reserve": write(keeper.clock.reserve), "delay": write(keeper.clock.delay)}
    data |= {"turn": turn, "previous": previous, "jumped_from": write(keeper.jumped_from)}
    if keeper.behind:  # Without the reading, a long turn would be taken for the correction.
        data |= {"behind": write(keeper.behind), "reading": write(keeper.reading)}
    return data | {"stopped_at": write(keeper.stopped_at), "is_paused": keeper.is_paused}
