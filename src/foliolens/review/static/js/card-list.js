// The cards of a gallery, fetched a batch at a time, and the one that is selected.
//
// A card never moves or leaves while the list stands, even if it no longer fits the filters or the order,
// so that nothing changes under the hand. What a scan adds comes at the end.

import { drawFindingCard, drawPageCard } from "./cards.js";
import { html, put } from "./dom.js";
import { Loader } from "./loader.js";
import { showFailure } from "./notices.js";

const BATCH = 48;
const REFRESHED_CARDS = 100;

const idOf = ({ page, place }) => (place ? `${page.id} ${page.version} ${place.key}` : page.id);

export class CardList {
  /** Each is { page, place } or { page, places, checked }, with its `element`. */
  items = [];
  selected = null;
  /** Whether listing again would give other cards, or another order. */
  isOutOfOrder = false;
  #listed = new Map();
  #listing = new AbortController();
  #loading = null;
  #cursor = null;
  #complete = false;

  /** `onCard(item, verb)` is called for a card's buttons, and `onChange()` when cards have come. */
  constructor(run, kind, { onCard, onChange }) {
    Object.assign(this, { run, kind, onCard, onChange, end: html("div.end") });
    const { subject, card_shape } = run.analysis;
    this.grid = html(`div.grid.${kind}`, {
      role: "list",
      "data-subject": subject,
      style: { "--shape": card_shape },
    });
    this.element = html("div.scroller", {}, this.grid, this.end);
    this.loader = new Loader(this.element);
    this.nearEnd = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && this.more(), {
      root: this.element,
      rootMargin: "0px 0px 400% 0px",
    });
  }

  close() {
    this.#listing.abort();
    this.nearEnd.disconnect();
    this.loader.clear();
  }

  get isComplete() {
    return this.#complete;
  }

  get signal() {
    return this.#listing.signal;
  }

  /** Starts again with these filters. Gives false if that failed. */
  list(filters) {
    this.close();
    this.#listing = new AbortController();
    this.#listed.clear();
    Object.assign(this, { filters: { ...filters }, items: [], selected: null, isOutOfOrder: false });
    this.#loading = this.#cursor = null;
    this.#complete = false;
    this.grid.setAttribute("aria-busy", "true");
    return this.more();
  }

  /** Adds the next cards, if there are any. Gives false if that failed. */
  more() {
    if (this.#complete) return Promise.resolve(true);
    const { signal } = this;
    return (this.#loading ??= this.#load(signal).then(
      () => true,
      (error) => {
        if (signal.aborted) return true; // A newer list has taken over.
        this.#loading = null;
        showFailure(error);
        return false;
      },
    ));
  }

  async #load(signal) {
    const before = this.items.length;
    while (this.items.length === before && !this.#complete) {
      const batch = await this.run.get(
        `/${this.kind}`,
        { ...this.filters, limit: BATCH, after: this.#cursor },
        signal,
      );
      signal.throwIfAborted();
      if (this.grid.ariaBusy) {
        put(this.grid).removeAttribute("aria-busy");
        this.element.scrollTop = 0;
      }
      for (const item of batch) if (!this.#listed.has(idOf(item))) this.#append(item);
      this.#cursor = batch.at(-1)?.cursor ?? this.#cursor;
      this.#complete = batch.length < BATCH;
    }
    this.#loading = null;
    this.onChange();
    this.#watchEnd();
  }

  /** Observing anew reports an end that is still near. */
  #watchEnd() {
    this.nearEnd.unobserve(this.end);
    this.nearEnd.observe(this.end);
  }

  /** Reads the list from its start again when the end is next near, for the cards that it lacks. */
  async lookForNew() {
    await this.#loading;
    this.#cursor = null;
    this.#complete = false;
    this.#watchEnd();
  }

  #append(item) {
    const last = this.items.at(-1)?.cursor;
    const differing = last && item.cursor.findIndex((value, at) => value !== last[at]);
    this.isOutOfOrder ||= Boolean(last) && item.cursor[differing] < last[differing];
    this.#insert(item, this.items.length);
  }

  #insert(item, index) {
    item.element = html("div.card", { role: "listitem", tabindex: -1 });
    item.element.addEventListener("click", ({ target }) => target.closest("button") || this.mark(item));
    this.#draw(item);
    this.grid.insertBefore(item.element, this.items[index]?.element ?? null);
    this.items.splice(index, 0, item);
    this.#listed.set(idOf(item), item);
    if (!this.selected) this.mark(item);
    return item;
  }

  #draw(item) {
    const focused = item.element.contains(document.activeElement);
    (item.place ? drawFindingCard : drawPageCard)(item, this);
    if (focused) item.element.focus({ preventScroll: true });
  }

  has(item) {
    return this.#listed.get(idOf(item)) === item;
  }

  /** The card of a page, or of a finding on it. One that is missing is put beside the selected one. */
  cardOf(card, key) {
    const place = card.places.find((one) => one.key === key);
    const wanted = this.kind === "pages" ? { ...card } : { page: card.page, place: place ?? { key } };
    const listed = this.#listed.get(idOf(wanted));
    if (listed || !(place || this.kind === "pages")) return listed;
    return this.#insert(wanted, this.items.indexOf(this.selected) + 1);
  }

  /** Takes in a page as it now stands. */
  update(card) {
    for (const item of this.items.filter(({ page }) => page.id === card.page.id)) {
      const shown = JSON.stringify(item);
      if (!item.place) Object.assign(item, { page: card.page, places: card.places, checked: card.checked });
      else if (item.page.version !== card.page.version) item.outdated = this.isOutOfOrder = true;
      else {
        const removed = { ...item.place, state: "rejected" };
        Object.assign(item, {
          page: card.page,
          place: card.places.find(({ key }) => key === item.place.key) ?? removed,
        });
      }
      if (JSON.stringify(item) !== shown) this.#draw(item);
    }
  }

  /** Brings the cards around the screen up to date with what a scan or another tab has done. */
  async refresh() {
    const { top } = this.element.getBoundingClientRect();
    const first = this.items.findIndex(({ element }) => element.getBoundingClientRect().bottom > top);
    const near = this.items.slice(Math.max(first - REFRESHED_CARDS / 4, 0)).slice(0, REFRESHED_CARDS);
    const [ids, decisions] = [new Set(near.map(({ page }) => page.id)), this.run.decisions];
    const cards = await this.run.get("/cards", { page: [...ids] }, this.signal);
    if (decisions !== this.run.decisions) return this.refresh(); // The reply may be older than the screen.
    for (const card of cards) (this.update(card), ids.delete(card.page.id));
    for (const item of near.filter(({ page, outdated }) => ids.has(page.id) && !outdated)) {
      item.outdated = this.isOutOfOrder = true;
      this.#draw(item);
    }
    this.onChange();
  }

  mark(item) {
    this.selected?.element.classList.remove("selected");
    this.selected?.element.setAttribute("tabindex", -1);
    item.element.classList.add("selected");
    item.element.setAttribute("tabindex", 0);
    this.selected = item;
  }

  select(item) {
    if (!item) return;
    this.mark(item);
    item.element.scrollIntoView({ block: "nearest" });
    item.element.focus({ preventScroll: true });
  }

  isOnScreen({ element }) {
    const [card, screen] = [element, this.element].map((one) => one.getBoundingClientRect());
    return card.bottom > screen.top && card.top < screen.bottom;
  }

  get columns() {
    return getComputedStyle(this.grid).gridTemplateColumns.split(" ").length;
  }

  /** The card so many steps from `item`, fetched if need be. */
  async after(item, steps) {
    const index = this.items.indexOf(item) + steps;
    if (index >= this.items.length) await this.more();
    return this.items[index];
  }

  /** The nearest card before or after the selected one that is on another page. */
  async beyondPage(sign) {
    const { id } = this.selected.page;
    let item = this.selected;
    while (item?.page.id === id) item = await this.after(item, sign);
    return item;
  }
}
