// Shows what the server sends, and sends what the player clicks. It knows no rule of the game.
import { language, word } from "./words.js";

const LEVELS = ["beginner", "casual", "club", "expert", "master", "champion"];
const COLOURS = ["white", "black"];
const element = (id) => document.getElementById(id);
const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const seat = location.pathname, board = element("board");
let view, receivedAt, draft = null, moves = [], isGone = false;

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The server's answer, or null for a refusal. A request is sent until it is answered. That is safe,
// because a change names the version that it is meant for: a second copy is refused with 409.
async function call(path, body, version = 0) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const say = (text) => (element("problem").textContent = text);
  const slow = setTimeout(say, 3000, word("offline"));
  let reply, text;
  while (true) {
    reply = await fetch(`${path}?language=${language}&version=${version}`, { ...options, signal: AbortSignal.timeout(10000) }).catch(() => null);
    text = await reply?.text().catch(() => null);
    if (text != null && reply.status <= 500) break;  // Above 500, a proxy says that the server is away.
    say(word("offline"));
    await sleep(1000);
  }
  clearTimeout(slow);
  if (body || element("problem").textContent === word("offline")) say("");
  if (reply.ok) return JSON.parse(text);
  if (reply.status === 404) showNothing();
  else if (reply.status !== 409) say([400, 422].includes(reply.status) ? JSON.parse(text).message : word("failed"));
  return null;
}

function showNothing() {
  [isGone, element("nothing").hidden, element("table").hidden] = [true, false, true];
}

// One job at a time, so that a slow answer cannot overwrite a newer one.
let jobs = Promise.resolve();
const inTurn = (job) => (jobs = jobs.then(job).catch(reportError));

// The buttons ignore clicks while one is at work, and for a moment after a click or a change.
let holds = 0;
async function hold(job) {
  const mark = () => document.querySelectorAll("#actions button, dialog button, #start").forEach((button) => {
    button.ariaDisabled = holds > 0 || button.classList.contains("closed");
  });
  holds++, mark();
  await Promise.all([job, sleep(500)]);
  holds--, mark();
}

// The job gets the version that the player saw, whatever has arrived by the time that it runs.
const pressed = (job, atOnce) => (event) => {
  event.preventDefault();
  if (holds || event.currentTarget.classList.contains("closed")) return;
  const version = view?.version;
  atOnce?.();
  hold(job && inTurn(() => job(version)));
};

// A half-made play belongs to its roll. It is kept in the browser, through a reload or a resignation.
const thisRoll = () => `${view.games} ${view.game.dice_thrown.length} ${view.game.board}`;

async function show(next) {
  if (!next) return;
  const old = view, hasChanged = (key) => next[key] !== old?.[key];
  [view, receivedAt] = [next, performance.now()];
  if (hasChanged("has_come")) element("invitation").open = !view.has_come;
  const canPlay = view.game.actions.includes("play");
  if (!["version", "is_waiting", "has_rematch"].some(hasChanged) && (draft || !canPlay)) return;
  [draft, moves] = [null, []];
  if (!view.game.actions.includes("resign")) element("resigning").close();
  const kept = JSON.parse(localStorage.getItem(seat));
  holds++;  // Until they are drawn, the buttons are those of the old view.
  if (canPlay) await setMoves(kept?.roll === thisRoll() ? kept.moves : []);
  else draw();
  holds--;
  hold();
}

// Once it has seen a game's commitment, the page adds a seed. A host that refuses it gets the same
// one again, and so cannot ask until it likes one.
const seedKey = () => `${seat}/${view.games}/seed`;
async function addSeed() {
  if (!view?.game.can_seed || view.is_waiting) return;
  const seed = localStorage.getItem(seedKey()) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  localStorage.setItem(seedKey(), seed);
  await act({ action: "seed", seed }, view.version);
}

