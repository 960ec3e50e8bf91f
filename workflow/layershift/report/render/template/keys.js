// How the keyboard goes through the points or values of a chart.
const MOVES = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Home: -Infinity, End: Infinity };

// The index that this key leads to from `index`, or undefined if the key is left to the browser.
export function stepped(event, index, count) {
  if (!(event.key in MOVES) || event.altKey || event.ctrlKey || event.metaKey || !count) return undefined;
  event.preventDefault();
  return Math.max(0, Math.min(count - 1, index + MOVES[event.key]));
}
