// Draws the charts that are open and out of date, the nearest first and one in each task.
import { all, first, isOpen } from "page.js";
import { enlarge } from "points.js";
import { exceptionsOf, hasPoints, specOf, titleOf } from "specs.js";
import { hideValues } from "values.js";
import { embed } from "vega.js";

const drawnAs = new Map();
const nextTask = () => new Promise((resolve) => setTimeout(resolve));

async function draw(figure) {
  const target = first("chart", figure);
  try {
    first("title", figure).textContent = titleOf(figure).text;
    first("exceptions", figure).textContent = exceptionsOf(figure);
    const spec = specOf(figure, target.clientWidth);
    const look = JSON.stringify(spec);
    if (drawnAs.get(figure) !== look) {
      drawnAs.set(figure, look);
      hideValues(figure);
      const isEmpty = spec.datasets.rows.length === 0;
      for (const button of all("save", figure)) button.hidden = isEmpty;
      if (isEmpty) target.textContent = "This model was not run with the chosen pooling.";
      else await embed(target, spec, hasPoints(figure) ? "canvas" : "svg");
    }
    if (hasPoints(figure)) await enlarge(figure);
  } catch (error) {
    console.error(error);
    target.textContent = `This chart could not be drawn (${error.message}).`;
  }
}

let latest = 0;

// Calls `afterEach` whenever a chart may have changed its size. A later call takes over.
export async function drawAll(afterEach = () => {}) {
  const turn = ++latest;
  document.body.dataset.state = "drawing";
  const distance = (figure) => Math.abs(figure.getBoundingClientRect().top - innerHeight / 3);
  for (const figure of all("figure").filter(isOpen).sort((a, b) => distance(a) - distance(b))) {
    await nextTask();
    if (turn !== latest) return;
    if (isOpen(figure)) await draw(figure);
    afterEach();
  }
  if (turn === latest) document.body.dataset.state = "drawn";
}

// The browser lays out the sheets without waiting for another task. Drawing needs only promises,
// which it does let finish.
addEventListener("beforeprint", async () => {
  for (const figure of all("figure").filter(isOpen)) await draw(figure);
});

let lastWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== lastWidth && !matchMedia("print").matches) drawAll();
  lastWidth = innerWidth;
});
