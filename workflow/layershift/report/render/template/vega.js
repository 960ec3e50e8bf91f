// The only module that calls Vega, whose bundle is a classic script.
const embedded = new Map();

// Vega's own tooltips answer only to a mouse, so values.js shows them.
const OPTIONS = { actions: false, tooltip: () => {} };

export const viewIn = (target) => embedded.get(target)?.view;

export async function embed(target, spec, renderer = "svg") {
  // Without its height the page would jump while the chart is replaced.
  target.style.minHeight = `${target.offsetHeight}px`;
  embedded.get(target)?.finalize();
  // Vega replaces the role and the label that tell a screen reader which keys work.
  const spoken = target.hasAttribute("tabindex") ? { role: target.role, ariaLabel: target.ariaLabel } : {};
  try {
    embedded.set(target, await window.vegaEmbed(target, spec, { ...OPTIONS, renderer }));
  } finally {
    target.style.minHeight = "";
    Object.assign(target, spoken);
  }
}

export async function imageAddress(spec, format) {
  const { view, finalize } = await window.vegaEmbed(document.createElement("div"), spec, OPTIONS);
  return view.toImageURL(format, format === "png" ? 2 : 1).finally(finalize);
}

// The marks of a chart in SVG, each with the item of Vega's scene that it shows.
export const marksIn = (target) =>
  [...target.querySelectorAll(".role-mark > *")].map((element) => ({ element, item: element.__data__ }));

// The small panels of a faceted chart, each with its values and its centre in the chart's plane.
export function cellsIn(target) {
  const { items } = viewIn(target).scenegraph().root.items[0].items.find((mark) => mark.name === "cell");
  return items.map(({ datum, x, y, width, height }) => ({ datum, x: x + width / 2, y: y + height / 2 }));
}

// Where an event took place in the chart's plane. The page may show the chart scaled down.
export function positionIn(target, { clientX, clientY }) {
  const [view, picture] = [viewIn(target), target.querySelector(".marks")];
  const box = picture.getBoundingClientRect();
  const scale = parseFloat(picture.style.width || picture.getAttribute("width")) / box.width;
  const [[x, y], { left, top }] = [view.origin(), view.padding()];
  return { x: (clientX - box.x) * scale - x - left, y: (clientY - box.y) * scale - y - top };
}
