// The page view's shortcuts, by their heading in the help.

import { ARROWS, directionOf } from "./keys.js";
import { ZOOM_STEP } from "./tools.js";
import { decidingKeys, turningKeys } from "./verbs.js";

const PAN_PIXELS = 80;

function lookingKeys(view) {
  const { viewer, editor, layers, run } = view;
  const pan = (event) => viewer.pan(...directionOf(event).map((sign) => -sign * PAN_PIXELS));
  const hasBands = layers.bands.length > 0;
  return [
    !editor.mode && { keys: Object.keys(ARROWS), shown: [..."←→↑↓"], does: "Pan", act: pan },
    { keys: ["+", "="], does: "Zoom in", act: () => viewer.zoom(ZOOM_STEP) },
    { keys: ["-"], does: "Zoom out", act: () => viewer.zoom(1 / ZOOM_STEP) },
    { keys: ["0"], does: "Whole page", act: () => viewer.show(viewer.whole) },
    { keys: ["f"], does: "Zoom to the finding", act: () => view.frame() },
    { keys: ["h"], does: "Hide or show the boxes", act: () => view.toggleMarks() },
    { keys: ["v"], does: "Evidence figure", act: () => view.showFigure() },
    hasBands && { keys: ["b"], does: "Next band", act: () => layers.showBand(layers.band + 1) },
    hasBands && {
      keys: ["shift+b"],
      shown: ["Shift+B"],
      does: "Previous band",
      act: () => layers.showBand(layers.band - 1),
    },
    run.analysis.has_map && { keys: ["m"], does: "Map", act: () => layers.toggleMap() },
  ].filter(Boolean);
}

export function pageKeys(view) {
  const { viewer, editor, run } = view;
  const turning = turningKeys((direction) => view.turn(direction));
  const moving = [
    { keys: ["j"], does: "Next finding", act: () => view.step(1) },
    { keys: ["k"], does: "Previous finding", act: () => view.step(-1) },
    { keys: [" ", "pagedown"], shown: ["Space"], does: "Next page", act: () => view.turnPage(1) },
    { keys: ["p", "pageup"], does: "Previous page", act: () => view.turnPage(-1) },
    {
      keys: ["escape"],
      shown: ["Esc"],
      does: !editor?.mode && "Go back",
      once: true,
      act: () => view.leave(),
    },
  ];
  if (!viewer) return { Decide: turning, "Move about": moving };
  const own = view.place ? run.panel.shortcuts(view) : [];
  const boxes = [
    { keys: ["d"], does: "Draw a box", act: () => view.afterBox(() => editor.start("draw")) },
    { keys: ["e"], does: "Adjust the box", act: () => editor.mode || editor.start("adjust") },
    { keys: ["c"], does: "Mark the page as fully checked", once: true, act: () => view.toggleChecked() },
  ];
  return {
    ...(editor.mode && { "The box": editor.shortcuts }),
    Decide: [...decidingKeys(run, (...given) => view.onSelected(...given)), ...turning, ...boxes],
    ...(own.length && { [`This ${run.analysis.words.finding}`]: own }),
    Look: lookingKeys(view),
    "Move about": moving,
  };
}
