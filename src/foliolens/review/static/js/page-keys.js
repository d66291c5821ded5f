// The page view's shortcuts, by their heading in the help.

import { decidingKeys } from "./deciding.js";
import { ARROWS, directionOf } from "./keys.js";
import { ZOOM_STEP } from "./tools.js";

const PAN_PIXELS = 80;

export function pageKeys(view) {
  const { viewer, editor, run } = view;
  const moving = [
    { keys: ["j"], does: "Next finding", act: () => view.step(1) },
    { keys: ["k"], does: "Previous finding", act: () => view.step(-1) },
    { keys: [" ", "pagedown"], shown: ["Space"], does: "Next page", act: () => view.turnPage(1) },
    { keys: ["p", "pageup"], does: "Previous page", act: () => view.turnPage(-1) },
    { keys: ["escape"], shown: ["Esc"], does: "Back to the gallery", act: () => view.leave() },
  ];
  if (!viewer) return { "Move about": moving };
  const pan = (event) => viewer.pan(...directionOf(event).map((sign) => -sign * PAN_PIXELS));
  const looking = [
    { keys: Object.keys(ARROWS), shown: [..."←→↑↓"], does: !editor.mode && "Pan", act: pan },
    { keys: ["+", "="], does: "Zoom in", act: () => viewer.zoom(ZOOM_STEP) },
    { keys: ["-"], does: "Zoom out", act: () => viewer.zoom(1 / ZOOM_STEP) },
    { keys: ["0"], does: "Whole page", act: () => viewer.show(viewer.whole) },
    { keys: ["f"], does: "Zoom to the finding", act: () => view.frame() },
    { keys: ["h"], does: "Hide or show the boxes", act: () => view.toggleMarks() },
    { keys: ["v"], does: "Evidence figure", act: () => view.showFigure() },
    run.analysis === "material" && {
      keys: ["s"],
      does: "Next sample",
      act: () => view.chooseSample(view.sample + 1),
    },
    run.analysis === "ink" && [
      { keys: ["b"], does: "Next band", act: () => view.showBand(view.band + 1) },
      {
        keys: ["shift+b"],
        shown: ["Shift+B"],
        does: "Previous band",
        act: () => view.showBand(view.band - 1),
      },
      { keys: ["m"], does: "Ink map", act: () => view.toggleInk() },
    ],
  ]
    .flat()
    .filter(Boolean);
  if (editor.mode) return { "The box": editor.shortcuts, Look: looking };
  const boxes = [
    { keys: ["d"], does: "Draw a box", act: () => editor.start("draw") },
    { keys: ["e"], does: "Adjust the box", act: () => editor.start("adjust") },
    { keys: ["c"], does: "Mark the page as fully checked", once: true, act: () => view.toggleChecked() },
  ];
  return { Decide: [...decidingKeys(run, view.verbs), ...boxes], Look: looking, "Move about": moving };
}
