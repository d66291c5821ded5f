// How scores, states and pages are named.

export const UNDETERMINED = "undetermined";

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

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const fieldName = (name) => (name === "lccn" ? "LCCN" : sentence(name.replaceAll("_", " ")));
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Rounds as the score filter does, and never claims certainty. */
export function percent(score) {
  const whole = Math.floor(score * 100 + 0.5);
  return { 0: "<1%", 100: ">99%" }[whole] ?? `${whole}%`;
}

/** Cuts a message off at the first clause that names an option or a command. */
export function withoutCommands(message) {
  const clauses = message.split(/(?=[;:,.] )/);
  const first = clauses.findIndex((clause) => /(^|[\s(`])--[a-z]|`foliolens/.test(clause));
  return first < 0 ? message : clauses.slice(0, first).join("") || "it cannot be read as it is";
}

const pathOf = (page) => page.path.split(/[\\/]/).filter(Boolean);
const fileName = (page) => pathOf(page).at(-1) ?? page.path;
export const pageName = (page) =>
  page.record.title || page.record.shelfmark || page.record.capture || fileName(page);

/** What tells a page from the others of its name. */
export function pageDetails(page) {
  const place = page.record.page_number || (page.page > 1 && page.page);
  const leaf = page.record.label || (place && `p. ${place}`);
  const named = pageName(page) !== fileName(page);
  const isWeb = /^https?:/.test(page.path);
  const file = !isWeb && (named ? !leaf && fileName(page) : pathOf(page).slice(-3, -1).join("/"));
  return [page.record.date, page.record.side, leaf, file].filter(Boolean).join(" · ");
}
