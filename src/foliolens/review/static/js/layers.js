// What the viewer shows of a page: one of its bands, if it has any, and the map of its findings over that.

import { request, whyNot } from "./api.js";
import { html } from "./dom.js";
import { showFailure } from "./notices.js";
import { toneOf } from "./words.js";

const UNSELECTED_ALPHA = 110;

export class Layers {
  /** The bands' names. */
  bands = [];
  band = 0;
  showsMap = false;
  /** From the server: grey level k where the k-th of the machine's findings lies. */
  #map = null;
  #askedForMap = false;

  constructor(view) {
    this.view = view;
  }

  async open() {
    const { run, page, place, viewer } = this.view;
    if (run.analysis.subject === "capture") {
      // Where the capture cannot be opened, the viewer says why.
      this.bands = await request(run.on(page, "bands")).catch(() => []);
    }
    const first = Math.max(this.bands.indexOf(place && run.panel.firstBand(place)), 0);
    await (this.bands.length ? this.showBand(first) : viewer.load());
    // Where findings share a box, only the map shows which is which.
    if (place?.spotlight != null && !this.showsMap) await this.toggleMap({ asked: false });
  }

  showBand(index) {
    if (!this.bands.length) return null;
    this.band = (index + this.bands.length) % this.bands.length;
    // The map would hide what changes from band to band, so it stays only if it was asked for.
    if (this.showsMap && !this.#askedForMap) this.toggleMap();
    this.view.draw();
    return this.view.viewer.load(String(this.band));
  }

  async toggleMap({ asked = true } = {}) {
    const { run, page } = this.view;
    this.#askedForMap = asked;
    this.showsMap = !this.showsMap;
    this.view.draw();
    this.#map ??= html("img", { src: run.on(page, "map") });
    try {
      await this.#map.decode();
      this.drawMap();
    } catch {
      showFailure(new Error(run.worded(await whyNot(this.#map.src))), { lead: "No map." });
    }
  }

  drawMap() {
    if (this.#map?.naturalWidth) this.view.viewer.cover(this.showsMap ? this.#coloured() : null);
  }

  #coloured() {
    const { naturalWidth: width, naturalHeight: height } = this.#map;
    const canvas = html("canvas.finding-map", { width, height });
    const context = canvas.getContext("2d");
    context.drawImage(this.#map, 0, 0);
    const pixels = context.getImageData(0, 0, width, height);
    const colours = [];
    for (const place of this.view.places) {
      if (place.position === null || toneOf(place.state) === "dropped") continue;
      const channels = place.map_colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
      colours[place.position + 1] = [...channels, place === this.view.place ? 255 : UNSELECTED_ALPHA];
    }
    for (let at = 0; at < pixels.data.length; at += 4) {
      const colour = colours[pixels.data[at]];
      if (colour) pixels.data.set(colour, at);
      else pixels.data[at + 3] = 0;
    }
    context.putImageData(pixels, 0, 0);
    return canvas;
  }

  /** The finding that the map shows at a point of the page, if the map is on. */
  placeAt([x, y]) {
    const { page, places } = this.view;
    if (!this.showsMap || !this.#map.naturalWidth) return null;
    const context = html("canvas", { width: 1, height: 1 }).getContext("2d");
    const [across, down] = [this.#map.naturalWidth / page.width, this.#map.naturalHeight / page.height];
    context.drawImage(this.#map, -Math.floor(x * across), -Math.floor(y * down));
    const position = context.getImageData(0, 0, 1, 1).data[0] - 1;
    return places.find((place) => place.position === position);
  }
}
