// The panel beside the scan: the page, its findings, and the selected one's decision and evidence.

import { button, html, icon, pressed } from "./dom.js";
import { inTurn } from "./input.js";
import { go } from "./navigation.js";
import { facts, hint, scoreOf, section, stateBadge, swatch, warning } from "./widgets.js";
import { UNDETERMINED, counted, fieldName, pageDetails, pageName, toneOf } from "./words.js";

function notices(view) {
  const { run, page, detail } = view;
  const adopt = button("Apply them to this image", { kind: "link" }, () =>
    inTurn(() => view.decideOnPage("adopt")),
  );
  const reopen = button("Show the new result", { kind: "link" }, () =>
    go(run.link(`page/${page.id}`), { replace: true }),
  );
  return [
    view.isOutdated && warning("This page has been scanned again since you opened it.", reopen),
    page.warnings.map((text) => warning(run.worded(text))),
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
  const { run } = view;
  const row = (place, index) =>
    html(
      "button.place-row",
      {
        type: "button",
        "data-state": place.state,
        onclick: () => inTurn(() => view.afterBox(() => view.select(place.key))),
        ...pressed(place === view.place),
      },
      html(`span.number.${toneOf(place.state)}`, {}, String(index + 1)),
      swatch(place.spotlight === null ? run.colourOf(place.label) : place.map_colour),
      html("strong", {}, run.labelName(place.label)),
      scoreOf(run, place),
      stateBadge(place.state),
    );
  if (view.places.length) return html("div.places", {}, view.places.map(row));
  const draw = button("Draw a box", { symbol: "draw", key: "D" }, () => view.editor.start("draw"));
  return html(
    "div.nothing",
    {},
    html("p", {}, `No ${run.analysis.words.finding} was found on this page.`),
    draw,
  );
}

function remarks({ run, place }) {
  const overruled =
    "Left out, because the page is fully checked or this lies inside a box that was kept. Accept it to keep it.";
  const reason = place.label === UNDETERMINED && place.machine?.reason;
  return [
    reason
      ? warning(run.worded(reason))
      : !run.analysis.sought && run.meaningOf(place.label) && hint(run.meaningOf(place.label)),
    place.state === "overruled" && hint(overruled),
    place.machine &&
      place.position === null &&
      hint("The present model finds nothing here. Your decision stands."),
    place.note && html("p.note", { dir: "auto" }, place.note),
  ];
}

function actions(view) {
  const { run, place, editor } = view;
  const verb = (name, key, does, more) => button(name, { key, ...more }, view.clicker(does));
  const [kept, rejected] = [toneOf(place.state) === "kept", place.state === "rejected"].map(pressed);
  return html(
    "div.actions",
    {},
    verb("Accept", "A", "accept", { symbol: "accept", kind: "accept", ...kept }),
    verb(place.machine ? "Reject" : "Remove", "R", "reject", {
      symbol: "reject",
      kind: "reject",
      ...rejected,
    }),
    verb("Relabel", "L", "relabel"),
    button("Adjust", { key: "E" }, () => inTurn(() => editor.mode || editor.start("adjust"))),
    verb("Note", "N", "note"),
    run.analysis.correctable.length > 0 && verb("Correct the text", "T", "correct", { kind: "plain.long" }),
    run.analysis.has_groups && verb("Show similar", "G", "similar", { kind: "plain.long" }),
  );
}

function about({ run, page }) {
  const { score, limits } = run.analysis.words;
  const cautions = [score, ...limits].filter(Boolean).map((text) => hint(text));
  const linked = (value) =>
    /^https?:\/\//i.test(value)
      ? html("a", { href: value, target: "_blank", rel: "noreferrer" }, value)
      : value;
  return section(
    "About this page",
    facts([
      ...Object.entries(page.record).map(([name, value]) => [fieldName(name), linked(value)]),
      ["File", page.path],
      ["Size", page.width && `${page.width} × ${page.height} pixels`],
      ["Model", page.model],
    ]),
    cautions.length > 0 && html("details.limits", {}, html("summary", {}, "How far to trust this"), cautions),
  );
}

/** Its three parts: the head, what scrolls, and the foot. */
export function sidePanel(view) {
  const { run, page, place } = view;
  const { checked } = view.detail.card;
  const check = html(
    "button.check",
    {
      type: "button",
      title: "Accepts what is undecided, and says that nothing is missing",
      onclick: () => inTurn(() => view.decideOnPage(checked ? "uncheck" : "check")),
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
      place && [actions(view), remarks(view), run.panel.evidence(view)],
      about(view),
    ],
    !page.error && check,
  ];
}
