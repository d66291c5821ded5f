// One group: its members side by side, and what else may belong to it.

import { button, html, pressed } from "../dom.js";
import { writeIn } from "../forms.js";
import { inTurn } from "../input.js";
import { go } from "../navigation.js";
import { toast } from "../notices.js";
import { hint, section } from "../widgets.js";
import { GroupsBase } from "./base.js";
import { commonScale, differenceLegend, groupName, memberCard } from "./members.js";
import { similarity } from "./similar.js";

const BATCH = 60;
const LONGEST_NAME = 200;

export class GroupView extends GroupsBase {
  limit = BATCH;
  /** The member whose text the others are compared with. */
  base = "";
  /** The members that are ticked, to be split off. */
  #ticked = new Set();

  fetch() {
    return this.run.get(`/groups/${encodeURIComponent(this.id)}`, { limit: this.limit, base: this.base });
  }

  leave() {
    go(this.run.link("groups"));
  }

  content() {
    const { run, data } = this;
    const all = html("a.back", { href: run.link("groups") }, `‹ ${this.state.title}`);
    if (!data)
      return [
        all,
        html(
          "div.nothing",
          {},
          html("h1", {}, "This is no longer a group"),
          hint("U undoes your last change."),
        ),
      ];
    const { group, suggestions } = data;
    const among = [...group.members, ...suggestions];
    const { widthOf, legend } = commonScale(run, among);
    const card = (member, more) => memberCard(this, member, { among: group.members, widthOf, ...more });
    const list = (cards) => html("div.members", { role: "list" }, cards);
    this.#ticked = new Set(group.members.map(({ id }) => id).filter((id) => this.#ticked.has(id)));
    this.splitter = button("Split off", {}, () => inTurn(() => this.#split()));
    this.#showTicked();
    return [
      all,
      html(
        "header",
        {},
        html("h1", { dir: "auto" }, groupName(run, group)),
        html("span.hint", {}, run.counted(group.size)),
        html(
          "div.group-verbs",
          {},
          button(
            group.confirmed ? "Confirmed" : "Confirm",
            { symbol: "accept", key: "C", kind: "accept", ...pressed(group.confirmed) },
            () => inTurn(() => this.#confirm(group)),
          ),
          button("Name", { key: "N" }, () => inTurn(() => this.#name())),
          this.splitter,
        ),
      ),
      hint(this.state.caveat),
      legend,
      differenceLegend(group.members),
      list(group.members.map((member) => card(member, { controls: this.#controls(member) }))),
      group.size > this.limit && button("Show more", {}, () => this.change({ limit: this.limit + BATCH })),
      suggestions.length > 0 &&
        section(
          "Suggestions",
          hint("These are similar, but the evidence is too weak to put them in the group."),
          list(
            suggestions.map((member) =>
              card(member, { badge: similarity(member), controls: this.#adder(member) }),
            ),
          ),
        ),
    ];
  }

  #controls({ id, pieces }) {
    const onchange = ({ target }) => (
      this.#ticked[target.checked ? "add" : "delete"](id),
      this.#showTicked()
    );
    const compare =
      id === this.data.base
        ? html("span.hint", {}, "The others are compared with this")
        : button("Compare with this", { kind: "link" }, () => this.change({ base: id }));
    return [
      html(
        "label.tick-box",
        {},
        html("input", { type: "checkbox", checked: this.#ticked.has(id), onchange }),
        "Select",
      ),
      pieces.length > 0 && compare,
    ];
  }

  #adder(member) {
    const { group } = this.data;
    const add = () => inTurn(() => this.decide("add", group, { members: [member.id] }));
    return [
      button(member.group ? "Move to this group" : "Add to the group", { symbol: "plus" }, add),
      member.group && html("a", { href: this.run.link(`group/${member.group}`) }, "Its own group"),
    ];
  }

  #showTicked() {
    const { size } = this.#ticked;
    this.splitter.disabled = !size || size === this.data.group.size;
    this.splitter.title = "Select some of the members. They leave together, and stay apart from the rest.";
    this.splitter.textContent = size ? `Split off ${size}` : "Split off";
  }

  #confirm(group) {
    this.decide(group.confirmed ? "unconfirm" : "confirm", group);
  }

  #split() {
    const members = [...this.#ticked];
    if (!members.length) return;
    const then = (id) => (
      toast(id ? "They are now a group of their own" : "It now stands alone"),
      this.reload()
    );
    this.decide("split", this.data.group, { members }, { then });
  }

  #name() {
    let seen;
    writeIn({
      title: "Name this group",
      fields: [{ name: "name", caption: "Name", maxlength: LONGEST_NAME }],
      draftKey: `draft ${this.run.identity} ${this.id} name`,
      enterSaves: true,
      saved: () => ({ name: (seen = this.data?.group ?? seen).name ?? "" }),
      send: (changed, onFailure) => this.decide("name", seen, changed, { onFailure }),
    });
  }

  get shortcuts() {
    const { Decide, ...others } = super.shortcuts;
    const own = [
      { keys: ["c"], does: "Confirm the group", once: true, act: () => this.#confirm(this.data.group) },
      { keys: ["n"], does: "Name it", once: true, act: () => this.#name() },
    ];
    return { Decide: [...(this.data && !this.state.running ? own : []), ...Decide], ...others };
  }
}
