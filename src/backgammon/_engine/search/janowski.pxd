# Rick Janowski's cubeful equities ("Take-Points in Money Games", 1993), also used in matches.
#
# The value of a position lies between two models. With a dead cube nobody ever doubles. With a
# fully live one the chances move smoothly, so that each player doubles exactly at the other's take
# point. The cube's efficiency says how far it lies towards the second.

from libc.stdint cimport int8_t

from backgammon._native.row cimport BAR, OFF, OPPONENT_OFF, is_race, opponent_rearmost, rearmost
from backgammon._engine.evaluation cimport Evaluation


cdef enum:
    # A match to 64 has seven levels of the cube, each with either owner and either side on roll.
    MOST_STAKES = 32


# One `Stakes`, in a table of all that doubles and turns can lead to.
ctypedef struct Stake:
    double payoffs[6]
    double factor    # what the values at `doubled` are multiplied by
    double weight    # what the network's correction is multiplied by
    int turned       # the same as the other side sees it
    int doubled      # after a double and a take; -1 where the cube is not live
    int correction   # which of the network's corrections applies
    int beavers


# A position's probabilities, ready to be valued at any stakes.
ctypedef struct Outlook:
    double win
    double wins[3]    # the shares of single, gammon and backgammon among the wins
    double losses[3]
    double efficiency
    const float* corrections


cdef inline double cube_efficiency(const int8_t* row) noexcept nogil:
    # The usual figures: 0.68 with contact, and 0.6 to 0.7 in a race by its length.
    cdef int point, pips = 0
    if not is_race(rearmost(row), opponent_rearmost(row)):
        return 0.68
    for point in range(BAR + 1):
        pips += point * max(row[point], 0)
    # With two checkers each the next roll all but settles the game, and the cube is no more use.
    if pips <= 12 and row[OFF] >= 13 and row[OPPONENT_OFF] <= -13:
        return 0
    return min(max(0.55 + 0.00125 * pips, 0.6), 0.7)


cdef inline void share_out(double all, double gammon, double triple, double* out) noexcept nogil:
    cdef double scale = 1 / (all + 1e-12)
    out[1], out[2] = (gammon - triple) * scale, triple * scale
    out[0] = 1 - out[1] - out[2]


cdef inline Outlook outlook_of(const int8_t* row, const Evaluation* evaluation) noexcept nogil:
    cdef const float* chances = &evaluation.chances[0]
    cdef Outlook outlook
    outlook.win = chances[0]
    share_out(outlook.win, chances[1], chances[2], outlook.wins)
    share_out(1 - outlook.win, min(chances[3], 1 - outlook.win), chances[4], outlook.losses)
    outlook.efficiency = cube_efficiency(row)
    outlook.corrections = &evaluation.corrections[0]
    return outlook


cdef inline double mean(const double* shares, const double* payoffs) noexcept nogil:
    return shares[0] * payoffs[0] + shares[1] * payoffs[1] + shares[2] * payoffs[2]


cdef inline double cash_point(
    const Stake* table, const Stake* stake, const double* wins, const double* losses
) noexcept nogil:
    # The chance of winning at which the other side must drop a double, with a live cube.
    cdef const Stake* taker = table + table[stake.doubled].turned
    cdef double won = stake.factor * mean(losses, taker.payoffs)
    cdef double lost = stake.factor * mean(wins, taker.payoffs + 3)
    cdef double dropped = -stake.payoffs[0], take_point
    if stake.factor == 2 and taker.doubled >= 0:
        # For money: the limit of the recursion below, as every level of the cube is like the last.
        take_point = (dropped - lost) / (won - lost - dropped)
    elif taker.doubled >= 0:
        take_point = cash_point(table, taker, losses, wins)
        take_point *= (dropped - lost) / (taker.payoffs[0] - lost)
    else:
        take_point = (dropped - lost) / (won - lost)
    return 1 - min(max(take_point, 1e-12), 1 - 1e-12)


cdef inline double rolling_value(
    const Stake* table, int index, const Outlook* outlook
) noexcept nogil:
    # The value to the side on roll if it does not double now.
    cdef const Stake* stake = table + index
    cdef const Stake* other = table + stake.turned
    cdef double win = outlook.win
    cdef double won = mean(outlook.wins, stake.payoffs)
    cdef double lost = mean(outlook.losses, stake.payoffs + 3)
    cdef double dead = lost + win * (won - lost), live
    if stake.doubled < 0 and other.doubled < 0:
        return dead
    # The live value runs straight from a sure loss to where the other side cashes, on to where
    # this side cashes, and on to a sure win.
    cdef double low = 0, at_low = lost, high = 1, at_high = won
    if other.doubled >= 0:
        low, at_low = 1 - cash_point(table, other, outlook.losses, outlook.wins), stake.payoffs[3]
    if stake.doubled >= 0:
        high, at_high = cash_point(table, stake, outlook.wins, outlook.losses), stake.payoffs[0]
    # At some scores a gammon is worth so much more than a single win that a side never cashes:
    # the line from the other side's cash point to a sure win passes above its own.
    cdef double rise = at_high - at_low, window = high - low
    cdef bint plays_on = rise * (1 - low) < (won - at_low) * window
    if rise * high < (at_high - lost) * window:
        low, at_low = 0, lost
    if plays_on:
        high, at_high = 1, won
    if win < low:
        live = lost + (at_low - lost) * win / low
    elif win > high:
        live = won - (won - at_high) * (1 - win) / (1 - high)
    else:
        live = at_low + (at_high - at_low) * (win - low) / max(high - low, 1e-12)
    cdef double value = dead + outlook.efficiency * (live - dead)
    cdef double correction = stake.weight * outlook.corrections[stake.correction]
    # A correction stops short of the most that can be won or lost. Under the Jacoby rule that is
    # one point, and a value past it would make a position too good to double.
    correction = min(correction, 0.9 * max(stake.payoffs[2] - value, 0))
    return value + max(correction, 0.9 * min(stake.payoffs[5] - value, 0))


cdef inline double answered(const Stake* stake, double taken) noexcept nogil:
    # What a double is worth once the other side has taken, dropped or beavered it.
    if stake.beavers:
        taken = min(taken, max(2 * taken, 2 * stake.payoffs[3]))
    return min(taken, stake.payoffs[0])


cdef inline double best_value(const Stake* table, int index, const double* rolling) noexcept nogil:
    # With the right cube action on both sides, given the value of rolling at each of the stakes.
    cdef const Stake* stake = table + index
    if stake.doubled < 0:
        return rolling[index]
    return max(rolling[index], answered(stake, stake.factor * rolling[stake.doubled]))


cdef inline double nudge(const double* chances, const double* payoffs) noexcept nogil:
    # Where a drop or the score makes plays equal, gammons and speed decide.
    cdef double points = 2 * chances[0] + chances[1] + chances[2] - chances[3] - chances[4]
    return 1e-7 * (payoffs[0] - payoffs[3]) * points
