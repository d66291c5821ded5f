// A poem's text, its title and author, and the blocks that it runs on in.

import { button, html, pressed } from "../dom.js";
import { inTurn } from "../input.js";
import { facts, hint, section, warning } from "../widgets.js";
import { counted, percent } from "../words.js";

const titleOf = ({ poem_title, heading, text_source }) => poem_title ?? (text_source ? null : heading);
const authorOf = ({ author, signature, text_source }) => author ?? (text_source ? null : signature);

function provenance({ text_source, text_confidence }) {
  if (text_source === "corrected") return "Corrected in review.";
  if (text_source !== "image") return "From the source's own OCR.";
  const sure =
    text_confidence === null ? "" : ` Estimated share of right letters: ${percent(text_confidence)}.`;
  return `Read from the image.${sure}`;
}

function poem({ run, place: { evidence } }) {
  const { text, credit, text_reason } = evidence;
  const [title, author] = [titleOf(evidence), authorOf(evidence)];
  const words = [
    credit && html("p.credit", {}, credit),
    title && html("strong", {}, title),
    author && html("cite", {}, author),
    text && html("p", {}, text),
  ].filter(Boolean);
  return section(
    "Text",
    words.length > 0 && html("blockquote.poem", { dir: "auto" }, words),
    text_reason && warning(run.worded(text_reason)),
    text ? hint(provenance(evidence)) : !text_reason && hint("There is no text for this box."),
  );
}

/** Null at the top of a page, where the page before decides it. */
function continues({ continues: said, continued_from, opens_page }) {
  if (continued_from !== null) return true;
  return said ?? (opens_page ? null : false);
}

const setContinues = (view, value) =>
  view.afterBox(() => view.decideOnPlace({ verb: "correct", corrections: { continues: value } }));

function blocks(view) {
  const { place, places } = view;
  const { continued_from, continues_in } = place.evidence;
  function link(index) {
    const other = index !== null && places.find((one) => one.index === index);
    return (
      other &&
      button(`Block ${places.indexOf(other) + 1}`, { kind: "link" }, () =>
        view.afterBox(() => view.select(other.key)),
      )
    );
  }
  const joined = continues(place.evidence);
  const choice = (name, value) =>
    button(name, pressed(joined === value), () =>
      inTurn(() => view.key === place.key && setContinues(view, value)),
    );
  return html(
    "div",
    { role: "group", "aria-label": "One poem or two" },
    html("div.either", {}, choice("Starts a poem", false), choice("Continues the block before", true)),
    facts([
      ["Runs on from", link(continued_from) || (joined && "The page before, if its last block is a poem")],
      ["Runs on in", link(continues_in)],
    ]),
  );
}

function length({ lines, stanzas, snippets }) {
  const sizes = Object.entries({ line: lines, stanza: stanzas, snippet: snippets }).filter(
    ([, count]) => count,
  );
  return facts([["Length", sizes.map(([noun, count]) => counted(count, noun)).join(", ")]]);
}

export default {
  icon: "M3 4h12M6 8h9M3 12h14M6 16h8",
  wide: true,
  longFields: ["text"],

  evidence: (view) => [view.place.index !== null && blocks(view), poem(view), length(view.place.evidence)],

  title: ({ evidence }) => titleOf(evidence),

  caption({ evidence }) {
    const firstLine = evidence.text?.trim().split("\n")[0];
    const named = [evidence.poem_title, evidence.author].filter(Boolean).join(" · ");
    return [
      named && html("p.poem-title", { title: named, dir: "auto" }, named),
      firstLine && html("p.first-line", { title: firstLine, dir: "auto" }, firstLine),
    ];
  },

  shortcuts: (view) => [
    {
      keys: ["w"],
      does: "Join it to the block before, or part them",
      once: true,
      act: () => view.place.index !== null && setContinues(view, !continues(view.place.evidence)),
    },
  ],

  member: (run, { place: { evidence } }) => [
    titleOf(evidence) && html("p.poem-title", { dir: "auto" }, titleOf(evidence)),
    authorOf(evidence) && hint(authorOf(evidence)),
  ],
};
