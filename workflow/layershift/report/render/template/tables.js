// Tab stops at a table only if it scrolls, so that the arrow keys can reach all of it.
import { all, around } from "page.js";

const observer = new ResizeObserver((changes) => {
  for (const box of changes.map(({ target }) => around("scroller", target))) {
    if (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
});
for (const box of all("scroller")) for (const part of [box, box.firstElementChild]) observer.observe(part);
