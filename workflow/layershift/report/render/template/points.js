// One layer of a PCA, enlarged. Users' texts reach the page as JSON, and are shown as text only.
import { controls } from "choices.js";
import { stepped } from "keys.js";
import { around, first, least, on, report } from "page.js";
import { enlargedOf, rowsOf } from "specs.js";
import { cellsIn, embed, positionIn, viewIn } from "vega.js";

const TEXT_HEIGHT = 150; // pixels, of the menu above the chart and the text below it
const SMALLEST = 190;
const RING = {
  mark: { type: "point", size: 260, color: "black", strokeWidth: 2, opacity: 1, aria: false },
  data: { name: "picked", values: [] },
};

// By enlarged chart: its side, its points, and the index of the one whose text is shown.
const shown = new Map();

export async function enlarge(figure) {
  const [select, target] = [first("layers", figure), first("enlarged", figure)];
  const room = innerHeight - (controls?.offsetHeight ?? 0) - TEXT_HEIGHT;
  const side = Math.min(target.clientWidth, 460, Math.max(room, SMALLEST)) - 36;
  const { mark, encoding, ...frame } = enlargedOf(figure, side);
  const { points } = frame.datasets;
  const before = shown.get(target);
  if (before?.side === side && before.points[0].layer === points[0].layer) return;
  shown.set(target, { side, points, picked: -1 });

  const layers = new Map(rowsOf(figure).map((row) => [row.layer, row.panel]));
  if (!select.length) for (const [value, title] of layers) select.add(new Option(title, value));
  select.value = points[0].layer;
  first("readout", figure).textContent = "";
  const ring = { ...RING, encoding: { x: encoding.x, y: encoding.y } };
  await embed(target, { ...frame, layer: [{ mark, encoding }, ring] });
}

function pick(target, index) {
  const state = shown.get(target);
  if (index === state.picked) return;
  state.picked = index;
  const { of, row, x, y } = state.points[index];
  first("readout", around("figure", target)).textContent = `${of}: ${report.texts[of]?.[row] ?? `row ${row}`}`;
  viewIn(target).data("picked", [{ x, y }]).runAsync();
}

function pickNearest(target, event) {
  if (!viewIn(target)) return;
  const [{ points }, at] = [shown.get(target), positionIn(target, event)];
  const [x, y] = [viewIn(target).scale("x"), viewIn(target).scale("y")];
  pick(target, points.indexOf(least(points, (point) => Math.hypot(x(point.x) - at.x, y(point.y) - at.y))));
}

on("pointerdown", "enlarged", pickNearest);
on("pointermove", "enlarged", pickNearest);

on("keydown", "enlarged", (target, event) => {
  if (!viewIn(target)) return;
  const { picked, points } = shown.get(target);
  const index = stepped(event, picked, points.length);
  if (index === undefined) return;
  pick(target, index);
  around("lens", target).scrollIntoView({ block: "nearest" });
});

// By position, since Vega knows what was clicked only after a mouse has moved over it.
on("click", "small-panels", (target, event) => {
  if (!viewIn(target)) return;
  const [figure, at] = [around("figure", target), positionIn(target, event)];
  const { datum } = least(cellsIn(target), ({ x, y }) => Math.hypot(x - at.x, y - at.y));
  const select = first("layers", figure);
  first("lens", figure).scrollIntoView({ block: "nearest" });
  select.value = rowsOf(figure).find((row) => row.panel === datum.panel).layer;
  select.dispatchEvent(new Event("change", { bubbles: true }));
});
