// The panel beside the scan: the page, its findings, and the selected one's decision and evidence.

import { scoreOf, stateBadge } from "./cards.js";
import { swatch } from "./dialogs.js";
import { button, html, icon, pressed } from "./dom.js";
import { evidenceOf, facts, section } from "./evidence.js";
import { warning } from "./notices.js";
import { NOUNS, counted, fieldName, labelName, pageDetails, pageName, toneOf } from "./words.js";

function notices(view) {
  const { page, detail } = view;
  const adopt = button("Apply them to this image", { kind: "link" }, () => view.decide({ verb: "adopt" }));
  return [
    page.warnings.map((text) => warning(text)),
    detail.file_changed &&
      warning("This file has changed since it was scanned, so the findings may not fit it. Scan it again."),
    detail.not_applied > 0 &&
      warning(
        `Not applied: ${counted(detail.not_applied, "decision")} on an earlier image at this path.`,
        adopt,
      ),
  ];
}

function list(view) {
  const row = (place, index) =>
    html(
      "button.place-row",
      {
        type: "button",
        "data-state": place.state,
        onclick: () => view.select(place.key),
        ...pressed(place === view.place),
      },
      html(`span.number.${toneOf(place.state)}`, {}, String(index + 1)),
      swatch(place.label),
      html("strong", {}, labelName(place.label)),
      scoreOf(place),
      stateBadge(place.state),
    );
  if (view.places.length) return html("div.places", {}, view.places.map(row));
  const draw = button("Draw a box", { symbol: "draw", key: "D" }, () => view.editor.start("draw"));
  return html(
    "div.nothing",
    {},
    html("p", {}, `No ${NOUNS[view.run.analysis]} was found on this page.`),
    draw,
  );
}

function remarks({ place }) {
  const overruled =
    "Left out, because the page is fully checked or this lies inside a box that was kept. Accept it to keep it.";
  return [
    place.label === "undetermined" && place.machine?.reason && warning(place.machine.reason),
    place.state === "overruled" && html("p.hint", {}, overruled),
    place.machine &&
      place.position === null &&
      html("p.hint", {}, "The present model finds nothing here. Your decision stands."),
    place.note && html("p.note", { dir: "auto" }, place.note),
  ];
}

function actions({ place, verbs, editor }) {
  return html(
    "div.actions",
    {},
    button(
      "Accept",
      { symbol: "accept", key: "A", kind: "accept", ...pressed(toneOf(place.state) === "kept") },
      verbs.accept,
    ),
    button(
      place.machine ? "Reject" : "Remove",
      { symbol: "reject", key: "R", kind: "reject", ...pressed(place.state === "rejected") },
      verbs.reject,
    ),
    button("Relabel", { key: "L" }, verbs.relabel),
    button("Adjust", { key: "E" }, () => editor.start("adjust")),
    button("Note", { key: "N" }, verbs.note),
  );
}

function about({ page }) {
  const linked = (value) =>
    /^https?:\/\//i.test(value)
      ? html("a", { href: value, target: "_blank", rel: "noreferrer" }, value)
      : value;
  return section(
    "About this page",
    facts([
      ...Object.entries(page.record).map(([name, value]) => [fieldName(name), linked(value)]),
      ["Source", page.source],
      ["Size", page.width && `${page.width} × ${page.height} pixels`],
      ["Model", page.model],
    ]),
  );
}

/** The panel's three parts: its head, what scrolls, and its foot. */
export function panelOf(view) {
  const { page, place } = view;
  const checked = view.detail.card.checked;
  const check = html(
    "button.check",
    {
      type: "button",
      title: "Accepts what is undecided, and says that nothing is missing",
      onclick: () => view.toggleChecked(),
      ...pressed(checked),
    },
    html("span.tick", {}, icon("accept")),
    checked ? "This page is fully checked" : "Mark the page as fully checked",
    html("kbd", {}, "C"),
  );
  return [
    [html("h1", { dir: "auto" }, pageName(page)), html("p.details", {}, pageDetails(page))],
    [
      notices(view),
      !page.error && list(view),
      place && [actions(view), remarks(view), evidenceOf(view)],
      about(view),
    ],
    !page.error && check,
  ];
}
