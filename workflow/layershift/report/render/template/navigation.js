// Links, choices and the history. The history's state holds what is open, the reader's place and the
// link that they left by, so that a reload and Back give the same view.
import { address, parse, updateLinks } from "address.js";
import { choices, choose } from "choices.js";
import { drawAll } from "drawing.js";
import { dropHiddenHints } from "hints.js";
import { all, around, first, isOpen, keyOf, on, withKey } from "page.js";
import { position, releaseLength, returnTo, standIn } from "place.js";

const folds = [...document.querySelectorAll("details")];
const links = all("link");
const openness = () => folds.map((fold) => fold.open);
let wasOpen;
let hasMoved = false;

function remember() {
  const open = Object.fromEntries(folds.map((fold) => [keyOf(fold, folds), fold.open]));
  history.replaceState({ open, position: position(), link: keyOf(document.activeElement, links) }, "");
}

function clearStatuses() {
  for (const status of all("link-status")) status.textContent = "";
}

// Opens the way to an anchor and moves the focus there, so that Tab goes on from it.
function reveal(anchor) {
  const target = standIn(document.getElementById(anchor));
  if (!target) return null;
  for (let part = target; part; part = part.parentElement) if (folds.includes(part)) part.open = true;
  if (folds.includes(target)) {
    target.querySelector("summary").focus({ preventScroll: true });
  } else {
    target.tabIndex = -1; // only while it has the focus, or it would take that of every click within it
    target.addEventListener("blur", () => target.removeAttribute("tabindex"), { once: true });
    target.focus({ preventScroll: true });
  }
  return target;
}

export function show() {
  const { anchor, wanted } = parse(location.hash);
  const { state } = history;
  choose(wanted);
  updateLinks();
  dropHiddenHints();
  clearStatuses();
  for (const fold of folds) fold.open = state?.open[keyOf(fold, folds)] ?? fold.open;
  const target = state ? null : reveal(anchor);
  wasOpen = String(openness());

  // Charts change the page's length as they are drawn. Unless the reader has moved on, go there again.
  hasMoved = false;
  const scroll = () => hasMoved || (state ? returnTo(state.position) : target?.scrollIntoView());
  scroll();
  drawAll(scroll);
}

const opensElsewhere = (event) => event.ctrlKey || event.metaKey || event.shiftKey;

// A chart's own link leaves the page as it is, and goes to the address bar and the clipboard.
async function share(link) {
  history.replaceState(history.state, "", link.hash);
  clearStatuses();
  const status = first("link-status", around("figure", link));
  try {
    await navigator.clipboard.writeText(link.href);
    status.textContent = "Link copied.";
  } catch {
    status.textContent = "The link is in the address bar.";
  }
}

on("click", "link", (link, event) => {
  if (opensElsewhere(event)) return;
  event.preventDefault();
  remember();
  if (around("figure", link)) return share(link);
  history.pushState(null, "", link.hash);
  show();
});

// If the address names a chart that the choice hides, it then names the one in its place.
on("change", "choice", (field) => {
  remember();
  choose({ ...choices, [field.name]: field.type === "checkbox" && !field.checked ? "" : field.value });
  const { anchor } = parse(location.hash);
  history.pushState(history.state, "", address(standIn(document.getElementById(anchor))?.id ?? anchor));
  show();
});

on("click", "unfold", () => {
  const open = openness().includes(false);
  for (const fold of folds) fold.open = open;
});

document.addEventListener("toggle", () => {
  first("unfold").textContent = openness().includes(false) ? "Open all details" : "Close all details";
  if (wasOpen === String(openness())) return;
  wasOpen = String(openness());
  releaseLength();
  remember();
  drawAll();
}, true);

for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
  addEventListener(type, () => (hasMoved = true), { capture: true, passive: true });
}

let resting;
addEventListener("scroll", () => {
  clearTimeout(resting);
  resting = setTimeout(remember, 150);
});

history.scrollRestoration = "manual";
addEventListener("pageshow", ({ persisted }) => persisted && show());
addEventListener("popstate", ({ state }) => {
  show();
  const link = withKey(state?.link, links);
  if (link && isOpen(link)) link.focus({ preventScroll: true });
});
