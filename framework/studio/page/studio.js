// The game being played, and whose turn it is. The server keeps nothing between requests.

import { ask, Refusal, results } from "./api.js";
import { Board } from "./board.js";
import { byId, offer } from "./dom.js";
import * as panels from "./panels.js";

const WATCH_MS = 500;
const PAUSE_MS = 300; // Long enough to see one move before the next is made.
const SECONDS = [0.1, 0.3, 1, 3, 10, 30];

let setup = null; // The game's name, parameters and first position.
let game = null; // What the server says of it, or null while it does not compile.
let stamp = null;
let line = []; // Every move played, of which the first `at` are on the board.
let at = 0;
let steps = []; // Those taken so far in a move that is not yet whole.
let view = null;
let errand = new AbortController(); // Whatever the page is waiting for; each new one ends it.

const board = new Board((step) => visit({ steps: [...steps, step.code] }));
const texts = (count) => line.slice(0, count).map((move) => move.text);
const flipped = () => byId("flip").ariaPressed === "true";
const here = () => ({ ...setup, moves: texts(at), flipped: flipped() });
const analysing = () => byId("analyse").ariaPressed === "true";
const busy = (state) => (document.body.ariaBusy = String(state));
const pause = () => new Promise((resolve) => setTimeout(resolve, PAUSE_MS));

async function run(job) {
  errand.abort();
  const { signal } = (errand = new AbortController());
  try {
    await job(signal);
  } catch (error) {
    if (signal.aborted) return;
    panels.showProblem(error);
    if (!(error instanceof Refusal)) throw error;
  } finally {
    if (!signal.aborted) busy(false);
  }
}

// Opens a game. With `reloading`, the moves so far are kept as far as they are still legal.
function open(wanted, reloading = false) {
  return run(async (signal) => {
    busy(true);
    const isOther = wanted.game !== setup?.game;
    if (isOther) {
      [setup, game, view, stamp, line, at] = [wanted, null, null, null, [], 0];
      for (const id of ["title", "status", "parameters", "seats", "moves"]) byId(id).replaceChildren();
      byId("flip").ariaPressed = "false";
      history.replaceState(null, "", `#${encodeURIComponent(wanted.game)}`);
    }
    if (isOther || reloading) document.body.classList.add("broken");
    byId("notice").textContent = "Compiling…";
    try {
      stamp = await stampOf(wanted.game);
      const about = await ask("game", wanted);
      signal.throwIfAborted();
      const moves = reloading ? texts(at) : [];
      const first = await ask("position", { ...wanted, moves, flipped: flipped() });
      signal.throwIfAborted();
      [setup, game] = [wanted, about];
      if (!reloading || first.refusal) line = [];
      panels.showSettings(game, !isOther);
      byId("flip").disabled = !game.has_cells;
      panels.clearAnalysis();
      document.body.classList.remove("broken");
      adopt(first, []);
    } finally {
      if (!signal.aborted) byId("notice").textContent = "";
    }
    if (reloading) byId("notice").textContent = `Reloaded at ${new Date().toLocaleTimeString()}`;
    await carryOn(signal);
  });
}

function visit(change) {
  if (view && !document.body.classList.contains("broken")) run((signal) => arrive(change, signal));
}

async function arrive(change, signal, { keepAnalysis = false } = {}) {
  busy(true);
  const answer = await ask("position", { ...here(), ...change });
  signal.throwIfAborted();
  if (!keepAnalysis) panels.clearAnalysis();
  adopt(answer, change.steps ?? []);
  await carryOn(signal);
}

// A move that the line already holds keeps the rest of it; another starts a new line.
function adopt(answer, taken) {
  view = answer;
  if (!view.played.every((move, n) => move.text === line[n]?.text)) line = view.played;
  at = view.played.length;
  steps = view.pending === null ? [] : taken;
  panels.showProblem(view.refusal && { message: view.refusal });
  panels.showMoves(line, at, game.players, goTo);
  byId("position").textContent = view.position;
  panels.showEvaluations(view.evals);
  byId("go").disabled = byId("explain").disabled = view.outcome !== null;
  busy(false);
}

// While the past is on the board, nobody moves but the person who is looking at it.
async function carryOn(signal) {
  const agent = view.outcome ? null : byId(`seat-${view.seat ?? "chance"}`).value;
  const automatic = agent !== null && agent !== panels.PERSON && at === line.length && !steps.length;
  if (automatic) return playFor(agent, signal);
  const outcomes = Object.keys(view.outcome ? {} : view.chances).map((text) => [text, () => play(text)]);
  board.show(view, view.outcome ? [] : view.clicks, outcomes);
  const doing = view.pending === null ? "to move" : `to go on from ${view.pending}`;
  byId("status").textContent = view.outcome ?? `${view.player} ${doing}`;
  if (analysing() && !view.outcome) await search(byId("algorithm").value, signal);
}

