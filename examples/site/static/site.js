// Shows what the server sends, and sends what the player clicks. It knows no rule of the game.
import { language, word } from "./words.js";

const COLOURS = ["white", "black"];
const element = (id) => document.getElementById(id);
const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const randomText = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const seat = location.pathname, board = element("board");
let view, receivedAt, isGone = false;

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// No line breaks within a roll such as 5-2.
const withWholeRolls = (text) => text.split(/(\d-\d)/).map((part, i) => (i % 2 ? make("span", { className: "roll" }, part) : part));

// Why the player's last request was not carried out. It stays until the player does something else.
let problem = "";
const unanswered = new Set();
function say(text = problem) {
  problem = text;
  element("problem").textContent = unanswered.size ? `${word("offline")} ${view?.clocks ? word("not_charged") : ""}` : problem;
}

// For each change under way, by its name: a function that ends the wait for its answer.
const awaited = new Map();

// The server's answer: its `status`, and its `data` unless it refuses. A request is sent every 1.5
// seconds until it is answered. That is safe, because a change names the version that it is meant
// for: a second copy is refused with 409.
async function call(path, body, query) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const address = `${path}?${new URLSearchParams({ language, ...query })}`;
  const complain = () => (unanswered.add(address), say());
  // Above 500, a proxy says that the server is away. A poll or a seed is also sent again after other errors.
  const isFinal = (status) => (body && body.action !== "seed" ? status <= 500 : [200, 400, 404, 409].includes(status));
  let copies = 0, again, slow, isAnswered = false;
  const { status, text } = await new Promise((settle) => {
    async function send() {
      // A browser opens only six connections to a server, so just one copy in six waits for long.
      const signal = AbortSignal.timeout(copies++ % 6 ? 3000 : 9000);
      const reply = await fetch(address, { ...options, signal, cache: "no-store" }).catch(() => null);
      const text = await reply?.text().catch(() => null);
      if (text != null && isFinal(reply.status)) settle({ status: reply.status, text });
      else if (!isAnswered) complain();
    }
    [again, slow] = [setInterval(send, 1500), setTimeout(complain, 3000)];
    if (query?.request) awaited.set(query.request, settle);
    send();
  });
  isAnswered = true;
  clearInterval(again);
  clearTimeout(slow);
  awaited.delete(query?.request);
  unanswered.delete(address);
  if (status === 404) showNothing();
  if ([200, 404, 409].includes(status)) say();
  else say([400, 422].includes(status) ? JSON.parse(text).message : word("failed"));
  return { status, data: status === 200 ? JSON.parse(text) : null };
}

function showNothing() {
  [isGone, element("nothing").hidden, element("table").hidden] = [true, false, true];
}

// Views may arrive out of order, and an older one is ignored.
function show(next) {
  if (!next || next.version < view?.version) return;
  const old = view, hasChanged = (key) => next[key] !== old?.[key];
  [view, receivedAt] = [{ ...old, ...next }, performance.now()];
  awaited.get(view.last_request)?.({ status: 200, text: "null" });  // It has arrived, even if its reply is lost.
  if (hasChanged("has_come")) element("invitation").open = !view.has_come;
  if (!view.game.actions.includes("resign")) element("resigning").close();
  if (["version", "is_waiting", "has_rematch"].some(hasChanged)) draw();
}

async function refresh() {
  const { status, data } = await call(`${seat}/view`, null, { version: view?.version ?? -1 });
  if (status === 409) await refresh();
  show(data);
}

// Sends a change that is meant for the view on the screen. Returns false if the match had moved on.
async function change(path, body) {
  const request = randomText(), { status, data } = await call(`${seat}/${path}`, body, { version: view.version, request });
  show(data);
  if (status !== 409) return true;
  await refresh();
  return view.last_request === request;  // Then only the answer to a first copy was lost.
}

const friend = () => view.players[1 - COLOURS.indexOf(view.player)];
const explain = (action) => say(view.is_waiting ? word("has_left", friend()) : word("overtaken", word(action)));

async function act(request) {
  const { games, game } = view;
  while (!await change("act", request)) {
    // Either player may roll for the roll-off, and the other has.
    if (request.action === "roll" && !game.dice_thrown.length && view.game.dice_thrown.length) return;
    // A resignation means the same after the opponent's turn, unless the stake has changed.
    const isSameStake = view.games === games && view.game.cube?.value === game.cube?.value;
    const isOpen = !view.is_waiting && view.game.actions.includes("resign");
    if (request.action !== "resign" || !isSameStake || !isOpen) return explain(request.action);
  }
}

// A page makes its seed when its player asks for a game, and sends it once it has seen the
// commitment. A host that refuses it gets the same one again, and so cannot ask until it likes one.
const seedKey = (number) => `${seat}/${number}/seed`;
function seedFor(number) {
  if (!localStorage.getItem(seedKey(number))) localStorage.setItem(seedKey(number), randomText());
  return localStorage.getItem(seedKey(number));
}

