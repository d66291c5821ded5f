// The controls that float over the scan.

import { button, html, pressed } from "./dom.js";

const MOST_BAND_BUTTONS = 12;
export const ZOOM_STEP = 1.5;

export function navigation(view) {
  const step = (name, symbol, key, sign) =>
    button(name, { symbol, key, quiet: true }, () => view.turnPage(sign));
  return html(
    "div.tools.top-left",
    {},
    button("Gallery", { symbol: "left", key: "Esc" }, () => view.leave()),
    html("span.divider"),
    step("Previous page", "left", "P", -1),
    step("Next page", "right", "Space", 1),
  );
}

export function scanTools(view) {
  const { viewer, editor } = view;
  const tool = (name, symbol, key, act, more) => button(name, { symbol, key, quiet: true, ...more }, act);
  return [
    editor.mode
      ? editingHint(editor)
      : html(
          "div.tools.top-right",
          {},
          button("Draw a box", { symbol: "draw", key: "D" }, () => editor.start("draw")),
          tool("Show the boxes", "eye", "H", () => view.toggleMarks(), pressed(view.showsMarks)),
          tool("Evidence figure", "figure", "V", () => view.showFigure()),
        ),
    html(
      "div.tools.bottom-right",
      {},
      tool("Zoom out", "minus", "-", () => viewer.zoom(1 / ZOOM_STEP)),
      view.zoomShown,
      tool("Zoom in", "plus", "+", () => viewer.zoom(ZOOM_STEP)),
      tool("Whole page", "fit", "0", () => viewer.show(viewer.whole)),
      tool("Zoom to the finding", "target", "F", () => view.frame()),
    ),
    view.bands.length > 0 && bandSwitcher(view),
  ];
}

function bandSwitcher(view) {
  const { bands } = view;
  const choice = (name, index) => button(name, pressed(index === view.band), () => view.showBand(index));
  const name = html("span.band-name", {}, bands[view.band]);
  const slider = html("input", {
    type: "range",
    "aria-label": "Band",
    max: bands.length - 1,
    value: view.band,
    oninput: () => (name.textContent = bands[slider.value]),
    onchange: () => view.showBand(Number(slider.value)),
  });
  return html(
    "div.tools.bottom-left.bands",
    { role: "group", "aria-label": "Bands" },
    bands.length > MOST_BAND_BUTTONS ? [slider, name] : bands.map(choice),
    html("span.divider"),
    button("Ink map", { key: "M", ...pressed(view.showsInk) }, () => view.toggleInk()),
  );
}

function editingHint(editor) {
  const how =
    editor.mode === "draw" ? "Drag over the page, or press an arrow key." : "Drag the box or its handles.";
  return html(
    "div.tools.editing",
    {},
    html("span", {}, `${how} Arrows move it; with Shift they resize it.`),
    button("Save", { key: "Enter" }, () => editor.finish()),
    button("Cancel", { key: "Esc" }, () => editor.cancel()),
  );
}
