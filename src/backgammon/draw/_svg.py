"""The board as SVG.

Every colour is an attribute, and nothing has an id or a class, so any number of boards can stand
inline in one page. The picture has its own background, so the page's colours do not matter.
"""

from collections.abc import Iterator
from html import escape

from backgammon._board.row import BAR, OFF
from backgammon._display import names
from backgammon._display.phrases import figure
from backgammon._display.svg import FLUID, NAMESPACE, number, tag
from backgammon._rules.player import Player
from backgammon.draw import _layout as at
from backgammon.draw._scene import Scene, Side

_SHOWN_WIDTH, _SHOWN_HEIGHT = round(0.8 * at.WIDTH), round(0.8 * at.HEIGHT)
_PAPER, _INK, _SOFT_INK = "#fffdf8", "#26211c", "#5d554c"
_FRAME, _FRAME_EDGE, _BAR, _TRAY = "#5f4330", "#3a281b", "#8c694b", "#dccdb0"
_FIELD, _POINTS = "#f3ead6", ("#d6bf96", "#a8734f")
_ARROW, _HIT = "#0f5fc8", "#d81e12"
_FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
# A checker's face, rim, inner ring and the writing on it.
_CHECKERS = {
    Player.WHITE: ("#fffefb", "#3d342b", "#d2cabb", _INK),
    Player.BLACK: ("#2b2a2e", "#0c0c0e", "#6d6b73", "#ffffff"),
}
_PIPS = {
    1: (0j,),
    2: (1 - 1j, -1 + 1j),
    3: (1 - 1j, 0j, -1 + 1j),
    4: (1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j),
    5: (1 + 1j, 1 - 1j, 0j, -1 + 1j, -1 - 1j),
    6: (1 + 1j, 1 + 0j, 1 - 1j, -1 + 1j, -1 + 0j, -1 - 1j),
}


def render(scene: Scene) -> str:
    """The scene as one ``<svg>`` element."""
    arrows = at.arrows(scene)
    parts = [
        *_empty_board(),
        _group("numbers", *_numbers(scene.mover), fill=_FIELD, font_size=17),
        *(_group(side.player.name.lower(), *_checkers(side)) for side in scene.sides),
        _group("cube", *_cube(scene)),
        _group("dice", *_dice(scene, at.dice_place(scene, arrows))),
        _group("landings", *(_landing(arrow, scene.mover) for arrow in arrows)),
        _group("arrows", *map(_arrow, arrows), stroke_linejoin="round", stroke_linecap="round"),
        _group("counts", *(count for side in scene.sides for count in _counts(side))),
        _group("captions", *_captions(scene), text_anchor="start"),
    ]
    return tag(
        "svg",
        "\n".join(["", *filter(None, parts), ""]),
        xmlns=NAMESPACE,
        viewBox=f"0 0 {at.WIDTH} {at.HEIGHT}",
        width=_SHOWN_WIDTH,
        height=_SHOWN_HEIGHT,
        style=FLUID,
        role="img",
        aria_label=scene.description,
        font_family=_FONT,
        text_anchor="middle",
        direction="ltr",
    )


