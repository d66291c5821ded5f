// Members of groups, side by side.

import { pageLink, source, verdict } from "../cards.js";
import { html } from "../dom.js";
import { findingPicture, uprightSize } from "../pictures.js";
import { hint } from "../widgets.js";
import { counted, pageName } from "../words.js";

// The longer side of the largest picture, where they are all at one scale.
const LARGEST_PIXELS = 300;
// The strip over a text shows its first lines, and above them this share of its width, for the heading.
const HEADING_SHARE = 0.18;
const SCALE_BARS_MM = [200, 100, 50, 20, 10, 5, 2, 1];

/** A group's own name, or else what its first member is called. */
export function groupName(run, { name, members: [first], size }) {
  if (name || !first) return name || `A group of ${run.counted(size)}`;
  return (
    run.panel.title(first.place) ||
    first.place.text.body?.split("\n")[0] ||
    `${run.labelName(first.place.label)}, ${pageName(first.page)}`
  );
}

/** Where the analysis asks for one scale: each picture's width on screen, and a line that says what scale. */
export function commonScale(run, members) {
  if (!run.panel.pixelsPerMm) return {};
  const inMm = members.every(({ place }) => run.panel.pixelsPerMm(place));
  const sizeOf = ({ place }) =>
    uprightSize(place).map((side) => side / (inMm ? run.panel.pixelsPerMm(place) : 1));
  const zoom = LARGEST_PIXELS / Math.max(...members.flatMap(sizeOf));
  const barMm = SCALE_BARS_MM.find((mm) => mm * zoom <= LARGEST_PIXELS / 2) ?? 1;
  const legend = inMm
    ? hint(
        html("span.scale-bar", { style: { width: `${barMm * zoom}px` } }),
        `${barMm} mm. All are at one scale.`,
      )
    : hint("All are at one scale in pixels. Their true sizes are not known, and may differ.");
  return { widthOf: (member) => sizeOf(member)[0] * zoom, legend };
}

const PIECES = {
  same: (text) => text,
  changed: (text, other) => html("mark.changed", { title: other && `Instead of: ${other}` }, text),
  spelt: (text, other) => html("mark.spelt", { title: other && `Instead of: ${other}` }, text),
  lacking(text) {
    const lines = text.split("\n").filter((line) => line.trim()).length;
    const lack = lines > 1 ? counted(lines, "line") : text;
    return [html("del", { title: `Left out here: ${text}` }, lack), lines > 1 ? "\n" : " "];
  },
};

const markedText = (pieces) =>
  html(
    "p.transcript",
    { dir: "auto" },
    pieces.map(([kind, ...texts]) => PIECES[kind](...texts)),
  );

export const differenceLegend = (members) =>
  members.some(({ pieces }) => pieces.length) &&
  hint(
    PIECES.changed("Other words"),
    " ",
    PIECES.spelt("spelt or read otherwise"),
    " ",
    html("del", {}, "left out"),
  );

/** `among` are all the members on show. `badge` lies on the picture, and `controls` under the caption. */
export function memberCard({ run, loader }, member, { among, widthOf, badge, controls }) {
  const { page, place, pieces } = member;
  const picture = findingPicture(run, page, place, loader);
  if (widthOf) picture.style.width = `${widthOf(member)}px`;
  if (pieces.length && !place.turn) {
    const above = (place.box[1] - place.crop[1]) / place.crop[2];
    picture.style.marginTop = `${-100 * Math.max(above - HEADING_SHARE, 0)}%`;
  }
  const plate = pieces.length ? ".strip" : widthOf ? ".scaled" : ".fitted";
  const [width, height] = uprightSize(place);
  return html(
    "div.card.member",
    { role: "listitem", "aria-label": pageName(page), "data-member": member.id },
    html(
      `a.plate${plate}`,
      { href: pageLink(run, member), style: { "--aspect": width / height } },
      html("span.unseen", {}, "Open the page"),
      picture,
      badge,
    ),
    html("div.caption", {}, !run.analysis.sought && verdict(run, place), source(page)),
    controls && html("div.controls", {}, controls),
    html("div.evidence", {}, run.panel.member(run, member, among), pieces.length > 0 && markedText(pieces)),
  );
}
