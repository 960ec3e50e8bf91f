// The values of the mark nearest to the mouse or a tap, or of the one that the arrow keys reach.
import { stepped } from "keys.js";
import { around, first, least, on, report } from "page.js";
import { marksIn } from "vega.js";

const MOUSE_REACH = 24; // pixels. A tap has the whole chart.
const GAP = 10;

const [tooltip, ring] = [first("tooltip"), first("ring")];
let shown;

// One for each row that has values to show, though several marks may draw it.
function marksOf(chart) {
  const marks = marksIn(chart).filter(({ element, item }) => item?.tooltip && element.getClientRects().length);
  const byRow = new Map(marks.map((mark) => [mark.item.datum.position, mark]));
  return [...byRow].sort(([a], [b]) => a - b).map(([, mark]) => mark);
}

function distance({ element }, { clientX: x, clientY: y }) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const toEdge = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
  return toEdge + Math.hypot((left + right) / 2 - x, (top + bottom) / 2 - y) / 1000; // for marks that overlap
}

function put(element, left, top) {
  element.style.translate = `${left + scrollX}px ${top + scrollY}px`;
}

function showValues(chart, { element, item }) {
  shown = { chart, element };
  // Vega writes out a missing number, as for an estimate that has no interval.
  const isMissing = (value) => ["null", "NaN"].includes(value) && !Object.values(item.datum).includes(value);
  const isOfNoInterval = (name) => report.intervalEnds.includes(name) && item.datum.low === item.datum.high;
  const values = Object.entries(item.tooltip).filter(([name, value]) => !isMissing(value) && !isOfNoInterval(name));
  const words = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  tooltip.replaceChildren(...values.flatMap(([name, value]) => [words("dt", name), words("dd", value)]));
  tooltip.hidden = ring.hidden = false;

  const box = element.getBoundingClientRect();
  Object.assign(ring.style, { width: `${box.width}px`, height: `${box.height}px` });
  put(ring, box.left, box.top);
  // Above the mark, where no finger covers it, if the window has room there.
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.min(box.left + (box.width - width) / 2, document.documentElement.clientWidth - width - GAP);
  put(tooltip, Math.max(GAP, left), box.top > height + GAP ? box.top - height - GAP : box.bottom + GAP);
}

export function hideValues(within = document) {
  if (!shown || !within.contains(shown.chart)) return;
  shown = undefined;
  tooltip.hidden = ring.hidden = true;
}

function showNearest(chart, event, reach) {
  const mark = least(marksOf(chart), (each) => distance(each, event));
  if (mark && distance(mark, event) <= reach) showValues(chart, mark);
  else hideValues();
}

on("pointermove", "values", (chart, event) => event.pointerType === "touch" || showNearest(chart, event, MOUSE_REACH));
// A finger that scrolls the page is cancelled, and so never goes up.
on("pointerup", "values", (chart, event) => event.pointerType === "touch" && showNearest(chart, event, Infinity));
on("pointerout", "values", (chart, event) => event.pointerType === "touch" || chart.contains(event.relatedTarget) || hideValues(chart));
on("focusout", "values", (chart) => hideValues(chart));
document.addEventListener("pointerdown", ({ target }) => around("values", target) || hideValues());
document.addEventListener("keydown", ({ key }) => key === "Escape" && hideValues());

on("keydown", "values", (chart, event) => {
  const marks = marksOf(chart);
  const index = stepped(event, marks.findIndex(({ element }) => element === shown?.element), marks.length);
  if (index === undefined) return;
  marks[index].element.scrollIntoView({ block: "nearest" });
  showValues(chart, marks[index]);
});
