"""What a search needs of an evaluator. An engine has scratch space, so it serves one thread."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport expf, sqrtf
from libc.stdint cimport int8_t, int16_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from backgammon._movegen cimport flip
from backgammon._native.row cimport (
    BUFFER_BYTES, MAX_PLAYS, OFF, OPPONENT_OFF, ROW, is_race, opponent_rearmost, outcome, rearmost,
)
from backgammon._engine.network.bearoff cimport Bearoff
from backgammon._engine.network.shapes cimport (
    CORRECTIONS, MOST_LAYERS, MOST_UNITS, OUTPUTS, SIEVE_UNITS, Build, Evaluation, Layers, Memory,
)

from importlib import import_module

import numpy as np

from backgammon._native import cpu

cdef enum:
    INPUTS = 256
    CACHE_BITS = 16
    # The sieve passes at most this many plays to the network.
    MOST_KEPT = 6
    # Its score is a play's log odds of being best, in which this stands for 1.
    SIEVE_ONE = 1 << 18

LIMITS = {"layers": MOST_LAYERS, "units": MOST_UNITS, "outputs": OUTPUTS, "sieve": SIEVE_UNITS}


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


cdef inline void score_finished(int points, Evaluation* out) noexcept nogil:
    out.chances[0], out.chances[1], out.chances[2] = points > 0, points > 1, points > 2
    out.chances[3], out.chances[4] = points < -1, points < -2


cdef class Engine:
    """For a Python function, which gets the unfinished rows and gives their five probabilities."""

    def __init__(self, evaluator):
        self.evaluator = evaluator
        self.plays = np.empty(21 * BUFFER_BYTES, np.int8)
        self.evaluations = np.empty((21 * MAX_PLAYS, 5 + CORRECTIONS), np.float32)

    cdef int evaluate(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil:
        with gil:
            return ask_evaluator(self.evaluator, rows, count, out)

    cdef int shortlist(self, const int8_t* row, int8_t* plays, int count) noexcept nogil:
        return count

    def evaluate_rows(self, const int8_t[:, ::1] rows):
        """The five probabilities and four corrections of rows that no other thread can change."""
        result = np.empty((rows.shape[0], 5 + CORRECTIONS), np.float32)
        cdef float[:, ::1] out = result
        with nogil:
            self.evaluate(&rows[0, 0], <int>rows.shape[0], <Evaluation*>&out[0, 0])
        return result


cdef int ask_evaluator(evaluator, const int8_t* rows, int count, Evaluation* out) except -1:
    boards = np.empty((count, ROW), np.int8)
    cdef int8_t[:, ::1] unfinished = boards
    cdef const float[:, ::1] answers
    cdef int index, asked = 0
    memset(out, 0, count * sizeof(Evaluation))
    for index in range(count):
        if outcome(rows + index * ROW):
            score_finished(outcome(rows + index * ROW), out + index)
        else:
            memcpy(&unfinished[asked, 0], rows + index * ROW, ROW)
            asked += 1
    if asked:
        answers = evaluator(boards[:asked])
        for index in reversed(range(count)):
            if not outcome(rows + index * ROW):
                asked -= 1
                memcpy(out[index].chances, &answers[asked, 0], sizeof(out.chances))
    return 0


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


ctypedef struct Cached:
    int8_t row[ROW]
    Evaluation evaluation


@cython.final
cdef class NetworkEngine(Engine):
    """For rows of fifteen checkers a side. `stages` are the packed layers for contact and races."""

    cdef Build build
    cdef Layers layers[2]
    cdef Memory memories[2]
    cdef Bearoff bearoff
    cdef object stages
    cdef uint8_t[::1] cache_bytes
    cdef Cached* cache
    # The sieve drops a play whose log odds are further than this behind its favourite's.
    cdef public float sieve_margin

    def __init__(self, stages, Bearoff bearoff not None, str instruction_set=cpu.INSTRUCTION_SET):
        cdef const int16_t[:, :, ::1] hidden
        cdef const int16_t[:, ::1] output, sieve
        cdef Layers* layers
        super().__init__(None)
        self.build, self.bearoff, self.stages = load_build(instruction_set), bearoff, stages
        self.sieve_margin = 3
        for index in range(2):
            layers, stage = &self.layers[index], stages[index]
            layers.count, layers.widths[0] = len(stage.hidden), INPUTS
            for layer, hidden in enumerate(stage.hidden):
                layers.hidden[layer] = &hidden[0, 0, 0]
                layers.widths[layer + 1] = <int>(hidden.shape[0] * hidden.shape[2])
            output = stage.output
            layers.output = &output[0, 0]
            if stage.sieve is not None:
                sieve = stage.sieve
                layers.sieve = &sieve[0, 0]
        # One more entry, so that each can start on a cache line.
        self.cache_bytes = np.zeros(((1 << CACHE_BITS) + 1) * sizeof(Cached), np.uint8)
        self.cache = <Cached*>((<size_t>&self.cache_bytes[63]) & ~<size_t>63)

    cdef int evaluate(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil:
        cdef const int8_t* row
        cdef Cached* entry
        cdef uint64_t[4] words
        cdef int index
        for index in range(count):
            row, words[3] = rows + index * ROW, 0
            memcpy(words, row, ROW)
            entry = self.cache + ((
                words[0] * 0x9E3779B97F4A7C15ULL + words[1] * 0xC2B2AE3D27D4EB4FULL
                + words[2] * 0xBF58476D1CE4E5B9ULL + words[3] * 0x94D049BB133111EBULL
            ) >> (64 - CACHE_BITS))
            if memcmp(entry.row, row, ROW):
                memcpy(entry.row, row, ROW)
                self.compute(row, &entry.evaluation)
            out[index] = entry.evaluation
        return 0

    cdef inline void compute(self, const int8_t* row, Evaluation* out) noexcept nogil:
        cdef float[OUTPUTS] outputs
        cdef int mover = rearmost(row), opponent = opponent_rearmost(row)
        cdef bint race = is_race(mover, opponent)
        memset(out, 0, sizeof(Evaluation))
        if mover == 0 or opponent == 0:
            score_finished(outcome(row), out)
        elif mover <= 6 and opponent <= 6:
            self.bearoff.evaluate(row, out.chances)
        else:
            self.build.forward(&self.layers[<int>race], row, &self.memories[<int>race], outputs)
            to_evaluation(
                outputs,
                1 if row[OPPONENT_OFF] else 2 if race and opponent <= 18 else 3,
                1 if row[OFF] else 2 if race and mover <= 18 else 3,
                out,
            )

    cdef int shortlist(self, const int8_t* row, int8_t* plays, int count) noexcept nogil:
        cdef int mover = rearmost(row), opponent = opponent_rearmost(row)
        cdef const int16_t* sieve = self.layers[<int>is_race(mover, opponent)].sieve
        # The sieve knows neither the database nor the end of a game.
        if count < 2 or sieve == NULL or row[OFF] >= 11 or (mover <= 6 and opponent <= 6):
            return count
        cdef int[MAX_PLAYS] scores, kept
        cdef int8_t[ROW] turned
        cdef int index, worst, listed = 0
        cdef long long best, margin = <long long>(self.sieve_margin * SIEVE_ONE)
        flip(row, turned)
        self.build.sift(sieve, turned, plays, count, scores)
        best = scores[0]
        for index in range(count):
            best = max(best, scores[index])
        for index in range(count):
            kept[listed] = index
            listed += scores[index] >= best - margin
        while listed > MOST_KEPT:
            worst = 0
            for index in range(listed):
                worst = index if scores[kept[index]] < scores[kept[worst]] else worst
            listed -= 1
            for index in range(worst, listed):
                kept[index] = kept[index + 1]
        for index in range(listed):
            if kept[index] != index:
                memcpy(plays + index * ROW, plays + kept[index] * ROW, ROW)
        return listed
