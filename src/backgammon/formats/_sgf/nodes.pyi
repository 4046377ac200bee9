from backgammon.formats._replay.written import WrittenGame
from backgammon.formats._sgf.syntax import Node

def read_nodes(
    written: WrittenGame, nodes: list[Node], is_match: bool, may_be_position: bool, is_ours: bool
) -> tuple[int, set[str]]: ...