def _empty_board() -> Iterator[str]:
    depth = at.BOTTOM - at.TOP
    centre = complex(at.WIDTH / 2, at.MIDDLE)
    yield tag("rect", width=at.WIDTH, height=at.HEIGHT, rx=10, fill=_PAPER)
    width = at.WIDTH - 2 * at.MARGIN
    yield _box(centre, width, depth + 2 * at.NUMBERS, rx=8, fill=_FRAME, stroke=_FRAME_EDGE)
    yield _box(centre, at.RIGHT - at.LEFT, depth, fill=_FIELD, stroke=_FRAME_EDGE)
    yield _box(centre, at.BAR_WIDTH, depth, fill=_BAR, stroke=_FRAME_EDGE)
    yield _box(complex(at.CUBE_X, at.MIDDLE), at.TRAY, depth, rx=3, fill=_TRAY, stroke=_FRAME_EDGE)
    for sign in (1, -1):
        tray = complex(at.OFF_X, at.MIDDLE + sign * (depth + at.RIM) / 4)
        yield _box(tray, at.TRAY, (depth - at.RIM) / 2, rx=3, fill=_TRAY, stroke=_FRAME_EDGE)
    for parity, colour in enumerate(_POINTS):
        outlines = []
        for point in range(2 - parity, 25, 2):
            edge, rise = (at.BOTTOM, -205) if point <= 12 else (at.TOP, 205)
            left = at.point_x(point) - 20
            outlines.append(f"M{left:g} {edge}l20 {rise}l20 {-rise}z")
        yield tag("path", d="".join(outlines), fill=colour)


def _numbers(mover: Side) -> Iterator[str]:
    for point in range(1, 25):
        foot = at.place(mover, point, 0)
        y = at.BOTTOM + at.NUMBERS / 2 if foot.imag > at.MIDDLE else at.TOP - at.NUMBERS / 2
        yield tag("text", str(point), x=foot.real, y=y + 6)


def _checkers(side: Side) -> Iterator[str]:
    face, rim, ring, _ = _CHECKERS[side.player]
    places = [
        at.place(side, point, height)
        for point in range(1, BAR + 1)
        for height in range(min(side.checkers[point], at.most_shown(point)))
    ]
    discs = (_disc(spot, 19.2) for spot in places)
    yield _group("checkers", *discs, fill=face, stroke=rim, stroke_width=1.5)
    yield _group("rings", *(_disc(spot, 14) for spot in places), fill="none", stroke=ring)
    slabs = (_slab(at.place(side, OFF, height)) for height in range(side.checkers[OFF]))
    yield _group("off", *slabs, fill=face, stroke=rim)


def _counts(side: Side) -> Iterator[str]:
    for point, count in enumerate(side.checkers):
        if point == OFF and count:
            yield _label(str(count), at.place(side, OFF, 16.3), 18, fill=_INK)
        elif count > at.most_shown(point):
            spot = at.place(side, point, at.most_shown(point) - 1)
            yield _label(str(count), spot, 19, fill=_CHECKERS[side.player][3])


def _cube(scene: Scene) -> Iterator[str]:
    if scene.cube is None:
        return
    value, size = scene.cube.value, 40
    if scene.is_doubled:
        # An offered cube is turned and put down in front of the player who must answer.
        value, size = 2 * value, 48
        spot = complex(at.LEFT + at.HALF / 2, at.MIDDLE)
        if scene.mover.is_below:
            spot += at.HALF + at.BAR_WIDTH
    elif scene.cube.owner is None:
        spot = complex(at.CUBE_X, at.MIDDLE)
    else:
        is_below = scene.cube.owner is scene.bottom.player
        spot = complex(at.CUBE_X, at.BOTTOM - 22 if is_below else at.TOP + 22)
    yield _box(spot, size, size, rx=6, fill=_PAPER, stroke=_INK, stroke_width=1.5)
    digits = figure(value)
    yield _label(digits, spot, min(0.62 * size, 1.45 * size / len(digits)), fill=_INK)


def _dice(scene: Scene, centre: complex) -> Iterator[str]:
    face, rim, _, pip = _CHECKERS[scene.mover.player]
    for die, spot in zip(scene.dice or (), (centre - 24, centre + 24), strict=False):
        yield _box(spot, 38, 38, rx=7, fill=face, stroke=rim, stroke_width=1.5)
        yield _group("pips", *(_disc(spot + 10 * offset, 3.7) for offset in _PIPS[die]), fill=pip)


