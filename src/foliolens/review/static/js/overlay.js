// What is drawn over the scan: boxes, outlines, sample votes, handles and the ink map.

import { HANDLES, handlePoint } from "./boxes.js";
import { html, rectangle, svg } from "./dom.js";
import { colourOf, labelName, toneOf } from "./words.js";

const TAG_HEIGHT = 20;
const HANDLE_SIDE = 9;
const OTHER_INKS_ALPHA = 90;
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

/** Samples overlap, so each is a dot, and only the chosen one shows its square. */
function samples({ machine }, { viewer, sample }) {
  const all = machine?.evidence.samples ?? [];
  function dot({ box, label }) {
    const [cx, cy] = handlePoint(viewer.toScreen(box), [0.5, 0.5]);
    return svg("circle.sample", { cx, cy, r: 6, fill: colourOf(label) });
  }
  return [all[sample] && rectangle("rect.chosen-sample", viewer.toScreen(all[sample].box)), all.map(dot)];
}

function marksOf(place, index, view) {
  const { viewer, editor } = view;
  const selected = place === view.place;
  // Inks on one page mostly share a box, so only the selected one's is drawn.
  if (selected ? editor.mode === "adjust" : place.spotlight !== null) return [];
  const [box, tone] = [viewer.toScreen(place.box), toneOf(place.state)];
  const outline = place.machine?.outline?.map((point) => viewer.toScreen(point).slice(0, 2));
  return svg(
    `g.place.${tone}${selected ? ".selected" : ""}${outline ? ".outlined" : ""}`,
    {},
    selected && samples(place, view),
    outline && svg("polygon.outline", { points: outline.join(" ") }),
    rectangle("rect.halo", box),
    rectangle("rect.box", box),
    tag(box, `${index + 1}  ${labelName(place.label)}`, tone),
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

/** Which of the machine's findings has its ink at these shares of the width and height; -1 for none. */
export function positionOnMap(map, across, down) {
  const context = html("canvas", { width: 1, height: 1 }).getContext("2d");
  context.drawImage(map, -Math.floor(across * map.naturalWidth), -Math.floor(down * map.naturalHeight));
  return context.getImageData(0, 0, 1, 1).data[0] - 1;
}

/** Colours the server's map, whose grey level is the number of the machine's finding. */
export function inkCanvas(map, places, selected) {
  const canvas = html("canvas.ink-map", { width: map.naturalWidth, height: map.naturalHeight });
  const context = canvas.getContext("2d");
  context.drawImage(map, 0, 0);
  const pixels = context.getImageData(0, 0, canvas.width, canvas.height);
  const colours = [];
  for (const { position, label, state } of places) {
    if (position === null || toneOf(state) === "dropped") continue;
    colours[position + 1] = [
      ...colourOf(label)
        .match(/\w\w/g)
        .map((pair) => parseInt(pair, 16)),
      position === selected?.position ? 255 : OTHER_INKS_ALPHA,
    ];
  }
  for (let at = 0; at < pixels.data.length; at += 4) {
    const colour = colours[pixels.data[at]];
    if (colour) pixels.data.set(colour, at);
    else pixels.data[at + 3] = 0;
  }
  context.putImageData(pixels, 0, 0);
  return canvas;
}
