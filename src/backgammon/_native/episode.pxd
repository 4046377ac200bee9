# One episode of a pool: a game or a match, played one checker move or one whole play at a time.
#
# docs/training.md describes the actions and the observation. The caller throws the dice, for as
# long as `awaits_dice`. The functions that change an episode trust it: ask `is_legal` first.

from libc.stdint cimport int8_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from backgammon._native cimport step
from backgammon._native.dispatch cimport Generator
from backgammon._native.encoding cimport BOARD_COLUMNS, encode_row
from backgammon._native.row cimport ROW
from backgammon._native.step cimport NOBODY, State


cdef extern from "simd.h" nogil:
    uint64_t bg_lowest(uint64_t bits)


cdef enum:
    # The actions below PASS are 6 * (source - 1) + die - 1.
    PASS = 150
    NO_DOUBLE = 151
    DOUBLE = 152
    TAKE = 153
    DROP = 154
    BEAVER = 155
    ACTIONS = 156

    # The columns of an observation after the board.
    DICE_LEFT = BOARD_COLUMNS
    IS_TURN = DICE_LEFT + 6
    CUBE = IS_TURN + 1
    OWNS_CUBE = CUBE + 1
    OPPONENT_OWNS_CUBE = CUBE + 2
    IS_DOUBLED = CUBE + 3
    MONEY_COLUMNS = IS_DOUBLED + 1
    AWAY = MONEY_COLUMNS
    OPPONENT_AWAY = AWAY + 1
    IS_CRAWFORD = AWAY + 2
    MATCH_COLUMNS = IS_CRAWFORD + 1


ctypedef struct Setting:
    # What all the episodes of a batch have in common.
    Generator generator
    State opening
    int8_t start[ROW]
    int most_doublings
    bint whole_plays  # single moves are never asked for, so `sources` is not filled
    bint one_turn  # no dice are thrown and no game begins, so the board stays as a turn left it
    bint shows_score  # observations have the columns of a match


ctypedef struct Episode:
    State state  # its phase is PHASE_OVER only once the whole episode is over
    int8_t row[ROW]  # with this turn's moves so far, seen by the player whose turn it is
    int8_t before[ROW]  # without them, while dice are on the table
    # These three are for the higher die and then the lower. A double uses only the first.
    int8_t dice[2]
    int8_t left[2]  # how many moves the die still has
    uint32_t sources[2]  # the points from which it may be played next
    uint64_t stream  # for the caller's dice


cdef inline bint is_over(const Episode* episode) noexcept nogil:
    return episode.state.phase == step.PHASE_OVER


cdef inline bint allows(
    const Setting* setting, const State* state, step.Action action
) noexcept nogil:
    # As the rules do, but the cube always has a limit, and a beaver is always taken.
    if state.is_beavered and action != step.ROLL:
        return False
    cdef int doublings = 2 if action == step.BEAVER else 1 if action == step.DOUBLE else 0
    if doublings and state.cube_exponent + doublings > setting.most_doublings:
        return False
    return step.allows(state, action)


cdef inline bint awaits_dice(const Setting* setting, const Episode* episode) noexcept nogil:
    # Whether the next thing is a throw that nobody has to ask for.
    if setting.one_turn:
        return False
    if episode.state.phase == step.PHASE_ROLL:
        return not allows(setting, &episode.state, step.DOUBLE)
    return episode.state.phase == step.PHASE_ROLL_OFF


cdef inline step.Action cube_action(int action) noexcept nogil:
    # The actions from NO_DOUBLE on are in the same order as those of a step, without PLAY.
    return step.ROLL if action == NO_DOUBLE else <step.Action>(step.DOUBLE + action - DOUBLE)