def _landing(arrow: at.Arrow, mover: Side) -> str:
    if arrow.is_hit:
        return _disc(arrow.end, 20, fill="none", stroke=_HIT, stroke_width=5)
    ghost: dict[str, str | float] = {
        "fill": _CHECKERS[mover.player][0],
        "fill_opacity": 0.6 if mover.player is Player.WHITE else 0.3,
        "stroke": _ARROW,
        "stroke_width": 1.6,
        "stroke_dasharray": "4 3",
    }
    return _slab(arrow.end, **ghost) if arrow.is_off else _disc(arrow.end, 18.6, **ghost)


def _arrow(arrow: at.Arrow) -> str:
    def heading(start: complex, end: complex) -> complex:
        return (end - start) / abs(end - start)

    # It starts off centre, to leave a tall stack's count readable.
    tail = arrow.start + 13 * heading(arrow.start, arrow.control)
    forward = heading(arrow.control, arrow.end)
    tip = arrow.end + 3 * forward
    neck = tip - 17 * forward
    shaft = f"M{_pair(tail)}Q{_pair(arrow.control)} {_pair(neck)}"
    head = f"M{_pair(tip)}L{_pair(neck + 8.5j * forward)} {_pair(neck - 8.5j * forward)}z"
    return _group(
        "arrow",
        tag("path", d=shaft, fill="none", stroke="#fff", stroke_width=8),
        tag("path", d=head, fill=_ARROW, stroke="#fff", stroke_width=3, paint_order="stroke"),
        tag("path", d=shaft, fill="none", stroke=_ARROW, stroke_width=5),
    )


def _captions(scene: Scene) -> Iterator[str]:
    left, right = at.MARGIN + 4, at.WIDTH - at.MARGIN - 4
    for side in scene.sides:
        y = at.BOTTOM + at.NUMBERS + at.STRIP / 2 if side.is_below else at.STRIP / 2
        face, rim, _, _ = _CHECKERS[side.player]
        yield _disc(complex(left + 10, y), 10, fill=face, stroke=rim)
        yield _label(side.name, complex(left + 28, y), 19, fill=_INK)
        yield _text(side.figures, complex(right, y), 18, fill=_INK, text_anchor="end")
    y = at.HEIGHT - 20
    # A long name must not reach the stakes, even in a font as wide as DejaVu Sans. A letter is
    # about 0.55 of the size wide, and a broad one the whole size.
    line = f"{scene.action}  {scene.stakes}"
    broad = sum(letter.isupper() or letter in "mw" for letter in line)
    size = min(17, (right - left) / (0.55 * names.width(line) + 0.45 * broad))
    yield _text(scene.action, complex(left, y), size, fill=_SOFT_INK)
    yield _text(scene.stakes, complex(right, y), size, fill=_SOFT_INK, text_anchor="end")


def _group(part: str, *children: str, **attributes: str | float) -> str:
    content = "".join(children)
    return content and tag("g", content, data_part=part, **attributes)


def _text(words: str, centre: complex, size: float, **attributes: str | float) -> str:
    # Print tools ignore dominant-baseline, so the baseline is worked out here.
    y = centre.imag + 0.35 * size
    return words and tag("text", escape(words), x=centre.real, y=y, font_size=size, **attributes)


def _label(words: str, centre: complex, size: float, **attributes: str | float) -> str:
    return _text(words, centre, size, font_weight="bold", **attributes)


def _disc(centre: complex, radius: float, **attributes: str | float) -> str:
    return tag("circle", "", cx=centre.real, cy=centre.imag, r=radius, **attributes)


def _box(centre: complex, width: float, height: float, **attributes: str | float) -> str:
    x, y = centre.real - width / 2, centre.imag - height / 2
    return tag("rect", "", x=x, y=y, width=width, height=height, **attributes)


def _slab(centre: complex, **attributes: str | float) -> str:
    return _box(centre, 38, at.SLAB - 2, rx=3, **attributes)


def _pair(place: complex) -> str:
    return f"{number(place.real)} {number(place.imag)}"