async function playFor(algorithm, signal) {
  board.show(view, []);
  byId("status").textContent = view.seat === null ? "chance is moving…" : `${view.player} is thinking…`;
  const choice = view.seat === null ? roll(view.chances) : search(algorithm, signal);
  const [move] = await Promise.all([choice, pause()]);
  signal.throwIfAborted();
  if (!move) throw new Refusal({ error: "The engine has no move here." });
  line = line.slice(0, at);
  await arrive({ moves: [...texts(at), move] }, signal, { keepAnalysis: true });
}

function roll(chances) {
  let left = Math.random();
  const outcomes = Object.keys(chances);
  return outcomes.find((outcome) => (left -= chances[outcome]) < 0) ?? outcomes.at(-1);
}

async function search(algorithm, signal) {
  const query = { ...here(), ...panels.engineSettings(), algorithm: algorithm || null };
  let move = null;
  panels.clearAnalysis();
  for await (const result of results(query, signal)) {
    signal.throwIfAborted();
    panels.showResult(result, game.players);
    if (result.final) move = result.move;
  }
  return move;
}

const play = (text) => visit({ moves: [...texts(at), text] });
const goTo = (count) => visit({ moves: texts(Math.max(0, Math.min(line.length, count))) });
const resume = () => visit({ moves: texts(at), steps });

async function explain() {
  try {
    const algorithm = byId("algorithm").value || null;
    const { address } = await ask("explain", { ...here(), ...panels.engineSettings(), algorithm });
    byId("explanation").querySelector("iframe").src = address;
    byId("explanation").showModal();
  } catch (error) {
    panels.showProblem(error);
  }
}

async function stampOf(name) {
  return (await ask(`stamp?game=${encodeURIComponent(name)}`)).stamp;
}

async function watch() {
  const [name, known] = [setup.game, stamp];
  const now = await stampOf(name).catch(() => known);
  const isCurrent = name === setup.game && known === stamp && known !== null;
  if (isCurrent && now.startsWith(known)) stamp = now;
  else if (isCurrent && document.body.ariaBusy !== "true") open(setup, true);
  setTimeout(watch, WATCH_MS);
}

function startMoveAgain() {
  if (board.picked.length) board.narrow([]);
  else if (steps.length) goTo(at);
}

const BUTTONS = {
  first: () => goTo(0),
  back: () => goTo(steps.length ? at : at - 1),
  forth: () => goTo(at + 1),
  last: () => goTo(line.length),
  go: () => view && run((signal) => playFor(byId("algorithm").value, signal)),
  explain,
  flip() {
    byId("flip").ariaPressed = String(!flipped());
    resume();
  },
  analyse() {
    byId("analyse").ariaPressed = String(!analysing());
    resume();
  },
};
const press = (id) => () => byId(id).click();
const KEYS = {
  Home: press("first"), ",": press("back"), ".": press("forth"), End: press("last"),
  ArrowLeft: press("back"), ArrowRight: press("forth"),
  a: press("analyse"), p: press("go"), e: press("explain"), f: press("flip"),
  b: () => board.focus(), m: () => byId("move").focus(), Escape: startMoveAgain,
};

function onKey(event) {
  const typing = event.target.matches("input, select");
  if (typing && event.key === "Escape") event.target.blur();
  const taken = typing || event.defaultPrevented || byId("explanation").open;
  if (taken || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
}

function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

function choose(name) {
  byId("start").value = "";
  open({ game: name });
}

for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", action);
for (const id of ["seats", "time", "depth", "eval", "domain", "algorithm"]) {
  byId(id).addEventListener("change", resume);
}
document.addEventListener("keydown", onKey);
byId("game").addEventListener("change", (event) => choose(event.target.value));
onSubmit("new-game", () => {
  // A parameter that the file no longer has is dropped when the person starts again.
  const kept = document.body.classList.contains("broken") ? {} : setup.parameters;
  const parameters = { ...kept, ...panels.changedParameters() };
  open({ game: setup.game, parameters, position: byId("start").value.trim() || null });
});
onSubmit("typed", () => {
  const typed = byId("move").value.trim().replace(/,$/, "").replace(/\s*,\s*|\s+/g, ",");
  byId("move").value = "";
  if (typed) play(typed);
});

const { games, most_seconds: mostSeconds } = await ask("games");
offer(byId("time"), SECONDS.filter((seconds) => seconds <= mostSeconds).map(String), "1");
choose(offer(byId("game"), games, games.find((name) => `#${encodeURIComponent(name)}` === location.hash)).value);
watch();
