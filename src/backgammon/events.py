"""The entries of a game's history: one frozen class for each thing that can happen.

>>> from backgammon import events
>>> game = bg.Game(dice=bg.ScriptedDice([5, 2, 3, 1]))
>>> dice = game.roll()
>>> play = game.play("8/5 6/5")
>>> for event in game.history:
...     match event:
...         case events.RolledOff(player):
...             print(player, "starts")
...         case events.Rolled(player, dice):
...             print(player, "rolls", dice)
...         case events.Played(player, play):
...             print(player, "plays", play)
White starts
White rolls 3-1
White plays 8/5 6/5
"""

from backgammon._rules.events import (
    Accepted,
    Adjudicated,
    Beavered,
    Doubled,
    Dropped,
    Event,
    Forfeited,
    GameAbandoned,
    MatchForfeited,
    Played,
    PositionSet,
    Raccooned,
    Rejected,
    Resigned,
    Rolled,
    RolledOff,
    ScoreSet,
    TimedOut,
    Took,
)

__all__ = [
    "Accepted",
    "Adjudicated",
    "Beavered",
    "Doubled",
    "Dropped",
    "Event",
    "Forfeited",
    "GameAbandoned",
    "MatchForfeited",
    "Played",
    "PositionSet",
    "Raccooned",
    "Rejected",
    "Resigned",
    "Rolled",
    "RolledOff",
    "ScoreSet",
    "TimedOut",
    "Took",
]
