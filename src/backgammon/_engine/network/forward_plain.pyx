"""The network, compiled for plain C, with no intrinsics."""

from backgammon._engine.network.forward cimport export
from backgammon._engine.network.shapes cimport Build

cdef Build build
BUILD = export(&build)
