"""The generator, compiled for what every processor of the platform has."""

from backgammon._generator cimport export
from backgammon._kernel cimport Kernel

cdef Kernel kernel
KERNEL = export(&kernel)
