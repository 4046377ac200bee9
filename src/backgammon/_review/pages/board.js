// The board is drawn here, because a picture of every play would make a page of many megabytes.

const shape = (name, attributes, ...children) => {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
};

const counts = (step) => step.checkers.map((side) => Array.from(side, (digit) => parseInt(digit, 16)));

// Draws a step with `below` at the bottom, and the mover's `moves` as arrows.
const drawBoard = (() => {
  const OFF = 0, BAR = 25;
  const POINT = 42, CHECKER = 40, SLAB = 13, RIM = 8, NUMBERS = 26, BAR_WIDTH = 48, TRAY = 44;
  const HALF = 6 * POINT, DEPTH = 460, MIDDLE = NUMBERS + DEPTH / 2, HEIGHT = 2 * MIDDLE;
  const BAR_X = RIM + HALF + BAR_WIDTH / 2, OFF_X = 2 * BAR_X + TRAY / 2, WIDTH = OFF_X + TRAY / 2 + RIM;
  const ARROW = "#0f5fc8", INK = "#26211c", FIELD = "#f3ead6";
  const SIDES = [
    { fill: "#fffefb", stroke: "#3d342b", ring: "#d2cabb", ink: INK },
    { fill: "#2b2a2e", stroke: "#0c0c0e", ring: "#6d6b73", ink: "#fff" },
  ];
  // A die's pips, as places in a square of three by three.
  const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"];

  const box = ([x, y], width, height, more) => shape("rect", { x: x - width / 2, y: y - height / 2, width, height, ...more });
  const disc = ([cx, cy], r, more) => shape("circle", { cx, cy, r, ...more });
  const label = (text, [x, y], size, fill) => shape("text", { x, y: y + 0.35 * size, "font-size": size, fill }, text);
  const slab = (spot, more) => box(spot, 38, SLAB - 2, { rx: 3, ...more });
  const mostShown = (point) => (point === OFF ? 15 : point === BAR ? 3 : 5);

  // The centre of a checker, `height` checkers from the foot of its stack.
  function place(isBelow, point, height) {
    const column = point <= 12 ? 12 - point : point - 13;
    let x = RIM + POINT * (column + 0.5) + (column >= 6 ? BAR_WIDTH : 0);
    let down = (DEPTH / 2 - CHECKER * (height + 0.5)) * (point <= 12 ? 1 : -1);
    if (point === OFF) [x, down] = [OFF_X, DEPTH / 2 - 2 - SLAB * (height + 0.5)];
    if (point === BAR) [x, down] = [BAR_X, -CHECKER * (height + 1.5)];
    return [x, MIDDLE + (isBelow ? down : -down)];
  }

  function* frame(moverIsBelow) {
    yield shape("rect", { width: WIDTH, height: HEIGHT, rx: 8, fill: "#5f4330" });
    yield box([BAR_X, MIDDLE], 2 * HALF + BAR_WIDTH, DEPTH, { fill: FIELD });
    yield box([BAR_X, MIDDLE], BAR_WIDTH, DEPTH, { fill: "#8c694b" });
    yield box([OFF_X, MIDDLE], TRAY, DEPTH, { rx: 3, fill: "#dccdb0" });
    for (let point = 1; point < BAR; point++) {
      const [x, foot] = place(true, point, -0.5), [, tip] = place(true, point, 4.4);
      yield shape("path", { d: `M${x - 20} ${foot}h40L${x} ${tip}z`, fill: point % 2 ? "#a8734f" : "#d6bf96" });
      yield label(point, place(moverIsBelow, point, -0.5 - NUMBERS / 2 / CHECKER), 19, FIELD);
    }
  }

  function* checkers(side, player, isBelow) {
    const { fill, stroke, ring, ink } = SIDES[player];
    for (const [point, count] of side.entries()) {
      const shown = Math.min(count, mostShown(point));
      for (let height = 0; height < shown; height++) {
        const spot = place(isBelow, point, height), look = { fill, stroke, "data-player": player, "data-point": point };
        yield point === OFF ? slab(spot, look) : disc(spot, 19.2, { ...look, "stroke-width": 1.5 });
        if (point !== OFF) yield disc(spot, 14, { fill: "none", stroke: ring });
      }
      if (point === OFF && count) yield label(count, place(isBelow, OFF, 16), 20, INK);
      if (count > shown) yield label(count, place(isBelow, point, shown - 1), 22, ink);
    }
  }

  function* cube([value, owner, isOffered], below, moverIsBelow) {
    let spot = [BAR_X, MIDDLE + (owner < 0 ? 0 : owner === below ? 1 : -1) * (DEPTH / 2 - 24)];
    if (isOffered) spot = [BAR_X + (moverIsBelow ? 1 : -1) * (HALF + BAR_WIDTH) / 2, MIDDLE];
    const size = isOffered ? 52 : 40;
    yield box(spot, size, size, { class: "cube", rx: 6, fill: "#fffdf8", stroke: INK, "stroke-width": 1.5 });
    yield label(value, spot, size * Math.min(0.62, 1.45 / value.length), INK);
  }

  function* dice(faces, player, x) {
    const { fill, stroke, ink } = SIDES[player];
    for (const [i, face] of faces.entries()) {
      const centre = x + 48 * i - 24;
      yield box([centre, MIDDLE], 40, 40, { rx: 7, fill, stroke, "stroke-width": 1.5 });
      for (const pip of PIPS[face]) {
        yield disc([centre + 11 * ((pip % 3) - 1), MIDDLE + 11 * (Math.floor(pip / 3) - 1)], 4, { fill: ink });
      }
    }
  }

  // Where each move starts and lands. No two leave one checker, and no two land on one spot.
  function* routes(moves, own, other, isBelow) {
    const left = own.map((count, point) => Math.min(count, mostShown(point))), stacked = [...left];
    const landed = own.map(() => []), hit = new Set();
    for (const pair of moves.match(/../g) ?? []) {
      const [source, target] = Array.from(pair, (letter) => letter.charCodeAt(0) - 65);
      const start = landed[source].pop() ?? place(isBelow, source, --left[source]);
      const height = stacked[target]++;
      const end = place(isBelow, target, target === OFF ? height : Math.min(height, 3.85 + 0.2 * height));
      const isHit = target !== OFF && other[BAR - target] === 1 && !hit.has(target);
      landed[target].push(end);
      hit.add(target);
      yield { source, target, start, end, isHit };
    }
  }

  function landing({ target, end, isHit }, player) {
    if (isHit) return disc(end, 20, { fill: "none", stroke: "#d81e12", "stroke-width": 5 });
    const ghost = { fill: SIDES[player].fill, "fill-opacity": player ? 0.35 : 0.65, stroke: ARROW, "stroke-width": 2, "stroke-dasharray": "4 3" };
    return target === OFF ? slab(end, ghost) : disc(end, 18.6, ghost);
  }

  function arrow({ source, target, start, end }) {
    const [dx, dy] = [end[0] - start[0], end[1] - start[1]];
    // Bowing towards the open middle of the board keeps an arrow off the stacks that it passes.
    const [bend] = [0.16, -0.16]
      .map((bow) => [start[0] + dx / 2 - bow * dy, start[1] + dy / 2 + bow * dx])
      .sort((a, b) => Math.abs(a[1] - MIDDLE) - Math.abs(b[1] - MIDDLE));
    const towardsBend = ([x, y], distance, turn = 0) => {
      const angle = Math.atan2(bend[1] - y, bend[0] - x) + turn;
      return [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
    };
    const shaft = `M${towardsBend(start, 12)}Q${bend} ${towardsBend(end, 15)}`;
    const head = `M${end}L${towardsBend(end, 21, 0.48)} ${towardsBend(end, 21, -0.48)}z`;
    return shape("g", { class: "arrow", "data-move": `${source}/${target}`, fill: "none", "stroke-linecap": "round" },
      shape("path", { d: shaft, stroke: "#fff", "stroke-width": 9 }),
      shape("path", { d: head, fill: ARROW, stroke: "#fff", "stroke-width": 3, "paint-order": "stroke" }),
      shape("path", { d: shaft, stroke: ARROW, "stroke-width": 6 }));
  }

  return (svg, step, below, moves) => {
    const sides = counts(step), isBelow = step.turn === below;
    const found = [...routes(moves, sides[step.turn], sides[1 - step.turn], isBelow)];
    svg.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
    svg.replaceChildren(
      ...frame(isBelow),
      ...sides.flatMap((side, player) => [...checkers(side, player, player === below)]),
      ...(step.cube.length ? cube(step.cube, below, isBelow) : []),
      ...found.map((route) => landing(route, step.turn)),
      ...found.map(arrow),
      ...dice(step.dice, step.turn, BAR_X + (isBelow ? 1 : -1) * (HALF + BAR_WIDTH) / 2),
    );
  };
})();
