"""Tells whether a bot is still the one whose games a store holds."""

import collections
import sys
from types import FunctionType
from typing import Any

from backgammon._base.copies import Template
from backgammon.bots._bot import Bot
from backgammon.bots._fixed_decisions import answers
from backgammon.bots._items import items_in, unchanged_items
from backgammon.bots._memory import fresh_variables, stand_in
from backgammon.bots._named_files import NamedFiles
from backgammon.bots._reach import Reach, instructions
from backgammon.bots._runner import CANNOT_PLAY, BotError
from backgammon.bots._settings import Settings
from backgammon.bots._texts import ITEMS_NOTED, Texts, digest

_IMPORTED = " in an imported module"


def observe(settings: Settings, given: Bot | Template[Bot]) -> dict[str, Any]:
    """The "answers" and "parts" of a copy of the bot, without any part that answering changes.

    For each such part that is fresh, "items" has the items which answering left as they were.

    If the bot cannot play, it has no answers, and "error" says why. It has none either if it cannot
    be copied and asking might change it.
    """
    seen: dict[str, Any] = {"answers": [], "items": {}}
    with stand_in(given, is_sent=settings.move_seconds is not None) as bot:
        if bot is None:
            assert isinstance(given, Bot)
            return seen | {"parts": _parts(given)}
        before, files = _parts(bot), NamedFiles(Reach(bot, ITEMS_NOTED))
        items = items_in(bot, fresh(bot))
        try:
            seen["answers"] = answers(settings, bot)
        except BotError as error:
            if error.code != CANNOT_PLAY:
                raise
            seen["error"] = error
        else:
            new = {name: text for name, text in _parts(bot).items() if name not in before}
            if imported := {name: new[name] for name in new if name.endswith(_IMPORTED)}:
                # Answering has loaded a module. Answering again shows which values stay the same.
                before |= imported
                answers(settings, bot)
    parts = dict(before.items() & _parts(bot).items())
    seen["items"] = unchanged_items(bot, items, {place.variable for place in items} - parts.keys())
    return seen | {"parts": parts | files.digests()}


def fresh(bot: Bot) -> set[str]:
    """The variables of the bot that still hold only what it was made with."""
    return fresh_variables(Reach(bot, ITEMS_NOTED))


def _parts(bot: Bot) -> dict[str, str]:
    """Digests of the user's code, and of each variable that it reads."""
    reach, found = Reach(bot, ITEMS_NOTED), collections.defaultdict(list)
    text_of = Texts(reach).of
    found["its repr or data"] = [text_of(bot)]
    for (_, name), variable, value in reach.slots(reach.keys):
        found[variable].append(f"{text_of(name)}: {text_of(value)}")
    for variable, part in reach.parts:
        if isinstance(part, FunctionType | type):
            found[variable].append(text_of(part))
        if isinstance(part, FunctionType) and reach.is_users(part):
            # Bytecode differs between Python versions, so the name includes the version.
            name = f"the code of {part.__code__.co_qualname} ({sys.implementation.cache_tag})"
            steps = [(step.opname, step.argval) for step in instructions(part.__code__)]
            found[name].append(text_of(tuple(steps)))
    for name, text in reach.imported_code():
        found[f"the source of {name} ({sys.implementation.cache_tag})"] = [text]
    if modules := reach.loaded_modules():
        # These have labels of their own, as another run may not have loaded the modules.
        wider = Reach(bot, ITEMS_NOTED, modules)
        text_of = Texts(wider).of
        for (_, name), variable, value in wider.slots(wider.keys.keys() - reach.keys.keys()):
            found[variable + _IMPORTED].append(f"{text_of(name)}: {text_of(value)}")
    return {name: digest(repr(sorted({*texts})).encode()) for name, texts in found.items()}
