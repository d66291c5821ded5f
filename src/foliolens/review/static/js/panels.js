// An analysis may bring a module, panels/NAME.js, that shows its evidence. This is what it can give, and
// what stands in for whatever it leaves out. `view` is the page view, and `view.place` its selected finding.

import { html } from "./dom.js";
import { facts, section } from "./widgets.js";
import { fieldName } from "./words.js";

/** Those that the analysis words itself, or else the plain values of the evidence. */
function factsOf({ facts: worded, evidence }) {
  const plain = Object.entries(evidence).filter(([, value]) => typeof value !== "object");
  return worded.length ? worded : plain.map(([name, value]) => [fieldName(name), value.toLocaleString("en")]);
}

const PLAIN = {
  /** An SVG path on a grid of 20 by 20. */
  icon: "M9 3a6 6 0 1 0 .01 0M13.5 13.5 17 17",
  /** Whether the panel needs room for lines of text. */
  wide: false,
  /** Which of the fields that can be corrected hold several lines. */
  longFields: [],
  /** The panel's sections on the selected finding. */
  evidence: ({ place }) => [
    facts(factsOf(place)),
    place.text.body && section("Text", html("p.transcript", { dir: "auto" }, place.text.body)),
  ],
  /** Lines for a finding's card. */
  caption: (place) =>
    place.text.body && html("p.first-line", { dir: "auto" }, place.text.body.split("\n")[0]),
  /** What a group is called after its first member, until it is named. */
  title: ({ text }) => text.heading?.split("\n")[0],
  /** SVG shapes over the scan, for the selected finding. */
  overlay: (view) => null,
  /** Takes a click on the scan, in page pixels, and says whether it has used it. */
  pick: (view, point) => false,
  /** Further keys, as in keys.js. */
  shortcuts: (view) => [],
  /** The name of the band in which a finding is first shown. */
  firstBand: (place) => null,
  /** What stands under the picture of one member of a group. */
  member: (run, member, members) => facts(factsOf(member.place)),
  /** Set where members are shown at one scale: a member's pixels to the millimetre, or null if unknown. */
  pixelsPerMm: null,
};

export async function panelOf({ name, has_panel }) {
  return { ...PLAIN, ...(has_panel && (await import(`./panels/${name}.js`)).default) };
}
