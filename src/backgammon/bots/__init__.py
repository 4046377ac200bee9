"""Programs that play, and two ways to measure them: a benchmark and a duel."""

from backgammon._engine.evaluator import Evaluator
from backgammon.bots._benchmark import BenchmarkResult, Mistake, benchmark
from backgammon.bots._bot import Bot
from backgammon.bots._duel import DuelResult, duel
from backgammon.bots._gnubg import GnubgBot
from backgammon.bots._policy import PolicyBot
from backgammon.bots._runner import BotError
from backgammon.bots._simple import GreedyBot, RandomBot

__all__ = [
    "BenchmarkResult",
    "Bot",
    "BotError",
    "DuelResult",
    "Evaluator",
    "GnubgBot",
    "GreedyBot",
    "Mistake",
    "PolicyBot",
    "RandomBot",
    "benchmark",
    "duel",
]
