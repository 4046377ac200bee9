// What the review and the quiz share: one board, the analysis beside it, and keys and swipes.

const byId = (id) => document.getElementById(id);

const element = (name, properties, ...children) => {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
};

const markCurrent = (items, current) => {
  for (const [i, item] of [...items].entries()) item.ariaCurrent = i === current ? "true" : null;
};

// See `_packed` in page.py.
const steps = (() => {
  const { fields, values, root } = JSON.parse(byId("steps").textContent);
  for (const [i, value] of values.entries()) if (Array.isArray(value)) values[i] = value.map((j) => values[j]);
  return values[root].map((step) => Object.fromEntries(fields.map((field, i) => [field, step[i]])));
})();

function showBoard(step, below, moves = "") {
  drawBoard(byId("board"), step, below, moves);
  for (const [strip, player] of [[byId("bottom"), below], [byId("top"), 1 - below]]) {
    Object.assign(strip.querySelector(".name"), { textContent: step.names[player], className: `name side-${player}` });
    strip.querySelector(".score").hidden = !step.score.length;
    strip.querySelector(".score b").textContent = step.score[player];
    strip.querySelector(".pips").textContent = counts(step)[player].reduce((sum, count, point) => sum + count * point, 0);
  }
  byId("id").textContent = step.id;
  byId("copy").textContent = byId("copy").dataset.label;
}

// Fills in the analysis and draws the choice that has this role. Returns a function that draws another.
function showAnalysis(step, below, first = "played") {
  const name = step.kind === "end" ? "" : step.names[step.player];
  Object.assign(byId("title").firstElementChild, { textContent: name, className: `name side-${step.player}` });
  byId("made").textContent = step.title;
  byId("loss").textContent = step.loss;
  for (const [i, mark] of byId("title").querySelectorAll(".mark").entries()) mark.hidden = i + 1 !== step.mark;
  Object.assign(byId("facts"), { textContent: step.facts, className: `mark-${step.mark}` });
  byId("remarks").replaceChildren(...step.remarks.map((remark) => element("p", {}, remark)));

  const hasBest = step.rows.some(([, , role]) => role === "best");
  const rows = step.rows.map(([[choice, ...figures], note, role, moves], i) => {
    const row = element("tr", { className: role && !hasBest ? "played best" : role },
      element("th", { scope: "row" }, choice, " ", element("small", {}, note)),
      ...figures.map((figure) => element("td", {}, figure)));
    if (moves) {
      Object.assign(row, { tabIndex: 0, onclick: () => choose(i), onfocus: () => choose(i) });
    }
    return row;
  });
  byId("choices").replaceChildren(element("tr", {}, ...step.head.map((cell) => element("th", { scope: "col" }, cell))), ...rows);

  function choose(i) {
    if (i >= Math.max(rows.length, 1)) return;
    const moves = step.rows[i]?.[3];
    markCurrent(rows, moves ? i : -1);
    showBoard(step, below, moves);
  }
  choose(step.rows.findIndex(([, , role]) => role === first));
  return choose;
}

// `go(direction, isFar)` moves on or back, and `choose(i)` takes a choice by its number.
function listen(go, choose) {
  byId("previous").onclick = () => go(-1);
  byId("next").onclick = () => go(1);
  addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (direction) go(direction, event.shiftKey);
    else if (/^[1-9]$/.test(event.key)) choose(event.key - 1);
    else return;
    event.preventDefault();
  });
  let from;
  byId("board").onpointerdown = (event) => (from = event.isPrimary && event);
  byId("board").onpointerup = (event) => {
    const across = from ? event.clientX - from.clientX : 0;
    if (Math.abs(across) > 30 && Math.abs(across) > Math.abs(event.clientY - from.clientY)) go(-Math.sign(across));
    from = null;
  };
}

byId("copy").onclick = () => {
  // Unlike navigator.clipboard, this also works on a page that is served over plain http.
  getSelection().selectAllChildren(byId("id"));
  if (document.execCommand("copy")) byId("copy").textContent = byId("copy").dataset.done;
};
