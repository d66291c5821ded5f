// The gallery's cards: one for a finding, one for a page.

import { whyNot } from "./api.js";
import { swatch } from "./dialogs.js";
import { button, html, icon, pressed, put, rectangle, svg } from "./dom.js";
import {
  NOUNS,
  STATES,
  counted,
  labelName,
  pageDetails,
  pageName,
  percent,
  sentence,
  toneOf,
} from "./words.js";

export const stateBadge = (state) => html(`span.badge.${toneOf(state)}`, {}, STATES[state]);

/** The score belongs to the machine's label, so another label shows that one instead. */
export function scoreOf({ machine, label }) {
  if (!machine || machine.label === "undetermined") return null;
  if (machine.label === label)
    return html("span.score", { title: "The model's score" }, percent(machine.score));
  return html(
    "s.was",
    { title: `The model's answer, at ${percent(machine.score)}` },
    labelName(machine.label),
  );
}

const problem = (text) => html("div.problem", {}, icon("warning"), html("p", {}, sentence(text)));

function picture(run, page, { window: box, spotlight }, loader) {
  const holder = html("div.pixels");
  function image(band) {
    const addresses = page.card_sizes.map((size) => run.on(page, "image", { box, size, band, spotlight }));
    const onload = () => element.classList.add("loaded");
    const onerror = async () => put(holder, problem(await whyNot(element.src)));
    const element = html("img", { alt: "", "data-band": band, onload, onerror });
    loader.add(element, addresses);
    return element;
  }
  if (run.analysis !== "ink") return put(holder, image(null));
  const lights = html("div.lights", {}, html("span", {}, "Visible"), html("span", {}, "Infrared"));
  return put(holder, image("visible"), image("infrared"), lights);
}

function mark({ box, machine, state }) {
  const kind = `mark.${toneOf(state)}`;
  const outline = machine && String(machine.box) === String(box) && machine.outline;
  return outline ? svg(`polygon.${kind}`, { points: outline.join(" ") }) : rectangle(`rect.${kind}`, box);
}

const marks = (view, ...shapes) =>
  svg("svg.marks", { viewBox: view.join(" "), "aria-hidden": "true" }, shapes);

/** Pales what surrounds a poem, which is mostly other print. */
function veil({ window, box }) {
  const around = ([x, y, w, h]) => `M${x} ${y}h${w}v${h}h${-w}z`;
  const shown = box.with(3, Math.min(box[3], window[1] + window[3] - box[1]));
  return svg("path.veil", { d: around(window) + around(shown) });
}

const verdict = (place) =>
  html(
    "p.verdict",
    {},
    swatch(place.label),
    html("strong", {}, labelName(place.label)),
    place.spotlight !== null && html("span.hint", {}, `ink ${place.spotlight + 1} ·`),
    scoreOf(place),
  );

function source(page) {
  const warned =
    page.warnings.length > 0 && html("span.warned", { title: page.warnings.join("\n") }, icon("warning"));
  return [
    html("p.source", { title: page.source }, html("span", {}, pageName(page)), warned),
    html("p.details", {}, pageDetails(page)),
  ];
}

/** Draws or redraws the card of `item` in `element`; its picture is kept unless the box has moved. */
export function drawFindingCard(element, { page, place }, { run, loader, verbs }) {
  const kept = element.dataset.window === String(place.window) && element.querySelector(".pixels");
  const tone = toneOf(place.state);
  Object.assign(element.dataset, { window: place.window, state: place.state, tone });
  element.setAttribute("aria-label", `${labelName(place.label)}, ${pageName(page)}, ${STATES[place.state]}`);
  const firstLine = place.contents?.text?.split("\n")[0];
  const reason = place.label === "undetermined" && sentence(place.machine?.reason ?? "");
  const act = (name, symbol, key, verb, more) =>
    button(name, { symbol, key, quiet: true, tabindex: -1, ...more }, verb);
  put(
    element,
    html(
      "a.picture",
      {
        href: run.link(`page/${page.id}`, { place: place.key }),
        tabindex: -1,
        "aria-label": "Open the page",
      },
      kept || picture(run, page, place, loader),
      marks(place.window, run.analysis === "verse" && veil(place), mark(place)),
      tone !== "open" && stateBadge(place.state),
    ),
    html(
      "div.caption",
      {},
      verdict(place),
      firstLine && html("p.first-line", { title: firstLine, dir: "auto" }, firstLine),
      reason && html("p.reason", { title: reason }, reason),
      source(page),
      place.note && html("p.note", { title: place.note }, place.note),
    ),
    html(
      "div.verbs",
      {},
      act("Accept", "accept", "A", verbs.accept, { kind: "accept", ...pressed(tone === "kept") }),
      act("Reject", "reject", "R", verbs.reject, { kind: "reject", ...pressed(place.state === "rejected") }),
      act("Relabel", "label", "L", verbs.relabel),
      act("Note", "note", "N", verbs.note),
    ),
  );
}

export function drawPageCard(element, { page, places, checked }, { run, loader }) {
  const whole = [0, 0, page.width, page.height];
  const standing = places.filter((place) => toneOf(place.state) !== "dropped");
  const found = standing.length ? counted(standing.length, NOUNS[run.analysis]) : "Nothing found";
  const labelled = run.analysis !== "verse" && standing.length > 0;
  element.setAttribute("aria-label", `${pageName(page)}, ${page.error ?? found}`);
  put(
    element,
    html(
      "a.picture",
      { href: run.link(`page/${page.id}`), tabindex: -1, "aria-label": "Open the page" },
      page.error
        ? problem(page.error)
        : [
            element.querySelector(".pixels") ?? picture(run, page, { window: whole }, loader),
            marks(whole, standing.map(mark)),
          ],
      checked && html("span.badge.kept", {}, "Fully checked"),
    ),
    html(
      "div.caption",
      {},
      labelled
        ? verdict(standing[0])
        : html("p.verdict", {}, html("strong", {}, page.error ? "Failed" : found)),
      labelled &&
        standing.length > 1 &&
        html("p.details", {}, `and ${counted(standing.length - 1, `other ${NOUNS[run.analysis]}`)}`),
      source(page),
    ),
  );
}
