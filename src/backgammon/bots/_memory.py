"""Keeps apart the memories of bots whose games are under way at the same time."""

# Each `Seated` looks into the others.
# ruff: noqa: SLF001

import contextlib
import functools
import weakref
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType
from typing import Any, Self

from backgammon._base.copies import Original, Template
from backgammon._base.errors import repr_of
from backgammon.bots._bot import Bot, closing
from backgammon.bots._reach import PLAIN, Reach
from backgammon.bots._runner import CANNOT_PLAY, BotError
from backgammon.bots._traits import Traits

_ITEMS_WATCHED = 100
_COPY_HOOKS = "__getstate__", "__reduce__", "__reduce_ex__", "__deepcopy__"
_SEATED: "weakref.WeakValueDictionary[int, Seated]" = weakref.WeakValueDictionary()
# The bots that have been seated in this process, and the objects and functions that they reach.
_USED: "weakref.WeakValueDictionary[int, object]" = weakref.WeakValueDictionary()


class Seated(Traits):
    """A bot in a duel or an episode, until its ``with`` block ends or it is garbage-collected.

    If the bot may remember its game and is already seated elsewhere, alone or inside another bot, a
    copy plays instead. Copies still share globals and class attributes. So changes to those are
    watched as it plays, unless the bot has declared `keeps`.
    """

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._calls, self._changed = dict[str, int](), set[str]()
        self._shared_memory = ""
        if id(bot) not in _USED:
            for _, part in Reach(bot, _ITEMS_WATCHED).parts:
                with contextlib.suppress(TypeError):  # A dict or a list has no weak references.
                    _USED[id(part)] = part
        if self.keeps == "game":
            if any(self._bots & other._bots for other in self._others()):
                self.bot = own_copy(bot)
                del self._reach, self._bots
            _SEATED[id(self)] = self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        _SEATED.pop(id(self), None)

    def call(self, bot: Bot, method: str, argument: object) -> Any:
        """Calls the bot. Raises once two calls have changed a variable that another seat can read.

        A single change is allowed, since it may be lazy loading. So is a dictionary that only gains
        keys, which is taken for a cache.
        """
        function = getattr(bot, method)
        self._calls[method] = count = self._calls.get(method, 0) + 1
        # It watches the first 6 calls, and then ever fewer: 56 of the first 1,024.
        is_watched = count.bit_count() <= 2 and self.keeps == "game" and not self.is_declared
        answer = self._watch(function, argument) if is_watched else function(argument)
        if self._shared_memory:
            raise BotError(
                f"it keeps memory in {self._shared_memory}, which a bot in another seat or game"
                " uses too. Keep it in attributes that __init__ or reset makes. If the sharing is"
                " meant, or it is only a scratch buffer such as one for out=, declare"
                ' keeps = "game"',
                code=CANNOT_PLAY,
            )
        return answer

    def _watch(self, function: Callable[[object], object], argument: object) -> object:
        others = {other: self._reach.keys.keys() & other._reach.keys for other in self._others()}
        if not (shared := set().union(*others.values())):
            return function(argument)
        before = (reach := self._reach).slots(shared)
        answer = function(argument)
        after = {slot.key: slot.value for slot in reach.slots(shared)}
        changed = {k: label for k, label, old in before if not _is_same(old, after.get(k))}
        for seated, keys in [(self, shared), *others.items()]:
            for key in keys.intersection(changed):
                vars(seated).pop("_reach", None)  # The new value may lead to new parts.
                if changed[key] in self._changed:
                    seated._shared_memory = changed[key]
        self._changed.update(changed.values())
        return answer

    @functools.cached_property
    def _reach(self) -> Reach:
        return Reach(self.bot, _ITEMS_WATCHED)

    @functools.cached_property
    def _bots(self) -> set[int]:
        """The ids of this bot and of those in its attributes, if they remember anything."""
        own = (part for label, part in self._reach.parts if label.partition(".")[0] == "self")
        return {id(p) for p in own if isinstance(p, Bot) and Traits(p).keeps != "nothing"}

    def _others(self) -> list["Seated"]:
        everyone = (reference() for reference in _SEATED.valuerefs())
        return [other for other in everyone if other and other is not self]

    def __reduce__(self) -> tuple[Any, ...]:
        return Seated, (self.bot,)


