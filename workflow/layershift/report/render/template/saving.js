// Saves a chart as the reader sees it, under its title.
import { around, on } from "page.js";
import { enlargedOf, exceptionsOf, hasPoints, specOf, titleOf } from "specs.js";
import { imageAddress } from "vega.js";

const WIDTH = 640;
const ENLARGED_SIDE = 424;

function withEnlarged(figure) {
  const parts = [enlargedOf(figure, ENLARGED_SIDE), specOf(figure, WIDTH)];
  const [large, small] = parts.map(({ $schema, config, datasets, ...view }) => view);
  const datasets = { ...parts[0].datasets, ...parts[1].datasets };
  const title = { text: datasets.points[0].panel, anchor: "middle", fontSize: 12, fontWeight: 400 };
  return { hconcat: [{ ...large, title }, small], config: parts[0].config, datasets };
}

on("click", "save", async (button) => {
  const [figure, format] = [around("figure", button), button.value];
  const spec = hasPoints(figure) ? withEnlarged(figure) : specOf(figure, WIDTH);
  const { text, subtitle } = titleOf(figure);
  const title = { text, subtitle: [...subtitle, exceptionsOf(figure)].filter(Boolean) };
  const href = await imageAddress({ ...spec, title }, format);
  Object.assign(document.createElement("a"), { href, download: `${figure.dataset.name}.${format}` }).click();
});
