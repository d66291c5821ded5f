// What the pointer and the arrow keys do on the scan: pan, pick, draw a box, adjust one.

import { between, cursorFor, handleAt, holds, shifted, stretched } from "./boxes.js";
import { ARROWS, directionOf } from "./keys.js";

const DRAG_FROM_PIXELS = 4;
const KEY_STEP_PIXELS = 8;

export class Editor {
  /** null, "draw" or "adjust". */
  mode = null;
  /** The box in hand, in page pixels. */
  box = null;
  #drag = null;

  /** `view` is the page view: it has `place`, `pick(point)`, `saveBox(mode, box)` and `editingChanged()`. */
  constructor(viewer, view) {
    Object.assign(this, { viewer, view, page: viewer.page });
    const stage = viewer.element;
    stage.addEventListener(
      "pointerdown",
      (event) => event.button === 0 && event.isPrimary && this.#press(event),
    );
    stage.addEventListener("pointermove", (event) => event.isPrimary && this.#move(viewer.pointOf(event)));
    stage.addEventListener("pointerup", (event) => event.isPrimary && this.#release(viewer.pointOf(event)));
    stage.addEventListener("pointercancel", () => (this.#drag = null));
    stage.addEventListener("dblclick", (event) => viewer.zoom(2, viewer.pointOf(event)));
  }

  start(mode) {
    if (mode === "adjust" && !this.view.place) return;
    this.#set(mode, mode === "adjust" ? this.view.place.box : null);
  }

  cancel() {
    this.#drag = null;
    this.#set(null, null);
  }

  #set(mode, box) {
    const changed = mode !== this.mode;
    Object.assign(this, { mode, box });
    if (changed) this.view.editingChanged();
    this.viewer.redraw();
  }

  finish() {
    const { mode, box } = this;
    if (box && !(mode === "adjust" && String(box) === String(this.view.place.box)))
      this.view.saveBox(mode, box);
    this.cancel();
  }

  /** The box whose handles are on show. */
  get handled() {
    return this.mode ? this.box : this.view.showsMarks && this.view.place?.box;
  }

  #gripAt(point) {
    const onScreen = this.handled && this.viewer.toScreen(this.handled);
    const handle = onScreen && handleAt(onScreen, point);
    if (handle) return { kind: "stretch", handle, cursor: cursorFor(handle) };
    if (this.mode && onScreen && holds(onScreen, point)) return { kind: "shift", cursor: "move" };
    return this.mode === "draw" ? { kind: "draw", cursor: "crosshair" } : { kind: "pan", cursor: "" };
  }

  #press(event) {
    const from = this.viewer.pointOf(event);
    const grip = this.#gripAt(from);
    const savesOnRelease = grip.kind === "draw" || (grip.kind === "stretch" && !this.mode);
    this.#drag = { ...grip, from, last: from, box: this.handled, savesOnRelease, moved: false };
    this.viewer.element.setPointerCapture(event.pointerId);
  }

  #move(point) {
    const { viewer, page } = this;
    const drag = this.#drag;
    viewer.element.style.cursor = (drag ?? this.#gripAt(point)).cursor;
    if (!drag) return;
    const travel = point.map((value, axis) => value - drag.from[axis]);
    if (!(drag.moved ||= Math.hypot(...travel) >= DRAG_FROM_PIXELS)) return;
    const shift = travel.map((value) => value / viewer.scale);
    if (drag.kind === "pan") viewer.pan(point[0] - drag.last[0], point[1] - drag.last[1]);
    else if (drag.kind === "draw")
      this.#set("draw", between(viewer.toPage(drag.from), viewer.toPage(point), page));
    else if (drag.kind === "shift") this.#set(this.mode, shifted(drag.box, shift, page));
    else this.#set(this.mode ?? "adjust", stretched(drag.box, drag.handle, shift, page));
    drag.last = point;
  }

  #release(point) {
    const drag = this.#drag;
    this.#drag = null;
    if (drag?.moved && drag.savesOnRelease) this.finish();
    else if (drag && !drag.moved && !this.mode) this.view.pick(this.viewer.toPage(point));
  }

  #nudge(event) {
    const [x, y, w, h] = this.viewer.inView;
    const starter = between([x + w * 0.35, y + h * 0.35], [x + w * 0.65, y + h * 0.65], this.page);
    const shift = directionOf(event).map(
      (sign) => sign * Math.max(Math.round(KEY_STEP_PIXELS / this.viewer.scale), 1),
    );
    if (!this.box) this.#set(this.mode, starter);
    else if (event.shiftKey) this.#set(this.mode, stretched(this.box, [1, 1], shift, this.page));
    else this.#set(this.mode, shifted(this.box, shift, this.page));
  }

  get shortcuts() {
    const arrows = Object.keys(ARROWS);
    const act = (event) => this.#nudge(event);
    return [
      { keys: arrows, shown: [..."←→↑↓"], does: "Move the box", act },
      {
        keys: arrows.map((key) => `shift+${key}`),
        shown: ["Shift", ..."←→↑↓"],
        does: "Move its right or lower edge",
        act,
      },
      { keys: ["enter"], shown: ["Enter"], does: "Save the box", act: () => this.finish() },
      { keys: ["escape"], shown: ["Esc"], does: "Cancel", act: () => this.cancel() },
    ];
  }
}
