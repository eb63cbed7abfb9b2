// The drawing, and turning clicks on it into steps.
//
// Each step lists the places to click, in order. The places picked so far narrow the steps down;
// those that still have a place to go are marked, and those that have none become buttons.

import { byId, element } from "./dom.js";

const SHAPES = "[data-cell], [data-var]";
const MOST_ZOOM = 1.8;
const CROWD = 30;
const MOST_BUTTONS = 120;
const WAYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function placeOf(shape) {
  const { cell, var: name, seat = "", index = "" } = shape.dataset;
  return cell === undefined ? `var:${name}:${seat}:${index}` : `cell:${cell}`;
}

export class Board {
  shapes = new Map();
  view = { clicks: [], changed: [], aliases: {} };
  steps = [];
  picked = [];
  byKeyboard = false;

  constructor(take) {
    this.take = take;
    const board = byId("board");
    board.addEventListener("click", (event) => {
      this.byKeyboard = event.detail === 0;
      this.pick(event.target.dataset.place ?? this.placeAt(event));
    });
    board.addEventListener("mousemove", (event) => this.hover(this.placeAt(event)));
    board.addEventListener("mouseleave", () => this.hover());
    board.addEventListener("keydown", (event) => this.moveFocus(event));
    new ResizeObserver(() => this.placeMarks()).observe(byId("drawing"));
  }

  // `choices` are further buttons, each with a label and an action.
  show(view, steps, choices = []) {
    const picture = new DOMParser().parseFromString(view.svg, "image/svg+xml").documentElement;
    picture.style.maxWidth = `${MOST_ZOOM * picture.width.baseVal.value}px`;
    byId("drawing").replaceChildren(picture);
    const shapes = picture.querySelectorAll(SHAPES);
    this.shapes = new Map([...shapes].map((shape) => [placeOf(shape), shape]));
    const drawn = (step) => step.places.every((place) => this.shapes.has(place));
    this.steps = steps.map((step) => (drawn(step) ? step : { ...step, places: [], label: step.text }));
    Object.assign(this, { view, choices });
    this.narrow([]);
  }

  open(picked = this.picked) {
    return this.steps.filter((step) => picked.every((place, at) => step.places[at] === place));
  }

  next(picked = this.picked) {
    return new Set(this.open(picked).map((step) => step.places[picked.length]).filter(Boolean));
  }

  // Shapes may overlap, so every one under the pointer is tried.
  placeAt({ clientX, clientY }) {
    const places = document
      .elementsFromPoint(clientX, clientY)
      .map((shape) => shape.closest(SHAPES))
      .filter(Boolean)
      .map((shape) => this.view.aliases[placeOf(shape)] ?? placeOf(shape));
    const [next, first] = [this.next(), this.next([])];
    return places.find((place) => next.has(place)) ?? places.find((place) => first.has(place));
  }

  pick(place) {
    const afresh = this.next([]).has(place) && place !== this.picked[0] ? [place] : [];
    const picked = this.next().has(place) ? [...this.picked, place] : afresh;
    const open = this.open(picked);
    if (picked.length && open.length === 1 && open[0].places.length === picked.length) {
      this.take(open[0]);
    } else {
      this.narrow(picked);
    }
  }

  narrow(picked) {
    this.picked = picked;
    const open = this.open();
    const goesOn = new Set(
      open.filter((step) => step.places[picked.length + 1]).map((step) => step.places[picked.length]),
    );
    const mark = (tag, className, place) => {
      const made = element(tag, { className });
      made.dataset.place = place;
      if (tag === "button") made.ariaLabel = this.nameOf(place, open);
      return made;
    };
    // A dot would cover a piece or a number, so those get a frame.
    const isBare = (shape) => !shape.matches("[data-piece], [data-var], :has(text)");
    const kind = (place) =>
      goesOn.has(place) ? "source" : isBare(this.shapes.get(place)) ? "target" : "framed";
    byId("marks").classList.toggle("crowded", this.next().size > CROWD);
    byId("marks").replaceChildren(
      ...this.view.changed.map((place) => mark("div", "changed", place)),
      ...picked.map((place) => mark("div", "picked", place)),
      ...[...this.next()].map((place) => mark("button", kind(place), place)),
    );
    this.placeMarks();
    const ready = open.filter((step) => step.places.length === picked.length);
    this.offer([...ready.map((step) => [step.label, () => this.take(step)]), ...(this.choices ?? [])]);
    if (this.byKeyboard && document.activeElement === document.body) this.focus();
  }

  nameOf(place, open) {
    if (place.startsWith("cell:")) return place.slice("cell:".length);
    const through = open.filter((step) => step.places[this.picked.length] === place);
    return through.map((step) => step.text).join(" or ");
  }

  offer(choices) {
    const button = ([label, action]) => {
      const onclick = (event) => {
        this.byKeyboard = event.detail === 0;
        action();
      };
      return element("button", { onclick }, label);
    };
    const more = choices.length - MOST_BUTTONS;
    byId("choices").replaceChildren(
      ...choices.slice(0, MOST_BUTTONS).map(button),
      ...(more > 0 ? [`and ${more} more, which you can type`] : []),
    );
  }

  placeMarks() {
    const frame = byId("board").getBoundingClientRect();
    const marks = [...byId("marks").children].filter((mark) => this.shapes.has(mark.dataset.place));
    const boxes = marks.map((mark) => this.shapes.get(mark.dataset.place).getBoundingClientRect());
    boxes.forEach(({ left, top, width, height }, at) => {
      const dot = Math.min(20, 0.24 * Math.min(width, height));
      marks[at].style.cssText = `left: ${left - frame.left}px; top: ${top - frame.top}px;
        width: ${width}px; height: ${height}px; --dot: ${dot}px`;
    });
  }

  hover(place) {
    byId("board").classList.toggle("pointing", place !== undefined);
    for (const mark of byId("marks").querySelectorAll("button")) {
      mark.classList.toggle("hover", mark.dataset.place === place);
    }
  }

  focus() {
    this.byKeyboard = true;
    document.querySelector("#marks button, #choices button")?.focus();
  }

  // To the nearest mark that way, preferring one that lies straight ahead.
  moveFocus(event) {
    const way = WAYS[event.key];
    if (!way) return;
    event.preventDefault();
    const centre = (mark) => {
      const { x, y, width, height } = mark.getBoundingClientRect();
      return [x + width / 2, y + height / 2];
    };
    const [x, y] = centre(event.target);
    const ahead = [...byId("marks").querySelectorAll("button")].flatMap((mark) => {
      const [across, down] = [centre(mark)[0] - x, centre(mark)[1] - y];
      const along = across * way[0] + down * way[1];
      return along > 1 ? [{ mark, cost: along + 3 * Math.abs(across * way[1] - down * way[0]) }] : [];
    });
    ahead.sort((a, b) => a.cost - b.cost)[0]?.mark.focus();
  }
}
