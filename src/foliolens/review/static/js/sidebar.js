// The filters beside the gallery, with how many cards each choice would show.

import { button, debounced, html, keepingFocus, pressed, put } from "./dom.js";
import { inTurn } from "./input.js";
import { section, swatch } from "./widgets.js";
import { STATES, counted, number, toneOf } from "./words.js";

const TYPING_MILLISECONDS = 250;
const PAGE_KINDS = {
  "": "All pages",
  found: "With findings",
  empty: "With no findings",
  failed: "Failed",
  warned: "With warnings",
  checked: "Fully checked",
  unchecked: "Not fully checked",
};
const DATE = String.raw`\d{4}(-\d\d){0,2}`;

const inState = (wanted, state) =>
  !wanted || wanted === state || (wanted === "kept" && toneOf(state) === "kept");

export class Sidebar {
  /** `change(filters)` is called with those that the user has set or emptied. */
  constructor(run, kind, filters, change) {
    Object.assign(this, { run, filters, change, kinds: html("div"), inputs: new Map() });
    this.titles = html("datalist", { id: "titles" });
    this.byTitle = section(
      "Title",
      this.#input("title", "Title", { list: "titles", placeholder: "Any title" }),
      this.titles,
    );
    const date = (name, label) =>
      this.#input(name, label, { pattern: DATE, title: "1859, 1859-02 or 1859-02-21" });
    this.byDate = section(
      "Date",
      html("div.range", {}, date("since", "From date"), "to", date("until", "To date")),
      (this.undated = html("p.hint")),
    );
    const score = (name, label, placeholder) =>
      this.#input(name, label, { type: "number", min: 0, max: 100, step: "any", placeholder });
    const words = run.analysis.has_text ? "Words of the text or notes" : "Words of the notes";
    this.element = html(
      "aside.filters",
      { "aria-label": "Filters" },
      kind === "findings" && this.#input("words", words, { type: "search", placeholder: words }),
      this.kinds,
      kind === "findings" &&
        section(
          "Score",
          html(
            "div.range",
            {},
            score("lowest", "Lowest score", 0),
            "to",
            score("highest", "Highest score", 100),
            "%",
          ),
        ),
      this.byTitle,
      this.byDate,
      section("File or shelfmark", this.#input("file", "File or shelfmark", { placeholder: "Any part of it" })),
      (this.reset = button("Clear filters", { kind: "link" }, () => this.clear())),
    );
    this.byTitle.hidden = this.byDate.hidden = true;
    this.offerChoices();
  }

  /** Shows the filters by title and date, if the run has any. */
  async offerChoices() {
    const { filters } = this;
    // The gallery reports a server that does not answer.
    const { titles = [], dates = [], undated } = await this.run.get("/choices").catch(() => ({}));
    put(
      this.titles,
      titles.map((value) => html("option", { value })),
    );
    this.byTitle.hidden = !titles.length && !filters.title;
    this.byDate.hidden = !dates[0] && !filters.since && !filters.until;
    this.undated.textContent = undated ? `This leaves out ${counted(undated, "page")} with no date.` : "";
    ["since", "until"].forEach(
      (name, end) => (this.inputs.get(name).placeholder = dates[end]?.slice(0, 4) ?? ""),
    );
  }

  #input(name, label, attributes) {
    const apply = () => {
      const typed = input.value.trim();
      if (input.validity.valid && typed !== (this.filters[name] ?? "")) this.change({ [name]: typed });
    };
    const oninput = debounced(TYPING_MILLISECONDS, apply);
    const input = html("input", {
      name,
      value: this.filters[name],
      maxlength: 500,
      "aria-label": label,
      autocomplete: "off",
      oninput,
      // At once, since the next key is meant for the new list.
      onblur: oninput.flush,
      ...attributes,
    });
    this.inputs.set(name, input);
    return input;
  }

  get narrows() {
    return Object.entries(this.filters).some(([name, value]) => value && name !== "sort");
  }

  clear() {
    for (const input of this.inputs.values()) input.value = "";
    this.change(
      Object.fromEntries(Object.keys(this.filters).flatMap((name) => (name === "sort" ? [] : [[name, ""]]))),
    );
  }

  #choice(name, value, content, count, kind = "facet") {
    const chosen = (this.filters[name] ?? "") === value;
    const onclick = () => inTurn(() => this.change({ [name]: chosen ? "" : value }));
    return html(
      `button.${kind}`,
      { type: "button", onclick, ...pressed(chosen) },
      content,
      html("span.count", {}, number(count)),
    );
  }

  #show(...groups) {
    keepingFocus(this.kinds, () => put(this.kinds, groups));
    this.reset.hidden = !this.narrows;
  }

  /** `counts` holds [label, state, count]. Gives how many findings are shown, and how many are decided. */
  showFindingCounts(counts) {
    const { label = "", state = "" } = this.filters;
    const sum = (oneLabel, oneState) =>
      counts.reduce(
        (total, [l, s, count]) => total + ((!oneLabel || l === oneLabel) && inState(oneState, s) ? count : 0),
        0,
      );
    const labels = [...new Set([...counts.map(([name]) => name), label])].filter(Boolean);
    for (const [one] of counts) this.run.seenLabels.add(one);
    const name = (text) => html("span.name", {}, text);
    function stateChoice(one) {
      const isMain = ["unreviewed", "kept", "rejected"].includes(one);
      if (!isMain && !sum(label, one) && state !== one) return null;
      const tone = toneOf(one);
      const isPart = !isMain && tone === "kept";
      const content = [!isPart && html(`span.dot.${tone}`), name(STATES[one])];
      return this.#choice("state", one, content, sum(label, one), isPart ? "facet.part" : "facet");
    }
    this.#show(
      section(
        "Review",
        this.#choice("state", "", name("All"), sum(label, "")),
        Object.keys(STATES).map(stateChoice, this),
      ),
      section(
        "Label",
        labels.map((one) =>
          this.#choice(
            "label",
            one,
            [swatch(this.run.colourOf(one)), name(this.run.labelName(one))],
            sum(one, state),
          ),
        ),
      ),
    );
    return { shown: sum(label, state), all: sum(label, ""), done: sum(label, "") - sum(label, "unreviewed") };
  }

  showPageCounts(counts) {
    const choice = ([kind, name]) => this.#choice("show", kind, html("span.name", {}, name), counts[kind]);
    this.#show(section("Show", Object.entries(PAGE_KINDS).map(choice)));
    return {
      shown: counts[this.filters.show ?? ""],
      all: counts.checked + counts.unchecked,
      done: counts.checked,
    };
  }
}
