"""The networks as engines: the coach's own kind, and a user's plain layers."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport expf, isfinite, sqrtf
from libc.stdint cimport int8_t, int16_t
from libc.string cimport memset

from backgammon._engine.evaluation cimport CORRECTIONS, Cutoff, Engine, Evaluation
from backgammon._engine.network.shapes cimport (
    BATCH, MOST_LAYERS, MOST_UNITS, OUTPUTS, POINTS, PRUNER_UNITS, SIX, WIN, Build, FloatLayers,
    InputsFunction, Layers, Memory, Scratch,
)
from backgammon._movegen cimport flip
from backgammon._native.row cimport (
    BAR, MAX_PLAYS, OFF, OPPONENT_OFF, ROW, is_race, opponent_rearmost, rearmost,
)

import os
from importlib import import_module

import numpy as np

from backgammon._base.errors import BackgammonError
from backgammon._native import cpu

cdef extern from *:
    """
    #if defined(__x86_64__) && !defined(_MSC_VER)
    #define bg_has_avx512() (__builtin_cpu_supports("avx512bw") \\
        && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni") \\
        && __builtin_cpu_supports("avx512vbmi2"))
    #else
    #define bg_has_avx512() 0
    #endif
    """
    bint bg_has_avx512()

# The builds that this processor can run, the fastest last. They give the same answers. The AVX-512
# build also needs VBMI2, because the older processors without it are slowed down by AVX-512.
BUILDS = (cpu.INSTRUCTION_SET,)
if bg_has_avx512() and BUILDS == ("avx2",) and not os.environ.get("BACKGAMMON_ISA"):
    BUILDS += ("avx512",)

cdef enum:
    INPUTS = 256
    # The stages, in the order of `weights.STAGES`.
    CONTACT = 0
    RACE = 1
    BACKGAME = 2
    # In the scores of a pruning network, this stands for 1.
    PRUNER_ONE = 1 << 18
    # Weights to go through between two looks for Ctrl-C: at most about a tenth of a second.
    FLOAT_WEIGHTS_PER_LOOK = 1 << 28
    # Whole numbers are faster, as the rows of a batch share each block of weights.
    WHOLE_WEIGHTS_PER_LOOK = 1 << 30
    # Up to this size, which includes the bundled network, the looks of the search are enough.
    FEW_WHOLE_WEIGHTS = 1 << 19

LIMITS = {"layers": MOST_LAYERS, "units": MOST_UNITS, "outputs": OUTPUTS, "pruner": PRUNER_UNITS}


cdef Build load_build(str instruction_set) except *:
    capsule = import_module(f"backgammon._engine.network.forward_{instruction_set}").BUILD
    return (<Build*>PyCapsule_GetPointer(capsule, b"backgammon.Build"))[0]


def encode(const int8_t[:, ::1] rows):
    """The network's inputs for each row, in 1/1024ths, as `int16[N, 256]`."""
    inputs = np.empty((rows.shape[0], INPUTS), np.int16)
    cdef int16_t[:, ::1] out = inputs
    cdef Build build = load_build(cpu.INSTRUCTION_SET)
    cdef Py_ssize_t index
    with nogil:
        for index in range(rows.shape[0]):
            build.encode(&rows[index, 0], &out[index, 0])
    return inputs


def first_short(const int8_t[:, ::1] rows):
    """The index of the first valid row in which a side has fewer than 15 checkers, or -1."""
    cdef int cell, checkers
    cdef Py_ssize_t index
    for index in range(rows.shape[0]):
        checkers = 0
        for cell in range(ROW):
            checkers += max(rows[index, cell], -rows[index, cell])
        if checkers != 30:
            return index
    return -1


cdef inline float backgame_share(const int8_t* row) noexcept nogil:
    # The backgame network's share of a contact position: none at 0 or less, and all at 1 or more.
    # It depends on pip counts, which are nearly equal for the plays of one roll, so those plays get
    # nearly the same mix of networks.
    cdef int16_t point, own = 0, other = 0, mine, theirs
    for point in range(BAR + 1):
        mine, theirs = max(row[point], <int8_t>0), -min(row[point], <int8_t>0)
        own += mine * 5 * (point + max(point - 12, 0)) - theirs * 3 * (BAR - point)
        other += theirs * 5 * (BAR - point + max(13 - point, 0)) - mine * 3 * point
    return (max(own, other) - 620) / 80.0


def backgame_shares(const int8_t[:, ::1] rows):
    """How far each row lies in the backgame network's region, whose border is from 0 to 1."""
    return np.array([backgame_share(&rows[index, 0]) for index in range(rows.shape[0])])


