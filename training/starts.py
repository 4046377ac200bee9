"""Where training games start. Self-play alone seldom reaches backgames, primes or containment."""

import numpy as np

import backgammon as bg
from backgammon._board.row import sides

Points = dict[int, int]


def opening(rng: np.random.Generator, seen: bg.Position) -> bg.Position:
    return bg.Position.start(bg.NACKGAMMON if rng.random() < 0.08 else bg.BACKGAMMON)


def backgame(rng: np.random.Generator, seen: bg.Position) -> bg.Position:
    """A position from a game, in which one side or both have had more checkers sent back."""
    if np.asarray(seen)[26:].any() or min(seen.pips) < 100:
        seen = bg.Position.start()
    own, other = (dict(enumerate(side)) for side in sides(bytes(seen)))
    _send_back(rng, own, other, anchors=rng.choice([2, 2, 2, 3]))
    if rng.random() < 0.35:
        _send_back(rng, other, own, anchors=rng.choice([0, 1, 1, 2]))
    return _either_on_roll(rng, own, other)


def classic_backgame(rng: np.random.Generator, seen: bg.Position) -> bg.Position:
    """Two anchors, against a side that has got away or nearly so."""
    if np.asarray(seen)[26:].any() or min(seen.pips) < 90:
        seen = bg.Position.start()
    own, other = (dict(enumerate(side)) for side in sides(bytes(seen)))
    _bring_round(rng, own, other, leave=0)
    _bring_round(rng, other, own, leave=rng.choice([0, 0, 0, 1, 2]))
    _send_back(rng, own, other, anchors=2, spares=(0, 0, 0, 1, 1, 2))
    return _either_on_roll(rng, own, other)


def _bring_round(rng: np.random.Generator, own: Points, other: Points, leave: int) -> None:
    back = [point for point in range(19, bg.BAR + 1) for _ in range(own[point])]
    free = [point for point in range(6, 19) if not other[25 - point]]
    for point in back[leave:]:
        own[point] -= 1
        own[rng.choice([to for to in free if own[to]] or free)] += 1


def _send_back(
    rng: np.random.Generator,
    own: Points,
    other: Points,
    anchors: int,
    spares: tuple[int, ...] = (0, 0, 1, 1, 2, 3, 5),
) -> None:
    free = [point for point in (24, 23, 22, 21, 20) if not other[25 - point]]
    targets = [point for point in rng.permutation(free)[:anchors] for _ in range(2 - own[point])]
    targets += rng.choice([*free, bg.BAR], rng.choice(spares)).tolist()
    for target in targets:
        # Blots and spare checkers are what gets hit.
        odds = np.array([own[point] * (0.15 if own[point] == 2 else 1) for point in range(1, 19)])
        if odds.any():
            own[1 + rng.choice(18, p=odds / odds.sum())] -= 1
            own[target] += 1


def containment(rng: np.random.Generator, seen: bg.Position) -> bg.Position:
    """A side whose board has crashed, with stragglers behind a prime that may be far from home."""
    stragglers = rng.choice([1, 1, 1, 2, 2, 3])
    off = 0 if rng.random() < 0.45 else rng.integers(1, 14 - stragglers)
    depth = rng.integers(2, 6)
    trapped = _spread(rng, list(range(1, depth + 1)), 15 - off - stragglers)

    length = rng.choice([2, 3, 4, 5, 5, 6, 6])
    front = min(rng.integers(2, 16) if rng.random() < 0.6 else rng.integers(2, 6), 19 - length)
    holder = dict.fromkeys(range(front, front + length), 2)
    behind = [point for point in range(front, bg.BAR + 1) if not trapped.get(25 - point)]
    for point, count in _spread(rng, behind, 15 - 2 * length).items():
        holder[point] = holder.get(point, 0) + count
    trapped |= _spread(rng, [bg.BAR, *range(26 - front, bg.BAR + 1)], stragglers)
    return _either_on_roll(rng, holder, trapped)


def late_gammon(rng: np.random.Generator, seen: bg.Position) -> bg.Position:
    """One side is bearing off. The other has none off, and may still have checkers to run."""
    left = rng.integers(2, 16) if rng.random() < 0.5 else rng.integers(2, 9)
    winner = _spread(rng, list(range(1, rng.integers(2, 8))), left)
    free = [point for point in range(19, bg.BAR + 1) if not winner.get(25 - point)]
    back = rng.choice([0, 1, 1, 1, 2, 2, 3, 4, 5])
    loser = _spread(rng, rng.choice(free, rng.integers(1, 4)).tolist(), back)
    outside = rng.integers(0 if back else 1, 9)
    loser |= _spread(rng, list(range(7, rng.choice([10, 14, 19, 19]))), outside)
    # A board that is still whole has its highest points, and one that has crashed its lowest.
    home = list(range(1, 7))[rng.choice([0, 0, 1, 2]) : rng.choice([4, 5, 6, 6, 6])]
    made = rng.permutation(home)[: rng.integers((15 - back - outside) // 2 + 1)].tolist()
    spares = _spread(rng, home, 15 - back - outside - 2 * len(made))
    loser |= {point: 2 * (point in made) + spares.get(point, 0) for point in home}
    return _either_on_roll(rng, winner, loser)


def last_shots(rng: np.random.Generator, seen: bg.Position) -> bg.Position:
    """One side is bearing off with blots, and the other is on the bar or behind them."""
    points = rng.permutation(6)[: rng.integers(2, 7)] + 1
    winner = {int(point): int(rng.choice([1, 1, 1, 2, 2])) for point in points}
    behind = [point for point in range(26 - max(winner), bg.BAR) if 25 - point not in winner]
    loser = _spread(rng, [bg.BAR, bg.BAR, *behind], rng.choice([1, 1, 1, 2, 3]))
    home = 15 - sum(loser.values()) - rng.integers(8)
    loser |= _spread(rng, [1, 2, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 6], home)
    loser |= _spread(rng, [7, 7, 8, 8, *range(7, 19)], 15 - sum(loser.values()))
    return _either_on_roll(rng, winner, loser)


def scattered(rng: np.random.Generator, seen: bg.Position) -> bg.Position:
    """Both sides have many checkers back, and the rest anywhere but deep in their homes."""
    sides: tuple[Points, Points] = {}, {}
    back = rng.integers(3, 8, 2)
    for placed in range(15):
        for own, other, most in (*sides, back[0]), (*sides[::-1], back[1]):
            points = range(20, 25) if placed < most else [*range(4, 19), 5, 6, 6, 7, 8, 8, 13]
            free = [p for p in points if 25 - p not in other] or [bg.BAR]
            point = int(rng.choice(free + [p for p in free if own.get(p) == 1] * 3))
            own[point] = own.get(point, 0) + 1
    return _either_on_roll(rng, *sides)


def as_seen(rng: np.random.Generator, seen: bg.Position) -> bg.Position:
    return seen


def _spread(rng: np.random.Generator, points: list[int], checkers: int) -> Points:
    chosen, counts = np.unique(rng.choice(points, checkers), return_counts=True)
    return dict(zip(chosen.tolist(), counts.tolist(), strict=True))


def _either_on_roll(rng: np.random.Generator, one: Points, other: Points) -> bg.Position:
    position = bg.Position.from_points(one, other)
    return position if rng.random() < 0.5 else position.flip()
