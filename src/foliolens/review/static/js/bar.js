// The bar at the top of every screen.

import { button, html, iconFrom, put } from "./dom.js";
import { inTurn } from "./input.js";
import { saveStatus } from "./saving.js";

const SCAN_STATES = {
  running: "A scan is running",
  "cut short": "The scan was cut short, so pages may be missing",
  finished: "Results of different models or settings are mixed",
};

/** Only where there is a reason not to take the run as whole. */
function scanState({ status: { scan, notices } }) {
  const attributes = { role: "status", "data-state": scan, title: notices.join("\n") };
  return notices.length > 0 && html("p.scan-state", attributes, html("span.name", {}, SCAN_STATES[scan]));
}

/** `tabs` are { name, href, current }. */
export function drawBar(run, { tabs, turn, help }) {
  const tab = ({ name, href, current }) => html("a", { href, "aria-current": current && "page" }, name);
  const turner = (name, direction, key) =>
    button(name, { symbol: direction, key, quiet: true }, () => inTurn(() => turn(direction)));
  document.title = run ? `${run.name} · foliolens` : "foliolens";
  put(
    document.getElementById("bar"),
    html("a.brand", { href: "#/" }, html("img", { src: "/static/mark.svg", alt: "" }), "foliolens"),
    run && [
      html("nav", { "aria-label": "Views" }, tabs.map(tab)),
      scanState(run),
      html(
        "p.run",
        { title: `${run.folder}\n${run.model}` },
        iconFrom(run.panel.icon),
        html("strong", {}, run.analysis.words.title),
        run.name !== run.analysis.name && html("span", {}, run.name),
      ),
      saveStatus,
      turner("Undo", "undo", "U"),
      turner("Redo", "redo", "Shift+U"),
      button("Keyboard", { symbol: "keys", key: "?", quiet: true }, help),
    ],
  );
}
