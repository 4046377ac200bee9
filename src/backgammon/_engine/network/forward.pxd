# Runs the network and the sieve. This body is compiled once per instruction set, by forward_*.pyx.

from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport int8_t, int16_t, uint32_t
from libc.string cimport memcpy, memset

from backgammon._native.encoding cimport BOARD_COLUMNS, encode_row
from backgammon._native.row cimport ROW
from backgammon._native.simd cimport Vector, bg_above, bg_add, bg_below, bg_load, bg_lowest
from backgammon._engine.network.inputs cimport INPUTS, ONE, encode, fill_tables
from backgammon._engine.network.shapes cimport (
    CELLS, COUNTS, MOST_UNITS, OUTPUTS, SIEVE_UNITS, Build, FloatLayers, Layers, Memory,
)


cdef extern from "layers.h" nogil:
    """
    static const int16_t bg_zeros[BG_MOST_UNITS] = {0};
    """
    const int WEIGHT_BITS "BG_WEIGHT_BITS"
    const int16_t* ZEROS "bg_zeros"

    ctypedef struct Terms "bg_terms":
        int count
        int* index
        int16_t* value

    void bg_list_changes(const int16_t* now, const int16_t* before, int width, Terms* terms)
    void bg_add_terms(
        Terms* terms, const int16_t* weights, int rows, int width, uint32_t* sums, int16_t* out
    )
    void bg_float_layer(float* units, int inputs, const float* weights, int width)
    float bg_dot(const float* units, const float* weights, int width)


cdef inline void add_bias(Terms* terms, int row) noexcept nogil:
    terms.index[terms.count], terms.value[terms.count] = row, ONE
    terms.count += 1


cdef inline void forward(
    const Layers* layers, const int8_t* row, Memory* memory, float* outputs
) noexcept nogil:
    cdef int16_t[MOST_UNITS] units
    cdef uint32_t[MOST_UNITS] sums
    cdef uint32_t total
    cdef const int16_t* weights
    cdef Terms terms
    cdef int layer, width = layers.widths[1], i, j

    # The first layer is the last position's, plus the difference. Whole numbers make that exact.
    encode(row, units)
    bg_list_changes(units, memory.inputs, INPUTS, &terms)
    memcpy(memory.inputs, units, INPUTS * sizeof(int16_t))
    if not memory.is_set:
        add_bias(&terms, INPUTS)
        memory.is_set = True
    bg_add_terms(&terms, layers.hidden[0], INPUTS + 1, width, memory.sums, units)

    for layer in range(1, layers.count):
        bg_list_changes(units, ZEROS, width, &terms)
        add_bias(&terms, width)
        memset(sums, 0, layers.widths[layer + 1] * sizeof(uint32_t))
        bg_add_terms(&terms, layers.hidden[layer], width + 1, layers.widths[layer + 1], sums, units)
        width = layers.widths[layer + 1]

    for j in range(OUTPUTS):
        weights = layers.output + j * width
        total = layers.output[OUTPUTS * width + j] * ONE
        for i in range(width):
            total += units[i] * weights[i]
        outputs[j] = <int>total * (1 / <float>(ONE << WEIGHT_BITS))


cdef inline void forward_floats(
    const FloatLayers* layers, const int8_t* row, float* outputs
) noexcept nogil:
    # A user's network, whose numbers may have any size. Gives the five logits.
    cdef float[MOST_UNITS] units
    cdef int16_t[INPUTS] inputs
    cdef int layer, i, width = layers.widths[layers.count]
    if layers.widths[0] == BOARD_COLUMNS:
        encode_row(row, units)
        memset(units + BOARD_COLUMNS, 0, (224 - BOARD_COLUMNS) * sizeof(float))
    else:
        encode(row, inputs)
        for i in range(INPUTS):
            units[i] = inputs[i] * (1 / <float>ONE)
    for layer in range(layers.count):
        bg_float_layer(units, layers.widths[layer], layers.hidden[layer], layers.widths[layer + 1])
    for i in range(5):
        outputs[i] = layers.output[5 * width + i] + bg_dot(units, layers.output + i * width, width)


cdef inline const int16_t* sieve_row(const int16_t* sieve, int cell, int count) noexcept nogil:
    return sieve + (cell * COUNTS + 15 + count) * SIEVE_UNITS


cdef inline void sift(
    const int16_t* sieve, const int8_t* turned, const int8_t* plays, int count, int* scores
) noexcept nogil:
    # Scores each play, as a difference from the position before it, already `turned` round.
    cdef const int16_t* bias = sieve + CELLS * COUNTS * SIEVE_UNITS
    cdef const int16_t* output = bias + SIEVE_UNITS
    cdef const int16_t* added
    cdef const int16_t* removed
    cdef int16_t[SIEVE_UNITS] before, sums
    cdef int8_t[ROW] negated
    cdef Vector difference
    cdef uint32_t changed, score
    cdef int play, cell, j
    memcpy(before, bias, sizeof(before))
    for cell in range(ROW):
        negated[cell] = -turned[cell]
    for cell in range(CELLS):
        if turned[cell]:
            added = sieve_row(sieve, cell, turned[cell])
            for j in range(SIEVE_UNITS):
                before[j] += added[j]
    for play in range(count):
        difference = bg_add(bg_load(plays + play * ROW), bg_load(negated))
        changed = (bg_above(difference, 0) | bg_below(difference, 0)) & ((1u << CELLS) - 1)
        for j in range(SIEVE_UNITS):
            sums[j] = before[j]
        while changed:
            cell = <int>bg_lowest(changed)
            changed &= changed - 1
            added = sieve_row(sieve, cell, plays[play * ROW + cell])
            removed = sieve_row(sieve, cell, turned[cell])
            for j in range(SIEVE_UNITS):
                sums[j] += added[j] - removed[j]
        score = 0
        for j in range(SIEVE_UNITS):
            score += max(sums[j], <int16_t>0) * output[j]
        scores[play] = <int>score


cdef inline object export(Build* build):
    fill_tables()
    build.encode, build.forward, build.sift = encode, forward, sift
    build.forward_floats = forward_floats
    return PyCapsule_New(build, b"backgammon.Build", NULL)
