// What the views of groups share: bringing the groups up to date, deciding on them, and undoing that.

import { button, html, keepingFocus, put } from "../dom.js";
import { hold } from "../input.js";
import { Loader } from "../loader.js";
import { go } from "../navigation.js";
import { showFailure } from "../notices.js";
import { CONFLICT, save, toastTurn } from "../saving.js";
import { turningKeys } from "../verbs.js";
import { warning } from "../widgets.js";

const POLL_MILLISECONDS = 400;

/** A subclass gives `fetch()`, whose answer becomes `data`, and `content()`, which shows that. */
export class GroupsBase {
  #latest = 0;

  /** `home` is the link to the gallery. */
  constructor(run, id, home) {
    Object.assign(this, { run, id, home, sheet: html("div.groups-sheet") });
    this.element = html("div.groups", { tabindex: -1 }, this.sheet);
    this.loader = new Loader(this.element);
  }

  async open() {
    this.element.focus();
    this.state = await this.run.get("/groups/state");
    const { formed, stale, quick, running } = this.state;
    if (running || (quick && (stale || !formed))) this.regroup();
    else await this.reload();
  }

  close() {
    this.loader.clear();
    this.element.remove();
  }

  async regroup() {
    try {
      this.state = await this.run.post("/groups/regroup");
      while (this.state.running && this.element.isConnected) {
        const { step, done, total } = this.state.regrouping;
        const bar = html("progress", total ? { max: total, value: done } : {});
        put(
          this.sheet,
          html("div.nothing", { role: "status" }, html("h2", {}, "Finding what belongs together"), bar, step),
        );
        await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
        this.state = await this.run.get("/groups/state");
      }
      await this.reload();
    } catch (error) {
      showFailure(error);
    }
  }

  async reload() {
    const mine = ++this.#latest;
    const data = this.state.formed ? await this.fetch() : null;
    if (mine !== this.#latest) return;
    this.data = data;
    this.draw();
  }

  /** For a control that asks for other data. */
  change(values) {
    Object.assign(this, values);
    return hold(this.reload().catch((error) => (showFailure(error), false)));
  }

  draw() {
    const { scrollTop } = this.element;
    this.loader.clear();
    keepingFocus(this.sheet, () => put(this.sheet, this.#notices(), this.state.formed && this.content()));
    this.element.scrollTop = scrollTop;
  }

  #notices() {
    const { run } = this;
    const { formed, stale, title, regrouping } = this.state;
    const start = (name, kind) => button(name, { kind }, () => this.regroup());
    return [
      regrouping?.error && warning(run.worded(regrouping.error)),
      stale &&
        warning(
          "Findings have been added or changed since these groups were formed.",
          start("Group again", "link"),
        ),
      !formed &&
        html(
          "div.nothing",
          {},
          html("h1", {}, title),
          html("p", {}, "This run has not been grouped yet. A large one takes some minutes."),
          start("Find groups", "primary"),
        ),
    ];
  }

  /** One action on `group`, as it is on show. `then(id)` gets the group that came of it. */
  decide(verb, group, more, { then, onFailure } = {}) {
    const send = async () => {
      const action = { verb, group: group?.id, revision: group?.revision, ...more };
      const id = await this.run.post("/groups/decisions", action).catch(async (error) => {
        if (error.status === CONFLICT) await this.reload();
        throw error;
      });
      await (then ? then(id) : this.reload());
    };
    return save(this.run, send, onFailure);
  }

  turn(direction) {
    return save(this.run, async () => {
      toastTurn(direction, (await this.run.post(`/groups/${direction}`))?.toLowerCase());
      this.state = await this.run.get("/groups/state");
      await this.reload();
    });
  }

  leave() {
    go(this.home);
  }

  get shortcuts() {
    return {
      Decide: turningKeys((direction) => this.turn(direction)),
      "Move about": [
        { keys: ["escape"], shown: ["Esc"], does: "Go back", once: true, act: () => this.leave() },
      ],
    };
  }
}
