// Everything on the page but the board: the settings, the moves, the analysis and mistakes.

import { byId, element, offer } from "./dom.js";

export const PERSON = "person:";
const AUTOMATIC = ["", "automatic"];
const DEPTHS_SHOWN = 10;

const field = (name, control) => element("label", {}, element("span", {}, name), control);

export function showSettings(game, keepSeats) {
  byId("title").textContent = game.title;
  document.title = `${game.title} · Plyforge`;
  byId("parameters").replaceChildren(...game.parameters.map(parameterField));
  const kept = keepSeats ? [...byId("seats").querySelectorAll("select")].map((s) => s.value) : [];
  const agents = [[PERSON, "person"], ["", "engine"], ...game.algorithms];
  const seat = (name, at, options, usual) =>
    field(name, offer(element("select", { id: `seat-${at}` }), options, kept.shift() ?? usual));
  byId("seats").replaceChildren(
    ...game.players.map((name, at) => seat(name, at, agents, at ? "" : PERSON)),
    ...(game.chance ? [seat("chance", "chance", [["", "random"], [PERSON, "person"]], "")] : []),
  );
  offer(byId("algorithm"), [AUTOMATIC, ...game.algorithms]);
  offer(byId("eval"), [AUTOMATIC, ...game.evals]);
  offer(byId("domain"), [AUTOMATIC, ...game.domains]);
}

function parameterField({ name, value, range, choices }) {
  const control = choices
    ? offer(element("select"), choices, value)
    : element("input", { value, title: range ?? "", inputMode: "decimal" });
  Object.assign(control.dataset, { name, shown: value });
  return field(name, control);
}

// Only what was changed, so that the other parameters follow the file's defaults.
export function changedParameters() {
  const controls = [...byId("parameters").querySelectorAll("[data-name]")];
  const changed = controls.filter(({ value, dataset }) => value !== dataset.shown);
  return Object.fromEntries(changed.map(({ value, dataset }) => [dataset.name, value.trim()]));
}

export function engineSettings() {
  return {
    time: Number(byId("time").value),
    depth: byId("depth").value === "" ? null : Math.round(byId("depth").value),
    eval: byId("eval").value || null,
    domain: byId("domain").value || null,
    seed: Math.floor(Math.random() * 2 ** 31),
  };
}

export function showMoves(line, at, players, goTo) {
  const item = ({ text, player }, n) => {
    const seat = players.indexOf(player);
    const className = seat < 0 ? "chance" : seat % 2 ? "odd" : "";
    const properties = { className, title: player, ariaCurrent: String(n + 1 === at), tabIndex: -1 };
    return element("li", {}, element("button", { ...properties, onclick: () => goTo(n + 1) }, text));
  };
  const list = byId("moves");
  list.replaceChildren(...line.map(item));
  list.scrollTop = (list.children[at - 1]?.offsetTop ?? 0) - list.clientHeight / 2;
  byId("first").disabled = byId("back").disabled = at === 0;
  byId("forth").disabled = byId("last").disabled = at === line.length;
}

function scoreText(score) {
  if (Array.isArray(score)) return `(${score.map(scoreText).join(", ")})`;
  return typeof score === "string" || Number.isInteger(score) ? score : Number(score.toPrecision(6));
}

export function showEvaluations(scores) {
  const texts = Object.entries(scores).map(([name, score]) => `${name} ${scoreText(score)}`);
  byId("evals").textContent = texts.join(" · ");
}

export function clearAnalysis() {
  byId("value").textContent = byId("about").textContent = "";
  byId("depths").tBodies[0].replaceChildren();
  byId("depths").hidden = true;
}

export function showResult(result, players) {
  const side = players.length > 1 && result.value !== null ? `for ${players[0]}` : "";
  const nodes = `${result.nodes.toLocaleString("en")} node${result.nodes === 1 ? "" : "s"}`;
  const facts = [side, result.exact ? "exact" : "", result.algorithm, nodes, ...result.notes];
  byId("value").textContent = result.value ?? "";
  byId("about").textContent = facts.filter(Boolean).join(" · ");
  const rows = byId("depths").tBodies[0];
  if (rows.rows[0]?.cells[0].textContent === String(result.depth)) rows.deleteRow(0);
  const texts = [String(result.depth), result.value ?? "", result.pv.join(" ")];
  rows.prepend(element("tr", {}, ...texts.map((text) => element("td", { title: text }, text))));
  rows.rows[DEPTHS_SHOWN]?.remove();
  byId("depths").hidden = false;
}

export function showProblem(problem) {
  const mistakes = problem?.mistakes ?? [];
  const parts = mistakes.length ? mistakes.flatMap(mistakeParts) : [element("p", {}, problem?.message)];
  byId("problem").replaceChildren(...(problem ? parts : []));
  byId("problem").hidden = !problem;
}

function mistakeParts({ place, message, line, column, first, lines }) {
  const row = (text, n) => {
    const made = element("div", {}, text);
    made.dataset.line = first + n;
    if (first + n === line) {
      const letters = [...text];
      const marked = element("mark", {}, letters[column - 1] ?? " ");
      made.className = "wrong";
      made.replaceChildren(letters.slice(0, column - 1).join(""), marked, letters.slice(column).join(""));
    }
    return made;
  };
  return [
    element("p", {}, element("strong", {}, place), ` ${message}`),
    element("pre", {}, ...lines.map(row)),
  ];
}
