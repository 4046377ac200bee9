"""The games in a store of format 1, which release 2.0 wrote.

That release did not note how a bot plays. So its games are counted beside newer ones only if they
come out the same when they are played again, and their bots are not known to have changed.
"""

import collections
import contextlib
import itertools
import json
import re
import sqlite3
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import TypeAlias

from backgammon._base.errors import quote
from backgammon._engine.network.network import evaluate
from backgammon.bots._arena import Arena, play
from backgammon.bots._bot import Bot
from backgammon.bots._memory import stand_in
from backgammon.bots._reach import Reach
from backgammon.bots._settings import Settings
from backgammon.bots._texts import ITEMS_NOTED

Pair: TypeAlias = tuple[str, str]
Results: TypeAlias = dict[int, tuple[list[int], list[int], tuple[float, float]]]
"""The points, the wins, and the luck and match luck of contests, by their numbers."""

_ONLY_READ = "it only to read them, with no other bots and no more games than it has"
_MOST_REPLAYED = 50
# In points or match wins. Another machine may round an evaluator's chances differently.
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
) -> tuple[dict[Pair, Results], bool, bool]:
    """Some old results of each pair in a league.

    Also returns whether the league has any game that release 2.0 did not record at all, and whether
    it has any that 2.0 recorded but did not play.
    """
    query = "SELECT number, result FROM games WHERE first = ? AND second = ? ORDER BY number"
    samples, has_new, has_unplayed = dict[Pair, Results](), False, False
    for pair in itertools.combinations(sorted(names), 2):
        results, count = Results(), 0
        for number, result in database.execute(query, pair):
            if is_old(result):
                fields = json.loads(result)
                count += number < games
                has_unplayed |= number < games and not was_played(result)
                if not fields["fault"]:
                    luck = float(fields["luck"]), float(fields["match_luck"])
                    results[number] = fields["points"], fields["wins"], luck
        has_new |= count < games
        if results:
            samples[pair] = _rarest(results)
    return samples, has_new, has_unplayed


def _rarest(results: Results) -> Results:
    """A changed bot may well repeat a usual result, such as a win over a much weaker bot."""
    kinds = {number: (*points, *wins) for number, (points, wins, _) in results.items()}
    counts = collections.Counter(kinds.values())
    numbers = sorted(results, key=lambda number: counts[kinds[number]])[:_MOST_REPLAYED]
    return {number: results[number] for number in sorted(numbers)}


def _has_changed(bot: Bot) -> bool:
    """Whether the bot is, or holds, the bundled network or a weak level of the coach."""
    for _, part in Reach(bot, ITEMS_NOTED).parts:
        if part is evaluate:
            return True
        if isinstance(part, Bot):
            # `Reach` does not look into the library's own bots.
            held = vars(part)
            if any(each is evaluate for each in (getattr(part, "evaluator", None), *held.values())):
                return True
            if isinstance(held.get("_level"), str) and held.get("_error"):
                return True
    return False


def change(
    samples: Mapping[Pair, Results],
    settings: Settings,
    bots: Mapping[str, Bot],
    executor: Executor | None,
    with_old_games: Iterable[str],
) -> tuple[str, str] | None:
    """If a bot, or a game's dice, result or luck has changed: what differs, and what to do."""
    if samples and settings.variant.winner_starts and (settings.match_length or 1) > 1:
        return "release 2.0 gave other dice after the first game of each match", _ONLY_READ
    for name in with_old_games:
        if _has_changed(bots[name]):
            fact = f"{quote(name)} played under release 2.0, whose networks and weak levels differ"
            return fact, "another name for that bot"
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
                gap = max(abs(luck[0] - contest.luck), abs(luck[1] - contest.match_luck))
                if settings.luck is not None and gap > _SAME_LUCK:
                    other_luck = "release 2.0 measured other luck"
    return (other_luck, _ONLY_READ) if other_luck else None
