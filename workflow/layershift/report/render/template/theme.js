// Tells the style sheet when the page is dark. No media query reveals that a browser has darkened
// it by force, but the system's text colour does, and its transition says when that changes.
import { first } from "page.js";

const probe = first("theme");

function update() {
  const [red] = getComputedStyle(probe).color.match(/\d+/);
  document.body.toggleAttribute("data-dark", red > 127);
}

probe.addEventListener("transitionend", update);
update();