cdef inline void to_evaluation(
    const float* outputs, int wins, int losses, Evaluation* out
) noexcept nogil:
    # A softmax over the kinds of win and loss that can still happen, made cumulative.
    cdef float[6] odds
    cdef float top = outputs[0], total = 0, doubt
    cdef float* chances = out.chances
    cdef int i
    for i in range(1, 6):
        if i % 3 < (wins if i < 3 else losses):
            top = max(top, outputs[i])
    for i in range(6):
        odds[i] = expf(max(outputs[i] - top, -40)) if i % 3 < (wins if i < 3 else losses) else 0
        total += odds[i]
    chances[0] = min((odds[0] + odds[1] + odds[2]) / total, 1)
    chances[1] = min((odds[1] + odds[2]) / total, chances[0])
    chances[2] = min(odds[2] / total, chances[1])
    chances[3] = min((odds[4] + odds[5]) / total, 1 - chances[0])
    chances[4] = min(odds[5] / total, chances[3])
    # The cube is worth nothing once the winner is certain.
    doubt = 2 * sqrtf(chances[0] * (1 - chances[0]))
    for i in range(CORRECTIONS):
        out.corrections[i] = doubt * outputs[6 + i]


cdef inline int keep_highest(const int* scores, int* kept, int count, int most) noexcept nogil:
    # Leaves in `kept`, in order, the `most` indexes with the highest scores.
    cdef int index, place, lowest = 0
    cdef bint is_stale = True
    for index in range(most, count):
        if is_stale:
            for place in range(most):
                lowest = place if scores[kept[place]] < scores[kept[lowest]] else lowest
        is_stale = scores[kept[index]] > scores[kept[lowest]]
        if is_stale:
            for place in range(lowest, most - 1):
                kept[place] = kept[place + 1]
            kept[most - 1] = kept[index]
    return most


