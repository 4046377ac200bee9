"""The generator, compiled for plain C, with no intrinsics."""

from backgammon._generator cimport export
from backgammon._kernel cimport Kernel

cdef Kernel kernel
KERNEL = export(&kernel)
