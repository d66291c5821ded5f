// All groups, largest first.

import { button, html } from "../dom.js";
import { cardPicture } from "../pictures.js";
import { hint } from "../widgets.js";
import { counted, pageName } from "../words.js";
import { GroupsBase } from "./base.js";
import { groupName } from "./members.js";

const BATCH = 24;

export class GroupList extends GroupsBase {
  batches = 1;

  async fetch() {
    const batch = (_, index) => this.run.get("/groups", { limit: BATCH, offset: index * BATCH });
    return (await Promise.all(Array.from({ length: this.batches }, batch))).flat();
  }

  content() {
    const { run, data: groups } = this;
    const { title, caveat, count, regrouping } = this.state;
    const nothing = html(
      "div.nothing",
      {},
      html("h2", {}, "No groups were found"),
      html(
        "p",
        {},
        `A group is formed only on strong evidence. “Show similar” on any ${run.analysis.words.finding} lists the nearest others.`,
      ),
    );
    return [
      html("header", {}, html("h1", {}, title), html("span.hint", {}, counted(count, "group"))),
      hint(caveat),
      regrouping?.warnings.map((text) => hint(`${run.worded(text)}.`)),
      groups.length
        ? html(
            "div.group-rows",
            {},
            groups.map((group) => this.#row(group)),
          )
        : nothing,
      groups.length < count && button("Show more", {}, () => this.change({ batches: this.batches + 1 })),
    ];
  }

  #row(group) {
    const { run, loader } = this;
    const { members, size, confirmed } = group;
    const places = new Set(
      members.map(({ page }) => [pageName(page), page.record.date].filter(Boolean).join(", ")),
    );
    const thumbnail = ({ page, place }) => html("div.picture", {}, cardPicture(run, page, place, loader));
    return html(
      "a.card.group-row",
      { href: run.link(`group/${group.id}`), style: { "--shape": run.analysis.card_shape } },
      html(
        "div.about",
        {},
        html("h2", { dir: "auto" }, groupName(run, group)),
        html("p", {}, run.counted(size), " ", confirmed && html("span.badge.kept", {}, "Confirmed")),
        hint([...places].join(" · "), size > members.length && " …"),
      ),
      html("div.thumbnails", {}, members.map(thumbnail)),
    );
  }
}
