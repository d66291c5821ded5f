// The view of all findings or all pages: filters, counts and cards.

import { CardList } from "./card-list.js";
import { pageLink } from "./cards.js";
import { button, debounced, html, icon, put } from "./dom.js";
import { hold, inTurn } from "./input.js";
import { ARROWS, directionOf } from "./keys.js";
import { go } from "./navigation.js";
import { showFailure, toast } from "./notices.js";
import { turn } from "./saving.js";
import { Sidebar } from "./sidebar.js";
import { decidingKeys, turningKeys, verbsFor } from "./verbs.js";
import { counted, number } from "./words.js";

const RECOUNT_MILLISECONDS = 600;
const SORTS = { score: "Highest score first", doubt: "Most doubtful first", page: "In page order" };

function keyHints(kind) {
  const deciding = kind === "findings" && { A: "accept", R: "reject", L: "relabel", N: "note", U: "undo" };
  const hints = Object.entries({ ...deciding, Enter: "open the page", "?": "all keys" });
  return html(
    "p.key-hints",
    {},
    hints.map(([key, does]) => html("span", {}, html("kbd", {}, key), does)),
  );
}

export class Gallery {
  #closed = new AbortController();
  #recount = debounced(RECOUNT_MILLISECONDS, () => this.#count());

  /** `kind` is "findings" or "pages". */
  constructor(run, kind, filters) {
    Object.assign(this, { run, kind, filters });
    this.sidebar = new Sidebar(run, kind, filters, (changed) => this.#filter(changed));
    this.keyVerbs = verbsFor(run, async (item) => this.cards.select(await this.cards.after(item, 1)));
    // After a click nothing scrolls, or the next one would land on another card than it was aimed at.
    this.clickVerbs = verbsFor(run, async (item) =>
      this.cards.mark((await this.cards.after(item, 1)) ?? item),
    );
    this.cards = new CardList(run, kind, {
      onCard: (item, verb) => inTurn(() => this.#onCard(item, verb)),
      onChange: () => this.#cardsChanged(),
    });
    this.heading = html("h1", { "aria-live": "polite" }, kind === "pages" ? "Pages" : "Findings");
    this.progress = html("div.progress");
    this.failures = html("a.warned", { href: run.link("pages", { show: "failed" }), hidden: true });
    this.relist = button("Put the list in order", { kind: "link", hidden: true }, () => this.#filter({}));
    const sorter = kind === "findings" && this.#sorter();
    const heading = html("div.heading", {}, this.heading, this.progress, this.failures, this.relist, sorter);
    const results = html("section.results", {}, heading, this.cards.element, keyHints(kind));
    this.element = html("div.gallery", {}, this.sidebar.element, results);
    const { signal } = this.#closed;
    run.addEventListener("decided", ({ detail }) => this.#decided(detail), { signal });
    run.addEventListener(
      "changed",
      ({ detail }) => detail.catchingUp.push(this.#changed(detail).catch(showFailure)),
      { signal },
    );
  }

  /** Once it is in the document, and again whenever a view in front of it closes. */
  open() {
    if (this.cards.filters) return this.cards.select(this.cards.selected);
    this.#mentionFailures().catch(showFailure);
    return this.#list();
  }

  close() {
    this.#closed.abort();
    this.cards.close();
    this.element.remove();
  }

  get link() {
    return this.run.link(this.kind, this.filters);
  }

  /** Failed pages have no findings, so they would otherwise pass unseen. */
  async #mentionFailures() {
    const { failed } = this.kind === "findings" && (await this.run.get("/pages/counts"));
    put(this.failures, icon("warning"), failed && `${counted(failed, "page")} failed`).hidden = !failed;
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
    this.run.announce("filtered");
    hold(this.#list());
  }

  async #list() {
    const listed = await this.cards.list(this.filters);
    if (listed) this.#count();
    return listed;
  }

  #decided({ card }) {
    this.cards.update(card);
    // A box that was drawn on its page gets a card beside that page's others.
    const drawn =
      this.kind === "findings" && this.cards.selected?.page.id === card.page.id ? card.places : [];
    for (const { key, machine } of drawn) if (!machine) this.cards.cardOf(card, key);
    this.#cardsChanged();
    this.#recount();
  }

  async #changed({ scanned }) {
    if (scanned) {
      this.sidebar.offerChoices();
      await Promise.all([this.cards.lookForNew(), this.#mentionFailures(), this.#count()]);
    } else this.#recount();
    await this.cards.refresh();
  }

  #cardsChanged() {
    this.relist.hidden = !this.cards.isOutOfOrder;
    put(this.cards.end, !this.cards.items.length && html("div.nothing", {}, this.#whyNothing()));
  }

  #whyNothing() {
    const { run, sidebar } = this;
    const title = (text) => html("h2", {}, text);
    if (sidebar.narrows)
      return [title("Nothing matches these filters"), button("Clear filters", {}, () => sidebar.clear())];
    if (this.kind === "pages") return title("This run has no pages yet");
    return [
      title(`No ${run.analysis.words.finding}s ${run.status.scan === "running" ? "so far" : "were found"}`),
      html("p", {}, "You can look through the pages, see any that failed, and draw what was missed."),
      html("a.button", { href: run.link("pages") }, "Browse the pages"),
    ];
  }

  async #count() {
    let counts;
    try {
      counts = await this.run.get(`/${this.kind}/counts`, this.filters, this.cards.signal);
    } catch (error) {
      return showFailure(error);
    }
    const ofPages = this.kind === "pages";
    const { shown, all, done } = ofPages
      ? this.sidebar.showPageCounts(counts)
      : this.sidebar.showFindingCounts(counts);
    this.heading.textContent = ofPages ? counted(shown, "page") : this.run.counted(shown);
    const words = `${number(done)} of ${number(all)} ${ofPages ? "fully checked" : "reviewed"}`;
    put(
      this.progress,
      all > 0 && [html("progress", { max: all, value: done, "aria-hidden": "true" }), words],
    );
    // Such as boxes drawn elsewhere, or findings that another tab has put under these filters.
    if (shown > this.cards.items.length && this.cards.isComplete) this.cards.lookForNew();
  }

  #onCard(item, verb) {
    if (!this.cards.has(item)) return;
    this.cards.mark(item);
    this.clickVerbs[verb](item);
  }

  /** A key never decides a card that has been scrolled out of sight. */
  #onSelected(verb, ...values) {
    const { selected } = this.cards;
    if (!selected?.place) return;
    if (this.cards.isOnScreen(selected)) return this.keyVerbs[verb](selected, ...values);
    this.cards.select(selected);
    toast("This is the selected card. Press the key again, or click another card.");
    hold(Promise.resolve(false));
  }

  turn(direction) {
    turn(this.run, direction, (step) => this.follow(step));
  }

  /** Selects what an undo has changed, so that it is seen, and so that the next key decides it anew. */
  follow({ detail, keys }) {
    this.cards.select(this.cards.cardOf(detail.card, keys[0] ?? detail.card.places[0]?.key));
    this.#cardsChanged();
  }

  get shortcuts() {
    const { cards, run } = this;
    const move = ([across, down]) =>
      hold(cards.after(cards.selected, across + down * cards.columns).then((item) => cards.select(item)));
    const open = () => cards.selected && go(pageLink(run, cards.selected));
    const deciding =
      this.kind === "findings" ? decidingKeys(run, (...given) => this.#onSelected(...given)) : [];
    return {
      Decide: [...deciding, ...turningKeys((direction) => this.turn(direction))],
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
        {
          keys: ["/"],
          does: "Search",
          act: () =>
            this.sidebar.element.querySelector("section:not([hidden]) input, input[type=search]").focus(),
        },
      ],
    };
  }
}
