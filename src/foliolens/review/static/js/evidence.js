// Each analysis's evidence for the selected finding.

import { whyNot } from "./api.js";
import { swatch } from "./dialogs.js";
import { button, html, pressed } from "./dom.js";
import { opacityChart } from "./opacity.js";
import { colourOf, counted, labelName, number, percent, sentence } from "./words.js";

const GAUGE_END = 1.2;

export const section = (title, ...content) => html("section", {}, html("h3", {}, title), content);

export function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return (
    known.length > 0 &&
    html(
      "dl.facts",
      {},
      known.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
    )
  );
}

function ranking(candidates = []) {
  function bar({ label, score, posterior }) {
    const share = score ?? posterior;
    const fill = html("span", { style: { width: `${share * 100}%`, background: colourOf(label) } });
    return [
      html("span.name", {}, labelName(label)),
      html("span.bar", {}, fill),
      html("span.count", {}, percent(share)),
    ];
  }
  return (
    candidates.length > 0 && section("The model's ranking", html("div.ranking", {}, candidates.map(bar)))
  );
}

function poem(view, { continues_in, continued_from }) {
  const { place } = view;
  const { text, heading, signature, lines, stanzas, snippets } = place.contents ?? {};
  const quoted = text
    ? html(
        "blockquote.poem",
        { dir: "auto" },
        heading && html("strong", {}, heading),
        html("p", {}, text),
        signature && html("cite", {}, signature),
      )
    : html("p.hint", {}, "There is no OCR text for this box.");
  function link(position) {
    const other =
      place.position !== null && position != null && view.places.find((one) => one.position === position);
    return (
      other &&
      button(`Block ${view.places.indexOf(other) + 1}`, { kind: "link" }, () => view.select(other.key))
    );
  }
  const sizes = [
    lines && counted(lines, "line"),
    stanzas && counted(stanzas, "stanza"),
    snippets && counted(snippets, "snippet"),
  ];
  return [
    facts([
      ["Length", sizes.filter(Boolean).join(", ")],
      ["Runs on from", link(continued_from)],
      ["Runs on in", link(continues_in)],
    ]),
    section("Text", quoted),
  ];
}

function fragment(view, { ranking: candidates, samples = [], size_mm, fibre_degrees }) {
  const { run, page, place } = view;
  const vote = ({ label, score }, index) =>
    html("button.vote", {
      type: "button",
      title: `Sample ${index + 1}: ${labelName(label)}, ${percent(score)}`,
      style: { background: colourOf(label) },
      onclick: () => view.chooseSample(index),
      ...pressed(index === view.sample),
    });
  const tally = (label) =>
    html(
      "span",
      {},
      swatch(label),
      `${labelName(label)} ${samples.filter((one) => one.label === label).length}`,
    );
  const box = place.position !== null && samples[view.sample]?.box;
  function figure(address, caption) {
    const words = html("figcaption", {}, caption);
    const onerror = async () => (words.textContent = sentence(await whyNot(address)));
    return html("figure", {}, html("img", { src: address, alt: "", onerror }), words);
  }
  return [
    ranking(candidates),
    samples.length > 0 &&
      section(
        "Sample votes",
        html("div.votes", {}, samples.map(vote)),
        html("p.tally", {}, [...new Set(samples.map(({ label }) => label))].map(tally)),
      ),
    box &&
      section(
        "Surface and spectrum",
        html(
          "div.pair",
          {},
          figure(run.on(page, "image", { box, size: run.card_pixels }), `Sample ${view.sample + 1}`),
          figure(
            run.on(page, "spectrum", { box, position: place.position }),
            "Its spectrum, without the ink",
          ),
        ),
        html("p.hint", {}, "Fibres or laid lines show as a streak across their own direction."),
      ),
    facts([
      ["Size", size_mm && `${size_mm.map(Math.round).join(" × ")} mm`],
      ["Fibres", fibre_degrees != null && `${Math.round(fibre_degrees)}° from horizontal`],
    ]),
  ];
}

function ratioGauge({ value, non_carbon_below, carbon_above, visible_nm, infrared_nm }) {
  const end = Math.max(GAUGE_END, carbon_above * GAUGE_END);
  const share = (ratio) => `${(Math.min(Math.max(ratio, 0), end) / end) * 100}%`;
  const zone = (label, name, width) =>
    html("span.zone", { style: { width: share(width), "--zone": colourOf(label) } }, name);
  const [kept, low, high] = [value, non_carbon_below, carbon_above].map(
    (ratio) => `${Math.round(ratio * 100)}%`,
  );
  return section(
    "Fading in the infrared",
    html(
      "div.gauge",
      {},
      zone("non-carbon", "Non-carbon", non_carbon_below),
      zone("undetermined", "", carbon_above - non_carbon_below),
      zone("carbon", "Carbon", end - carbon_above),
      html("span.needle", { style: { left: share(value) } }),
    ),
    html(
      "p.hint",
      {},
      `At ${Math.round(infrared_nm)} nm this ink keeps ${kept} of its density at ${Math.round(visible_nm)} nm. Between ${low} and ${high} the two kinds overlap.`,
    ),
  );
}

function ink(
  view,
  { opacity = [], ranking: candidates, bands = [], pixels, infrared_ratio, family, alignments = [] },
) {
  const showBand = (name) => view.bands.includes(name) && view.showBand(view.bands.indexOf(name));
  const verdict = ({ band, ranking: [best], strong }) => [
    band,
    best && `${labelName(best.label)}, ${strong ? "strong" : "weak"}`,
  ];
  return [
    opacity.length > 0 &&
      section(
        "Opacity by band",
        opacityChart(view.places, view.place, view.bands[view.band], showBand),
        html(
          "p.hint",
          {},
          "Carbon stays opaque in the infrared; most other inks fade. The shading is the spread over the strokes.",
        ),
      ),
    infrared_ratio && ratioGauge(infrared_ratio),
    ranking(candidates),
    bands.length > 0 && section("Best match in each band", facts(bands.map(verdict))),
    facts([
      ["Family", family && labelName(family)],
      ["Measured on", pixels && `${number(pixels)} pixels of ink`],
      ["Overexposed", opacity.flatMap(({ band, clipped }) => (clipped ? [band] : [])).join(", ")],
      ["Not aligned", alignments.flatMap(({ band, aligned }) => (aligned ? [] : [band])).join(", ")],
    ]),
  ];
}

export const evidenceOf = (view) =>
  ({ verse: poem, material: fragment, ink })[view.run.analysis](view, view.place.machine?.evidence ?? {});
