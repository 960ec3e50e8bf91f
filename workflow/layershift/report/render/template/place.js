// Where on the page the reader is, so that a choice, a reload and Back can leave them there.
import { controls } from "choices.js";
import { all, around, isHidden, isOpen, keyOf, least, withKey } from "page.js";

const places = all("place");
const root = document.documentElement;
const isShown = (part) => part && isOpen(part);
const boxOf = (part) => part.getBoundingClientRect();

// What is scrolled to has to clear the controls, whose height depends on the window and the names.
if (controls) new ResizeObserver(() => root.style.setProperty("--controls", `${controls.offsetHeight}px`)).observe(controls);

// The part itself, unless a choice has hidden it. Then the chart that shows the same under that
// choice, or else the nearest part around it.
export function standIn(part) {
  if (!part || !isHidden(part)) return part;
  const { family } = part.dataset;
  const relative = family && all("figure").find((figure) => figure.dataset.family === family && !isHidden(figure));
  return relative || standIn(around("place", part.parentElement));
}

// The chart or table in the middle of the window, or else the innermost part there.
function partInView() {
  const { top, bottom } = controls ? boxOf(controls) : { top: -1 };
  // Until the controls stick to the top, they must not move from under the reader's hand.
  if (top > 0.5 && bottom < innerHeight) return around("place", controls);
  const covered = Math.abs(top) <= 0.5 ? bottom : 0;
  const line = (covered + innerHeight) / 2;
  const seen = places.filter((part) => isOpen(part) && boxOf(part).bottom > covered && boxOf(part).top < innerHeight);
  const contents = seen.filter((part) => around("figure", part) || around("listing", part));
  return least(contents.length ? contents : seen.reverse(), (part) => Math.max(boxOf(part).top - line, 0, line - boxOf(part).bottom));
}

// The part in view, and then those around it, in case another run of the study no longer shows it.
export function position() {
  const parts = [];
  for (let part = partInView(); part; part = around("place", part.parentElement)) parts.push(part);
  return parts.map((part) => ({ key: keyOf(part, places), top: boxOf(part).top }));
}

export function returnTo(parts = []) {
  const where = parts.find(({ key }) => isShown(standIn(withKey(key, places))));
  if (!where) return;
  const was = withKey(where.key, places);
  const part = standIn(was);
  // A part that has shrunk, or that stands around a hidden one, would be out of sight at that offset.
  const margin = parseFloat(getComputedStyle(part).scrollMarginTop);
  const isLost = part.contains(was) && (part !== was || where.top + boxOf(part).height < margin);
  const goal = scrollY + boxOf(part).top - (isLost ? margin : where.top);
  root.style.minHeight = `${goal + root.clientHeight}px`; // or a page that has shrunk could not scroll so far
  scrollTo(scrollX, goal);
}

export function releaseLength() {
  root.style.minHeight = "";
}
