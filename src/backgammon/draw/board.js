// <backgammon-board> shows a game's view, and lets a player make a whole play on it.
// It knows no rule: it allows the moves that its draft lists for each state of the turn.
(() => {
  "use strict";
  const OFF = 0, BAR = 25;
  const opponent = (colour) => (colour === "white" ? "black" : "white");
  const range = (length) => Array.from({ length }, (_, i) => i);

  // Where things lie, as in _layout.py. A side is {colour, isBelow, counts from OFF to BAR}.
  const CHECKER = 40, POINT = 42, TRAY = 44, BAR_WIDTH = 48, RIM = 10, NUMBERS = 28, SLAB = 13;
  const HALF = 6 * POINT, DEPTH = 12 * CHECKER, LEFT = RIM + TRAY + RIM, CENTRE = LEFT + HALF + BAR_WIDTH / 2;
  const MIDDLE = NUMBERS + DEPTH / 2, WIDTH = 2 * CENTRE, HEIGHT = 2 * MIDDLE, CUBE_X = RIM + TRAY / 2;
  const mostShown = (point) => (point === OFF ? 15 : point === BAR ? 4 : 5);
  const shown = (side, point) => Math.min(side.counts[point], mostShown(point));
  const rightHalf = (side) => CENTRE + (side.isBelow ? 1 : -1) * (HALF + BAR_WIDTH) / 2;

  // The centre of a side's checker, `height` checkers from the foot of its stack.
  function place({ isBelow }, point, height) {
    const column = point <= 12 ? 12 - point : point - 13;
    let x = LEFT + POINT * (column + 0.5) + (column >= 6 ? BAR_WIDTH : 0);
    let down = (DEPTH / 2 - CHECKER * (height + 0.5)) * (point <= 12 ? 1 : -1);
    if (point === OFF) [x, down] = [WIDTH - CUBE_X, DEPTH / 2 - 2 - SLAB * (height + 0.5)];
    if (point === BAR) [x, down] = [CENTRE, -CHECKER * (height + 1.5)];
    return [x, MIDDLE + (isBelow ? down : -down)];
  }

  // Notation such as "bar/22* 13/7(2)", as pairs of a source and a target.
  const pairs = (play) => play.split(/[\s,]+/).flatMap((move) => {
    const [path, times = 1] = move.split(/[()]/);
    const stops = path.split(/[/-]/).map((stop) => (/^b/i.test(stop) ? BAR : parseInt(stop) || OFF));
    return range(times).flatMap(() => stops.slice(1).map((target, i) => [stops[i], target]));
  });

  // The ways to move one checker in the state that `made` names. See `all_routes` in turn.pyx.
  const openRoutes = (routes, made) => (routes?.[made]?.split(" ") ?? []).map((route) => route.match(/../g).map((code) => {
    const source = code.toUpperCase().charCodeAt(0) - 65, die = Number(code[1]);
    return { code, source, die, target: Math.max(source - die, OFF), isHit: code >= "a" };
  }));

  // The draft after a move, or undefined if it does not list that move.
  function after(draft, [from, to]) {
    const route = openRoutes(draft.routes, draft.made ?? "").find((steps) => steps[0].source === from && steps.at(-1).target === to);
    if (!route) return;
    const board = [...draft.board], dice_left = [...draft.dice_left], played = [...draft.played], targets = {};
    for (const { source, target, die, isHit } of route) {
      if (isHit) board[target]++, board[0]--;
      board[source]--, board[target || 26]++;
      dice_left.splice(dice_left.indexOf(die), 1);
      played.push(`${source === BAR ? "bar" : source}/${target || "off"}${isHit ? "*" : ""}`);
    }
    const made = [...(draft.made?.match(/../g) ?? []), ...route.map(({ code }) => code)].sort().join("");
    for (const steps of openRoutes(draft.routes, made)) (targets[steps[0].source] ??= []).push(steps.at(-1).target);
    return { ...draft, made, board, played, dice_left, targets, play: draft.routes[made] ? null : played.join(" ") };
  }

  // A curve for each move. No two leave one checker, and no two end on one spot.
  function curvesOf(moves, side) {
    const left = range(26).map((point) => shown(side, point)), stacked = [...left], landed = left.map(() => []);
    // The first to go off comes from farthest away; on top, its arrow crosses no other.
    stacked[OFF] += moves.filter(([, target]) => target === OFF).length;
    return moves.map(([source, target]) => {
      const start = landed[source].pop() ?? place(side, source, --left[source]);
      const height = target === OFF ? --stacked[OFF] : stacked[target]++;
      const end = place(side, target, target === OFF ? height : Math.min(height, 3.85 + 0.2 * height));
      landed[target].push(end);
      // Bowing towards the open middle of the board keeps an arrow off the stacks that it passes.
      const [dx, dy] = [end[0] - start[0], end[1] - start[1]];
      const [bend] = [0.16, -0.16]
        .map((bow) => [start[0] + dx / 2 - bow * dy, start[1] + dy / 2 + bow * dx])
        .sort((a, b) => Math.abs(a[1] - MIDDLE) - Math.abs(b[1] - MIDDLE));
      return { source, target, start, bend, end };
    });
  }

  // Of these places for two dice, the one that the arrows cross least.
  function clearest(halves, curves) {
    const trail = curves.flatMap(({ start, bend, end }) => range(17).map((step) => {
      const t = step / 16;
      return [0, 1].map((i) => (1 - t) ** 2 * start[i] + 2 * t * (1 - t) * bend[i] + t ** 2 * end[i]);
    }));
    const crossings = (at) => trail.filter(([x, y]) => Math.abs(x - at) < 62 && Math.abs(y - MIDDLE) < 32).length;
    return halves.flatMap((x) => [x, x + 74, x - 74]).sort((a, b) => crossings(a) - crossings(b))[0];
  }

  function shape(name, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.append(...children);
    return made;
  }
  const group = (name, children, more) => shape("g", { class: name, ...more }, ...children);
  const box = (name, [x, y], width, height, rx = 0) =>
    shape("rect", { class: name, x: x - width / 2, y: y - height / 2, width, height, rx });
  const disc = (name, [cx, cy], r) => shape("circle", { class: name, cx, cy, r });
  const slab = (name, spot) => box(name, spot, 38, SLAB - 2, 3);
  const label = (name, text, [x, y], size) => shape("text", { class: name, x, y: y + 0.35 * size, "font-size": size }, text);

  function* emptyBoard(viewer) {
    yield box("frame", [CENTRE, MIDDLE], WIDTH, HEIGHT, 8);
    yield box("field", [CENTRE, MIDDLE], WIDTH - 2 * LEFT, DEPTH);
    yield box("bar", [CENTRE, MIDDLE], BAR_WIDTH, DEPTH);
    yield box("tray", [CUBE_X, MIDDLE], TRAY, DEPTH, 3);
    for (const sign of [1, -1]) yield box("tray", [WIDTH - CUBE_X, MIDDLE + sign * (DEPTH + RIM) / 4], TRAY, (DEPTH - RIM) / 2, 3);
    for (let point = 1; point < BAR; point++) {
      const [x, foot] = place({ isBelow: true }, point, -0.5);
      yield shape("path", { class: point % 2 ? "dark" : "light", d: `M${x - 20} ${foot}h40l-20 ${point <= 12 ? -205 : 205}z` });
      yield label("number", point, place(viewer, point, -0.5 - NUMBERS / 2 / CHECKER), 20);
    }
  }

  const checkers = (side) => range(26).flatMap((point) => range(shown(side, point)).map((height) => {
    const spot = place(side, point, height);
    const parts = point === OFF ? [slab("face", spot)] : [disc("face", spot, 19.2), disc("ring", spot, 14)];
    return group(`checker ${side.colour}`, parts, { "data-player": side.colour, "data-point": point });
  }));

  const counts = (side) => side.counts.flatMap((count, point) => {
    if (point === OFF && count) return label("count", count, place(side, OFF, 16.3), 22);
    return count > mostShown(point) ? label(`count ${side.colour}`, count, place(side, point, mostShown(point) - 1), 22) : [];
  });

  function cube({ value, owner }, isOffered, mover) {
    const down = owner ? ((owner === mover.colour) === mover.isBelow ? 1 : -1) * (DEPTH / 2 - 22) : 0;
    const [spot, size, digits] = isOffered ? [[rightHalf(mover), MIDDLE], 48, `${2 * value}`] : [[CUBE_X, MIDDLE + down], 40, `${value}`];
    return group("cube", [box("face", spot, size, size, 6), label("count", digits, spot, size * Math.min(0.62, 1.45 / digits.length))]);
  }

  // A die's pips, as places in a square of three by three.
  const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"];
  function dice(faces, unused, colour, centre) {
    const left = [...unused];
    return faces.map((face, i) => {
      const x = centre + 48 * i - 24 * (faces.length - 1), isLeft = left.includes(face) && left.splice(left.indexOf(face), 1);
      const pips = Array.from(PIPS[face], (pip) => disc("pip", [x + 10 * (pip % 3 - 1), MIDDLE + 10 * (Math.floor(pip / 3) - 1)], 3.7));
      return group(`die ${colour}${isLeft ? "" : " used"}`, [box("face", [x, MIDDLE], 38, 38, 7), ...pips]);
    });
  }

  function arrow({ source, target, start, bend, end }) {
    const towardsBend = ([x, y], distance, aside = 0) => {
      const length = Math.hypot(bend[0] - x, bend[1] - y), [dx, dy] = [(bend[0] - x) / length, (bend[1] - y) / length];
      return [x + distance * dx + aside * dy, y + distance * dy - aside * dx];
    };
    const shaft = `M${towardsBend(start, 13)}Q${bend} ${towardsBend(end, 14)}`;
    const head = `M${towardsBend(end, -3)}L${towardsBend(end, 14, -8.5)} ${towardsBend(end, 14, 8.5)}z`;
    const parts = [["edge", shaft], ["head", head], ["shaft", shaft]].map(([name, d]) => shape("path", { class: name, d }));
    return group("arrow", parts, { "data-move": `${source}/${target}` });
  }

  const ghost = (name, point, spot) => (point === OFF ? slab(name, spot) : disc(name, spot, 18.6));

  const landings = (curves, mover, other) => curves.map(({ target, end }, i) => {
    const isFirst = curves.findIndex((curve) => curve.target === target) === i;
    const isHit = isFirst && target !== OFF && other.counts[BAR - target] === 1;
    return isHit ? disc("landing hit", end, 20) : ghost(`landing ${mover.colour}`, target, end);
  });

  // The latest play among a view's events, with its dice, drawn on the board that it led to.
  function lastPlay(events, sides) {
    const at = events.findLastIndex(({ action }) => action === "play" || action === "set_position");
    const { player, play } = events[at] ?? {};
    if (!play) return [];
    const side = sides.find(({ colour }) => colour === player), moves = pairs(play), before = [...side.counts];
    for (const [source, target] of moves) before[source]++, before[target]--;
    const curves = curvesOf(moves, { ...side, counts: before });
    const thrown = events.slice(0, at).findLast((event) => event.thrown?.length)?.thrown.slice(-2) ?? [];
    return [...curves.map(arrow), ...dice(thrown.sort().reverse(), thrown, player, clearest([rightHalf(side)], curves))];
  }

  const style = new CSSStyleSheet();
  style.replaceSync(`
    :host { display: block; position: relative; aspect-ratio: ${WIDTH} / ${HEIGHT}; -webkit-user-select: none; user-select: none }
    :host([hidden]) { display: none }
    svg { display: block; width: 100%; font-family: Helvetica, Arial, "Liberation Sans", sans-serif; text-anchor: middle; direction: ltr;
      --ink: var(--board-ink, #26211c); --text: var(--ink); --arrow: var(--board-arrow, #0f5fc8) }
    .frame { fill: var(--board-frame, #5f4330) }
    .field { fill: var(--board-field, #f3ead6) }
    .number { fill: var(--board-field, #fffdf8) }
    .bar { fill: var(--board-bar, #8c694b) }
    .tray { fill: var(--board-tray, #dccdb0) }
    .light { fill: var(--board-light-point, #d6bf96) }
    .dark { fill: var(--board-dark-point, #a8734f) }
    .white { --face: var(--board-white, #fffefb); --rim: #3d342b; --ring: #d2cabb }
    .black { --face: var(--board-black, #2b2a2e); --rim: #0c0c0e; --ring: #6d6b73; --text: var(--board-white, #fffdf8) }
    .cube { --face: var(--board-cube, #fffdf8); --rim: var(--ink) }
    .face { fill: var(--face); stroke: var(--rim); stroke-width: 1.5 }
    .ring { fill: none; stroke: var(--ring) }
    .pip, .count { fill: var(--text); font-weight: bold }
    .used { opacity: .3 }
    .arrow { fill: none; stroke-linecap: round; stroke-linejoin: round }
    .edge { stroke: #fff; stroke-width: 8 }
    .head { fill: var(--arrow); stroke: #fff; stroke-width: 3; paint-order: stroke }
    .shaft { stroke: var(--arrow); stroke-width: 5 }
    .landing { fill: var(--face); fill-opacity: .45; stroke: var(--arrow); stroke-width: 1.6; stroke-dasharray: 4 3 }
    .hit { fill: none; stroke: var(--board-hit, #d81e12); stroke-width: 5; stroke-dasharray: none }
    .last { --arrow: var(--board-last-play, #c2570c); opacity: .7 }
    .source .face { stroke: var(--board-source, #3d8bf2); stroke-width: 4 }
    .picked .face { stroke: var(--board-target, #17803f); stroke-width: 7 }
    .target { fill: var(--board-target, #17803f); fill-opacity: .45; stroke: var(--board-target, #17803f); stroke-width: 4 }
    button { position: absolute; padding: 0; border: 0; background: none; outline: none; cursor: pointer;
      touch-action: none; -webkit-tap-highlight-color: transparent }
    button[aria-disabled="true"] { cursor: default; touch-action: manipulation }
    button:focus-visible { box-shadow: inset 0 0 0 3px var(--board-arrow, #0f5fc8), 0 0 0 2px #fff }`);

  // For this many milliseconds after a `move` event, the old draft is ignored: it may be the reply
  // to a poll that was sent before the move.
  const PATIENCE = 3000;
  const stateOf = (draft) => `${draft?.board} ${draft?.played?.length}`;

  class Board extends HTMLElement {
    #given = { view: null, arrows: [], flipped: false };
    // The draft that the moves start from, the moves, and the draft that they lead to.
    #start = null; #moves = []; #draft = null;
    // The draft that the page set last, as JSON; and the moves that it has not answered, oldest first.
    #lastSet = "null"; #unanswered = [];
    #svg = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img" });
    // One for each point. They are never replaced, so the focus stays where it is.
    #buttons = range(26).map((point) => this.#button(point));
    #drawn; #sides; #picked = null; #drag = null; #dropped = null; #clicked = null;

    static {
      for (const name of ["view", "arrows", "flipped"]) {
        Object.defineProperty(this.prototype, name, {
          get() { return this.#given[name]; },
          set(value) {
            this.#given[name] = value;
            this.#changed();
          },
        });
      }
    }

    constructor() {
      super();
      const root = this.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [style];
      root.append(this.#svg, ...this.#buttons.toReversed());
      this.addEventListener("keydown", (event) => this.#key(event));
      // What a page set before this script ran would hide the setters.
      // All are taken away first, because setting `draft` also sets `moves`.
      const early = {};
      for (const name of [...Object.keys(this.#given), "draft", "moves"].filter((name) => Object.hasOwn(this, name))) {
        early[name] = this[name];
        delete this[name];
      }
      Object.assign(this, early);
    }

    get draft() { return this.#draft; }

    // A page may poll, or answer each move with the server's draft. Neither takes a later move back.
    set draft(draft) {
      const text = JSON.stringify(draft ?? null), isOverdue = performance.now() > this.#unanswered[0]?.due;
      if (text === this.#lastSet && !isOverdue) return;
      this.#lastSet = text;
      const answered = this.#unanswered.findIndex(({ state }) => state === stateOf(draft));
      if (answered < 0) return void ([this.#start, this.moves] = [draft, []]);
      this.#unanswered.splice(answered, 1);
      if (stateOf(draft) === stateOf(this.#draft)) this.#draft = draft;
      // The page may still be storing the rest of this answer.
      setTimeout(() => this.#ask(this.#unanswered[0]));
    }

    get moves() { return structuredClone(this.#moves); }

    set moves(moves) {
      [this.#draft, this.#moves, this.#unanswered] = [this.#start, [], []];
      for (const move of moves) if (!this.#make(move)) break;
      this.#changed();
    }

    #make([source, target]) {
      const next = this.#draft && after(this.#draft, [source, target]);
      if (next) [this.#draft, this.#moves] = [next, [...this.#moves, [source, target]]];
      return next;
    }

    // Later, so that several changes are drawn as one.
    #changed() { queueMicrotask(() => this.#update()); }
    #targets(source) { return this.draft?.targets[source] ?? []; }
    #checkers(colour, point) { return [...this.#svg.querySelectorAll(`.checker.${colour}[data-point="${point}"]`)]; }

    #update() {
      if (!this.view) return;
      const { view, draft, arrows, flipped } = this, row = (draft ?? view).board, player = view.player ?? "white";
      // A page that polls sets the same view again and again, which must not disturb a drag.
      const drawn = JSON.stringify([
        view.board, player, view.turn, view.dice, view.cube, view.phase, view.events,
        draft?.board, draft?.dice_left, draft?.targets, arrows, flipped,
      ]);
      if (drawn === this.#drawn) return;
      const own = (sign, point) => Math.max(0, sign * row[point]), before = this.#sides;
      this.#sides = [
        { colour: player, isBelow: !flipped, counts: range(26).map((point) => own(1, point || 26)) },
        { colour: opponent(player), isBelow: !!flipped, counts: range(26).map((point) => Math.abs(point ? own(-1, BAR - point) : row[27])) },
      ];
      if (!this.#targets(this.#picked).length || `${before[0].counts}` !== `${this.#sides[0].counts}`) this.#picked = null;
      [this.#drawn, this.#drag] = [drawn, null];
      this.#draw();
      if (before && !matchMedia("(prefers-reduced-motion)").matches) this.#slide(before);
      this.#dropped = null;
    }

    #draw() {
      const { view, draft } = this, sides = this.#sides, [viewer] = sides, targets = this.#targets(this.#picked);
      const [mover, other] = view.turn === sides[1].colour ? sides.toReversed() : sides;
      const curves = curvesOf(typeof this.arrows === "string" ? pairs(this.arrows) : this.arrows ?? [], mover);
      const isUntouched = !curves.length && (!draft || `${draft.board}` === `${view.board}`);
      const roll = view.dice ?? [], faces = draft && roll[0] === roll[1] ? [...roll, ...roll] : roll;
      this.#svg.ariaLabel = view.status ?? "";
      this.#svg.replaceChildren(
        ...emptyBoard(viewer),
        ...sides.flatMap(checkers),
        ...(view.cube ? [cube(view.cube, view.phase === "double", mover)] : []),
        ...dice(faces, draft?.dice_left ?? faces, mover.colour, clearest([rightHalf(mover), rightHalf(other)], curves)),
        group("last", isUntouched ? lastPlay(view.events ?? [], sides) : []),
        ...landings(curves, mover, other),
        ...curves.map(arrow),
        ...targets.map((point) => ghost("target", point, place(viewer, point, Math.min(viewer.counts[point], mostShown(point) - 1)))),
        ...sides.flatMap(counts),
      );
      for (const [point, button] of this.#buttons.entries()) {
        const isSource = this.#targets(point).length > 0, isOpen = isSource || targets.includes(point);
        if (isSource) this.#checkers(viewer.colour, point).at(-1)?.classList.add(point === this.#picked ? "picked" : "source");
        const [x, y] = place(viewer, point, 0), width = point === OFF ? LEFT : point === BAR ? BAR_WIDTH : POINT;
        const isWhole = point === OFF || point === BAR, theirs = isWhole ? 0 : sides[1].counts[BAR - point];
        const disc = (theirs ? sides[1] : viewer).colour === "white" ? "\u25cb" : "\u25cf";
        Object.assign(button, {
          hidden: !draft, tabIndex: isOpen ? 0 : -1, ariaDisabled: !isOpen, ariaPressed: point === this.#picked,
          ariaLabel: `${point === OFF ? "off" : point === BAR ? "bar" : point}: ${theirs || viewer.counts[point]} ${disc}`,
          className: targets.includes(point) ? "to" : isSource ? "from" : "",
        });
        Object.assign(button.style, {
          left: `${100 * (x - width / 2) / WIDTH}%`, width: `${100 * width / WIDTH}%`,
          top: isWhole || y < MIDDLE ? "0" : "50%", height: isWhole ? "100%" : "50%",
        });
      }
    }

    // Each checker that has appeared glides from one that has gone.
    #slide(before) {
      for (const side of this.#sides) {
        const old = before.find(({ colour }) => colour === side.colour);
        const surplus = (a, b) => range(26).flatMap((point) =>
          range(a.counts[point]).slice(b.counts[point]).map((height) => [point, Math.min(height, mostShown(point) - 1)]));
        const gone = surplus(old, side), come = surplus(side, old);
        if (old.isBelow !== side.isBelow || come.length !== gone.length || come.length > 4) continue;
        for (const [i, [point, height]] of come.entries()) {
          const from = (side === this.#sides[0] && this.#dropped) || place(side, ...gone[i]), to = place(side, point, height);
          const away = `translate(${from[0] - to[0]}px, ${from[1] - to[1]}px)`;
          this.#checkers(side.colour, point)[height].animate({ transform: [away, "none"] }, { duration: 300, easing: "ease-out" });
        }
      }
    }

    #pick(point) {
      this.#picked = this.#targets(point).length ? point : null;
      this.#draw();
    }

    // Moves the picked checker here if it can come, and otherwise picks or puts down the one here.
    #choose(point) {
      const source = this.#picked, isMove = this.#targets(source).includes(point);
      this.#pick(isMove || point === source ? null : point);
      if (!isMove) return;
      const made = this.#make([source, point]);
      // With a draft that has no routes the checker stays where it was, so no move waits behind it.
      if (made) this.#unanswered.push({ move: [source, point], state: stateOf(made) });
      this.#changed();
      this.#ask(made ? this.#unanswered[0] : { move: [source, point] });
      this.dispatchEvent(new Event("change", { bubbles: true }));
    }

    // Fires a move's event, once. Only a page that reads its `detail` can be expected to answer.
    #ask(pending) {
      if (!pending || pending.isAsked) return;
      pending.isAsked = true;
      const get = () => ((pending.due ??= performance.now() + PATIENCE), pending.move);
      this.dispatchEvent(Object.defineProperty(new CustomEvent("move", { bubbles: true }), "detail", { get }));
    }

    #button(point) {
      const button = document.createElement("button");
      const spot = ({ clientX, clientY }) => {
        const { left, top, width } = this.#svg.getBoundingClientRect();
        return [(clientX - left) * WIDTH / width, (clientY - top) * WIDTH / width];
      };
      let wasDrag = false, wasTouch = false;
      button.dataset.point = point;
      button.hidden = true;
      button.onclick = ({ detail, timeStamp }) => {
        // The second half of a double click would pick the checker that has just landed. Not every
        // browser counts the taps of a finger in `detail`.
        const isSecond = this.#clicked?.point === point && (detail === 2 || (wasTouch && timeStamp - this.#clicked.timeStamp < 300));
        this.#clicked = isSecond ? null : { point, timeStamp };
        if (!wasDrag && !isSecond) this.#choose(point);
      };
      button.onpointerdown = (event) => {
        [wasDrag, wasTouch] = [false, event.pointerType === "touch"];
        if (event.button || !this.#targets(point).length) return;
        this.#drag = { start: spot(event) };
        button.setPointerCapture(event.pointerId);
      };
      button.onpointermove = (event) => {
        const drag = this.#drag, [x, y] = spot(event), [viewer] = this.#sides;
        // A finger always slips a little in a tap.
        if (!drag || (!drag.checker && Math.hypot(x - drag.start[0], y - drag.start[1]) < CHECKER / 2)) return;
        if (!drag.checker) {
          this.#pick(point);
          this.#svg.append((drag.checker = this.#checkers(viewer.colour, point).at(-1)));
        }
        const home = place(viewer, point, shown(viewer, point) - 1);
        drag.checker.style.transform = `translate(${x - home[0]}px, ${y - home[1]}px)`;
      };
      button.onpointerup = button.onpointercancel = (event) => {
        wasDrag = Boolean(this.#drag?.checker);
        this.#drag = null;
        if (!wasDrag) return;
        const under = this.shadowRoot.elementFromPoint(event.clientX, event.clientY), target = this.#buttons.indexOf(under);
        if (event.type === "pointercancel" || !this.#targets(point).includes(target)) return this.#pick(point);
        this.#dropped = spot(event);
        this.#choose(target);
      };
      // Or else Chromium takes a quick drag for a fling, and the next tap only stops that.
      button.addEventListener("touchmove", (event) => this.#drag && event.preventDefault(), { passive: false });
      button.onkeydown = () => void (wasDrag = wasTouch = false);
      return button;
    }

    // The arrow keys go round the picked checker's targets, or else round the checkers that can move.
    #key(event) {
      const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
      if (event.key === "Escape") this.#pick(null);
      if (!step || event.altKey || event.metaKey) return;
      const stops = [...this.shadowRoot.querySelectorAll(this.#picked === null ? ".from" : ".to")];
      const at = stops.indexOf(this.shadowRoot.activeElement);
      stops.at(at < 0 ? Math.min(step, 0) : (at + step) % stops.length)?.focus();
      event.preventDefault();
      event.stopPropagation();
    }
  }

  if (!customElements.get("backgammon-board")) customElements.define("backgammon-board", Board);
})();