cdef inline bint is_legal(
    const Setting* setting, const Episode* episode, int64_t action
) noexcept nogil:
    cdef int die
    if not 0 <= action < ACTIONS:
        return False
    if action > PASS:
        return allows(setting, &episode.state, cube_action(<int>action))
    if episode.state.phase != step.PHASE_PLAY:
        return False
    if action == PASS:
        return not episode.sources[0] | episode.sources[1]
    die = <int>action % 6 + 1
    if die != episode.dice[0] and die != episode.dice[1]:
        return False
    return episode.sources[die != episode.dice[0]] >> (<int>action // 6 + 1) & 1


cdef inline int forced_move(const Episode* episode) noexcept nogil:
    # The only action that the dice on the table allow, or -1.
    cdef uint32_t sources = episode.sources[0] | episode.sources[1]
    if episode.state.phase != step.PHASE_PLAY or sources & (sources - 1):
        return -1
    if episode.sources[0] & episode.sources[1]:
        return -1
    if not sources:
        return PASS
    return 6 * (<int>bg_lowest(sources) - 1) + episode.dice[not episode.sources[0]] - 1


cdef inline uint32_t leading_on(
    const Setting* setting, const int8_t* row, int die, uint32_t own, int other_die, uint32_t other
) noexcept nogil:
    # Those of a die's sources, `own`, after which the other die can be played. A move never takes
    # another checker's move away, so it has to be tried only if `other` has no other point.
    cdef int8_t[ROW] after
    cdef uint32_t doubtful = 0 if other & (other - 1) else own & other if other else own
    cdef int source
    while doubtful:
        source = <int>bg_lowest(doubtful)
        doubtful &= doubtful - 1
        setting.generator.step(row, source, die, after)
        if not setting.generator.sources(after, other_die):
            own ^= 1u << source
    return own


cdef inline void find_moves(const Setting* setting, Episode* episode) noexcept nogil:
    # Fills `sources` with the moves that lead on to a whole legal play.
    cdef const int8_t* row = episode.row
    cdef int high = episode.dice[0], low = episode.dice[1]
    cdef uint32_t highs = setting.generator.sources(row, high) if episode.left[0] else 0
    cdef uint32_t lows = setting.generator.sources(row, low) if episode.left[1] else 0
    # No move of a double rules out another, so only the first move of a mixed roll looks ahead.
    if episode.left[0] and episode.left[1]:
        episode.sources[0] = leading_on(setting, row, high, highs, low, lows)
        episode.sources[1] = leading_on(setting, row, low, lows, high, highs)
        if episode.sources[0] | episode.sources[1]:
            return
    # If only one die can be played, it must be the higher.
    episode.sources[0], episode.sources[1] = highs, 0 if highs else lows


cdef inline void put_dice(
    const Setting* setting, Episode* episode, int first, int second
) noexcept nogil:
    episode.dice[0], episode.dice[1] = max(first, second), min(first, second)
    if setting.whole_plays:
        return
    memcpy(episode.before, episode.row, ROW)
    episode.left[0], episode.left[1] = 4 if first == second else 1, first != second
    find_moves(setting, episode)


cdef inline void use_throw(
    const Setting* setting, Episode* episode, int first, int second
) noexcept nogil:
    # Two dice: the roll, or White's and Black's in a roll-off.
    if episode.state.phase == step.PHASE_ROLL_OFF:
        # Games of whole plays have no cube for a tie to turn.
        if first != second or not setting.whole_plays:
            step.roll_off(&episode.state, first, second)
        if first == second or not episode.state.rules.roll_off_is_first_roll:
            return
    step.act(&episode.state, step.ROLL)
    put_dice(setting, episode, first, second)


cdef inline void begin(Episode* episode, const State* state, const int8_t* row) noexcept nogil:
    episode.state = state[0]
    memcpy(episode.row, row, ROW)
    episode.left[0] = episode.left[1] = 0


cdef inline void go_on_with_match(const Setting* setting, Episode* episode) noexcept nogil:
    cdef State following
    if is_over(episode) and not setting.one_turn:
        following = episode.state
        if step.next_game(&following):
            begin(episode, &following, setting.start)


cdef inline void play(const Setting* setting, Episode* episode, const int8_t* after) noexcept nogil:
    # Ends the turn with this board, which is already turned round.
    memcpy(episode.row, after, ROW)
    episode.left[0] = episode.left[1] = 0
    step.end_turn(&episode.state, after)
    go_on_with_match(setting, episode)


cdef inline void take(const Setting* setting, Episode* episode, int action) noexcept nogil:
    # Any action but NO_DOUBLE, for which the caller throws the dice.
    cdef int8_t[ROW] turned
    cdef int die = action % 6 + 1
    if action > PASS:
        step.act(&episode.state, cube_action(action))
        go_on_with_match(setting, episode)
        return
    if action < PASS:
        setting.generator.step(episode.row, action // 6 + 1, die, episode.row)
        episode.left[die != episode.dice[0]] -= 1
        find_moves(setting, episode)
    if not episode.sources[0] | episode.sources[1]:
        setting.generator.flip(episode.row, turned)
        play(setting, episode, turned)


cdef inline float reward(const Episode* episode, int player) noexcept nogil:
    # The points of a game for money, or 1 for a match; negative for the loser.
    if not is_over(episode):
        return 0
    cdef float stake = 1 if episode.state.match_length else step.points_won(&episode.state)
    return stake if player == episode.state.winner else -stake


cdef inline void write_mask(
    const Setting* setting, const Episode* episode, int8_t* mask
) noexcept nogil:
    # `mask` holds zeros.
    cdef int action
    cdef uint64_t bit, moves = episode.sources[0] | <uint64_t>episode.sources[1] << 32
    if episode.state.phase != step.PHASE_PLAY:
        for action in range(NO_DOUBLE, ACTIONS):
            mask[action] = allows(setting, &episode.state, cube_action(action))
        return
    # In bursts, as a mispredicted end of the loop costs more than spare stores. Those go to PASS.
    while moves:
        for _ in range(8):
            bit = bg_lowest(moves) & 63
            action = 6 * (<int>(bit & 31) - 1) + episode.dice[bit >> 5] - 1
            mask[PASS + ((action - PASS) & -<int>(moves != 0))] = 1
            moves &= moves - 1
    mask[PASS] = not episode.sources[0] | episode.sources[1]


cdef inline void write_observation(
    const Setting* setting, const Episode* episode, int player, float* out
) noexcept nogil:
    cdef const State* state = &episode.state
    cdef int8_t[ROW] turned
    if player == state.turn:
        encode_row(episode.row, out)
    else:
        setting.generator.flip(episode.row, turned)
        encode_row(turned, out)
    memset(out + DICE_LEFT, 0, 6 * sizeof(float))
    if state.phase == step.PHASE_PLAY:
        out[DICE_LEFT + episode.dice[1] - 1] = episode.left[1]
        out[DICE_LEFT + episode.dice[0] - 1] = episode.left[0]
    out[IS_TURN] = player == state.turn
    out[CUBE] = state.cube_exponent
    out[OWNS_CUBE] = state.cube_owner == player
    out[OPPONENT_OWNS_CUBE] = state.cube_owner != player and state.cube_owner != NOBODY
    out[IS_DOUBLED] = state.phase == step.PHASE_DOUBLE
    if setting.shows_score:
        out[AWAY], out[OPPONENT_AWAY] = state.away[player], state.away[1 - player]
        out[IS_CRAWFORD] = state.is_crawford