// A finished game stays on the screen until this player, too, has asked for the next.
const isBehind = () => Boolean(view.previous && view.game.can_seed && !localStorage.getItem(seedKey(view.games)));

async function addSeed() {
  if (view?.game.can_seed && !view.is_waiting && !isBehind()) await change("act", { action: "seed", seed: seedFor(view.games) });
}

// A half-made play belongs to its roll. It is kept in the browser, through a reload or a resignation.
const thisRoll = () => `${view.games} ${view.game.dice_thrown.length} ${view.game.board}`;
function keepMoves(moves) {
  say("");
  localStorage.setItem(seat, JSON.stringify({ roll: thisRoll(), moves }));
  draw();
}

// A button that rests ignores clicks, and is dimmed. All rest while a request is at work and for a
// moment after a click; one that has just appeared rests too.
const rests = new Map();
const mark = (button) => (button.ariaDisabled = rests.get(button) > 0 || button.classList.contains("closed"));
async function rest(buttons, job) {
  const count = (step) => buttons.forEach((button) => (rests.set(button, (rests.get(button) ?? 0) + step), mark(button)));
  count(1);
  await Promise.all([job?.catch(reportError), sleep(500)]);
  count(-1);
}

const pressed = (job) => (event) => {
  event.preventDefault();
  if ((event.submitter ?? event.currentTarget).ariaDisabled === "true") return;
  say("");
  // Taking a move back needs no server, and may be repeated at once.
  if (event.currentTarget.id === "undo" && board.moves.length) return keepMoves(board.moves.slice(0, -1));
  rest([...document.querySelectorAll("#actions button, dialog button, #start")], job());
};

// What a button does, where that is more than sending its action.
const JOBS = {
  play: () => act({ action: "play", play: board.draft.play }),
  undo() {
    localStorage.removeItem(seat);
    return act({ action: "undo" });
  },
  resign() {
    element("win").replaceChildren(...view.game.resignations.map(({ win, text }) => new Option(text, win)));
    element("resigning").showModal();
  },
  async next() {
    const number = view.games + (isBehind() ? 0 : 1);
    seedFor(number);
    if (number === view.games) draw();
    else if (!await change("next", {}) && view.games < number) explain("next");
  },
  async rematch() {
    const { data: link } = await call(`${seat}/rematch`, {});
    if (link) location = `/seat/${link}?language=${language}`;
  },
};

// A button for each action of the view. Buttons are never replaced, so the focus stays on them.
function drawButtons(game, { is_over, is_waiting, awaits_seed }) {
  const open = new Set(is_waiting ? [] : is_over ? ["rematch"] : game.result ? ["next"] : game.actions);
  if (game.can_seed || awaits_seed) open.delete("roll");
  if (!board.draft?.play) open.delete("play");
  if (board.moves.length) open.add("undo");
  // An offer is shown above its answers, in place of the first row.
  const offers = open.has("accept") ? ["resign"] : open.has("take") ? ["double", "beaver", "raccoon"] : null;
  element("offered").hidden = !offers;
  element("offered").textContent = offers && (game.events.findLast(({ action }) => offers.includes(action))?.text ?? game.status);
  const firstRow = [...(game.cube ? ["double"] : []), "undo", "roll", "play"];
  for (const id of [...firstRow, ...open]) {
    if (!element(id)) element("actions").append(make("button", { id, hidden: true, onclick: pressed(JOBS[id] ?? (() => act({ action: id }))) }, word(id)));
  }
  for (const button of element("actions").querySelectorAll("button")) {
    const isShown = firstRow.includes(button.id) ? !offers : open.has(button.id);
    if (isShown && button.hidden) rest([button]);
    button.hidden = !isShown;
    button.classList.toggle("closed", !open.has(button.id));
    mark(button);
  }
}

function status(game, { is_over, is_waiting, awaits_seed, has_rematch }) {
  const result = game.result ? `${game.status} ` : "", { draft, moves } = board;
  if (is_over) return `${result}${view.status} ${has_rematch ? word("has_rematch") : ""}`;
  if (is_waiting) return result + word("waiting", friend());
  if (isBehind()) return result + word("is_ready", friend());
  if (awaits_seed && !game.resignation) return word("waiting", friend());
  if (draft?.play && draft.dice_left.length) return moves.length ? word("rest_blocked") : word("blocked", game.dice.join("-"));
  return game.status;
}

// Notation counts from the mover's side, but the log should fit the numbers on this player's board.
function told({ text, play, player }) {
  const at = play && player !== view.player ? text.lastIndexOf(play) : -1;
  if (at < 0) return text;
  return text.slice(0, at) + play.replace(/\(\d\)|\d+/g, (point) => 25 - point || point) + text.slice(at + play.length);
}

