// The findings nearest to one finding. They are a suggestion, which a person can turn into a group.

import { ask } from "../dialogs.js";
import { button, html, put } from "../dom.js";
import { inTurn } from "../input.js";
import { showFailure } from "../notices.js";
import { hint } from "../widgets.js";
import { GroupsBase } from "./base.js";
import { commonScale, differenceLegend, groupName, memberCard } from "./members.js";

const OFFERED_GROUPS = 100;

export const similarity = ({ score }) =>
  html("span.badge.open", { title: "From 0 to 1. It is no probability." }, `Similarity ${score.toFixed(2)}`);

function askGroup(run, groups) {
  return ask("Add it to a group", "narrow", (answer) => {
    const choice = (group) =>
      html(
        "button.choice",
        { type: "button", onclick: () => answer(group) },
        html("span.name", {}, groupName(run, group)),
        html("span.count.hint", {}, String(group.size)),
      );
    const fits = (group) => groupName(run, group).toLowerCase().includes(search.value.toLowerCase());
    const oninput = () => put(choices, groups.filter(fits).map(choice));
    const search = html("input", {
      "aria-label": "Part of a name",
      placeholder: "Part of a name",
      autofocus: true,
      oninput,
    });
    const choices = html(
      "div.choices",
      {},
      groups.length ? groups.map(choice) : hint("There is no other group."),
    );
    return [search, choices];
  });
}

export class SimilarView extends GroupsBase {
  fetch() {
    return this.run.get(`/groups/similar/${encodeURIComponent(this.id)}`);
  }

  content() {
    const { run, data } = this;
    const { finding } = run.analysis.words;
    const head = [
      html("a.back", { href: this.home }, "‹ Back"),
      html("header", {}, html("h1", {}, `Similar ${finding}s`)),
    ];
    if (!data)
      return [head, hint(`This ${finding} has not been compared: it is rejected, or newer than the groups.`)];
    const { member, suggestions } = data;
    const among = [member, ...suggestions];
    const { widthOf, legend } = commonScale(run, among);
    const card = (one, badge, controls) => memberCard(this, one, { among, widthOf, badge, controls });
    const chooser = button("Add to a group…", { kind: "link" }, () => this.#chooseGroup().catch(showFailure));
    return [
      head,
      hint(
        suggestions.length
          ? "The nearest first. This is a suggestion, not a finding."
          : `No other ${finding} is like this one.`,
      ),
      legend,
      differenceLegend(suggestions),
      html(
        "div.members",
        { role: "list" },
        card(member, html("span.badge.kept", {}, `This ${finding}`), [
          this.#groupLink(member, "Its group"),
          chooser,
        ]),
        suggestions.map((other) => card(other, similarity(other), this.#controls(other))),
      ),
    ];
  }

  #groupLink({ group }, words) {
    return group && html("a", { href: this.run.link(`group/${group}`) }, words);
  }

  #controls(other) {
    const { member, groups } = this.data;
    if (other.group && other.group === member.group) return this.#groupLink(other, "In the same group");
    const offer = (name, verb, group, ...members) =>
      button(name, { symbol: "plus" }, () =>
        inTurn(() => this.decide(verb, groups[group], { members: members.map(({ id }) => id) })),
      );
    if (!member.group && !other.group) return offer("Group these two", "join", null, member, other);
    return [
      member.group
        ? offer(
            other.group ? "Move to the first one's group" : "Add to the first one's group",
            "add",
            member.group,
            other,
          )
        : offer("Add the first to this group", "add", other.group, member),
      this.#groupLink(other, "Its group"),
    ];
  }

  async #chooseGroup() {
    const { member } = this.data;
    const groups = await this.run.get("/groups", { limit: OFFERED_GROUPS });
    const group = await askGroup(
      this.run,
      groups.filter(({ id }) => id !== member.group),
    );
    if (group) this.decide("add", group, { members: [member.id] });
  }
}
