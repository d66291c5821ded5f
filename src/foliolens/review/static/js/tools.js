// The controls that float over the scan.

import { button, html, pressed } from "./dom.js";
import { inTurn } from "./input.js";
import { sentence } from "./words.js";

const MOST_BAND_BUTTONS = 12;
export const ZOOM_STEP = 1.5;

export function navigation(view) {
  const step = (name, symbol, key, sign) =>
    button(name, { symbol, key, quiet: true, "data-repeats": true }, () => inTurn(() => view.turnPage(sign)));
  return html(
    "div.tools.top-left",
    {},
    button("Back", { symbol: "left", key: "Esc" }, () => inTurn(() => view.leave())),
    html("span.divider"),
    step("Previous page", "left", "P", -1),
    step("Next page", "right", "Space", 1),
  );
}

export function scanTools(view) {
  const { viewer, editor } = view;
  const tool = (name, symbol, key, act, more) => button(name, { symbol, key, quiet: true, ...more }, act);
  const repeats = { "data-repeats": true };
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
      tool("Zoom out", "minus", "-", () => viewer.zoom(1 / ZOOM_STEP), repeats),
      view.zoomShown,
      tool("Zoom in", "plus", "+", () => viewer.zoom(ZOOM_STEP), repeats),
      tool("Whole page", "fit", "0", () => viewer.show(viewer.whole)),
      tool("Zoom to the finding", "target", "F", () => view.frame()),
    ),
    (view.layers.bands.length > 0 || view.run.analysis.has_map) && layerSwitcher(view),
  ];
}

function layerSwitcher({ run, layers }) {
  const { bands } = layers;
  const map = `${sentence(run.analysis.words.finding)} map`;
  const choice = (name, index) => button(name, pressed(index === layers.band), () => layers.showBand(index));
  const name = html("span.band-name", {}, bands[layers.band]);
  const slider = html("input", {
    type: "range",
    "aria-label": "Band",
    max: bands.length - 1,
    value: layers.band,
    oninput: () => (name.textContent = bands[slider.value]),
    onchange: () => layers.showBand(Number(slider.value)),
  });
  return html(
    "div.tools.bottom-left.bands",
    { role: "group", "aria-label": "Bands" },
    bands.length > MOST_BAND_BUTTONS ? [slider, name] : bands.map(choice),
    run.analysis.has_map && [
      bands.length > 0 && html("span.divider"),
      button(map, { key: "M", ...pressed(layers.showsMap) }, () => layers.toggleMap()),
    ],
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
