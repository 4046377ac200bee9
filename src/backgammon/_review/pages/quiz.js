// Asks about one position at a time, and hides the analysis until it is answered or asked for.

let current, choose;
// For each question: the option chosen, the options tried, and whether its answer is shown.
const unanswered = () => steps.map(() => ({ chosen: null, tried: [], isShown: false }));
let answers = history.state?.length === steps.length ? history.state : unanswered();

function show(index) {
  const step = steps[index];
  if (!step) return;
  current = index;
  const [question, source, options] = step.quiz, answer = answers[index];
  const [name, , isRight, verdict] = options[answer.tried.at(-1)] ?? [];
  byId("count").textContent = `${index + 1} / ${steps.length}`;
  byId("previous").disabled = index === 0;
  byId("next").disabled = index === steps.length - 1;
  byId("where").textContent = step.stakes;
  byId("question").textContent = question;
  byId("asking").hidden = answer.isShown;
  byId("answer").hidden = !answer.isShown;
  byId("verdict").hidden = !name;
  byId("verdict").textContent = answer.isShown ? verdict : `${name}: ${byId("verdict").dataset.again}`;
  byId("verdict").dataset.verdict = isRight ? "fair" : "failed";
  showScore();
  face(step, step.player);
  if (answer.isShown) {
    byId("source").textContent = `${source} \u00b7 ${step.place}`;
    choose = showAnalysis(step, "best");
    return;
  }
  const buttons = options.map(([name], i) =>
    element("button", { type: "button", disabled: answer.tried.includes(i), onclick: () => choose(i) }, name));
  byId("options").replaceChildren(...buttons);
  choose = (option) => {
    if (option >= options.length || answer.tried.includes(option)) return;
    answer.chosen = option;
    for (const [i, button] of buttons.entries()) button.ariaPressed = i === option;
    byId("check").disabled = option === null;
    showMoves(options[option]?.[1]);
  };
  choose(answer.chosen);
}

function showScore() {
  const asked = answers.filter(({ tried, isShown }) => tried.length || isShown);
  const right = answers.filter(({ tried }, i) => steps[i].quiz[2][tried[0]]?.[2]);
  byId("score").textContent = `${right.length} / ${asked.length}`;
  byId("again").disabled = !asked.length;
}

function go(index) {
  show(index);
  remember(`#quiz-${current + 1}`, answers);
}

function answerWith(isShown) {
  const answer = answers[current];
  if (answer.chosen !== null) answer.tried.push(answer.chosen);
  Object.assign(answer, { chosen: null, isShown });
  go(current);
  byId("verdict").focus();
}

const follow = () => show(Math.min(Math.max(location.hash.match(/^#quiz-(\d+)$/)?.[1] ?? 1, 1), steps.length) - 1);

listen((direction) => go(current + direction), (i) => choose(i));
byId("check").onclick = () => answerWith(Boolean(steps[current].quiz[2][answers[current].chosen][2]));
byId("reveal").onclick = () => answerWith(true);
byId("again").onclick = () => {
  answers = unanswered();
  go(0);
};
addEventListener("hashchange", follow);
follow();
if (location.hash.startsWith("#quiz-")) byId("viewer").scrollIntoView();
