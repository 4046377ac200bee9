"""The network, compiled for AVX2 and BMI2."""

from backgammon._engine.network.forward cimport export
from backgammon._engine.network.shapes cimport Build

cdef Build build
BUILD = export(&build)
