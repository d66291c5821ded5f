// Zoom and pan on a scan of any size: a picture of the whole, and a sharper one of what is in view.

import { whyNot } from "./api.js";
import { debounced, html, put, svg } from "./dom.js";
import { warning } from "./widgets.js";

const WHOLE_PIXELS = 1600;
const LARGEST_PIXELS = 4096;
const SETTLE_MILLISECONDS = 140;
const MOST_ZOOM = 8;
const MARGIN = 80;

export const wholePicture = (run, page, band) =>
  run.on(page, "image", { box: [0, 0, page.width, page.height], size: WHOLE_PIXELS, band });

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Viewer {
  scale = 1;
  x = 0;
  y = 0;
  #layers = { whole: null, sharp: null, over: null };
  #frame = 0;
  #band = "";
  #fetching = false;
  #sharpenSoon = debounced(SETTLE_MILLISECONDS, () => this.#sharpen());

  /** `onDraw` is called whenever the view has moved. */
  constructor(run, page, onDraw) {
    Object.assign(this, { run, page, onDraw, sheet: html("div.sheet"), overlay: svg("svg.overlay") });
    this.element = html("div.stage.loading", {}, this.sheet, this.overlay);
    this.element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.resizing = new ResizeObserver(() => this.redraw());
    this.resizing.observe(this.element);
  }

  get size() {
    return [this.element.clientWidth, this.element.clientHeight];
  }

  get whole() {
    return [0, 0, this.page.width, this.page.height];
  }

  toScreen = ([x, y, w = 0, h = 0]) => [
    x * this.scale + this.x,
    y * this.scale + this.y,
    w * this.scale,
    h * this.scale,
  ];
  toPage = ([x, y]) => [(x - this.x) / this.scale, (y - this.y) / this.scale];

  pointOf({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** The part of the page that is in view. */
  get inView() {
    const [left, top] = this.toPage([0, 0]).map((value) => Math.max(Math.floor(value), 0));
    const [right, bottom] = this.toPage(this.size).map(Math.ceil);
    return [left, top, Math.min(right, this.page.width) - left, Math.min(bottom, this.page.height) - top];
  }

  #fitting([, , w, h]) {
    const [width, height] = this.size.map((side) => Math.max(side - 2 * MARGIN, side / 2));
    return Math.min(width / w, height / h);
  }

  /** `share` is how much of the view the box may fill. */
  show(box, share = 1) {
    this.scale = clamp(Math.min(this.#fitting(box) * share, 1.5), this.#fitting(this.whole), Infinity);
    const [width, height] = this.size;
    const centred = (start, length, side, whole) =>
      whole * this.scale <= side
        ? (side - whole * this.scale) / 2
        : clamp(side / 2 - (start + length / 2) * this.scale, side - whole * this.scale - MARGIN, MARGIN);
    this.x = centred(box[0], box[2], width, this.page.width);
    this.y = centred(box[1], box[3], height, this.page.height);
    this.redraw();
  }

  zoom(factor, [x, y] = this.size.map((side) => side / 2)) {
    const fitting = this.#fitting(this.whole);
    const scale = clamp(this.scale * factor, Math.min(fitting / 2, 1), Math.max(MOST_ZOOM, fitting));
    this.x = x - ((x - this.x) * scale) / this.scale;
    this.y = y - ((y - this.y) * scale) / this.scale;
    this.scale = scale;
    this.pan(0, 0);
  }

  /** Some of the page always stays in view. */
  pan(across, down) {
    const [width, height] = this.size;
    this.x = clamp(this.x + across, MARGIN - this.page.width * this.scale, width - MARGIN);
    this.y = clamp(this.y + down, MARGIN - this.page.height * this.scale, height - MARGIN);
    this.redraw();
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    // A pinch on a trackpad comes as small turns of the wheel with Ctrl held.
    this.zoom(Math.exp(-clamp(pixels * (event.ctrlKey ? 0.01 : 0.002), -0.4, 0.4)), this.pointOf(event));
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      for (const { element, box } of Object.values(this.#layers).filter(Boolean)) {
        const [x, y, w, h] = this.toScreen(box);
        element.style.transform = `translate(${x}px, ${y}px) scale(${w / element.width}, ${h / element.height})`;
      }
      this.onDraw();
      this.#sharpenSoon();
    });
  }

  #setLayers(layers) {
    put(
      this.sheet,
      Object.values(Object.assign(this.#layers, layers)).map((layer) => layer?.element),
    );
    this.redraw();
  }

  /** A canvas over the whole page, or null. */
  cover(element) {
    this.#setLayers({ over: element && { element, box: this.whole } });
  }

  async #fetch(name, address) {
    const image = html(`img.${name}`, { src: address, alt: "", draggable: "false" });
    await image.decode();
    return Object.assign(image, { width: image.naturalWidth, height: image.naturalHeight });
  }

  /** The picture on show stays until the new one is ready, so that bands can be compared by flicking. */
  async load(band = "") {
    this.#band = band;
    const address = wholePicture(this.run, this.page, band);
    try {
      const element = await this.#fetch("whole", address);
      if (this.#band === band) this.#setLayers({ whole: { element, box: this.whole, band }, sharp: null });
    } catch {
      this.#layers.whole = this.#layers.sharp = null;
      put(this.sheet, warning(`The scan cannot be shown. ${this.run.worded(await whyNot(address))}`));
    }
    this.element.classList.remove("loading");
  }

  async #sharpen() {
    const { whole, sharp } = this.#layers;
    const box = this.inView;
    if (this.#fetching || !whole || !this.element.isConnected || box[2] < 1 || box[3] < 1) return;
    const wanted = Math.min(this.scale * devicePixelRatio, 1);
    const size = Math.min(Math.ceil(Math.max(box[2], box[3]) * wanted), LARGEST_PIXELS);
    const address = this.run.on(this.page, "image", { box, size, band: whole.band });
    if (whole.element.width / this.page.width >= wanted || sharp?.address === address) return;
    this.#fetching = true;
    // Where this fails, the picture of the whole is still there.
    const element = await this.#fetch("sharp", address).catch(() => null);
    this.#fetching = false;
    if (this.#layers.whole !== whole) this.redraw();
    else if (element) this.#setLayers({ sharp: { element, box, address } });
  }
}
