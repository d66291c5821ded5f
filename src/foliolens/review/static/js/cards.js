// The gallery's cards: one for a finding, one for a page.

import { button, html, icon, pressed, put } from "./dom.js";
import { cardPicture, mark, marks, pixels, problem } from "./pictures.js";
import { scoreOf, stateBadge, swatch } from "./widgets.js";
import { STATES, UNDETERMINED, counted, pageDetails, pageName, toneOf } from "./words.js";

export const pageLink = (run, { page, place }) => run.link(`page/${page.id}`, { place: place?.key });

export const verdict = (run, place) =>
  html(
    "p.verdict",
    {},
    swatch(run.colourOf(place.label)),
    html("strong", {}, run.labelName(place.label)),
    place.spotlight !== null && html("span.hint", {}, `${run.analysis.words.finding} ${place.spotlight + 1}`),
    scoreOf(run, place),
  );

export const source = (page) => [
  html("p.source", { title: page.path, dir: "auto" }, pageName(page)),
  html("p.details", {}, pageDetails(page)),
];

const caution = (text) => html("p.reason", { title: text }, icon("warning"), text);
const reason = (run, { label, machine }) =>
  label === UNDETERMINED && machine?.reason && caution(run.worded(machine.reason));
const warnings = (run, page) => page.warnings.map((text) => caution(run.worded(text)));

const opener = (run, item, ...content) =>
  html(
    "a.picture",
    { href: pageLink(run, item), tabindex: -1 },
    html("span.unseen", {}, "Open the page"),
    content,
  );

const outdatedBadge = () => html("span.badge.open", {}, "Scanned again since");

/** Draws or redraws the card of `item`; its picture is kept unless the box has moved. */
export function drawFindingCard(item, { run, loader, onCard }) {
  const { element, page, place } = item;
  const kept = element.dataset.window === String(place.window) && element.querySelector(".pixels");
  const tone = item.outdated ? "dropped" : toneOf(place.state);
  Object.assign(element.dataset, { window: place.window, state: place.state, tone });
  element.setAttribute(
    "aria-label",
    `${run.labelName(place.label)}, ${pageName(page)}, ${STATES[place.state]}`,
  );
  const act = (name, symbol, key, verb, more) =>
    button(name, { symbol, key, quiet: true, tabindex: -1, disabled: item.outdated, ...more }, () =>
      onCard(item, verb),
    );
  put(
    element,
    opener(
      run,
      item,
      cardPicture(run, page, place, loader, kept),
      item.outdated ? outdatedBadge() : tone !== "open" && stateBadge(place.state),
    ),
    html(
      "div.caption",
      {},
      verdict(run, place),
      run.panel.caption(place),
      reason(run, place),
      source(page),
      warnings(run, page),
      place.note && html("p.note", { title: place.note, dir: "auto" }, place.note),
    ),
    html(
      "div.verbs",
      {},
      act("Accept", "accept", "A", "accept", { kind: "accept", ...pressed(tone === "kept") }),
      act("Reject", "reject", "R", "reject", { kind: "reject", ...pressed(place.state === "rejected") }),
      act("Relabel", "label", "L", "relabel"),
      act("Note", "note", "N", "note"),
      run.analysis.has_groups && act("Show similar", "similar", "G", "similar"),
    ),
  );
}

export function drawPageCard(item, { run, loader }) {
  const { element, page, places, checked } = item;
  const whole = [0, 0, page.width, page.height];
  const standing = places.filter((place) => place.index !== null);
  const found = standing.length ? run.counted(standing.length) : "Nothing found";
  const labelled = !run.analysis.sought && standing.length > 0;
  const kept = element.dataset.version === page.version && element.querySelector(".pixels");
  element.dataset.version = page.version;
  element.setAttribute("aria-label", `${pageName(page)}, ${page.error ? run.worded(page.error) : found}`);
  const others =
    labelled && standing.length > 1 && counted(standing.length - 1, `other ${run.analysis.words.finding}`);
  put(
    element,
    opener(
      run,
      item,
      page.error
        ? problem(run.worded(page.error))
        : [kept || pixels(run, page, { box: whole }, loader), marks(whole, standing.map(mark))],
      item.outdated ? outdatedBadge() : checked && html("span.badge.kept", {}, "Fully checked"),
    ),
    html(
      "div.caption",
      {},
      labelled
        ? verdict(run, standing[0])
        : html("p.verdict", {}, html("strong", {}, page.error ? "Failed" : found)),
      labelled && reason(run, standing[0]),
      others && html("p.details", {}, `and ${others}`),
      source(page),
      warnings(run, page),
    ),
  );
}
