// One run: its analysis, its labels, its addresses, and word of what changes in it.
//
// Its events: "decided", with a page that this tab has changed; "changed", when a scan or another tab has written
// to the run; and "filtered", when the gallery has other filters. A listener to "changed" may add a promise to `catchingUp`.

import { TAB, address, post, request } from "./api.js";
import { panelOf } from "./panels.js";
import { clearFailure, showFailure } from "./notices.js";
import { counted, sentence, withoutCommands } from "./words.js";

const WATCH_MILLISECONDS = 1500;

export class Run extends EventTarget {
  /** Counts this tab's decisions, so that a reply from before the latest one can be told apart. */
  decisions = 0;
  /** Every label that has been on show, which with a user's own model are more than `labels`. */
  seenLabels = new Set();
  #watching = false;

  static async open(key) {
    const run = new Run();
    run.key = key;
    Object.assign(run, await run.get("", { tab: TAB }));
    run.panel = await panelOf(run.analysis);
    return run;
  }

  address(path, query) {
    return address(`/api/runs/${encodeURIComponent(this.key)}${path}`, query);
  }

  get(path, query, signal) {
    return request(this.address(path, query), { signal });
  }

  post(path, body) {
    return post(this.address(path), body);
  }

  /** The address of one of a page's pictures. */
  on(page, what, { box, ...query } = {}) {
    return this.address(`/pages/${page.id}/${what}`, { version: page.version, box: box?.join(), ...query });
  }

  link(path, query = {}) {
    const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
    return `#/${encodeURIComponent(this.key)}/${path}${search && `?${search}`}`;
  }

  announce(kind, detail) {
    this.dispatchEvent(new CustomEvent(kind, { detail }));
  }

  /** Asks the server for changes until `signal` is aborted, while the tab is on show. */
  watch(signal) {
    const timer = setInterval(() => this.look(), WATCH_MILLISECONDS);
    signal.addEventListener("abort", () => clearInterval(timer));
    document.addEventListener("visibilitychange", () => this.look(), { signal });
  }

  async look() {
    if (document.hidden || this.#watching) return;
    this.#watching = true;
    try {
      const [before, decisions] = [this.status, this.decisions];
      const status = await this.get("/status", { tab: TAB });
      clearFailure("connection");
      if (decisions !== this.decisions || JSON.stringify(status) === JSON.stringify(before)) return;
      this.status = status;
      const catchingUp = [];
      this.announce("changed", { scanned: status.results !== before.results, catchingUp });
      // Or, on a large run, the views' questions would come faster than the answers.
      await Promise.all(catchingUp);
    } catch (error) {
      showFailure(error, { about: "connection" });
    } finally {
      this.#watching = false;
    }
  }

  /** In the order of their number keys. */
  get labels() {
    return this.status.labels;
  }

  #known(label) {
    return this.analysis.labels.find((one) => one.label === label);
  }

  labelName = (label) => (this.#known(label) ? sentence(label.replaceAll("_", " ")) : label);
  meaningOf = (label) => this.#known(label)?.meaning;

  colourOf = (label) => this.#known(label)?.colour ?? `var(${this.#colourVariable(label)}, gray)`;

  /** The CSS variable for a user's own label. It is set once the server has said which colour figures give it. */
  #colourVariable(label) {
    const name = `--label-${[...label].map((letter) => letter.codePointAt(0)).join("-")}`;
    const { style } = document.documentElement;
    if (!style.getPropertyValue(name)) {
      style.setProperty(name, "gray");
      this.get("/colour", { label }).then(
        (colour) => style.setProperty(name, colour),
        () => style.removeProperty(name),
      );
    }
    return name;
  }

  /** Such as "3 poems". */
  counted = (count) => counted(count, this.analysis.words.finding);

  /** A message from the analysis. Those who drop files in have no command line to follow its advice on. */
  worded = (message) => sentence(this.dropped ? withoutCommands(message) : message);
}
