// The grid of findings or of pages, which grows as it is scrolled.

import { drawFindingCard, drawPageCard } from "./cards.js";
import { decidingKeys, verbsFor } from "./deciding.js";
import { button, debounced, html, icon, put } from "./dom.js";
import { ARROWS, directionOf } from "./keys.js";
import { Loader } from "./loader.js";
import { showFailure } from "./notices.js";
import { Sidebar } from "./sidebar.js";
import { NOUNS, counted, number } from "./words.js";

const BATCH = 48;
const RECOUNT_MILLISECONDS = 600;
const SORTS = { score: "Highest score first", doubt: "Most doubtful first", page: "In page order" };

function keyHints(kind) {
  const deciding =
    kind === "findings" ? { A: "accept", R: "reject", L: "relabel", N: "note", U: "undo" } : {};
  const hints = Object.entries({ ...deciding, Enter: "open the page", "?": "all keys" });
  return html(
    "p.key-hints",
    {},
    hints.map(([key, does]) => html("span", {}, html("kbd", {}, key), does)),
  );
}

export class Gallery {
  items = [];
  selected = 0;
  #listing = new AbortController();
  #loading = null;
  #complete = false;
  #closed = new AbortController();

  /** `kind` is "findings" or "pages". */
  constructor(run, kind, filters) {
    Object.assign(this, { run, kind, filters });
    this.sidebar = new Sidebar(run, kind, filters, (changed) => this.#filter(changed));
    this.verbs = verbsFor(
      run,
      () => this.items[this.selected],
      () => this.select(this.selected + 1),
    );
    this.heading = html("h1", {}, kind === "pages" ? "Pages" : "Findings");
    this.progress = html("div.progress");
    this.grid = html(`div.grid.${kind}.${run.analysis}`, { role: "list" });
    this.end = html("div.end");
    this.scroller = html("div.scroller", {}, this.grid, this.end);
    this.loader = new Loader(this.scroller);
    const heading = html(
      "div.heading",
      {},
      this.heading,
      this.progress,
      kind === "findings" && this.#sorter(),
    );
    this.element = html(
      "div.gallery",
      {},
      this.sidebar.element,
      html("section.results", {}, heading, this.scroller, keyHints(kind)),
    );
    this.nearEnd = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && this.more(), {
      root: this.scroller,
      rootMargin: "0px 0px 400% 0px",
    });
    const recount = debounced(RECOUNT_MILLISECONDS, () => this.#count());
    const { signal } = this.#closed;
    run.addEventListener("decided", ({ detail }) => (this.#update(detail.card), recount()), { signal });
    this.#list().then(() => kind === "findings" && this.#mentionFailures());
  }

  /** Failed pages have no findings, so they would otherwise pass unseen. */
  async #mentionFailures() {
    const { failed } = await this.run.get("/pages/counts").catch(() => ({}));
    const href = this.run.link("pages", { show: "failed" });
    if (failed)
      this.progress.after(html("a.warned", { href }, icon("warning"), `${counted(failed, "page")} failed`));
  }

  close() {
    this.#closed.abort();
    this.#listing.abort();
    this.nearEnd.disconnect();
    this.loader.clear();
    this.element.remove();
  }

  get link() {
    return this.run.link(this.kind, this.filters);
  }

  #sorter() {
    const option = ([value, name]) => html("option", { value, selected: value === this.filters.sort }, name);
    const onchange = ({ target }) => (this.#filter({ sort: target.value }), target.blur());
    return html("select", { "aria-label": "Order", onchange }, Object.entries(SORTS).map(option));
  }

  #filter(changed) {
    if (this.#closed.signal.aborted) return;
    Object.assign(this.filters, changed);
    if (!this.element.inert) history.replaceState(null, "", this.link);
    this.#list();
  }

  async #list() {
    this.#listing.abort();
    this.#listing = new AbortController();
    this.loader.clear();
    this.items = [];
    this.selected = 0;
    this.#loading = null;
    this.#complete = false;
    this.grid.setAttribute("aria-busy", "true");
    await this.more();
    this.#count();
  }

  /** Adds the next batch, if there is one. */
  more() {
    if (!this.#complete) this.#loading ??= this.#load().catch((error) => showFailure(error));
    return this.#loading;
  }

  async #load() {
    const query = { ...this.filters, limit: BATCH, after: this.items.at(-1)?.cursor };
    const batch = await this.run.get(`/${this.kind}`, query, this.#listing.signal);
    if (!this.items.length) {
      put(this.grid).removeAttribute("aria-busy");
      this.scroller.scrollTop = 0;
    }
    for (const item of batch) this.#add(item);
    this.#complete = batch.length < BATCH;
    this.#loading = null;
    put(this.end, !this.items.length && this.#nothing());
    // Observing anew reports an end that is still near.
    this.nearEnd.unobserve(this.end);
    this.nearEnd.observe(this.end);
  }

  #add(item) {
    const index = this.items.push(item) - 1;
    item.element = html("article.card", { role: "listitem", tabindex: -1 });
    // Captured, so that a card's buttons find it selected.
    item.element.addEventListener("click", () => this.#mark(index), { capture: true });
    this.#draw(item);
    this.grid.append(item.element);
    if (index === this.selected) this.#mark(index);
  }

  #draw(item) {
    (this.kind === "pages" ? drawPageCard : drawFindingCard)(item.element, item, this);
  }

  #nothing() {
    if (this.sidebar.narrows) {
      const clear = button("Clear filters", {}, () => this.sidebar.clear());
      return html("div.nothing", {}, html("h2", {}, "Nothing matches these filters"), clear);
    }
    if (this.kind === "pages") return html("div.nothing", {}, html("h2", {}, "This run has no pages yet"));
    return html(
      "div.nothing",
      {},
      html("h2", {}, `No ${NOUNS[this.run.analysis]}s were found`),
      html("p", {}, "You can look through the pages, see any that failed, and draw what was missed."),
      html("a.button", { href: this.run.link("pages") }, "Browse the pages"),
    );
  }

  async #count() {
    let counts;
    try {
      counts = await this.run.get(`/${this.kind}/counts`, this.filters, this.#listing.signal);
    } catch (error) {
      return showFailure(error);
    }
    const ofPages = this.kind === "pages";
    const { shown, all, done } = ofPages
      ? this.sidebar.showPageCounts(counts)
      : this.sidebar.showFindingCounts(counts);
    if (!ofPages)
      this.run.labels.push(
        ...new Set(counts.map(([label]) => label).filter((l) => !this.run.labels.includes(l))),
      );
    this.heading.textContent = counted(shown, ofPages ? "page" : NOUNS[this.run.analysis]);
    const words = `${number(done)} of ${number(all)} ${ofPages ? "fully checked" : "reviewed"}`;
    put(
      this.progress,
      all > 0 && [html("progress", { max: all, value: done, "aria-hidden": "true" }), words],
    );
  }

  /** A card stays where it is when it no longer fits the filters, so that nothing moves under the hand. */
  #update(card) {
    for (const item of this.items.filter(({ page }) => page.version === card.page.version)) {
      if (this.kind === "pages") Object.assign(item, { places: card.places, checked: card.checked });
      else {
        const place = card.places.find(({ key }) => key === item.place.key);
        item.place = place ?? { ...item.place, state: "rejected" };
      }
      const focused = item.element.contains(document.activeElement);
      this.#draw(item);
      if (focused) item.element.focus({ preventScroll: true });
    }
    const listed = new Set(
      this.items.filter(({ page }) => page.id === card.page.id).map(({ place }) => place?.key),
    );
    this.lacksDrawn ||=
      this.kind === "findings" && card.places.some((place) => !place.machine && !listed.has(place.key));
  }

