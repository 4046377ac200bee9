"""A duel: many games between two bots, each set of dice twice."""

import contextlib
import itertools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import TypeVar

from backgammon._base.checks import check_type
from backgammon._base.defaults import default_games
from backgammon._base.errors import BackgammonError, quote
from backgammon._base.work import uninterrupted
from backgammon._engine.evaluator import Evaluator
from backgammon._rules.variant import Variant
from backgammon.batch._episodes import StatesLike
from backgammon.bots._arena import Arena, play
from backgammon.bots._bot import Bot, check_bot
from backgammon.bots._memory import Closer, closing_at_end
from backgammon.bots._saving import Saver
from backgammon.bots._settings import Settings, as_games, as_two_names
from backgammon.bots._sprt import SPRT
from backgammon.bots._store import Store, opened
from backgammon.bots._tally import DuelResult, DuelTally

Result = TypeVar("Result")


def duel(
    bot: Bot,
    opponent: Bot,
    *,
    games: int | None = None,
    match_length: int | None = None,
    variant: Variant | None = None,
    seed: int | None = 0,
    executor: Executor | None = None,
    progress: bool | None = None,
    luck: Evaluator | None = None,
    record: bool = False,
    names: Sequence[str] | None = None,
    until: SPRT | None = None,
    move_seconds: float | None = None,
    store: str | os.PathLike[str] | None = None,
    starts: StatesLike | None = None,
    save: str | os.PathLike[str] | None = None,
) -> DuelResult:
    """Plays two bots against each other, each set of dice twice with the seats swapped.

    :param games: how many games to play, or how many matches if ``match_length`` is given. An even
        number, as they come in pairs. By default 1,000, or two for each of the ``starts``; with
        ``until``, at most 1,000,000.
    :param match_length: the points that win a match; None for single games for money.
    :param variant: the rules; by default those of the ``starts``, or else ``BACKGAMMON``.
    :param seed: decides the dice and the seeds that the bots are given. None draws one that cannot
        be guessed, and reports it in the result.
    :param executor: a thread pool, a process pool or Dask's ``client.get_executor()``. Copies of
        the bots play there, and the result is the same as without it, unless a bot
        :ref:`remembers earlier games <memory-between-games>`.
    :param progress: whether to show a progress bar; by default, in a terminal or a notebook.
    :param luck: an evaluator for variance reduction, such as ``coach.evaluate``. The luck of each
        roll is estimated with it and subtracted. The margin is then far narrower, and there is no
        bias.
    :param record: whether to keep every game, in the result's ``records``.
    :param names: what to call the two bots, in the result, the recorded games and the store.
    :param until: a sequential test (:class:`SPRT`), which stops the duel as soon as it has decided.
    :param move_seconds: the time for each decision. Each bot then plays in a process of its own,
        and forfeits the game or match if it hangs, crashes, raises or plays illegally.
    :param store: a folder that keeps each game's result as it ends. Stored games are not played
        again, so a duel can be stopped and resumed, or extended with more ``games``.
    :param starts: states or games to play on from. They are used in turn, each for one pair of
        games, with their own variant, cube and score. From a state in a match, the rest of the
        match is played. With ``until``, they are first shuffled, in an order that the seed decides.
    :param save: a ``.mat`` or ``.sgf`` file that gets the games in order, each once it and all
        earlier ones have ended. When it is full, they go on in ``duel.part2.mat`` and so on.
    :raises BotError: if a bot cannot start or ``luck`` fails; and, without ``move_seconds``, if a
        bot raises or plays illegally. The error's ``partial`` is the result so far. A
        ``KeyboardInterrupt`` gets a ``partial`` too.
    :raises BackgammonError: if the store has games with other settings, or another bot.

    >>> from backgammon import bots
    >>> result = bots.duel(bots.RandomBot(), bots.RandomBot(), games=100)
    >>> result.games, 0 < result.margin < 1
    (100, True)
    """
    for player in bot, opponent:
        check_bot(player)
    check_type("record", record, bool)
    settings = Settings.checked(variant, match_length, seed, luck, move_seconds, starts)
    if until is not None:
        check_type("until", until, SPRT)
        if settings.match_length and max(-until.lower, until.upper) >= 0.5:
            raise BackgammonError(
                "in matches a lead is the share won less 0.5, so it lies between -0.5 and 0.5:"
                " SPRT(0, 0.02) sets 50% against 52%"
            )
        # A test may end early, and the top of a sorted book would be no fair sample.
        settings = replace(settings, shuffles_starts=len(settings.starts) > 1)
    if games is None:
        games = default_games(has_test=bool(until), starts=len(settings.starts))
    games = as_games(games)
    names = None if names is None else as_two_names(names)
    if saver := None if save is None else Saver(save):
        saver.check(settings.starts)

    arena = Arena((bot, opponent), settings, names, record or saver is not None)
    closer = closing_at_end(arena.bots, is_timed=move_seconds is not None)
    with closer, opened(store, for_duel=True) as kept:
        if kept:
            named = dict(zip(arena.players, arena.bots, strict=True))
            settings = kept.agree(settings, named, executor)
        arena = replace(arena, settings=settings.in_playing_order())
        tally = DuelTally(arena, until, saver, keeps_records=record)
        with saver.keeping_older() if saver and kept else contextlib.nullcontext():
            return play_duels([tally], games, kept, executor, progress, closer, tally.result)