async function setMoves(wanted) {
  const next = await call(`${seat}/draft`, wanted);
  if (next) [draft, moves] = [next, wanted];
  if (next) localStorage.setItem(seat, JSON.stringify({ roll: thisRoll(), moves }));
  draw();
}

async function act(request, version) {
  const next = await call(`${seat}/act`, request, version);
  if (next && request.action === "play") localStorage.removeItem(seat);
  await show(next);
}

// What a button does, where that is more than sending its action.
const JOBS = {
  play: (version) => draft?.play && act({ action: "play", play: draft.play }, version),
  undo: (version) => (moves.length ? setMoves(moves.slice(0, -1)) : act({ action: "undo" }, version)),
  next: async (version) => show(await call(`${seat}/next`, {}, version)),
  async rematch() {
    const link = await call(`${seat}/rematch`, {});
    if (link) location = `/seat/${link}?language=${language}`;
  },
};

function askToResign() {
  element("win").replaceChildren(...view.game.resignations.map(({ win, text }) => new Option(text, win)));
  element("resigning").showModal();
}

// A button for each action of the view. Buttons are never replaced, so the focus stays on them.
function drawButtons({ game, is_over, is_waiting, awaits_seed }) {
  const open = new Set(is_waiting ? [] : is_over ? ["rematch"] : game.result ? ["next"] : game.actions);
  if (game.can_seed || awaits_seed) open.delete("roll");
  if (!draft?.play) open.delete("play");
  if (moves.length) open.add("undo");
  const always = [...(game.cube ? ["double"] : []), "undo", "roll", "play"];
  for (const id of [...always, ...open]) {
    const onclick = id === "resign" ? pressed(null, askToResign) : pressed(JOBS[id] ?? ((version) => act({ action: id }, version)));
    if (!element(id)) element("actions").append(make("button", { id, onclick }, word(id)));
  }
  for (const button of element("actions").children) {
    button.hidden = !open.has(button.id) && !always.includes(button.id);
    button.ariaDisabled = button.classList.toggle("closed", !open.has(button.id)) || holds > 0;
  }
}

function status({ game, is_over, is_waiting, awaits_seed, has_rematch, players }) {
  const result = game.result ? `${game.status} ` : "";
  if (is_over) return `${result}${view.status} ${has_rematch ? word("has_rematch") : ""}`;
  if (is_waiting || (awaits_seed && !game.resignation)) return result + word("waiting", players[1 - COLOURS.indexOf(game.player)]);
  if (draft?.play && draft.dice_left.length) return moves.length ? word("rest_blocked") : word("blocked", game.dice.join("-"));
  return game.status;
}

// Notation counts from the mover's side, but the log should fit the numbers on this player's board.
function told({ text, play, player }) {
  const at = play && player !== view.player ? text.lastIndexOf(play) : -1;
  if (at < 0) return text;
  return text.slice(0, at) + play.replace(/\(\d\)|\d+/g, (point) => 25 - point || point) + text.slice(at + play.length);
}

function draw() {
  const { game } = view;
  element("table").hidden = false;
  Object.assign(board, { view: game, draft });
  drawButtons(view);
  element("status").textContent = status(view);
  element("stakes").textContent = (view.length ? word("match_to", view.length) : word("money")) + (game.is_crawford ? ` · ${word("crawford")}` : "");
  element("stakes").className = game.is_crawford ? "crawford" : "";
  element("events").replaceChildren(...game.events.slice(-6).reverse().map((event) => make("li", {}, told(event))));
  COLOURS.forEach((colour, index) => {
    const [checker, name, pips, , score] = element(colour === game.player ? "near" : "far").children;
    checker.className = colour;
    name.textContent = view.players[index];
    pips.textContent = `${game.pips[index]} ${word("pips")}`;
    score.textContent = view.score[index];
  });

  // The badge checks the commitment that this browser saw first, and the seed that it added.
  const key = `${seat}/${view.games}`, commitment = localStorage.getItem(key) ?? game.commitment;
  localStorage.setItem(key, commitment);
  element("commitment").textContent = commitment;
  const own = COLOURS.indexOf(game.player), player_seeds = [...game.player_seeds];
  if (player_seeds[own]) player_seeds[own] = localStorage.getItem(seedKey()) ?? player_seeds[own];
  element("your_seed").textContent = player_seeds[own] ?? "\u2013";
  FairDice.show(element("badge"), { ...game, commitment, player_seeds });
  const link = (page, number) => make("a", { href: `${seat}/${page}/${number}?language=${language}`, target: "_blank" }, word(page));
  element("games").replaceChildren(...Array.from({ length: view.games - (game.result ? 0 : 1) }, (_, index) =>
    make("li", {}, `${word("game")} ${index + 1}: `, link("review", index + 1), " · ", link("dice", index + 1))));
  drawClocks();
}

