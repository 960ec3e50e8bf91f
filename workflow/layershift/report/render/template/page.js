// The report's data, and the parts of the page. A part's `data-role` says what it is for.
const having = (role) => `[data-role~="${role}"]`;

export const first = (role, within = document) => within.querySelector(having(role));
export const all = (role, within = document) => [...within.querySelectorAll(having(role))];
export const around = (role, element) => element.closest(having(role));

export const report = JSON.parse(first("data").textContent);

// What the history knows a part by. One without an id has its position, which holds only until the
// study runs again.
export const keyOf = (part, among) => part.id || `${report.edition} ${among.indexOf(part)}`;
export const withKey = (key, among) => among.find((part) => keyOf(part, among) === key);

export const isHidden = (element) => Boolean(element.closest("[hidden]"));
export const isOpen = (element) => !isHidden(element) && !element.parentElement.closest("details:not([open])");

// Calls the handler with the part of that role in which the event took place.
export function on(type, role, handler) {
  document.addEventListener(type, (event) => {
    const part = event.target instanceof Element && around(role, event.target);
    if (part) handler(part, event);
  });
}

export const least = (items, cost) =>
  items.map((item) => [item, cost(item)]).reduce((a, b) => (b[1] < a[1] ? b : a), [undefined, Infinity])[0];
