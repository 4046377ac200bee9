# cython: auto_pickle=False, autotestdict=False
"""The parts of `RandomDice` and `FairDice` that a game calls without going through Python."""

cimport cython
from libc.stdio cimport snprintf

import copyreg
from hashlib import sha256

from backgammon._base.errors import InvalidDiceError

cdef enum:
    HASH_BLOCK = 64
    # The largest multiple of 6 that fits a byte: bytes from here up would favour the low faces.
    UNBIASED_BYTES = 252

# To look these up for each die would be slow.
cdef object HASH = type(sha256()), COPY = HASH.copy, UPDATE = HASH.update, DIGEST = HASH.digest


cdef class Thrower:
    """Throws dice with its `_generator`, a `random.Random` that a subclass sets once."""

    @cython.critical_section
    cdef int throw_die(self) except -1:
        # Only random() is promised to give the same numbers in every version of Python.
        if self.random is None:
            self.random = self._generator.random
        return <int>(<double>self.random() * 6) + 1

    def die(self):
        """Throw one die."""
        return self.throw_die()

    def __reduce__(self):
        return copyreg.__newobj__, (type(self),), vars(self)


cdef class FairThrower(Thrower):
    """Throws the dice of its `_seed` until that is `_revealed`, and counts them in `_thrown`."""

    cdef int throw_die(self) except -1:
        return self.die_at(self._thrown, (None, None))

    @cython.critical_section
    cdef int die_at(self, Py_ssize_t index, tuple player_seeds) except -1:
        if self._revealed:
            raise InvalidDiceError("these fair dice are revealed, so they throw no more")
        if self.keyed is None:
            self.keyed = keyed_hashes(self._seed)
        self._thrown = index + 1
        return die_of(self.keyed, index, player_seeds)

    def __reduce__(self):
        fields = {"_thrown": self._thrown, "_revealed": self._revealed}
        return copyreg.__newobj__, (type(self),), (vars(self), fields)


def fair_die(bytes seed not None, Py_ssize_t index, player_seeds):
    """Die number `index` of a seed, counted from 0."""
    return die_of(keyed_hashes(seed), index, tuple(player_seeds))


cdef tuple keyed_hashes(bytes seed):
    # The inner and outer hash of an HMAC (RFC 2104). The `hmac` module takes twice as long a die.
    cdef bytes key = sha256(seed).digest() if len(seed) > HASH_BLOCK else seed
    key = key.ljust(HASH_BLOCK, b"\0")
    return tuple([sha256(bytes([byte ^ pad for byte in key])) for pad in (0x36, 0x5C)])


cdef int die_of(tuple keyed, Py_ssize_t index, tuple player_seeds) except -1:
    cdef char[32] letters
    cdef bytes text = letters[:snprintf(letters, sizeof(letters), b"die:%zd", index)]
    cdef unsigned char byte
    white, black = player_seeds
    if white or black:
        # Hexadecimal has no colon, so two different pairs of seeds never give the same text.
        text += f":{(white or '').encode().hex()}:{(black or '').encode().hex()}".encode()
    inner, outer = COPY(keyed[0]), COPY(keyed[1])
    UPDATE(inner, text)
    UPDATE(outer, DIGEST(inner))
    for byte in <bytes?>DIGEST(outer):
        if byte < UNBIASED_BYTES:
            return byte % 6 + 1
    raise InvalidDiceError("this seed gives no die here, which happens once in 2**192 dice")
