// The filters beside the gallery, with how many cards each choice would show.

import { swatch } from "./dialogs.js";
import { button, debounced, html, keepingFocus, pressed, put } from "./dom.js";
import { STATES, labelName, number, toneOf } from "./words.js";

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

const group = (name, ...content) => html("section", {}, html("h3", {}, name), content);
const inState = (wanted, state) =>
  !wanted || wanted === state || (wanted === "kept" && toneOf(state) === "kept");

export class Sidebar {
  /** `change(filters)` is called with those that the user has set or emptied. */
  constructor(run, kind, filters, change) {
    Object.assign(this, { run, filters, change, kinds: html("div"), inputs: new Map() });
    const titles = html("datalist", { id: "titles" });
    const byTitle = group(
      "Title",
      this.#input("title", "Title", { list: "titles", placeholder: "Any title" }),
      titles,
    );
    const date = (name, label) =>
      this.#input(name, label, { pattern: DATE, title: "1859, 1859-02 or 1859-02-21" });
    const byDate = group(
      "Date",
      html("div.range", {}, date("since", "From date"), "to", date("until", "To date")),
    );
    const score = (name, label, placeholder) =>
      this.#input(name, label, { type: "number", min: 0, max: 100, step: "any", placeholder }, 100);
    const words = run.analysis === "verse" ? "Words of the text or notes" : "Words of the notes";
    this.element = html(
      "aside.filters",
      { "aria-label": "Filters" },
      kind === "findings" && this.#input("words", words, { type: "search", placeholder: words }),
      this.kinds,
      kind === "findings" &&
        group(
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
      byTitle,
      byDate,
      group("File", this.#input("file", "File", { placeholder: "Part of a name or path" })),
      (this.reset = button("Clear filters", { kind: "link" }, () => this.clear())),
    );
    byTitle.hidden = byDate.hidden = true;
    run.get("/choices").then(
      ({ titles: known, dates }) => {
        put(
          titles,
          known.map((value) => html("option", { value })),
        );
        byTitle.hidden = !known.length && !filters.title;
        byDate.hidden = !dates[0] && !filters.since && !filters.until;
        ["since", "until"].forEach(
          (name, end) => (this.inputs.get(name).placeholder = dates[end]?.slice(0, 4) ?? ""),
        );
      },
      () => {},
    ); // The gallery reports a server that does not answer.
  }

  /** The field shows its filter multiplied by `unit`, where one is given. */
  #input(name, label, attributes, unit) {
    const typed = () => (unit && input.value ? String(input.value / unit) : input.value.trim());
    const oninput = debounced(
      TYPING_MILLISECONDS,
      () => input.validity.valid && this.change({ [name]: typed() }),
    );
    const given = this.filters[name] ?? "";
    const value = unit && given ? Number((given * unit).toFixed(6)) : given;
    const input = html("input", {
      name,
      value,
      maxlength: 500,
      "aria-label": label,
      autocomplete: "off",
      oninput,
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
    const onclick = () => this.change({ [name]: chosen ? "" : value });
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
      group(
        "Review",
        this.#choice("state", "", name("All"), sum(label, "")),
        Object.keys(STATES).map(stateChoice, this),
      ),
      group(
        "Label",
        labels.map((one) => this.#choice("label", one, [swatch(one), name(labelName(one))], sum(one, state))),
      ),
    );
    return { shown: sum(label, state), all: sum(label, ""), done: sum(label, "") - sum(label, "unreviewed") };
  }

  showPageCounts(counts) {
    const choice = ([kind, name]) => this.#choice("show", kind, html("span.name", {}, name), counts[kind]);
    this.#show(group("Show", Object.entries(PAGE_KINDS).map(choice)));
    return {
      shown: counts[this.filters.show ?? ""],
      all: counts.checked + counts.unchecked,
      done: counts.checked,
    };
  }
}
