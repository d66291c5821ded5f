// What is drawn over the scan: boxes, outlines and handles.

import { HANDLES, HANDLE_SIDE, handlePoint } from "./boxes.js";
import { rectangle, svg } from "./dom.js";
import { toneOf } from "./words.js";

const TAG_HEIGHT = 20;
const ruler = document.createElement("canvas").getContext("2d");

function tag([x, y], text, tone) {
  ruler.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;
  const top = y - TAG_HEIGHT - 5;
  return svg(
    `g.tag.${tone}`,
    {},
    rectangle("rect", [x - 1, top, ruler.measureText(text).width + 14, TAG_HEIGHT], { rx: 4 }),
    svg("text", { x: x + 6, y: top + 14 }, text),
  );
}

function marksOf(place, index, view) {
  const { run, viewer, editor } = view;
  const selected = place === view.place;
  // Of findings that share a box, only the selected one's is drawn.
  if (selected ? editor.mode === "adjust" : place.spotlight !== null) return [];
  const [box, tone] = [viewer.toScreen(place.box), toneOf(place.state)];
  const outline = place.outline?.map((point) => viewer.toScreen(point).slice(0, 2));
  return svg(
    `g.place.${tone}${selected ? ".selected" : ""}${outline ? ".outlined" : ""}`,
    {},
    selected && run.panel.overlay(view),
    outline && svg("polygon.outline", { points: outline.join(" ") }),
    rectangle("rect.halo", box),
    rectangle("rect.box", box),
    tag(box, `${index + 1}  ${run.labelName(place.label)}`, tone),
  );
}

export function overlayOf(view) {
  const { viewer, editor } = view;
  const handled = editor.handled && viewer.toScreen(editor.handled);
  function handle(which) {
    const [x, y] = handlePoint(handled, which).map((value) => value - HANDLE_SIDE / 2);
    return rectangle("rect.handle", [x, y, HANDLE_SIDE, HANDLE_SIDE], { rx: 2 });
  }
  return [
    view.showsMarks && view.places.map((place, index) => marksOf(place, index, view)),
    editor.box && rectangle("rect.in-hand", handled),
    handled && HANDLES.map(handle),
  ];
}
