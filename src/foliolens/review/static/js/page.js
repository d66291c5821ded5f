// One page: its scan, its findings, and the way to the pages before and after it.

import { request, whyNot } from "./api.js";
import { handlePoint, holds } from "./boxes.js";
import { decide, verbsFor } from "./deciding.js";
import { askLabel, showFigure } from "./dialogs.js";
import { html, icon, keepingFocus, put } from "./dom.js";
import { Editor } from "./editor.js";
import { showFailure, toast } from "./notices.js";
import { clearestBand } from "./opacity.js";
import { inkCanvas, overlayOf, positionOnMap } from "./overlay.js";
import { pageKeys } from "./page-keys.js";
import { panelOf } from "./panel.js";
import { navigation, scanTools } from "./tools.js";
import { Viewer, wholePicture } from "./viewer.js";
import { sentence } from "./words.js";

const FINDING_SHARE = { verse: 0.9, material: 1, ink: 1 };
const area = ({ box }) => box[2] * box[3];

export class PageView {
  bands = [];
  band = 0;
  sample = 0;
  showsMarks = true;
  showsInk = false;
  #closed = new AbortController();
  #askedForInk = false;
  #address = location.hash;

  /** Paging follows `gallery` while it has this page selected, and otherwise the sources' order. */
  constructor(run, detail, gallery) {
    Object.assign(this, { run, detail, gallery, page: detail.card.page, zoomShown: html("span.zoom") });
    this.verbs = verbsFor(
      run,
      () => this,
      () => this.#moveOn(),
    );
    this.parts = [html("header"), html("div.body"), html("footer")];
    this.tools = html("div");
    if (!this.page.error) {
      this.viewer = new Viewer(run, this.page, () => this.#drawOverlay());
      this.editor = new Editor(this.viewer, this);
    }
    const stage = this.viewer?.element ?? this.#failed();
    this.element = html(
      "div.page-view",
      {},
      html("div.scan", {}, stage, this.tools),
      html("aside.panel", {}, this.parts),
    );
    const { signal } = this.#closed;
    run.addEventListener("decided", ({ detail }) => this.#update(detail), { signal });
    run.addEventListener("turned", ({ detail }) => this.#follow(detail.card.page), { signal });
  }

  /** Once it is in the document. `key` names the finding to zoom to. */
  async open(key) {
    this.key = key ?? this.places[0]?.key;
    this.#draw();
    this.#revealRow();
    if (!this.viewer) return;
    if (key) this.frame();
    else this.viewer.show(this.viewer.whole);
    await (this.run.analysis === "ink" ? this.#openBands() : this.viewer.load());
    this.#prepareNext();
  }

  close() {
    this.#closed.abort();
    this.viewer?.resizing.disconnect();
    this.element.remove();
  }

  get places() {
    return this.detail.card.places;
  }

  get place() {
    return this.places.find(({ key }) => key === this.key);
  }

  #failed() {
    const words = [html("h2", {}, "This page could not be read"), html("p", {}, sentence(this.page.error))];
    return html("div.stage.failed", {}, icon("warning"), words);
  }

  #draw() {
    keepingFocus(this.element, () => {
      const scrolled = this.element.querySelector(".places")?.scrollTop ?? 0;
      panelOf(this).forEach((content, index) => put(this.parts[index], content));
      put(this.tools, !this.editor?.mode && navigation(this), this.viewer && scanTools(this));
      this.element.querySelector(".places")?.scrollTo(0, scrolled);
    });
    this.viewer?.redraw();
  }

  #drawOverlay() {
    put(this.viewer.overlay, overlayOf(this));
    this.zoomShown.textContent = `${Math.round(this.viewer.scale * 100)}%`;
  }

  #update(detail) {
    if (detail.card.page.version !== this.page.version) return;
    this.detail = detail;
    this.key = (this.place ?? this.places[0])?.key;
    this.#drawInk();
    this.#draw();
  }

