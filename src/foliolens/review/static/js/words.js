// How labels, scores, states and pages are named and coloured.

export const NOUNS = { verse: "poem", material: "fragment", ink: "ink" };
export const ANALYSES = { verse: "Verse", material: "Writing material", ink: "Ink" };

export const STATES = {
  unreviewed: "Not reviewed",
  kept: "Kept",
  accepted: "Accepted",
  relabelled: "Relabelled",
  adjusted: "Adjusted",
  drawn: "Drawn",
  rejected: "Rejected",
  overruled: "Overruled",
};

/** The three looks that a state can have. */
export function toneOf(state) {
  if (state === "unreviewed") return "open";
  return state === "rejected" || state === "overruled" ? "dropped" : "kept";
}

// Okabe and Ito's palette, which stays distinct under colour blindness.
const PALETTE = ["#e69f00", "#009e73", "#56b4e9", "#cc79a7", "#d55e00", "#0072b2"];
const COLOURS = new Map([
  ...["parchment", "papyrus", "paper", "palm_leaf"].map((label, index) => [label, PALETTE[index]]),
  ["carbon", PALETTE[2]],
  ["non-carbon", PALETTE[0]],
  ["coloured", PALETTE[3]],
  ["verse", PALETTE[5]],
  ["undetermined", "#9b958a"],
]);

export const colourOf = (label) =>
  COLOURS.get(label) ??
  PALETTE[[...label].reduce((sum, letter) => sum + letter.codePointAt(0), 0) % PALETTE.length];

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const labelName = (label) => (COLOURS.has(label) ? sentence(label.replace("_", " ")) : label);
export const fieldName = (name) => (name === "lccn" ? "LCCN" : sentence(name.replaceAll("_", " ")));
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Never rounds up to certainty. */
export function percent(score) {
  if (score > 0.99) return ">99%";
  return score < 0.01 ? "<1%" : `${Math.round(score * 100)}%`;
}

export const fileName = (page) => page.source.split(/[\\/]/).filter(Boolean).at(-1) ?? page.source;
export const pageName = (page) => page.record.title || page.record.shelfmark || fileName(page);

/** What tells a page from the others of its title. */
export function pageDetails(page) {
  const place = page.record.page_number || (page.page > 1 && page.page);
  const leaf = page.record.label || (place && `p. ${place}`);
  const named = pageName(page) !== fileName(page);
  const file = named && !leaf && !/^https?:/.test(page.source) && fileName(page);
  return [page.record.date, page.record.side, leaf, file].filter(Boolean).join(" · ");
}
