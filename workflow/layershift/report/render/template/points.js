// One layer of a PCA, enlarged. Users' texts reach the page as JSON, and are shown as text only.
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
const RING = {
  mark: { type: "point", size: 260, color: "black", strokeWidth: 2, opacity: 1, aria: false },
  data: { name: "picked", values: [] },
};

function enlargeOnClick(view, figure) {
  view.addEventListener("click", (_, item) => {
    const row = item?.datum?.panel && rowsOf(figure).find((each) => each.panel === item.datum.panel);
    if (!row) return;
    change("layer", String(row.layer));
    figure.querySelector(".lens").scrollIntoView({ block: "nearest" });
  });
}

async function enlarge(figure, rows) {
  const [select, target, readout] = figure.querySelectorAll("select, .enlarged, .readout");
  const layers = new Map(rows.map((row) => [row.layer, row.panel]));
  const wanted = [parseInt(choices.layer), report.clearestLayer[one("model")], rows.at(-1).layer];
  const layer = wanted.find((each) => layers.has(each));
  const side = Math.min(target.clientWidth, 460) - 36;
  if (drawnAs.get(target) === `${layer} ${side}`) return;
  drawnAs.set(target, `${layer} ${side}`);

  if (!select.length) for (const [value, title] of layers) select.add(new Option(title, value));
  select.value = layer;
  select.onchange = () => change("layer", select.value);

  const points = rows.filter((row) => row.layer === layer).sort((a, b) => a.x - b.x);
  const { mark, encoding, ...frame } = report.charts[panelOf(figure).chart].enlarged;
  const ring = { ...RING, encoding: { x: encoding.x, y: encoding.y } };
  const view = await embed(target, {
    ...frame,
    layer: [{ mark, encoding }, ring],
    width: side,
    height: side,
    config: report.config,
    datasets: { rows: points },
  });

  let picked = -1;
  function pick(index) {
    if (index === picked) return;
    picked = index;
    const { of, row, x, y } = points[index];
    readout.textContent = `${of}: ${report.texts[of]?.[row] ?? `row ${row}`}`;
    view.data("picked", [{ x, y }]).runAsync();
  }
  target.onpointermove = target.onpointerdown = ({ clientX, clientY }) => {
    const box = target.querySelector(".root > g > .background").getBoundingClientRect();
    const [x, y] = [view.scale("x"), view.scale("y")];
    const distances = points.map((p) => Math.hypot(box.x + x(p.x) - clientX, box.y + y(p.y) - clientY));
    pick(distances.indexOf(Math.min(...distances)));
  };
  target.onkeydown = (event) => {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    pick(Math.max(0, Math.min(points.length - 1, picked + STEPS[event.key])));
  };
  readout.textContent = "Point at a dot, tap it or use the arrow keys to see which text it is. Select a small panel to enlarge it.";
}
