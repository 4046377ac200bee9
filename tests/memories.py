"""Bots that declare nothing and keep their state in many ways, for other processes to import."""

import functools
import random
import types
import weakref

import numpy as np

from backgammon import bots, coach
from sparring import arbitrary


def pick(state, number):
    return state.legal_plays()[number % len(state.legal_plays())]


class LastPlay(bots.Bot):
    """Has no `reset`."""

    last = 0

    def choose(self, state):
        play = pick(state, self.last)
        self.last = sum(play.after.pips)
        return play


class InAnArray(bots.Bot):
    def __init__(self):
        self.notes = np.zeros(2, int)

    def reset(self, seed):
        self.notes[:] = seed, 0

    def choose(self, state):
        self.notes[1] += 1
        return pick(state, int(self.notes.sum()))


class InAHelper(bots.Bot):
    def __init__(self):
        self.helper = types.SimpleNamespace(chance=random.Random(), inner=[InAnArray()], owner=self)

    def reset(self, seed):
        self.helper.chance.seed(seed)
        self.helper.inner[0].reset(seed)

    def choose(self, state):
        return self.helper.chance.choice([self.helper.inner[0].choose(state), pick(state, 0)])


class InBatches(InAnArray):
    def choose_many(self, states):
        return [self.choose(state) for state in states]


class OnGreedyBot(LastPlay, bots.GreedyBot):
    def __init__(self):
        super().__init__(arbitrary)


class OnRandomBot(bots.RandomBot):
    def __init__(self):
        self.turns = []

    def reset(self, seed):
        super().reset(seed)
        self.turns.clear()

    def doubles(self, state):
        self.turns.append(state)
        return len(self.turns) == 3


class SetOnTheInstance(bots.RandomBot):
    def __init__(self):
        self.inner = InAnArray()
        self.reset, self.choose = self.inner.reset, self.inner.choose


class OnCoach(LastPlay, coach.Coach):
    @classmethod
    def weak(cls):
        return cls.at_level("club", evaluator=arbitrary)


class InALambda(InAnArray):
    def __init__(self):
        super().__init__()
        self.total = lambda: int(self.notes.sum())

    def choose(self, state):
        self.notes[1] += 1
        return pick(state, self.total())


class InAClosure(bots.Bot):
    def __init__(self):
        total = 0

        def reset(seed):
            nonlocal total
            total = seed

        def choose(state):
            nonlocal total
            return pick(state, total := total + 1)

        self.reset, self.choose = reset, choose

    def choose(self, state):
        raise NotImplementedError


class ThroughAliases(bots.Bot):
    def __init__(self):
        self.notes, self.table, self.module = [], np.zeros((3, 4), int, order="F"), np
        self.note, self.corner = self.notes.append, self.table[1:, ::-2]

    def reset(self, seed):
        self.notes[:], self.table[:] = [], seed

    def choose(self, state):
        self.note(1)
        self.corner += 3
        return pick(state, len(self.notes) + int(self.module.sum(self.table)))


class Reader:
    def __init__(self, link):
        self.link = link


class ThroughCachesAndWeakLinks(InAnArray):
    def __init__(self):
        later = Reader(None)
        self.readers = [Reader(weakref.ref(later)), Reader(weakref.proxy(self))]
        self.later, self.notes, self.last = later, np.zeros(2, int), 0
        self.method = functools.lru_cache(0)(self._count)
        self.function = functools.lru_cache(0)(lambda: self.last)
        self.weak_method = weakref.WeakMethod(self._count)

    def _count(self):
        return int(self.notes[1])

    def reset(self, seed):
        self.notes[:], self.last, self.later.link = seed, seed, seed

    def choose(self, state):
        self.notes[1], self.last = self.notes[1] + 1, self.last + 2
        self.later.link += 3
        linked = self.readers[0].link().link + self.readers[1].link.last + self.weak_method()()
        return pick(state, self.method() + self.function() + linked)


class Patched(bots.RandomBot):
    def __init__(self):
        self.notes = np.zeros(2, int)
        self.reset = types.MethodType(InAnArray.reset, self)
        self.choose = types.MethodType(InAnArray.choose, self)


class SaysSeed(InALambda):
    """Rightly, but its lambda would not follow a shallow copy."""

    keeps = "seed"

    def reset(self, seed):
        self.notes = np.array([seed, 0])


# Bots with no `reset` first. Their memory lasts from one game into the next.
KINDS = [LastPlay, OnGreedyBot, InAnArray, InAHelper, InBatches, OnRandomBot, SetOnTheInstance]
KINDS += [InALambda, InAClosure, ThroughAliases, ThroughCachesAndWeakLinks, Patched, SaysSeed]

LAST, NOTES, STYLE = None, {"last": 0}, 0


class InAClassAttribute(bots.Bot):
    history = []  # noqa: RUF012

    def choose(self, state):
        play = pick(state, sum(self.history[-1].after.pips) if self.history else 0)
        self.history.append(play)
        return play


class InAGlobal(bots.Bot):
    def choose(self, state):
        global LAST
        return (LAST := pick(state, sum(LAST.after.pips) if LAST else 0))


@functools.lru_cache(0)
def recall(number):
    old, NOTES["last"] = NOTES["last"], number
    return old


class InAHelpersGlobal(bots.Bot):
    def choose(self, state):
        return pick(state, recall(sum(state.position.pips)))


class OnlyInReset(bots.Bot):
    def reset(self, seed):
        global STYLE
        STYLE = seed

    def choose(self, state):
        return pick(state, STYLE)


class InADefault(bots.Bot):
    def choose(self, state, turns=[]):  # noqa: B006
        turns.append(state)
        return pick(state, len(turns))


# No copy has a memory of its own. Each with the variable that holds it.
SHARERS = {
    InAClassAttribute: "InAClassAttribute.history",
    InAGlobal: "LAST",
    InAHelpersGlobal: "NOTES",
    OnlyInReset: "STYLE",
    InADefault: "InADefault.choose",
}

CACHE, LOG, CALLS, TABLE = {}, [], 0, None


class Instrumented(InAnArray):
    """Shares a cache, a log, two counters and a table that it loads late, but no memory."""

    plays = 0

    def choose(self, state):
        global CALLS, TABLE
        if TABLE is None:
            TABLE = np.ones(3)
        CALLS += 1
        Instrumented.plays += 1
        LOG.append(state)
        if state not in CACHE:
            CACHE[state] = TABLE.sum()
        return super().choose(state)
