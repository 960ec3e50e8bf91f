// From a figure and the reader's choices to its rows, its title and what Vega-Lite is to draw.
import { choices, controls, fits, follows, one, poolingOf } from "choices.js";
import { report } from "page.js";

const panelOf = (figure) => report.panels[figure.dataset.name];
const chartOf = (figure) => report.charts[panelOf(figure).chart];

export const hasPoints = (figure) => Boolean(chartOf(figure).enlarged);

// Each row knows its `position` in the panel, which is the order in which the keyboard reads them.
export function rowsOf(figure) {
  const columns = Object.entries(panelOf(figure).columns);
  const rows = columns[0][1].values.map((_, position) => ({
    ...Object.fromEntries(columns.map(([name, { names, values }]) => [name, names?.[values[position]] ?? values[position]])),
    position,
  }));
  const isChosen = (row) => fits({ model: row.model }) && row.pooling === poolingOf(row.model);
  return follows(figure) ? rows.filter((row) => !row.pooling || isChosen(row)) : rows;
}

// Where the reader can choose a pooling, a title names the one that is drawn.
export function titleOf(figure) {
  const { title } = panelOf(figure);
  const poolings = new Set(rowsOf(figure).map((row) => row.pooling).filter(Boolean));
  if (!controls?.elements.pooling || !poolings.size) return title;
  return { ...title, text: `${title.text} (${[...poolings].join(", ")})` };
}

const wantedBy = (figure) => (follows(figure) ? choices : {});

function viewOf(figure) {
  const { depth, log } = wantedBy(figure);
  const narrowed = (views, key, value) => {
    const fitting = views.filter((view) => view[key] === Boolean(value));
    return fitting.length ? fitting : views;
  };
  return narrowed(narrowed(chartOf(figure).views, "relative_depth", depth), "log", log)[0];
}

// Where a chart does not follow the choice of axes, or loses values to it, in sentences.
export function exceptionsOf(figure) {
  const [wanted, view] = [wantedBy(figure), viewOf(figure)];
  const isLost = (row) => row.value !== null && row.value <= 0;
  const said = [
    wanted.log && !view.log && "This chart has no log scale, and stays linear.",
    wanted.depth && !view.relative_depth && "This chart keeps its layer numbers.",
    view.log && rowsOf(figure).some(isLost) && "The log scale leaves out values of 0 or less.",
  ];
  return said.filter(Boolean).join(" ");
}

// A legend lists only the series that are drawn. Each keeps its colour.
function withLegendOf(spec, rows) {
  const drawn = new Set(rows.map((row) => row.series));
  return JSON.parse(JSON.stringify(spec), (key, channel) => {
    if (!["color", "shape"].includes(key) || channel.field !== "series") return channel;
    const kept = (items) => items.filter((_, index) => drawn.has(channel.scale.domain[index]));
    return { ...channel, scale: { domain: kept(channel.scale.domain), range: kept(channel.scale.range) } };
  });
}

export function specOf(figure, width) {
  const rows = rowsOf(figure);
  const spec = withLegendOf(viewOf(figure).spec, rows);
  const size = spec.facet
    ? { columns: Math.max(1, Math.floor((width - 24) / (report.facetWidth + 1))) }
    : { width: width - 10, autosize: { type: "fit-x" } };
  return { ...spec, ...size, config: report.config, datasets: { rows } };
}

// The chosen layer of a PCA, or else the clearest, with its points from left to right.
export function enlargedOf(figure, side) {
  const rows = rowsOf(figure);
  const wanted = [parseInt(choices.layer), report.clearestLayer[one("model")], rows.at(-1).layer];
  const layer = wanted.find((each) => rows.some((row) => row.layer === each));
  const points = rows.filter((row) => row.layer === layer).sort((a, b) => a.x - b.x);
  return { ...chartOf(figure).enlarged, width: side, height: side, config: report.config, datasets: { points } };
}
