"""A move generator written straight from the rules, to check the kernel. It shares no code."""

import itertools


def single_moves(row, die):
    """Each (source, row after) that one die allows; rows are tuples, in the mover's view."""
    occupied = [point for point in range(1, 26) if row[point] > 0]
    if not any(count < 0 for count in row[:25]):
        return
    for source in [25] if row[25] else occupied:
        target = source - die
        after = list(row)
        after[source] -= 1
        if target >= 1:
            if row[target] <= -2:
                continue
            if row[target] == -1:
                after[target] = 0
                after[0] -= 1
            after[target] += 1
        elif max(occupied) <= 6 and (target == 0 or source == max(occupied)):
            after[26] += 1
        else:
            continue
        yield source, tuple(after)


def sequences(row, dice):
    """Every legal play as {((source, die), ...): row after}, each order of moves by itself."""
    first, second = dice
    found = {(): tuple(row)}
    for order in {(first,) * 4} if first == second else itertools.permutations(dice):
        level = {(): tuple(row)}
        for die in order:
            level = {
                (*moves, (source, die)): after
                for moves, before in level.items()
                for source, after in single_moves(before, die)
            }
            found |= level
    most_dice = max(map(len, found))
    found = {moves: after for moves, after in found.items() if len(moves) == most_dice}
    most_pips = max(sum(die for _, die in moves) for moves in found)
    return {m: after for m, after in found.items() if sum(die for _, die in m) == most_pips}


def flip(row):
    return tuple(-count for count in (*row[25::-1], row[27], row[26]))


def results(row, dice):
    """The set of rows after each legal play, turned round; empty for a finished position."""
    if not any(count > 0 for count in row[:26]) or not any(count < 0 for count in row[:26]):
        return set()
    return {flip(after) for after in sequences(row, dice).values()}
