// What the pointer and the arrow keys do on the scan: pan, pick, draw a box, adjust one.

import { between, cursorFor, handleAt, holds, isRoomy, shifted, shorterSide, stretched } from "./boxes.js";
import { inTurn, isBusy } from "./input.js";
import { ARROWS, directionOf } from "./keys.js";
import { toast } from "./notices.js";
import { setEditing } from "./saving.js";

const DRAG_FROM_PIXELS = 4;
const KEY_STEP_PIXELS = 8;
// A box with a side shorter than this on screen comes from a slip of the hand.
const LEAST_SIDE_PIXELS = 12;

export class Editor {
  /** null, "draw" or "adjust". */
  mode = null;
  /** The box in hand, in page pixels. */
  box = null;
  #drag = null;
  #dragged = false;
  #finishing = null;

  /** `view` is the page view: it has `place`, `pick(point)`, `saveBox(mode, box)` and `draw()`. */
  constructor(viewer, view) {
    Object.assign(this, { viewer, view, page: viewer.page });
    const stage = viewer.element;
    const listen = (kind, act) =>
      stage.addEventListener(kind, (event) => event.isPrimary && act(viewer.pointOf(event), event));
    let clicked = false;
    listen("pointerdown", (point, event) => event.button === 0 && this.#press(point, event));
    listen("pointermove", (point) => this.#move(point));
    listen("pointerup", () => this.#release());
    listen("pointercancel", () => this.#abandonDrag());
    stage.addEventListener("click", (event) => {
      clicked = !this.#dragged && !this.mode;
      const point = viewer.toPage(viewer.pointOf(event));
      if (clicked) inTurn(() => view.pick(point));
    });
    // Not where the first of the two clicks was the one that opened this page.
    stage.addEventListener("dblclick", (event) => clicked && viewer.zoom(2, viewer.pointOf(event)));
  }

  start(mode) {
    if (mode === "adjust" && !this.view.place) return;
    this.#set(mode, mode === "adjust" ? this.view.place.box : null);
  }

  cancel() {
    this.#drag = null;
    this.#set(null, null);
  }

  /** Whether the screen shows a box that is not saved. */
  get hasChanges() {
    return Boolean(this.box) && (this.mode === "draw" || String(this.box) !== String(this.view.place?.box));
  }

  #set(mode, box) {
    const changed = mode !== this.mode;
    Object.assign(this, { mode, box });
    setEditing(this.hasChanges);
    if (changed && mode) document.activeElement.blur(); // Enter now saves the box.
    if (changed) this.view.draw();
    this.viewer.redraw();
  }

  /** Saves the box in hand, and gives whether that went well. If not, the box stays in hand. */
  finish() {
    const saveAndEnd = async () => {
      this.#drag = null;
      const saved = !this.hasChanges || (await this.view.saveBox(this.mode, this.box));
      if (saved) this.cancel();
      return Boolean(saved);
    };
    return (this.#finishing ??= saveAndEnd().finally(() => (this.#finishing = null)));
  }

  /** The box whose handles are on show. A small one has none until Adjust is chosen. */
  get handled() {
    if (this.mode) return this.box;
    const box = this.view.showsMarks && this.view.place?.box;
    return box && isRoomy(this.viewer.toScreen(box)) && box;
  }

  #gripAt(point) {
    const pan = { kind: "pan", cursor: "" };
    if (this.#finishing || (isBusy() && !this.mode)) return pan;
    const onScreen = this.handled && this.viewer.toScreen(this.handled);
    const handle = onScreen && handleAt(onScreen, point);
    if (handle) return { kind: "stretch", handle, cursor: cursorFor(handle) };
    if (this.mode && onScreen && holds(onScreen, point)) return { kind: "shift", cursor: "move" };
    return this.mode === "draw" ? { kind: "draw", cursor: "crosshair" } : pan;
  }

  #press(point, event) {
    const grip = this.#gripAt(point);
    const before = { mode: this.mode, box: this.box };
    // On the page, since the view may be zoomed during the drag.
    this.#drag = { ...grip, before, from: this.viewer.toPage(point), last: point, box: this.handled };
    this.#dragged = false;
    this.viewer.element.setPointerCapture(event.pointerId);
  }

  #move(point) {
    const { viewer, page } = this;
    const drag = this.#drag;
    viewer.element.style.cursor = (drag ?? this.#gripAt(point)).cursor;
    if (!drag) return;
    const step = point.map((value, axis) => value - drag.last[axis]);
    if (!(this.#dragged ||= Math.hypot(...step) >= DRAG_FROM_PIXELS)) return;
    const to = viewer.toPage(point);
    const shift = to.map((value, axis) => value - drag.from[axis]);
    if (drag.kind === "pan") viewer.pan(...step);
    else if (drag.kind === "draw") this.#set("draw", between(drag.from, to, page));
    else if (drag.kind === "shift") this.#set(this.mode, shifted(drag.box, shift, page));
    else this.#set(this.mode ?? "adjust", stretched(drag.box, drag.handle, shift, page));
    drag.last = point;
  }

  /** A box that was already so thin may stay so. */
  #isSliver(box, before) {
    const side = shorterSide(box);
    return side * this.viewer.scale < LEAST_SIDE_PIXELS && !(before && side >= shorterSide(before));
  }

  #release() {
    const drag = this.#drag;
    if (!drag || !this.#dragged || drag.kind === "pan") return void (this.#drag = null);
    if (this.#isSliver(this.box, drag.kind !== "draw" && drag.box)) {
      toast("That box was too thin to be meant. Zoom in for a small one.");
      return this.#abandonDrag();
    }
    this.#drag = null;
    if (drag.kind === "draw" || !drag.before.mode) this.finish();
  }

  #abandonDrag() {
    const drag = this.#drag;
    this.#drag = null;
    if (drag && drag.kind !== "pan") this.#set(drag.before.mode, drag.before.box);
  }

  #nudge(event) {
    const { box, page, viewer } = this;
    const [x, y, w, h] = viewer.inView;
    if (!box)
      return this.#set(this.mode, between([x + w * 0.35, y + h * 0.35], [x + w * 0.65, y + h * 0.65], page));
    const shift = directionOf(event).map(
      (sign) => sign * Math.max(Math.round(KEY_STEP_PIXELS / viewer.scale), 1),
    );
    const next = event.shiftKey ? stretched(box, [1, 1], shift, page) : shifted(box, shift, page);
    if (!this.#isSliver(next, box)) this.#set(this.mode, next);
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
