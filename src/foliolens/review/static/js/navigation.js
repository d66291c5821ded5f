// Changes the address and shows its view at once, so that no key can reach the view that is being left.

import { hold, inTurn } from "./input.js";

let showView;

export function go(link, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", link);
  return hold(showView());
}

/** `show()` shows the view that the address names, and gives false if it could not. */
export function startNavigation(show) {
  showView = show;
  addEventListener("hashchange", () => hold(show()));
  addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]')?.getAttribute("href");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    inTurn(() => go(link));
  });
  hold(show());
}
