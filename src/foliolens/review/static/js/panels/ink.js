// An ink's opacity curve, its fading in the infrared, and the probability of each family.

import { html } from "../dom.js";
import { facts, hint, ranking, section } from "../widgets.js";
import { UNDETERMINED, number, pageName, toneOf } from "../words.js";
import { clearestBand, opacityChart } from "./ink-chart.js";

const GAUGE_END = 1.2;
const MOST_OTHER_CURVES = 10;

const shares = (candidates) => candidates.map(({ label, posterior }) => [label, posterior]);

function ratioGauge(run, ratio, opacity) {
  const { value, non_carbon_below, carbon_above } = ratio;
  const end = Math.max(GAUGE_END, carbon_above * GAUGE_END);
  const share = (part) => `${(Math.min(Math.max(part, 0), end) / end) * 100}%`;
  const zone = (label, width) =>
    html(
      "span.zone",
      { style: { width: share(width), "--zone": run.colourOf(label) } },
      label !== UNDETERMINED && run.labelName(label),
    );
  const [kept, low, high] = [value, non_carbon_below, carbon_above].map(
    (part) => `${Math.round(part * 100)}%`,
  );
  // A wavelength is stated only if a band has it: older runs hold a nominal one for VIS and IR.
  const light = (nm, kind) =>
    nm !== null && opacity.some((point) => point.wavelength_nm === nm)
      ? `at ${Math.round(nm)} nm`
      : `in the ${kind}`;
  const [infrared, visible] = [light(ratio.infrared_nm, "infrared"), light(ratio.visible_nm, "visible")];
  return section(
    "Fading in the infrared",
    html(
      "div.gauge",
      { "aria-hidden": "true" },
      zone("non-carbon", non_carbon_below),
      zone(UNDETERMINED, carbon_above - non_carbon_below),
      zone("carbon", end - carbon_above),
      html("span.needle", { style: { left: share(value) } }),
    ),
    hint(
      `This ink's density ${infrared} is ${kept} of that ${visible}. Between ${low} and ${high} the two kinds overlap.`,
    ),
  );
}

function curves({ run, place: chosen, places, layers }) {
  const shown = places.filter((place) => place === chosen || toneOf(place.state) !== "dropped");
  const inks = shown.map((place) => ({
    place,
    name: `${places.indexOf(place) + 1} ${run.labelName(place.label)}`,
    colour: place.map_colour ?? run.colourOf(place.label),
    selected: place === chosen,
  }));
  const showBand = (name) => layers.bands.includes(name) && layers.showBand(layers.bands.indexOf(name));
  return section(
    "Opacity by band",
    opacityChart(inks, { band: layers.bands[layers.band], showBand }),
    hint(
      "Carbon stays opaque in the infrared; most other inks fade. The shading is the spread over the strokes.",
    ),
  );
}

function evidence(view) {
  const { run } = view;
  const {
    opacity,
    ranking: library,
    families,
    bands,
    pixels,
    infrared_ratio,
    family,
    colour,
    alignments,
  } = view.place.evidence;
  const bestMatch = ({ band, ranking: [best], strong }) => [
    band,
    best && `${run.labelName(best.label)}, ${strong ? "strong" : "weak"}`,
  ];
  return [
    ranking(run, shares(library), "Against the library"),
    ranking(run, shares(families), "Probability of each family"),
    opacity.length > 0 && curves(view),
    infrared_ratio && ratioGauge(run, infrared_ratio, opacity),
    bands.length > 0 && section("Best match in each band", facts(bands.map(bestMatch))),
    facts([
      ["Family", family && run.labelName(family)],
      ["Colour", colour],
      ["Measured on", pixels && `${number(pixels)} pixels of ink`],
      ["Overexposed", opacity.flatMap(({ band, clipped }) => (clipped ? [band] : [])).join(", ")],
      ["Not aligned", alignments.flatMap(({ band, aligned }) => (aligned ? [] : [band])).join(", ")],
    ]),
  ];
}

/** One member's curve in front of those of the others. */
function member(run, chosen, members) {
  const ink = ({ id, page, place }) => ({
    place,
    name: pageName(page),
    colour: id === chosen.id ? run.colourOf(place.label) : "var(--strong-line)",
    selected: id === chosen.id,
  });
  return opacityChart(
    [...members.filter(({ id }) => id !== chosen.id).slice(0, MOST_OTHER_CURVES), chosen].map(ink),
  );
}

export default {
  icon: "M10 2.5C7 7 5 9.5 5 12.5a5 5 0 0 0 10 0c0-3-2-5.5-5-10",
  evidence,
  firstBand: clearestBand,
  member,
};
