// Modal questions. Each resolves to its answer, or to null when it is closed without one.

import { whyNot } from "./api.js";
import { button, html, put } from "./dom.js";
import { warning } from "./notices.js";
import { colourOf, labelName } from "./words.js";

function ask(title, kind, build) {
  return new Promise((resolve) => {
    const dialog = html(`dialog.${kind}`, { "aria-label": title, oncancel: () => answer(null) });
    // Removed at once: the close event comes late enough to swallow a quick typist's next key.
    function answer(value) {
      dialog.close();
      dialog.remove();
      resolve(value);
    }
    const close = button("Close", { symbol: "reject", key: "Esc", quiet: true }, () => answer(null));
    document.body.append(
      put(dialog, html("header", {}, html("h2", {}, title), close), build(answer, dialog)),
    );
    dialog.showModal();
  });
}

export const swatch = (label) => html("span.swatch", { style: { background: colourOf(label) } });

export function askLabel(run) {
  return ask("Choose a label", "narrow", (answer, dialog) => {
    const own = html("input", { id: "own-label", maxlength: 60, autocomplete: "off", autofocus: true });
    dialog.addEventListener("keydown", (event) => {
      const label = !own.value && run.labels[Number(event.key) - 1];
      if (!label) return;
      event.preventDefault();
      event.stopPropagation();
      answer(label);
    });
    function onsubmit(event) {
      event.preventDefault();
      const typed = own.value.trim();
      const same = (label) =>
        [label, labelName(label)].some((name) => name.toLowerCase() === typed.toLowerCase());
      if (typed) answer(run.labels.find(same) ?? typed);
    }
    const choice = (label, index) =>
      html(
        "button.choice",
        { type: "button", onclick: () => answer(label) },
        swatch(label),
        html("span", {}, labelName(label)),
        index < 9 && html("kbd", {}, String(index + 1)),
      );
    const hint =
      run.analysis === "verse"
        ? "Or a kind of verse, such as hymn. What is not verse, reject."
        : "Or a label of your own";
    return html(
      "form",
      { onsubmit },
      run.labels.map(choice),
      html("label.field", { for: "own-label" }, hint),
      html("div.row", {}, own, html("button.primary", {}, "Use")),
    );
  });
}

export function askNote(note) {
  return ask("Note", "narrow", (answer) => {
    function onkeydown(event) {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      event.stopPropagation();
      answer(text.value);
    }
    const text = html(
      "textarea",
      { rows: 5, maxlength: 10000, autofocus: true, "aria-label": "Note", onkeydown },
      note,
    );
    text.setSelectionRange(note.length, note.length);
    const save = button("Save", { kind: "primary", key: "Enter" }, () => answer(text.value));
    return [text, html("div.row", {}, html("span.hint", {}, "Shift+Enter starts a new line"), save)];
  });
}

export function showFigure(address) {
  return ask("Evidence figure", "wide", () => {
    const holder = html("div.figure.loading");
    const onload = () => holder.classList.remove("loading");
    const onerror = async () => (put(holder, warning(await whyNot(address))), onload());
    return put(
      holder,
      html("img", { src: address, alt: "The page's findings and evidence", onload, onerror }),
    );
  });
}

/** `groups` maps a heading to its shortcuts. */
export function showKeys(groups) {
  const row = ({ shown, keys, does }) => [
    html(
      "dt",
      {},
      (shown ?? [keys[0].toUpperCase()]).map((key) => html("kbd", {}, key)),
    ),
    html("dd", {}, does),
  ];
  const section = ([name, shortcuts]) =>
    html("section", {}, html("h3", {}, name), html("dl", {}, shortcuts.filter((one) => one.does).map(row)));
  return ask("Keyboard", "keys", () => html("div.columns", {}, Object.entries(groups).map(section)));
}