def _is_same(old: object, new: object) -> bool:
    is_plain = type(old) is type(new) and isinstance(old, (*PLAIN, frozenset))
    return old is new or (is_plain and bool(old == new))


def fresh_variables(reach: Reach) -> set[str]:
    """The labels of those variables in which no game can have left anything yet."""
    used = [(label, part) for label, part in reach.parts if id(part) in _USED]
    holders = tuple({f"{label}." for label, _ in used})
    # Code that has played may have changed any global or class attribute.
    has_run = any(isinstance(part, FunctionType) and reach.is_users(part) for _, part in used)
    labels = {label for label, _ in reach.parts if label.startswith("self.") or not has_run}
    return {label for label in labels if not f"{label}.".startswith(holders)}


class Closer(contextlib.AbstractContextManager["Closer", None]):
    """Closes each of these bots once, when the first ``with`` block ends."""

    def __init__(self, bots: Iterable[Bot], *, is_timed: bool = False) -> None:
        self._bots, self._is_timed = [*bots], is_timed
        self._replaced = set[int]()

    def note_that_copies_played(self, *bots: Bot) -> None:
        """Such a bot is closed only if it must be, as it would overwrite what its copies saved."""
        self._replaced.update(map(id, bots))

    def __exit__(self, *exception: object) -> None:
        bots, self._bots = self._bots, []
        due = (bot for bot in bots if id(bot) not in self._replaced or _may_hold_more(bot))
        closing(*due, is_timed=self._is_timed).close()


def _may_hold_more(bot: Bot) -> bool:
    """Whether the bot may hold something, such as a process, that it leaves out of its copies."""
    reach = Reach(bot, _ITEMS_WATCHED)
    return any(
        isinstance(hook, FunctionType) and (isinstance(part, Bot) or reach.is_users(hook))
        for _, part in reach.parts
        for hook in (getattr(type(part), name, None) for name in _COPY_HOOKS)
    )


def closing_at_end(bots: Iterable[Bot], *, is_timed: bool) -> Closer:
    """Closes the user's own bots, except those that an open environment or another duel uses."""
    in_use = {id(seated.bot) for reference in _SEATED.valuerefs() if (seated := reference())}
    return Closer((bot for bot in bots if id(bot) not in in_use), is_timed=is_timed)


@contextlib.contextmanager
def _copying(original: object, *, for_workers: bool) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        who = "the workers" if for_workers else "games at the same time"
        advice = (
            "Each copy is sent to a worker, so it cannot hold an open file, a connection or a lock"
            if for_workers
            else 'Two seats or open environments may share a bot that declares keeps = "nothing"'
        )
        raise BotError(
            f"{who} need copies of {repr_of(original)}, but that failed: {error}. {advice}",
            code=CANNOT_PLAY,
        ) from error


def template(original: Original) -> Template[Original]:
    """For the workers of an executor. Each makes its `own_copy` of it."""
    with _copying(original, for_workers=True):
        return Template(original)


def own_copy(original: Bot | Template[Any]) -> Any:
    """For a seat, a worker or an episode, which would otherwise share a bot's memory."""
    with _copying(original, for_workers=isinstance(original, Template)):
        return (original if isinstance(original, Template) else Template(original)).copy()


@contextlib.contextmanager
def stand_in(given: Bot | Template[Bot], *, is_sent: bool) -> Iterator[Bot | None]:
    """A bot that a store can ask without changing the user's own, or None if there is none.

    `is_sent` says that only copies in workers or processes will be asked.
    """
    if isinstance(given, Template):
        twin = own_copy(given)
    else:
        twin = given
        if not is_sent:
            with contextlib.suppress(BotError):
                twin = own_copy(given)
        if twin is given:
            traits = Traits(given)
            yield given if is_sent or (traits.is_declared and traits.keeps != "game") else None
            return
    try:
        yield twin
    finally:
        # An error in `close` is reported after the games, as it is without a store.
        with contextlib.suppress(BotError):
            closing(twin).close()