  /** An undo on another page goes there, so that nothing changes unseen. */
  #follow(page) {
    if (page.id !== this.page.id) location.replace(this.run.link(`page/${page.id}`));
  }

  decide(action) {
    return decide(this.run, this.page, action);
  }

  toggleChecked() {
    this.decide({ verb: this.detail.card.checked ? "uncheck" : "check" });
  }

  select(key, { frame = true } = {}) {
    this.editor.cancel();
    Object.assign(this, { key, sample: 0 });
    this.#drawInk();
    this.#draw();
    this.#revealRow();
    if (frame) this.frame();
  }

  #revealRow() {
    this.element.querySelector('.place-row[aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
  }

  frame() {
    this.viewer.show(this.place?.box ?? this.viewer.whole, FINDING_SHARE[this.run.analysis]);
  }

  pick(point) {
    const samples = this.place?.machine?.evidence.samples ?? [];
    const away = ({ box }) =>
      Math.hypot(...handlePoint(box, [0.5, 0.5]).map((value, axis) => value - point[axis]));
    const sample = samples.indexOf(
      samples.filter(({ box }) => holds(box, point)).sort((a, b) => away(a) - away(b))[0],
    );
    const [smallest] = this.places
      .filter(({ box, spotlight }) => spotlight === null && holds(box, point))
      .sort((a, b) => area(a) - area(b));
    const picked = (this.showsInk && this.#inkAt(point)) || smallest;
    if (sample >= 0) this.chooseSample(sample);
    else if (picked) this.select(picked.key, { frame: false });
  }

  #inkAt([x, y]) {
    const position = positionOnMap(this.inkMap, x / this.page.width, y / this.page.height);
    return this.places.find((place) => place.position === position);
  }

  chooseSample(index) {
    this.sample = index % (this.place?.machine?.evidence.samples?.length || 1);
    this.#draw();
  }

  #moveOn() {
    const next = this.places
      .slice(this.places.indexOf(this.place) + 1)
      .find(({ state }) => state === "unreviewed");
    if (next) this.select(next.key);
  }

  step(sign) {
    const next = this.places[this.places.indexOf(this.place) + sign];
    return next ? this.select(next.key) : this.turnPage(sign);
  }

  async #neighbour(sign) {
    const { gallery, run } = this;
    if (gallery?.items[gallery.selected]?.page.id === this.page.id) {
      const index = await gallery.beyond(this.page.id, sign);
      return index === null
        ? null
        : { index, page: gallery.items[index].page, link: gallery.linkTo(gallery.items[index]) };
    }
    const id = sign > 0 ? this.detail.after : this.detail.before;
    return id && { link: run.link(`page/${id}`) };
  }

  async turnPage(sign) {
    const next = await this.#neighbour(sign);
    if (!next) return toast(sign > 0 ? "That was the last page" : "This is the first page");
    if (next.page) this.gallery.select(next.index);
    location.replace(next.link);
  }

  async #prepareNext() {
    const page = (await this.#neighbour(1))?.page;
    if (page && !page.error && this.run.analysis !== "ink" && this.element.isConnected) {
      new Image().src = wholePicture(this.run, page);
    }
  }

  leave() {
    location.hash = this.gallery?.link ?? this.run.link("findings");
  }

  editingChanged() {
    document.activeElement.blur(); // Enter now saves the box.
    // Has the server read the page's OCR now, so that saving the box need not wait for it.
    if (this.editor.mode) request(this.run.on(this.page, "text", { box: [0, 0, 1, 1] })).catch(() => {});
    this.#draw();
  }

  async saveBox(mode, box) {
    if (mode === "adjust") return this.decide({ verb: "adjust", key: this.key, box });
    const label = this.run.analysis === "verse" ? "verse" : await askLabel(this.run);
    const saved = label && (await this.decide({ verb: "draw", box, label }));
    const drawn = saved && this.places.findLast((place) => String(place.box) === String(box));
    if (drawn && !this.editor.mode) this.select(drawn.key, { frame: false });
  }

  toggleMarks() {
    this.showsMarks = !this.showsMarks;
    this.#draw();
  }

  showFigure() {
    showFigure(this.run.on(this.page, "figure"));
  }

  async #openBands() {
    // Where the capture cannot be opened, the viewer says why.
    this.bands = await request(this.run.on(this.page, "bands")).catch(() => [""]);
    await this.showBand(Math.max(this.bands.indexOf(clearestBand(this.place)), 0));
    // Where there are several inks, only the map shows which is which.
    if (this.place?.spotlight != null && !this.showsInk) await this.toggleInk({ asked: false });
  }

  showBand(index) {
    if (!this.bands.length) return null;
    this.band = (index + this.bands.length) % this.bands.length;
    // The map would hide how the ink changes from band to band, so it stays only if it was asked for.
    if (this.showsInk && !this.#askedForInk) this.toggleInk();
    this.#draw();
    return this.viewer.load(String(this.band));
  }

  async toggleInk({ asked = true } = {}) {
    this.#askedForInk = asked;
    this.showsInk = !this.showsInk;
    this.#draw();
    this.inkMap ??= html("img", { src: this.run.on(this.page, "ink-map") });
    try {
      await this.inkMap.decode();
      this.#drawInk();
    } catch {
      showFailure(new Error(await whyNot(this.inkMap.src)), "No ink map.");
    }
  }

  #drawInk() {
    if (this.inkMap?.naturalWidth)
      this.viewer.cover(this.showsInk ? inkCanvas(this.inkMap, this.places, this.place) : null);
  }

  get shortcuts() {
    // A key meant for the page that is on its way must not decide on this one.
    return location.hash === this.#address ? pageKeys(this) : {};
  }
}
