"""The games in a store of format 1, which release 2.0 wrote.

That release did not note how a bot plays. So its games are counted beside newer ones only if they
come out the same when they are played again.
"""

import contextlib
import itertools
import json
import re
import sqlite3
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import TypeAlias

from backgammon._base.errors import quote
from backgammon.bots._arena import Arena, play
from backgammon.bots._bot import Bot
from backgammon.bots._memory import stand_in
from backgammon.bots._settings import Settings

Pair: TypeAlias = tuple[str, str]
Results: TypeAlias = dict[int, tuple[list[int], list[int], float]]
"""The points, the wins and the luck of contests, by their numbers."""

_ONLY_READ = "it only to read them, with no other bots and no more games than it has"
_MOST_REPLAYED = 50
# In points. Another machine may round an evaluator's chances differently.
_SAME_LUCK = 0.01
# Format 1 has only the text of a fault: the bot, its game, and then what went wrong.
_NOT_STARTED = re.compile(r"(?>.*?, in game \d+( of match \d+)?, )could not start: ", re.DOTALL)


def was_played(result: str) -> bool:
    """False for the forfeit of a program that could not start, which is never counted."""
    return "could not start: " not in result or not _NOT_STARTED.match(result)


def is_old(result: str) -> bool:
    """Whether release 2.0 recorded this game. Only format 1 has the key "record"."""
    return '"record":' in result and "record" in json.loads(result)


def to_replay(
    database: sqlite3.Connection, names: list[str], games: int
) -> tuple[dict[Pair, Results], bool]:
    """Some old results of each pair in a league, unless the league has only old, played games.

    Also returns whether the league has any game that release 2.0 did not record at all.
    """
    query = "SELECT number, result FROM games WHERE first = ? AND second = ? AND number < ?"
    samples, has_new, has_unplayed = dict[Pair, Results](), False, False
    for pair in itertools.combinations(sorted(names), 2):
        sample, count = Results(), 0
        for number, result in database.execute(f"{query} ORDER BY number", [*pair, games]):
            if is_old(result):
                fields = json.loads(result)
                count += 1
                has_unplayed |= not was_played(result)
                if len(sample) < _MOST_REPLAYED and not fields["fault"]:
                    sample[number] = fields["points"], fields["wins"], float(fields["luck"])
        has_new |= count < games
        if sample:
            samples[pair] = sample
    return samples if has_new or has_unplayed else {}, has_new


def change(
    samples: Mapping[Pair, Results],
    settings: Settings,
    bots: Mapping[str, Bot],
    executor: Executor | None,
) -> tuple[str, str] | None:
    """If a game now has other dice, result or luck: what differs, and what the user can do."""
    if samples and settings.variant.winner_starts and (settings.match_length or 1) > 1:
        return "release 2.0 gave other dice after the first game of each match", _ONLY_READ
    is_sent = executor is not None or settings.move_seconds is not None
    with contextlib.ExitStack() as stack:
        names = sorted({name for pair in samples for name in pair})
        asked = {name: stack.enter_context(stand_in(bots[name], is_sent=is_sent)) for name in names}
        return _replay(samples, settings, asked, executor)


def _replay(
    samples: Mapping[Pair, Results],
    settings: Settings,
    bots: Mapping[str, Bot | None],
    executor: Executor | None,
) -> tuple[str, str] | None:
    other_luck = None
    for (a, b), sample in samples.items():
        if (first := bots[a]) is None or (second := bots[b]) is None:
            continue  # The store warns of such a bot.
        arena = Arena((first, second), settings.for_pair(a, b), (a, b))
        work = [(arena, iter(sample), len(sample))]
        with contextlib.closing(play(work, executor, False, may_stop=True, in_order=False)) as new:
            for _, contest in new:
                points, wins, luck = sample[contest.number]
                if (points, wins) != (contest.points, contest.wins):
                    return (
                        f"{quote(a)} against {quote(b)} had other results, under release 2.0",
                        "another name for the bot that has changed",
                    )
                if settings.luck is not None and abs(luck - contest.luck) > _SAME_LUCK:
                    other_luck = "release 2.0 measured other luck"
    return (other_luck, _ONLY_READ) if other_luck else None
