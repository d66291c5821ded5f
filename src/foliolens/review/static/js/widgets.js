// Small parts that several views share.

import { whyNot } from "./api.js";
import { html, icon } from "./dom.js";
import { STATES, UNDETERMINED, percent, sentence, toneOf } from "./words.js";

export const section = (title, ...content) => html("section", {}, html("h2.rubric", {}, title), content);
export const hint = (...content) => html("p.hint", {}, content);
export const swatch = (colour) => html("span.swatch", { style: { background: colour } });
export const stateBadge = (state) => html(`span.badge.${toneOf(state)}`, {}, STATES[state]);

export const warning = (text, ...more) =>
  html("div.warning", {}, icon("warning"), html("div", {}, html("p", {}, sentence(text)), more));

/** Names with their values; a name with none is left out. */
export function facts(pairs) {
  const rows = pairs
    .filter(([, value]) => value)
    .map(([name, value]) => [html("dt", {}, name), html("dd", { dir: "auto" }, value)]);
  return rows.length > 0 && html("dl.facts", {}, rows);
}

/** The score belongs to the machine's label, which is therefore named where a person has given another. */
export function scoreOf(run, { machine, label }) {
  if (!machine) return null;
  const score = machine.label !== UNDETERMINED && percent(machine.score);
  if (machine.label === label) return score && html("span.score", { title: run.analysis.words.score }, score);
  const answer = [run.labelName(machine.label), score].filter(Boolean).join(" ");
  return html("s.was", { title: "The model's answer" }, answer);
}

/** `candidates` are labels with their shares, best first. */
export function ranking(run, candidates, title = "The model's ranking") {
  function bar([label, share]) {
    const fill = html("span", { style: { width: `${share * 100}%`, background: run.colourOf(label) } });
    return [
      html("span.name", {}, sentence(run.labelName(label))),
      html("span.bar", {}, fill),
      html("span.count", {}, percent(share)),
    ];
  }
  return candidates.length > 0 && section(title, html("div.ranking", {}, candidates.map(bar)));
}

/** A picture whose caption gives way to the cause if it cannot be loaded. */
export function captioned(url, caption) {
  const words = html("figcaption", {}, caption);
  const onerror = async () => (words.textContent = sentence(await whyNot(url)));
  return html("figure", {}, html("img", { src: url, alt: "", onerror }), words);
}
