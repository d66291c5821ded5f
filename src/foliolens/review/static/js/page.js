// One page: its scan, its findings, and the way to the pages before and after it.

import { holds } from "./boxes.js";
import { pageLink } from "./cards.js";
import { askLabel, showFigure } from "./dialogs.js";
import { html, icon, keepingFocus, put } from "./dom.js";
import { Editor } from "./editor.js";
import { hold, inTurn } from "./input.js";
import { Layers } from "./layers.js";
import { go } from "./navigation.js";
import { toast } from "./notices.js";
import { overlayOf } from "./overlay.js";
import { pageKeys } from "./page-keys.js";
import { sidePanel } from "./page-panel.js";
import { decide, turn } from "./saving.js";
import { navigation, scanTools } from "./tools.js";
import { verbsFor } from "./verbs.js";
import { Viewer, wholePicture } from "./viewer.js";

// What is sought on a page is shown with some of its surroundings.
const SOUGHT_SHARE = 0.9;
const area = ({ box }) => box[2] * box[3];

export class PageView {
  showsMarks = true;
  /** For the analysis's panel to keep what it likes in. Emptied when another finding is selected. */
  panelState = {};
  /** Whether the run now holds another answer for this page, or none. */
  isOutdated = false;
  #closed = new AbortController();

  /** Paging follows `gallery` while it has this page selected. `back` is where Esc leads. */
  constructor(run, detail, { key, gallery, back }) {
    Object.assign(this, { run, detail, key, gallery, back, page: detail.card.page });
    this.verbs = verbsFor(run, (target) => this.#moveOn(target.place));
    this.parts = [html("header"), html("div.body"), html("footer")];
    this.tools = html("div");
    this.zoomShown = html("span.zoom");
    if (!this.page.error) {
      this.viewer = new Viewer(run, this.page, () => this.#drawOverlay());
      this.editor = new Editor(this.viewer, this);
      this.layers = new Layers(this);
    }
    const scan = html("div.scan", {}, this.viewer?.element ?? this.#failed(), this.tools);
    const panel = html("aside.panel", { "aria-label": "The page and its findings" }, this.parts);
    this.element = html(`div.page-view${run.panel.wide ? ".wide" : ""}`, {}, scan, panel);
    const { signal } = this.#closed;
    run.addEventListener("decided", ({ detail }) => this.#update(detail), { signal });
    run.addEventListener("changed", () => this.#refresh(), { signal });
  }

  /** Once it is in the document. */
  open() {
    for (const { label } of this.places) this.run.seenLabels.add(label);
    const named = this.place;
    this.key = (named ?? this.places[0])?.key;
    this.draw();
    this.#revealRow();
    if (!this.viewer) return;
    if (named) this.frame();
    else this.viewer.show(this.viewer.whole);
    this.layers.open().then(() => this.#prepareNext());
  }

  /** A box in hand is saved first. Gives false if the page must stay. */
  async mayClose() {
    if (!this.editor?.hasChanges) return true;
    if (this.editor.mode === "adjust") return this.editor.finish();
    toast("Save or cancel the new box first");
    return false;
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
    return this.#placeOf(this.key);
  }

  #placeOf(key) {
    return this.places.find((place) => place.key === key);
  }

  #failed() {
    const words = [
      html("h2", {}, "This page could not be read"),
      html("p", {}, this.run.worded(this.page.error)),
    ];
    return html("div.stage.failed", {}, icon("warning"), words);
  }

  draw() {
    keepingFocus(this.element, () => {
      const scrolled = this.element.querySelector(".places")?.scrollTop ?? 0;
      sidePanel(this).forEach((content, index) => put(this.parts[index], content));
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
    const { id, version } = detail.card.page;
    if (id !== this.page.id || JSON.stringify(detail) === JSON.stringify(this.detail)) return;
    this.isOutdated = version !== this.page.version;
    if (!this.isOutdated) Object.assign(this, { detail, page: detail.card.page });
    if (!this.place && this.editor?.mode === "adjust") this.editor.cancel();
    this.layers?.drawMap();
    this.draw();
  }

  async #refresh() {
    const { decisions } = this.run;
    const detail = await this.run.get(`/pages/${this.page.id}`).catch(() => null);
    if (decisions !== this.run.decisions) return this.#refresh(); // The reply may be older than the screen.
    if (detail) this.#update(detail);
  }

  /** Runs `act` once the box in hand, if any, is saved: the user takes the box on screen for the real one. */
  afterBox(act) {
    if (!this.editor?.mode) return act();
    return this.editor.finish().then((saved) => saved && act());
  }

  /** Applies a verb to the finding that is selected, or to the box in hand. */
  onSelected(verb, ...values) {
    const savesBox = this.editor?.hasChanges;
    if (this.editor?.mode === "draw" && !savesBox) return toast("Draw the box first, or press Esc");
    return this.afterBox(() => {
      if (!this.place) return;
      // Saving a box keeps its finding, so accepting it too would only be a second step to undo.
      if (savesBox && verb === "accept") this.#moveOn(this.place);
      else this.verbs[verb](this.#target(this.key), ...values);
    });
  }

  /** For a button. It acts on the finding that it was shown for, even if a save has moved on from that. */
  clicker(verb) {
    const { key } = this;
    return () => inTurn(() => (key === this.key ? this.onSelected(verb) : null));
  }

  #target(key) {
    const placeOf = () => this.#placeOf(key);
    return {
      page: this.page,
      get place() {
        return placeOf();
      },
    };
  }

  /** An action on the selected finding. */
  decideOnPlace(action) {
    const { key, revision } = this.place;
    return decide(this.run, this.page, { key, revision, ...action });
  }

  /** An action on the whole page. */
  decideOnPage(verb) {
    return this.afterBox(() => decide(this.run, this.page, { verb, revision: this.detail.card.revision }));
  }

  toggleChecked() {
    return this.decideOnPage(this.detail.card.checked ? "uncheck" : "check");
  }

  /** The first undo takes back the box in hand. One on another page goes there, so that it is seen. */
  turn(direction) {
    if (this.editor?.hasChanges) return direction === "undo" && this.editor.cancel();
    this.editor?.cancel();
    return turn(this.run, direction, async (step) => {
      const [{ page }, [key]] = [step.detail.card, step.keys];
      if (page.id === this.page.id)
        return step.keys.length === 1 && this.select(key, { frame: key !== this.key });
      this.gallery?.follow(step);
      return void go(this.run.link(`page/${page.id}`, { place: key }), { replace: true });
    });
  }

  select(key, { frame = true } = {}) {
    this.editor.cancel();
    Object.assign(this, { key, panelState: {} });
    this.layers.drawMap();
    this.draw();
    this.#revealRow();
    if (frame && this.place) this.frame();
  }

  #revealRow() {
    this.element.querySelector('.place-row[aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
  }

  frame() {
    this.viewer.show(this.place?.box ?? this.viewer.whole, this.run.analysis.sought ? SOUGHT_SHARE : 1);
  }

  pick(point) {
    if (this.place && this.run.panel.pick(this, point)) return;
    const [smallest] = this.places
      .filter(({ box, spotlight }) => spotlight === null && holds(box, point))
      .sort((a, b) => area(a) - area(b));
    const picked = this.layers.placeAt(point) ?? smallest;
    if (picked) this.select(picked.key, { frame: false });
  }

  #moveOn(from) {
    const next =
      from && this.places.slice(this.places.indexOf(from) + 1).find(({ state }) => state === "unreviewed");
    if (next) this.select(next.key);
  }

  step(sign) {
    const next = this.places[this.places.indexOf(this.place) + sign];
    return next ? this.afterBox(() => this.select(next.key)) : this.turnPage(sign);
  }

  async #neighbour(sign) {
    const cards = this.gallery?.cards;
    if (cards?.selected?.page.id === this.page.id) return cards.beyondPage(sign);
    const id = sign > 0 ? this.detail.after : this.detail.before;
    return id && { page: { id } };
  }

  turnPage(sign) {
    const open = (next) => {
      if (!next) return (toast(sign > 0 ? "That was the last page" : "This is the first page"), false);
      if (next.element) this.gallery.cards.mark(next);
      return go(pageLink(this.run, next), { replace: true });
    };
    return this.afterBox(() => hold(this.#neighbour(sign).then(open)));
  }

  async #prepareNext() {
    const page = (await this.#neighbour(1))?.page;
    if (page?.width && !this.layers.bands.length && this.element.isConnected) {
      new Image().src = wholePicture(this.run, page);
    }
  }

  leave() {
    go(this.back);
  }

  /** Gives whether it was saved. */
  async saveBox(mode, box) {
    if (mode === "adjust") return this.decideOnPlace({ verb: "adjust", box });
    const label = this.run.analysis.sought ?? (await askLabel(this.run));
    if (!label) return (this.editor.cancel(), false);
    const then = () => {
      const drawn = this.places.findLast((place) => String(place.box) === String(box));
      this.select(drawn?.key, { frame: false });
    };
    return decide(this.run, this.page, { verb: "draw", box, label }, { then });
  }

  toggleMarks() {
    this.showsMarks = !this.showsMarks;
    this.draw();
  }

  showFigure() {
    showFigure(this.run.on(this.page, "figure"));
  }

  get shortcuts() {
    return pageKeys(this);
  }
}
