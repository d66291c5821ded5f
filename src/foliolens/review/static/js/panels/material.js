// A fragment's ranking, its samples' votes, its laid lines and its measurements.

import { handlePoint, holds } from "../boxes.js";
import { html, pressed, rectangle, svg } from "../dom.js";
import { captioned, facts, hint, ranking, section, swatch } from "../widgets.js";
import { percent } from "../words.js";

const samplesOf = (view) => view.place.evidence.samples;
const chosenIn = (view) => view.panelState.sample ?? 0;
const middleOf = (box) => handlePoint(box, [0.5, 0.5]);
const closeUp = ({ run, page, place }, box) => run.on(page, "close-up", { box, position: place.position });

function choose(view, index) {
  view.panelState.sample = index % (samplesOf(view).length || 1);
  view.draw();
}

function votes(view) {
  const { run } = view;
  const samples = samplesOf(view);
  function vote({ label, score }, index) {
    const title = `Sample ${index + 1}: ${run.labelName(label)}, ${percent(score)}`;
    return html("button.vote", {
      type: "button",
      title,
      "aria-label": title,
      style: { background: run.colourOf(label) },
      onclick: () => choose(view, index),
      ...pressed(index === chosenIn(view)),
    });
  }
  const tally = (label) =>
    html(
      "span",
      {},
      swatch(run.colourOf(label)),
      `${run.labelName(label)} ${samples.filter((one) => one.label === label).length}`,
    );
  const labels = [...new Set(samples.map(({ label }) => label))];
  return (
    samples.length > 0 &&
    section("Sample votes", html("div.votes", {}, samples.map(vote)), html("p.tally", {}, labels.map(tally)))
  );
}

/** A part of the surface as it is, beside what the analysis makes of it. */
function pair(view, box, ...captions) {
  const { run, page } = view;
  return html(
    "div.pair",
    {},
    captioned(run.on(page, "image", { box, size: run.card_pixels }), captions[0]),
    captioned(closeUp(view, box), captions[1]),
  );
}

function spectrum(view) {
  const box = view.place.position !== null && samplesOf(view)[chosenIn(view)]?.box;
  return (
    box &&
    section(
      "Surface and spectrum",
      pair(view, box, `Sample ${chosenIn(view) + 1}`, "Its spectrum, without the ink"),
      hint("Fibres or laid lines show as a streak across their own direction."),
    )
  );
}

function laidLines(view) {
  const patch = view.place.position !== null && view.place.evidence.laid_lines?.patch;
  return patch && section("Laid lines", pair(view, patch, "As photographed", "Enhanced, to show the lines"));
}

export default {
  icon: "m4 3 7 1 5-1 1 6-2 2 1 6-6-1-3 1-4-2 1-6z",

  evidence: (view) => [
    ranking(
      view.run,
      view.place.evidence.ranking.map(({ label, score }) => [label, score]),
    ),
    view.place.facts.length > 0 && section("Measurements", facts(view.place.facts)),
    laidLines(view),
    votes(view),
    spectrum(view),
  ],

  /** Samples overlap, so each is a dot, and only the chosen one shows its square. */
  overlay(view) {
    const { run, viewer } = view;
    function dot({ box, label }) {
      const [cx, cy] = middleOf(viewer.toScreen(box));
      return svg("circle.sample", { cx, cy, r: 6, fill: run.colourOf(label) });
    }
    const chosen = samplesOf(view)[chosenIn(view)];
    const patch = view.place.evidence.laid_lines?.patch;
    return [
      patch && rectangle("rect.patch", viewer.toScreen(patch)),
      chosen && rectangle("rect.chosen-sample", viewer.toScreen(chosen.box)),
      samplesOf(view).map(dot),
    ];
  },

  pick(view, point) {
    const away = ({ box }) => Math.hypot(...middleOf(box).map((value, axis) => value - point[axis]));
    const [nearest] = samplesOf(view)
      .filter(({ box }) => holds(box, point))
      .sort((a, b) => away(a) - away(b));
    if (nearest) choose(view, samplesOf(view).indexOf(nearest));
    return Boolean(nearest);
  },

  shortcuts: (view) => [{ keys: ["s"], does: "Next sample", act: () => choose(view, chosenIn(view) + 1) }],

  pixelsPerMm: ({ evidence }) => evidence.pixels_per_mm,
};
