"""The generator, compiled for AVX2 and BMI2."""

from backgammon._generator cimport export
from backgammon._kernel cimport Kernel

cdef Kernel kernel
KERNEL = export(&kernel)
