"""Programs that play, and an arena that measures one against another."""

from backgammon.bots._bot import Bot, BotError

__all__ = ["Bot", "BotError"]
