"""Boards as SVG, as text and to click on, and the badge and the page that check fair dice."""

from backgammon.draw._boards import svg, text
from backgammon.draw._pages import board_script, dice_badge, dice_checker

__all__ = ["board_script", "dice_badge", "dice_checker", "svg", "text"]
