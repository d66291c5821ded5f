// Geometry of a box that is being drawn or adjusted. A box is [x, y, w, h].

/** Which edges each handle moves: 0 the near one, 1 the far one, 0.5 neither. */
export const HANDLES = [0, 0.5, 1]
  .flatMap((x) => [0, 0.5, 1].map((y) => [x, y]))
  .filter(([x, y]) => x !== 0.5 || y !== 0.5);
export const HANDLE_SIDE = 9;
const REACH_PIXELS = 9;
// On a box with a shorter side than this on screen, handles would leave no room to take hold of its inside.
const ROOMY_PIXELS = 60;

export const handlePoint = ([x, y, w, h], [across, down]) => [x + w * across, y + h * down];
export const holds = ([x, y, w, h], [px, py]) => px >= x && px <= x + w && py >= y && py <= y + h;

export const shorterSide = ([, , w, h]) => Math.min(w, h);
export const isRoomy = (boxOnScreen) => shorterSide(boxOnScreen) >= ROOMY_PIXELS;

/** The box and the point are in screen pixels. Inside a small box there is no handle. */
export function handleAt(box, point) {
  const [x, y, w, h] = box;
  if (!isRoomy(box) && holds([x + 1, y + 1, w - 2, h - 2], point)) return undefined;
  const away = (handle) => Math.hypot(...handlePoint(box, handle).map((value, axis) => value - point[axis]));
  return HANDLES.filter((handle) => away(handle) <= REACH_PIXELS).sort((a, b) => away(a) - away(b))[0];
}

export function cursorFor([across, down]) {
  if (across === 0.5 || down === 0.5) return across === 0.5 ? "ns-resize" : "ew-resize";
  return across === down ? "nwse-resize" : "nesw-resize";
}

/** The box between two corners, in whole pixels and on the page. */
export function between(first, second, { width, height }) {
  const [[x, w], [y, h]] = [width, height].map((side, axis) => {
    const ends = [first[axis], second[axis]].map((value) => Math.round(Math.min(Math.max(value, 0), side)));
    const start = Math.min(...ends, side - 1);
    return [start, Math.max(Math.max(...ends) - start, 1)];
  });
  return [x, y, w, h];
}

export function stretched([x, y, w, h], handle, shift, page) {
  const moved = (corner, edge) =>
    corner.map((value, axis) => value + (handle[axis] === edge ? shift[axis] : 0));
  return between(moved([x, y], 0), moved([x + w, y + h], 1), page);
}

export function shifted([x, y, w, h], [across, down], { width, height }) {
  const within = (value, most) => Math.round(Math.min(Math.max(value, 0), most));
  return [within(x + across, width - w), within(y + down, height - h), w, h];
}
