"""Small eXtreme Gammon files, built from the description of the format."""

import struct
import zlib

import numpy as np

import backgammon as bg
from backgammon import events

EVALUATION = (0.01, 0.12, 0.45, 0.55, 0.17, 0.02)
CHANCES = (0.55, 0.17, 0.02, 0.12, 0.01)
SIGN = (1, -1)


def record(kind, *fields):
    """2,560 bytes with each (offset, format, values...) in place, and leftovers elsewhere."""
    data = bytearray(b"\xff" * 2560)
    for offset, form, *values in ((8, "B", kind), *fields):
        struct.pack_into(f"<{form}", data, offset, *values)
    return bytes(data)


def patched(data, *fields):
    data = bytearray(data)
    for offset, form, *values in fields:
        struct.pack_into(f"<{form}", data, offset, *values)
    return bytes(data)


def cells(position):
    return np.asarray(position)[:26].tobytes()


def cube_code(cube):
    return 0 if cube.owner is None else SIGN[cube.owner] * (cube.value.bit_length() - 1)


def match_header(length, variant=bg.TOURNAMENT, players=("north", "south")):
    texts = {622: "Club night", 880: players[0], 1138: players[1], 1396: "İzmir", 1654: "Final"}
    return record(
        0,
        *((offset, "B", 0) for offset in (9, 50, 136, 283, 417)),
        (92, "2i", length or 99999, 0),
        (100, "4?", variant.crawford, variant.jacoby, variant.beavers, False),
        (128, "d", 45969.5),
        (612, "i", (variant.cube_limit or 1024).bit_length() - 1),
        (552, "i4s", 30, b"DMLI"),
        *((offset, "258s", text.encode("utf-16-le")) for offset, text in texts.items()),
    )


def game_header(state):
    return record(1, (12, "2i?", *state.score, state.is_crawford), (21, "26x"), (64, "i", 0))


def cube_record(state, doubled=0, answer=-1, beaver_answer=-1):
    return record(
        2,
        (12, "4i", SIGN[state.turn], doubled, answer, beaver_answer),
        (32, "i26s", cube_code(state.cube), cells(state.position_for(bg.Player.WHITE))),
        (92, "i", 3),
        (124, "10f", *EVALUATION, 0.1, 0.25, -0.5, 1),
    )


def play_record(state, play=None):
    """With the first two legal plays as candidates. Without `play`, the roll was not played."""
    pairs = [n - 1 for move in play.moves for n in (move.source, move.target)] if play else []
    candidates = state.legal_plays()[:2]
    fields = [
        (9, "26s", cells(state.position_for(bg.Player.WHITE))),
        (35, "26s", cells(play.after.flip()) if play else b""),
        (64, f"{1 + len(pairs)}i", SIGN[state.turn], *pairs),
        (100, "3i", *state.dice, cube_code(state.cube)),
        (188, "i", len(candidates)),
        (2308, "?", play is not None),
        (2320, "d", 0.125),
        (2480, "i", 0),
    ]
    for index, candidate in enumerate(candidates):
        fields += [
            (192 + 26 * index, "26s", cells(candidate.after.flip())),
            (1280 + 4 * index, "h", (1001, 2)[index]),
            (1408 + 28 * index, "7f", *EVALUATION, 0.5 - index),
        ]
    return record(3, *fields)


def match_records(match):
    records = [match_header(match.length, match.variant, match.players)]
    for game in match.games:
        records.append(game_header(game.state))
        has_doubled = False
        for state, event in game.replay():
            match event:
                case events.Rolled() if not has_doubled:
                    records.append(cube_record(state))
                case events.Dropped() | events.Took() | events.Beavered():
                    answers = {events.Dropped: (0,), events.Took: (1,), events.Beavered: (2, 1)}
                    records.append(cube_record(state, 1, *answers[type(event)]))
                    has_doubled = True
                case events.Played(_, play):
                    records.append(play_record(state, play))
                    has_doubled = False
                case events.Accepted() if state.dice:
                    records.append(play_record(state))
        if result := game.result:
            records.append(record(4, (24, "3i", SIGN[result.winner], result.points, 101)))
    return records


def container(records, comments=(), rollouts=b"", size=None):
    """The whole file. `size` is what the directory says of the match, if not the truth."""
    members = {b"temp.xg": b"".join(records), b"temp.xgr": rollouts}
    members[b"temp.xgc"] = b"".join(comment + b"\r\n" for comment in comments)
    stored = directory = b""
    for name, data in members.items():
        is_raw = name == b"temp.xgc"
        packed = data if is_raw else zlib.compress(data, 1)
        declared = size if size and name == b"temp.xg" else len(data)
        numbers = declared, len(packed), len(stored), zlib.crc32(data), is_raw
        directory += struct.pack("<256p256x4IB3x", name, *numbers)
        stored += packed
    directory = zlib.compress(directory)
    checksum = zlib.crc32(stored + directory)
    trailer = struct.pack("<6I12x", checksum, len(members), 1, len(directory), len(stored), 1)
    header = struct.pack("<4s2I8xI", b"RGMH", 1, 8232, 4).ljust(8232, b"\0")
    return header + b"jpeg" + stored + directory + trailer
