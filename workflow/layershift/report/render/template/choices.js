// The reader's choices, and what is shown under them. An empty choice means all, or the first.
import { first, report } from "page.js";

export const controls = first("controls");
export const choices = { model: "", domain: "", pooling: "", depth: "", log: "", layer: "" };

export const one = (name) => choices[name] || report.first[name];
export const poolingOf = (model) => choices.pooling || report.defaultPooling[model];
export const follows = (element) => Boolean(controls?.closest("section").contains(element));

// What each key of a tag asks of the choices.
const TAGS = {
  model: (values) => !choices.model || values.includes(choices.model),
  domain: (values) => !choices.domain || values.includes(choices.domain),
  pooling: (values) => !choices.pooling || values.includes(choices.pooling),
  chosen_domain: (values) => values.includes(choices.domain),
  only_model: (values) => values.includes(one("model")),
  only_domain: (values) => values.includes(one("domain")),
  only_pooling: (values) => values.includes(poolingOf(one("model"))),
};
export const fits = (tags) => Object.entries(tags).every(([key, value]) => TAGS[key]([value].flat()));

// A choice that this report does not offer, as from a link to another, is dropped.
export function choose(wanted) {
  for (const name of Object.keys(choices)) {
    const field = controls?.elements[name];
    const value = wanted[name] ?? "";
    if (field?.type === "checkbox") {
      field.checked = Boolean(value);
      choices[name] = value && field.value;
    } else if (field) {
      field.value = [...field.options].some((option) => option.value === value) ? value : "";
      choices[name] = field.value;
    } else {
      choices[name] = name === "layer" ? value : "";
    }
  }
  for (const element of document.querySelectorAll("[data-tags]")) {
    element.hidden = !fits(JSON.parse(element.dataset.tags));
  }
  const made = Object.entries(choices).filter(([, value]) => value).map((choice) => choice.join(": ")).join(", ");
  if (controls) first("printed-choices").textContent = made && `Chosen are ${made}.`;
}