function drawClocks() {
  if (!view?.clocks) return;
  const { left, running, delay } = view.clocks, passed = (performance.now() - receivedAt) / 1000;
  COLOURS.forEach((colour, index) => {
    const isRunning = colour === running, free = isRunning ? Math.ceil(delay - passed) : 0;
    const seconds = Math.max(0, Math.ceil(left[index] - (isRunning ? Math.max(0, passed - delay) : 0)));
    const clock = element(colour === view.game.player ? "near" : "far").querySelector("time");
    clock.textContent = `${free > 0 ? `${free} + ` : ""}${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    clock.className = isRunning ? "running" : "";
  });
}

async function sitDown() {
  board.addEventListener("move", ({ detail: move }) => {
    const seen = draft;
    inTurn(() => draft === seen && setMoves([...moves, move]));
  });
  const close = () => element("resigning").close();
  element("cancel").onclick = pressed(null, close);
  element("offer").onclick = pressed((version) => act({ action: "resign", win: element("win").value }, version), close);

  const invitation = element("invitation").querySelector("input");
  invitation.value = localStorage.getItem(`${seat}/friend`) ?? "";
  element("invitation").hidden = !invitation.value;
  element("copy").onclick = () => {
    invitation.select();  // Unlike navigator.clipboard, this also works over plain http.
    if (document.execCommand("copy")) element("copy").textContent = word("copied");
  };

  setInterval(drawClocks, 200);
  while (!isGone) {
    await inTurn(async () => show(await call(`${seat}/view`)));
    await inTurn(addSeed);
    await sleep(view?.is_over ? 2000 : 700);
  }
}

function offerMatch(form) {
  const fields = form.elements;
  form.hidden = false;
  if (language === "tr") fields.variant.value = "tavla";
  fields.level.append(...LEVELS.map((level) => new Option(word(level), level)));
  fields.level.onchange = () => (element("friend").hidden = Boolean(fields.level.value));
  fields.variant.onchange = () => (element("to_win").hidden = fields.variant.value === "money");
  form.onsubmit = pressed(async () => {
    const level = fields.level.value || null;
    const links = await call("/matches", {
      names: [fields.white.value, level ? word(level) : fields.black.value],
      variant: fields.variant.value,
      length: fields.namedItem("length").valueAsNumber,
      reserve: fields.minutes.value ? 60 * fields.minutes.value : null,
      level,
    });
    if (!links) return;
    if (links[1]) localStorage.setItem(`/seat/${links[0]}/friend`, `${location.origin}/seat/${links[1]}`);
    location = `/seat/${links[0]}?language=${language}`;
    // Start stays at work until the page has gone, and is free again if Back returns to it.
    await new Promise((resume) => addEventListener("pageshow", resume));
  });
}

document.documentElement.lang = language;
for (const home of document.querySelectorAll(".home")) home.search = `language=${language}`;
for (const label of document.querySelectorAll("[data-word]")) label.textContent = word(label.dataset.word);
if (seat === "/") offerMatch(element("new"));
else if (/^\/seat\/[^/]+$/.test(seat)) sitDown();
else showNothing();