def play_duels(
    tallies: Sequence[DuelTally],
    games: int,
    store: Store | None,
    executor: Executor | None,
    progress: bool | None,
    closer: Closer,
    result: Callable[[], Result],
) -> Result:
    """Fills the tallies, and then closes the bots. Any exception gets a `partial`."""
    try:
        with closer:
            _fill(tallies, games, store, executor, progress, closer)
    except BaseException as error:
        with uninterrupted():
            vars(error)["partial"] = result() if _wind_up(tallies, error) else None
            raise
    return result()


def _fill(
    tallies: Sequence[DuelTally],
    games: int,
    store: Store | None,
    executor: Executor | None,
    progress: bool | None,
    closer: Closer,
) -> None:
    """Fills each tally from the store, and plays the rest."""
    work = []
    for tally in tallies:
        tally.add_stored(store.contests(tally.arena, games) if store else ())
        if tally.has_ended:
            return
        missing = itertools.filterfalse({*tally.early}.__contains__, range(tally.count, games))
        work.append((tally.arena, missing, games - tally.count - len(tally.early)))
    if store and any(count for *_, count in work):
        store.begin()
    may_stop = any(tally.until for tally in tallies)
    # In order, every executor reports the same fault. With a store, it matters more to save
    # each game as soon as it ends.
    contests = play(work, executor, progress, may_stop=may_stop, in_order=store is None)
    with contextlib.closing(contests):
        for place, contest in contests:
            arena = tallies[place].arena
            if executor is not None or arena.settings.move_seconds is not None:
                closer.note_that_copies_played(*arena.bots)
            tallies[place].add(contest, store)
            if tallies[place].has_ended:
                break
    if store:
        store.write()


def _wind_up(tallies: Sequence[DuelTally], error: BaseException) -> bool:
    """Saves the waiting games, notes what the figures lack, and says whether there are any."""
    if rest := [points for tally in tallies for points in tally.save_the_rest()]:
        mean = f" ({sum(rest) / len(rest):+.3f} points per game)" * (len(tallies) == 1)
        error.add_note(
            f"The figures leave out {len(rest):,} of the games that had ended{mean}, as short"
            " games end first and would bias them. Any store or file of saved games gets them."
        )
    if 0 < len(idle := [tally for tally in tallies if not tally.count]) < len(tallies):
        pairs = ", ".join(" against ".join(map(quote, tally.arena.players)) for tally in idle)
        error.add_note(f"The figures have no games yet of {pairs}.")
    return len(idle) < len(tallies)
