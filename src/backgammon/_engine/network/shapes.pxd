# The data that the compiled parts of the network share, and the functions of each build.

from libc.stdint cimport int8_t, int16_t, uint32_t


cdef enum:
    MOST_LAYERS = 6
    MOST_UNITS = 1024
    # The most rows that go through the network together.
    BATCH = 12
    # The logits of a single, gammon and backgammon win and of the same losses, and the four
    # corrections of `Evaluation`.
    OUTPUTS = 10

    # The sieve's first layer is a table with a row for each cell and count, -15 to 15.
    CELLS = 26
    COUNTS = 31
    SIEVE_UNITS = 128


ctypedef struct Layers:
    int count
    int widths[MOST_LAYERS + 1]  # the inputs, then each hidden layer
    const int16_t* hidden[MOST_LAYERS]  # in blocks of 64 columns; the bias is the last row
    const int16_t* output  # a row for each output, and then one of biases
    const int16_t* sieve  # the table, the bias and the output's weights; or NULL


# A user's network.
ctypedef struct FloatLayers:
    int count
    int widths[MOST_LAYERS + 1]
    const float* hidden[MOST_LAYERS]  # as in `Layers`
    const float* output  # a row for each of the five outputs, and then one of biases


# The last position's inputs and first sums. The next position seldom differs by much.
ctypedef struct Memory:
    int16_t inputs[MOST_UNITS]
    uint32_t sums[MOST_UNITS]
    bint is_set


ctypedef struct Build:
    # See forward.pxd for each of these.
    void (*encode)(const int8_t* row, int16_t* inputs) noexcept nogil
    void (*forward)(
        const Layers* layers, const int8_t** rows, int count, Memory* memory, float* outputs
    ) noexcept nogil
    void (*forward_floats)(
        const FloatLayers* layers, const int8_t* row, float* outputs
    ) noexcept nogil
    void (*sift)(
        const int16_t* sieve, const int8_t* turned, const int8_t* plays, int count, int* scores
    ) noexcept nogil
