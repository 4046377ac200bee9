"""Where the fields of each kind of record lie. All numbers are little-endian."""

import struct
from types import SimpleNamespace

RECORD_SIZE = 2_560
ROLLOUT_SIZE = 2_184
TYPE_AT = 8


class Layout:
    """Named fields, each with its offset and its `struct` format."""

    def __init__(self, **fields: tuple[int, str]) -> None:
        self._names = tuple(fields)
        pattern = "<"
        for offset, kind in fields.values():
            pattern += f"{offset - struct.calcsize(pattern)}x{kind}"
        self._struct = struct.Struct(pattern)

    def read(self, data: bytes, offset: int) -> SimpleNamespace:
        values = self._struct.unpack_from(data, offset)
        return SimpleNamespace(**dict(zip(self._names, values, strict=True)))


_BOARD = "26s"
_WIDE = "258s"
_EVALUATION = "28s"
MOST_CANDIDATES = 32

MATCH = Layout(
    old_white=(9, "41p"),
    old_black=(50, "41p"),
    length=(92, "i"),
    variation=(96, "i"),
    crawford=(100, "?"),
    jacoby=(101, "?"),
    beavers=(102, "?"),
    automatic_doubles=(103, "?"),
    white_rating=(104, "d"),
    black_rating=(112, "d"),
    days=(128, "d"),
    old_event=(136, "129p"),
    old_place=(283, "129p"),
    old_round=(417, "129p"),
    version=(552, "i"),
    comment_before=(576, "i"),
    comment_after=(580, "i"),
    cube_limit=(612, "i"),
    event=(622, _WIDE),
    white=(880, _WIDE),
    black=(1138, _WIDE),
    place=(1396, _WIDE),
    round=(1654, _WIDE),
)
# Its board is left out: it is often empty or wrong.
GAME = Layout(
    white=(12, "i"),
    black=(16, "i"),
    is_crawford=(20, "?"),
    comment_before=(56, "i"),
    comment_after=(60, "i"),
    automatic_doubles=(64, "i"),
)
CUBE = Layout(
    player=(12, "i"),
    doubled=(16, "i"),
    answer=(20, "i"),
    beaver_answer=(24, "i"),
    raccoon_answer=(28, "i"),
    cube=(32, "i"),
    board=(36, _BOARD),
    level=(92, "i"),
    evaluation=(124, _EVALUATION),
    no_double=(152, "f"),
    double_take=(156, "f"),
    rollout=(224, "i"),
    comment=(292, "i"),
)
PLAY = Layout(
    board=(9, _BOARD),
    after=(35, _BOARD),
    player=(64, "i"),
    moves=(68, "32s"),
    die=(100, "i"),
    other_die=(104, "i"),
    cube=(108, "i"),
    count=(188, "i"),
    boards=(192, f"{26 * MOST_CANDIDATES}s"),
    levels=(1280, f"{4 * MOST_CANDIDATES}s"),
    evaluations=(1408, f"{28 * MOST_CANDIDATES}s"),
    is_played=(2308, "?"),
    luck=(2320, "d"),
    rollouts=(2344, f"{4 * MOST_CANDIDATES}s"),
    legality=(2480, "i"),
    comment=(2524, "i"),
)
GAME_END = Layout(winner=(24, "i"), points=(28, "i"), ending=(32, "i"))
ROLLOUT = Layout(games=(84, "i"))
