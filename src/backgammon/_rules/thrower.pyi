from typing_extensions import disjoint_base

@disjoint_base
class Thrower:
    def die(self) -> int: ...

@disjoint_base
class FairThrower(Thrower):
    _thrown: int
    _revealed: bool

def fair_die(seed: bytes, index: int, player_seeds: tuple[str | None, str | None]) -> int: ...
