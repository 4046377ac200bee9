"""Equities and chances as each language writes them."""

from backgammon._base.messages import Message


def decimal(value: float, places: int = 3, *, signed: bool = False) -> Message:
    whole, fraction = f"{value:{'+' if signed else ''}z.{places}f}".split(".")
    return Message("{whole}.{fraction}", whole=whole, fraction=fraction)


def percent(share: float, *, signed: bool = False) -> Message:
    sign = ("-" if round(share, 3) < 0 else "+") if signed else ""
    return Message("{sign}{number}%", sign=sign, number=decimal(abs(100 * share), 1))
