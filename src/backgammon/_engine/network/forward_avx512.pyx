"""The network, compiled for AVX-512 with VNNI."""

from backgammon._engine.network.forward cimport export
from backgammon._engine.network.shapes cimport Build

cdef Build build
BUILD = export(&build)
