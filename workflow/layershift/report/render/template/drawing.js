// Draws the charts that are open and out of date, the nearest first and one in each task.
const figures = [...document.querySelectorAll("figure")];
const drawnAs = new Map();
const views = new Map();

const panelOf = (figure) => report.panels[figure.dataset.name];
const isOpen = (element) => !element.closest("[hidden]") && !element.parentElement.closest("details:not([open])");
const nextTask = () => new Promise((resolve) => setTimeout(resolve));

function rowsOf(figure) {
  const columns = Object.entries(panelOf(figure).columns);
  const rows = columns[0][1].values.map((_, index) =>
    Object.fromEntries(columns.map(([name, { names, values }]) => [name, names?.[values[index]] ?? values[index]])),
  );
  const isChosen = (row) => fits({ model: row.model }) && row.pooling === poolingOf(row.model);
  return follows(figure) ? rows.filter((row) => !row.pooling || isChosen(row)) : rows;
}

// Where the reader can choose a pooling, a title names the one that is drawn.
function titleOf(figure) {
  const { title } = panelOf(figure);
  const poolings = new Set(rowsOf(figure).map((row) => row.pooling).filter(Boolean));
  if (!controls?.elements.pooling || !poolings.size) return title;
  return { ...title, text: `${title.text} (${[...poolings].join(", ")})` };
}

function viewOf(figure) {
  const wanted = follows(figure) ? choices : {};
  const narrowed = (views, key, value) => {
    const fitting = views.filter((view) => view[key] === Boolean(value));
    return fitting.length ? fitting : views;
  };
  const { views } = report.charts[panelOf(figure).chart];
  return narrowed(narrowed(views, "relative_depth", wanted.depth), "log", wanted.log)[0];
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

function specOf(figure, width) {
  const rows = rowsOf(figure);
  const spec = withLegendOf(viewOf(figure).spec, rows);
  const size = spec.facet
    ? { columns: Math.max(1, Math.floor((width - 24) / (report.facetWidth + 1))) }
    : { width: width - 10, autosize: { type: "fit-x" } };
  return { ...spec, ...size, config: report.config, datasets: { rows } };
}

async function embed(target, spec, renderer = "svg") {
  // Without its height the page would jump while the chart is replaced.
  target.style.minHeight = `${target.offsetHeight}px`;
  views.get(target)?.finalize();
  const result = await vegaEmbed(target, spec, { actions: false, renderer });
  target.style.minHeight = "";
  views.set(target, result);
  return result.view;
}

async function draw(figure) {
  const target = figure.querySelector(".chart");
  const spec = specOf(figure, target.clientWidth);
  const look = JSON.stringify(spec);
  if (drawnAs.get(figure) !== look) {
    drawnAs.set(figure, look);
    figure.querySelector("figcaption b").textContent = titleOf(figure).text;
    if (spec.datasets.rows.length === 0) target.textContent = "This model was not run with the chosen pooling.";
    else if (spec.facet) enlargeOnClick(await embed(target, spec, "canvas"), figure);
    else await embed(target, spec);
  }
  if (spec.facet) await enlarge(figure, spec.datasets.rows);
}

function sayFailed(figure, error) {
  console.error(error);
  const target = figure.querySelector(".chart");
  target.style.minHeight = "";
  target.textContent = `This chart could not be drawn (${error.message}).`;
}

let queue = Promise.resolve();
let latest = 0;

function drawAll() {
  const turn = ++latest;
  document.body.dataset.state = "drawing";
  queue = queue.then(async () => {
    const distance = (figure) => Math.abs(figure.getBoundingClientRect().top - innerHeight / 3);
    for (const figure of figures.filter(isOpen).sort((a, b) => distance(a) - distance(b))) {
      await nextTask();
      if (turn !== latest) return;
      if (isOpen(figure)) await draw(figure).catch((error) => sayFailed(figure, error));
    }
    if (turn === latest) document.body.dataset.state = "drawn";
  });
  return queue;
}

async function save(figure, format) {
  const spec = { ...specOf(figure, figure.matches(".points") ? 1040 : 640), title: titleOf(figure) };
  const { view, finalize } = await vegaEmbed(document.createElement("div"), spec, { actions: false });
  const href = await view.toImageURL(format, format === "png" ? 2 : 1);
  Object.assign(document.createElement("a"), { href, download: `${figure.dataset.name}.${format}` }).click();
  finalize();
}
