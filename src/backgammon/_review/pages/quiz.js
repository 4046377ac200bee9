// Asks about one position at a time, and hides the analysis until the reader asks for it.

let current = 0, choose;
// For each step: the option that the reader chose, and whether the answer has been shown.
const chosen = [], isShown = [];

function show(index) {
  const step = steps[index];
  if (!step) return;
  current = index;
  const [question, source, options] = step.quiz;
  const [, , isRight, verdict] = options[chosen[index]] ?? [];
  byId("count").textContent = `${index + 1} / ${steps.length}`;
  byId("previous").disabled = index === 0;
  byId("next").disabled = index === steps.length - 1;
  byId("where").textContent = step.stakes;
  byId("question").textContent = question;
  byId("asking").hidden = isShown[index];
  byId("answer").hidden = !isShown[index];
  if (isShown[index]) {
    Object.assign(byId("verdict"), { textContent: verdict, hidden: !verdict });
    byId("verdict").dataset.verdict = isRight ? "fair" : "failed";
    byId("source").textContent = `${source} \u00b7 ${step.place}`;
    choose = showAnalysis(step, step.player, "best");
    return;
  }
  choose = (option) => {
    if (option >= options.length) return;
    chosen[index] = option;
    for (const [i, button] of [...byId("options").children].entries()) button.ariaPressed = i === option;
    showBoard(step, step.player, options[option]?.[1]);
  };
  byId("options").replaceChildren(...options.map(([name], i) => element("button", { type: "button", onclick: () => choose(i) }, name)));
  choose(chosen[index]);
}

listen((direction) => show(current + direction), (i) => choose(i));
byId("reveal").onclick = () => {
  isShown[current] = true;
  show(current);
};
show(0);
