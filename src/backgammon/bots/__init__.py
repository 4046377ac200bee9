"""Programs that play, and an arena that measures one against another."""

from backgammon.bots._arena import duel
from backgammon.bots._bot import Bot, BotError
from backgammon.bots._gnubg import GnubgBot
from backgammon.bots._result import DuelResult
from backgammon.bots._simple import GreedyBot, RandomBot

__all__ = ["Bot", "BotError", "DuelResult", "GnubgBot", "GreedyBot", "RandomBot", "duel"]
