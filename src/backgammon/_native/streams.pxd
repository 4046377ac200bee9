# Streams of random numbers for simulations. A stream's whole state is one 64-bit word.

from libc.stdint cimport uint32_t, uint64_t


cdef inline uint64_t draw(uint64_t* stream) noexcept nogil:
    # SplitMix64.
    stream[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = stream[0]
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline uint32_t below(uint64_t* stream, uint32_t limit) noexcept nogil:
    # 52 random bits, times a limit of at most 12 bits: the bias is under 2**-40.
    return <uint32_t>(((draw(stream) >> 12) * limit) >> 52)
