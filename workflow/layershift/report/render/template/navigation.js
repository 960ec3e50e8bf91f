// The address holds a place and the choices, as in #pca&model=bert. The history's state holds what
// is open and how far the page is scrolled, so that a reload and Back give the same view.
const folds = [...document.querySelectorAll("details")];
const unfold = document.getElementById("unfold");
history.scrollRestoration = "manual";

function parse(hash) {
  const wanted = new URLSearchParams(hash.slice(1));
  return { anchor: [...wanted].find(([, value]) => !value)?.[0] ?? "", wanted };
}

const address = (anchor, made) =>
  `#${[encodeURIComponent(anchor), String(new URLSearchParams(made))].filter(Boolean).join("&")}`;

// The parts at the top of the window with their offsets, the innermost first. A choice may hide
// one, and then the part around it stays where it was.
function place() {
  const top = controls?.getBoundingClientRect().top === 0 ? controls.offsetHeight : 0;
  const parts = [...document.querySelectorAll("header, section, .block, .fold, figure")].filter(isOpen);
  const below = parts.filter((part) => part.getBoundingClientRect().bottom > top + 40);
  const inner = below.find((part, index) => !part.contains(below[index + 1] ?? null));
  const around = below.filter((part) => part.contains(inner)).reverse();
  return around.map((part) => [part.id, part.getBoundingClientRect().top]);
}

function returnTo(parts) {
  for (const [id, top] of parts) {
    const part = document.getElementById(id);
    if (part && isOpen(part)) return scrollBy(0, part.getBoundingClientRect().top - top);
  }
}

function remember() {
  history.replaceState({ open: folds.map((fold) => fold.open), place: place() }, "");
}

function reveal(anchor) {
  const target = document.getElementById(anchor);
  for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  return target && [target, target.closest("details, section")].find((part) => part && isOpen(part));
}

// Charts change the page's length as they are drawn. Unless the reader has moved on, go there again.
let hasMoved = false;
async function settle(scroll) {
  hasMoved = false;
  const drawing = drawAll();
  const turn = latest;
  scroll();
  await drawing;
  if (hasMoved || turn !== latest) return;
  scroll();
  remember();
}

function show() {
  const { anchor, wanted } = parse(location.hash);
  const { state } = history;
  choose(wanted);
  state?.open.forEach((open, index) => folds[index]?.toggleAttribute("open", open));
  const target = state ? null : reveal(anchor);
  wasOpen = openness();
  settle(() => (state ? returnTo(state.place) : target?.scrollIntoView()));
}

function go(hash, state = null) {
  remember();
  history.pushState(state, "", hash);
  show();
}

function change(name, value) {
  const made = Object.entries({ ...choices, [name]: value }).filter(([, each]) => each);
  remember();
  go(address(parse(location.hash).anchor, made), name === "layer" ? { ...history.state, place: [] } : history.state);
}

controls?.addEventListener("change", ({ target }) =>
  change(target.name, target.type === "checkbox" && !target.checked ? "" : target.value),
);

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches(".verdict")) {
    target.closest(".listing").querySelector(".hint").textContent = target.title;
  } else if (target.matches(".actions button")) {
    save(target.closest("figure"), target.value);
  } else if (target === unfold) {
    const open = folds.some((fold) => !fold.open);
    for (const fold of folds) fold.open = open;
  } else if (target.matches("a[href^='#']") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(target.hash);
  }
});

// A link keeps the present choices, unless it names its own.
function withChoices({ target }) {
  if (!target.matches?.("a[href^='#']")) return;
  target.dataset.hash ??= target.hash;
  const { anchor, wanted } = parse(target.dataset.hash);
  if (wanted.size === 1) target.href = address(anchor, madeChoices());
}
for (const type of ["pointerdown", "focusin", "click"]) document.addEventListener(type, withChoices, true);

const openness = () => folds.map((fold) => Number(fold.open)).join("");
let wasOpen;
document.addEventListener("toggle", () => {
  unfold.textContent = folds.every((fold) => fold.open) ? "Close all details" : "Open all details";
  if (wasOpen === openness()) return;
  wasOpen = openness();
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

let lastWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== lastWidth && !matchMedia("print").matches) drawAll();
  lastWidth = innerWidth;
});

addEventListener("popstate", show);
addEventListener("pageshow", ({ persisted }) => persisted && show());
show();
