"""The network, compiled for what every processor of the platform has."""

from backgammon._engine.network.forward cimport export
from backgammon._engine.network.shapes cimport Build

cdef Build build
BUILD = export(&build)