  /** On coming back from a page. Boxes drawn there have no cards yet, so the list is then made again. */
  async resume() {
    if (this.lacksDrawn) {
      const [index, before] = [this.selected, this.items[this.selected]];
      this.lacksDrawn = false;
      await this.#list();
      while (this.items.length <= index + 1 && (await this.#grew()));
      const same = ({ page, place }) => page.id === before?.page.id && place.key === before.place.key;
      this.#mark(Math.max(this.items.findIndex(same), 0));
    }
    this.select(this.selected);
  }

  async #grew() {
    const before = this.items.length;
    await this.more();
    return this.items.length > before;
  }

  #mark(index) {
    for (const [at, isSelected] of [
      [this.selected, false],
      [index, true],
    ]) {
      this.items[at]?.element.classList.toggle("selected", isSelected);
      this.items[at]?.element.setAttribute("tabindex", isSelected ? 0 : -1);
    }
    this.selected = index;
  }

  select(index) {
    const item = this.items[index];
    if (!item) return;
    this.#mark(index);
    item.element.scrollIntoView({ block: "nearest" });
    item.element.focus({ preventScroll: true });
  }

  linkTo({ page, place }) {
    return this.run.link(`page/${page.id}`, { place: place?.key });
  }

  /** The index of the nearest card before or after the selected one that is on another page than `pageId`. */
  async beyond(pageId, step) {
    for (let index = this.selected + step; index >= 0; index += step) {
      if (index >= this.items.length && !(await this.#grew())) break;
      if (this.items[index].page.id !== pageId) return index;
    }
    return null;
  }

  get shortcuts() {
    const columns = () => getComputedStyle(this.grid).gridTemplateColumns.split(" ").length;
    const move = ([across, down]) => this.select(this.selected + across + down * columns());
    const open = () => this.items.length && (location.hash = this.linkTo(this.items[this.selected]));
    return {
      Decide: decidingKeys(this.run, this.verbs),
      "Move about": [
        {
          keys: Object.keys(ARROWS),
          shown: [..."←→↑↓"],
          does: "Choose a card",
          act: (event) => move(directionOf(event)),
        },
        { keys: ["j"], does: "Next card", act: () => move([1, 0]) },
        { keys: ["k"], does: "Previous card", act: () => move([-1, 0]) },
        { keys: ["enter"], shown: ["Enter"], does: "Open its page", act: open },
        { keys: ["/"], does: "Search", act: () => this.sidebar.element.querySelector("input").focus() },
      ],
    };
  }
}