@cython.final
cdef class StagedEngine(Engine):
    """A network for each stage of a game of fifteen checkers a side, from `weights.pack`."""

    cdef Build build
    cdef Layers layers[3]
    cdef Memory memories[3]
    cdef Scratch scratch
    cdef int scores[MAX_PLAYS]
    cdef object stages
    cdef bint has_backgames

    def __init__(self, stages, str instruction_set=cpu.INSTRUCTION_SET):
        cdef const int16_t[:, :, ::1] hidden
        cdef const int16_t[:, ::1] output, pruner
        cdef Layers* layers
        self.build, self.stages = load_build(instruction_set), stages
        self.has_backgames = len(stages) > BACKGAME
        size = max([sum([matrix.size for matrix in stage.hidden]) for stage in stages])
        self.rows_per_look = WHOLE_WEIGHTS_PER_LOOK // size if size > FEW_WHOLE_WEIGHTS else 0
        for index, stage in enumerate(stages[:3]):
            layers = &self.layers[index]
            layers.count, layers.widths[0] = len(stage.hidden), INPUTS
            for layer, hidden in enumerate(stage.hidden):
                layers.hidden[layer] = &hidden[0, 0, 0]
                layers.widths[layer + 1] = <int>(hidden.shape[0] * hidden.shape[2])
            output = stage.output
            layers.output = &output[0, 0]
            if stage.pruner is not None:
                pruner = stage.pruner
                layers.pruner = &pruner[0, 0]

    cdef int evaluate(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil:
        cdef int first = 0
        while first < count:
            self.evaluate_batch(rows + first * ROW, min(count - first, BATCH), out + first)
            first += BATCH
        return 0

    cdef void evaluate_batch(self, const int8_t* rows, int count, Evaluation* out) noexcept nogil:
        cdef float shares[BATCH][3]
        cdef float outputs[BATCH][OUTPUTS]
        cdef float found[BATCH][OUTPUTS]
        cdef const int8_t* asked[BATCH]
        cdef const int8_t* row
        cdef int[BATCH] wins, losses
        cdef int index, mover, opponent, stage, listed, i
        cdef float share
        cdef bint race
        for index in range(count):
            row = rows + index * ROW
            mover, opponent = rearmost(row), opponent_rearmost(row)
            race = is_race(mover, opponent)
            wins[index] = 1 if row[OPPONENT_OFF] else 2 if race and opponent <= 18 else 3
            losses[index] = 1 if row[OFF] else 2 if race and mover <= 18 else 3
            share = min(max(backgame_share(row), 0), 1) if self.has_backgames and not race else 0
            shares[index][RACE], shares[index][BACKGAME] = race, share
            shares[index][CONTACT] = 1 - race - share
        memset(outputs, 0, sizeof(outputs))
        for stage in range(3):
            listed = 0
            for index in range(count):
                asked[listed] = rows + index * ROW
                listed += shares[index][stage] > 0
            if listed:
                self.build.forward(
                    &self.layers[stage], asked, listed, &self.memories[stage], &self.scratch,
                    &found[0][0],
                )
            while listed:
                listed -= 1
                index = <int>(asked[listed] - rows) // ROW
                for i in range(OUTPUTS):
                    outputs[index][i] += shares[index][stage] * found[listed][i]
        for index in range(count):
            to_evaluation(outputs[index], wins[index], losses[index], out + index)

    cdef int shortlist(
        self, const int8_t* row, const int8_t* plays, int count, Cutoff cutoff, int* kept
    ) noexcept nogil:
        cdef int mover = rearmost(row), opponent = opponent_rearmost(row), stage = RACE
        if not is_race(mover, opponent):
            stage = BACKGAME if self.has_backgames and backgame_share(row) > 0.5 else CONTACT
        cdef const int16_t* pruner = self.layers[stage].pruner
        # The pruning network knows neither the database nor the last rolls of a game.
        cdef bint is_ending = row[OFF] >= 11 or row[OPPONENT_OFF] <= -11 and not row[OFF]
        if count < 2 or pruner == NULL or is_ending or (mover <= 6 and opponent <= 6):
            return Engine.shortlist(self, row, plays, count, cutoff, kept)
        cdef int* scores = self.scores
        cdef int8_t[ROW] turned
        cdef int index, listed = 0
        flip(row, turned)
        self.build.score_plays(pruner, turned, plays, count, scores)
        cdef long long least = scores[0]
        for index in range(count):
            least = max(least, scores[index])
        least -= <long long>(cutoff.margin * PRUNER_ONE)
        for index in range(count):
            kept[listed] = index
            listed += scores[index] >= least
        return keep_highest(scores, kept, listed, cutoff.most) if listed > cutoff.most else listed


cdef inline void read_outputs(int kind, float* sums, Evaluation* out) noexcept nogil:
    # A user's last layer as five probabilities. `out` starts as zeros.
    cdef float* chances = out.chances
    cdef float points = sums[0]
    cdef int i
    if kind == SIX:
        to_evaluation(sums, 3, 3, out)
    elif kind == POINTS:
        # The chances with the fewest gammons that give this equity.
        chances[0], chances[1], chances[2] = (points + 1) / 2, points - 1, points - 2
        chances[3], chances[4] = -points - 1, -points - 2
        for i in range(5):
            chances[i] = min(max(chances[i], 0), 1)
    else:
        for i in range(1 if kind == WIN else 5):
            chances[i] = 1 / (1 + expf(min(-sums[i], 80)))


@cython.final
cdef class PlainEngine(Engine):
    """A user's network, from `plain.pack`."""

    cdef Build build
    cdef FloatLayers layers
    cdef int outputs
    cdef object packed

    def __init__(self, packed, str instruction_set=cpu.INSTRUCTION_SET):
        cdef const float[:, :, ::1] hidden
        cdef const float[:, ::1] output = packed.output
        self.build, self.packed, self.outputs = load_build(instruction_set), packed, packed.outputs
        self.layers.count, self.layers.output = len(packed.hidden), &output[0, 0]
        self.layers.widths[0], self.layers.activation = packed.inputs, packed.activation
        size = sum([matrix.size for matrix in packed.hidden]) + packed.output.size
        self.rows_per_look = min(FLOAT_WEIGHTS_PER_LOOK // size, 1 << 16)
        if packed.own_inputs:
            self.layers.own_inputs = <InputsFunction><size_t>packed.own_inputs.address
        for layer, hidden in enumerate(packed.hidden):
            self.layers.hidden[layer] = &hidden[0, 0, 0]
            self.layers.widths[layer + 1] = <int>(hidden.shape[0] * hidden.shape[2])

    cdef int evaluate(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil:
        cdef float[OUTPUTS] sums
        cdef int index
        memset(sums, 0, sizeof(sums))
        memset(out, 0, count * sizeof(Evaluation))
        for index in range(count):
            self.build.forward_floats(&self.layers, rows + index * ROW, sums)
            if not isfinite(sums[0]):
                with gil:
                    row = [rows[index * ROW + cell] for cell in range(ROW)]
                    raise BackgammonError(f"the network gets NaN or a huge input for {row}")
            read_outputs(self.outputs, sums, out + index)
        return 0
