"""Boards as SVG and as text, and the page that checks fair dice in a browser."""

from backgammon.draw._boards import svg, text
from backgammon.draw._checker import dice_checker

__all__ = ["dice_checker", "svg", "text"]
