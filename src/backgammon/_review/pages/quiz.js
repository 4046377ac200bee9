// Asks about one position at a time, and hides the analysis until it is answered or asked for.
// A play is made on the board, and a cube action is chosen from buttons. Last comes the result.

let current, choose;
const board = byId("board");
// For each question: the moves made or the option chosen, the answers tried, and whether the best is shown.
const unanswered = () => steps.map(() => ({ moves: [], chosen: null, tried: [], isShown: false }));
let answers = history.state?.length === steps.length ? history.state : unanswered();

function outcome({ tried, isShown }) {
  if (tried.at(-1)?.isRight) return tried.length === 1 ? "first" : "later";
  return tried.length || isShown ? "missed" : "open";
}
const count = (kind) => answers.filter((answer) => outcome(answer) === kind).length;

function show(index) {
  current = Math.min(Math.max(index, 0), steps.length);
  const step = steps[current];
  [byId("viewer").hidden, byId("result").hidden] = [!step, Boolean(step)];
  choose = () => {};
  if (!step) return showResult();
  const [question, source, options, draft] = step.quiz, answer = answers[current], last = answer.tried.at(-1);
  byId("count").textContent = `${current + 1} / ${steps.length}`;
  byId("score").textContent = `${count("first")} / ${steps.length - count("open")}`;
  byId("previous").disabled = current === 0;
  byId("where").textContent = step.stakes;
  byId("question").replaceChildren(...withWholeRolls(question));
  byId("asking").hidden = answer.isShown;
  byId("answer").hidden = byId("onward").hidden = !answer.isShown;
  byId("onward").textContent = byId("onward").dataset[current + 1 < steps.length ? "next" : "last"];
  byId("undo").hidden = !draft;
  byId("options").hidden = Boolean(draft);
  byId("verdict").hidden = !last;
  byId("verdict").textContent = !last ? "" : answer.isShown ? last.verdict : `${last.name}: ${byId("verdict").dataset.again}`;
  byId("verdict").dataset.verdict = last?.isRight ? "fair" : "failed";
  face(step, step.player);
  Object.assign(board, { draft: draft && !answer.isShown ? JSON.parse(draft) : null, moves: answer.moves, arrows: [] });
  if (answer.isShown) {
    byId("source").textContent = `${source} \u00b7 ${step.place}`;
    choose = showAnalysis(step, "best");
    return;
  }
  byId("undo").disabled = !answer.moves.length;
  byId("check").disabled = !given();
  if (draft) return;
  const buttons = options.map(([name], i) =>
    element("button", { type: "button", disabled: answer.tried.some((each) => each.name === name), onclick: () => choose(i) }, name));
  byId("options").replaceChildren(...buttons);
  choose = (option) => {
    if (buttons[option]?.disabled !== false) return;
    answer.chosen = option;
    for (const [i, button] of buttons.entries()) button.ariaPressed = i === option;
    byId("check").disabled = false;
  };
  choose(answer.chosen);
}

// The answer that stands ready, if any. A play is known by the board that it leaves.
function given() {
  const [, , options, draft, otherVerdict] = steps[current].quiz, play = board.draft?.play;
  const option = draft ? options.find(([, after]) => `${rowOf(after)}` === `${board.draft.board}`) : options[answers[current].chosen];
  if (option) return { name: option[0], isRight: Boolean(option[2]), verdict: option[3] };
  return play && { name: play, isRight: false, verdict: `${play}: ${otherVerdict}` };
}

function showResult() {
  for (const row of byId("result").querySelectorAll("tr")) row.lastElementChild.textContent = `${count(row.dataset.outcome)} / ${steps.length}`;
  byId("questions").replaceChildren(...answers.map((answer, i) => {
    const button = element("button", { type: "button", onclick: () => go(i) }, i + 1);
    button.dataset.outcome = outcome(answer);
    return button;
  }));
}

function go(index) {
  const wasResult = current === steps.length;
  show(index);
  remember(`#quiz-${current + 1}`, answers);
  const shown = byId(steps[current] ? "viewer" : "result");
  if (wasResult !== (current === steps.length) || shown.getBoundingClientRect().top < 0) shown.scrollIntoView();
}

function keepMoves(moves) {
  answers[current].moves = moves;
  show(current);
  remember(`#quiz-${current + 1}`, answers);
}

function answerWith(isShown) {
  const answer = answers[current], made = given();
  if (made) answer.tried.push(made);
  Object.assign(answer, { moves: [], chosen: null, isShown });
  go(current);
  const next = byId(answer.tried.length ? "verdict" : "onward");
  next.focus();
  next.scrollIntoView({ block: "nearest" });  // Firefox's focus leaves it half off the screen.
}

const follow = () => show((location.hash.match(/^#quiz-(\d+)$/)?.[1] ?? 1) - 1);

listen((direction) => go(current + direction), (i) => choose(i));
board.addEventListener("change", () => keepMoves(board.moves));
byId("undo").onclick = () => keepMoves(board.moves.slice(0, -1));
byId("check").onclick = () => answerWith(given().isRight);
byId("reveal").onclick = () => answerWith(true);
byId("onward").onclick = () => go(current + 1);
byId("again").onclick = () => {
  answers = unanswered();
  go(0);
};
addEventListener("hashchange", follow);
follow();
if (location.hash.startsWith("#quiz-")) byId(steps[current] ? "viewer" : "result").scrollIntoView();
