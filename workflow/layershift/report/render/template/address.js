// The address holds a place and the choices, as in #pca&model=bert.
import { choices } from "choices.js";
import { all } from "page.js";

export function parse(hash) {
  const pairs = [...new URLSearchParams(hash.slice(1))];
  return { anchor: pairs.find(([, value]) => !value)?.[0] ?? "", wanted: Object.fromEntries(pairs) };
}

// With the present choices, apart from those that `own` sets.
export function address(anchor, own = {}) {
  const made = Object.entries({ ...choices, ...own }).filter(([, value]) => value);
  return `#${[encodeURIComponent(anchor), String(new URLSearchParams(made))].filter(Boolean).join("&")}`;
}

// A link can be copied or opened in another tab at any time, so it always has the present choices.
export function updateLinks() {
  for (const link of all("link")) link.href = address(link.dataset.anchor, JSON.parse(link.dataset.choices ?? "{}"));
}