// The badge checks the commitment that this browser saw first, and the seed that it added.
function proof(game, number) {
  const key = `${seat}/${number}`, commitment = localStorage.getItem(key) ?? game.commitment;
  localStorage.setItem(key, commitment);
  return { ...game, commitment, own_seed: localStorage.getItem(seedKey(number)) };
}

function draw() {
  const [game, number] = isBehind() ? [view.previous, view.games - 1] : [view.game, view.games];
  const kept = JSON.parse(localStorage.getItem(seat));
  element("table").hidden = false;
  Object.assign(board, { view: game, draft: view.draft, moves: kept?.roll === thisRoll() ? kept.moves : [] });
  drawButtons(game, view);
  element("status").replaceChildren(...withWholeRolls(status(game, view)));
  const stakes = view.length ? `${word(view.variant)} · ${word("match_to", view.length)}` : `${word("money")}. ${word("money_rules")}`;
  element("stakes").textContent = stakes + (game.is_crawford ? ` · ${word("crawford")}` : "");
  element("stakes").className = game.is_crawford ? "crawford" : "";
  element("events").replaceChildren(...game.events.slice(-6).reverse().map((event) => make("li", {}, ...withWholeRolls(told(event)))));
  COLOURS.forEach((colour, index) => {
    const [checker, name, pips, , score] = element(colour === game.player ? "near" : "far").children;
    checker.className = colour;
    name.textContent = view.players[index];
    pips.textContent = `${game.pips[index]} ${word("pips")}`;
    score.textContent = view.score[index];
  });

  const shown = proof(game, number), previous = !game.result && view.previous;
  element("commitment").textContent = shown.commitment;
  element("your_seed").textContent = (game.player_seeds[COLOURS.indexOf(game.player)] === shown.own_seed && shown.own_seed) || "\u2013";
  element("previous").textContent = previous ? `${word("game")} ${number - 1}: ${previous.status}` : "";
  FairDice.show(element("badge"), previous ? proof(previous, number - 1) : shown);
  const link = (page, number) => make("a", { href: `${seat}/${page}/${number}?language=${language}`, target: "_blank" }, word(page));
  element("games").replaceChildren(...Array.from({ length: number - (game.result ? 0 : 1) }, (_, index) =>
    make("li", {}, `${word("game")} ${index + 1}: `, link("review", index + 1), " · ", link("dice", index + 1))));
  drawClocks();
}

// Only the server can say that time is up. While it is silent, the clocks show what it said last.
function drawClocks() {
  if (!view?.clocks) return;
  const { left, running, delay } = view.clocks, isKnown = !unanswered.size;
  const passed = isKnown ? (performance.now() - receivedAt) / 1000 : 0;
  COLOURS.forEach((colour, index) => {
    const isRunning = colour === running, free = isRunning ? Math.ceil(delay - passed) : 0;
    const seconds = Math.max(left[index] > 0, Math.ceil(left[index] - (isRunning ? Math.max(0, passed - delay) : 0)));
    const clock = element(colour === view.game.player ? "near" : "far").querySelector("time");
    clock.textContent = `${free > 0 ? `${free} + ` : ""}${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    clock.className = !isRunning ? "" : isKnown ? "running" : "unknown";
  });
}

async function sitDown() {
  board.addEventListener("change", () => keepMoves(board.moves));
  element("problem").onclick = () => say("");
  element("cancel").onclick = pressed(() => element("resigning").close());
  element("offer").onclick = pressed(() => {
    element("resigning").close();
    return act({ action: "resign", win: element("win").value });
  });

  const invitation = element("invitation").querySelector("input");
  invitation.value = localStorage.getItem(`${seat}/friend`) ?? "";
  element("invitation").hidden = !invitation.value;
  element("copy").onclick = () => {
    invitation.select();  // Unlike navigator.clipboard, this also works over plain http.
    if (document.execCommand("copy")) element("copy").textContent = word("copied");
  };

  setInterval(drawClocks, 200);
  while (!isGone) {
    await refresh().then(addSeed).catch(reportError);
    await sleep(view?.is_over ? 2000 : 700);
  }
}

function offerMatch(form) {
  const fields = form.elements;
  form.hidden = false;
  if (language === "tr") fields.variant.value = "tavla";
  // A hidden field is disabled too, or it could keep the form from being sent.
  const showFields = () => {
    const isMoney = fields.variant.value === "money";
    element("friend").hidden = Boolean(fields.level.value);
    element("to_win").hidden = fields.namedItem("length").disabled = isMoney;
    element("money_rules").hidden = !isMoney;
  };
  form.onchange = showFields;
  // After Back the browser fills the form in again, some time after this script has run.
  addEventListener("pageshow", () => setTimeout(showFields));
  showFields();
  form.onsubmit = pressed(async () => {
    const level = fields.level.value || null;
    const { data: links } = await call("/matches", {
      names: [fields.white.value, level ? word(level) : fields.black.value],
      variant: fields.variant.value,
      length: fields.variant.value === "money" ? undefined : fields.namedItem("length").valueAsNumber,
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
