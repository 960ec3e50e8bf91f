// The evidence for a verdict, which stands under its table for as long as the verdict is shown.
import { all, around, first, isHidden, on } from "page.js";

function select(listing, chosen) {
  for (const verdict of all("verdict", listing)) verdict.ariaPressed = String(verdict === chosen);
  first("hint", listing).textContent = chosen?.title ?? "";
  chosen?.scrollIntoView({ block: "nearest" }); // or its evidence could cover it
}

on("click", "verdict", (verdict) => select(around("listing", verdict), verdict.ariaPressed === "true" ? null : verdict));

export function dropHiddenHints() {
  for (const verdict of all("verdict").filter((each) => each.ariaPressed === "true" && isHidden(each))) {
    select(around("listing", verdict), null);
  }
}
