// Modal questions. Each resolves to its answer, or to null when it is closed without one.

import { whyNot } from "./api.js";
import { button, html, put } from "./dom.js";
import { hint, section, swatch, warning } from "./widgets.js";

const LONGEST_LABEL = 60;
const NUMBERED_LABELS = 9;

/** `build(answer, onKey)` gives the content. `onKey(name, act)` takes a key, unless `act` gives false. */
export function ask(title, kind, build, mayCancel = () => true) {
  return new Promise((resolve) => {
    const dialog = html(`dialog.${kind}`, { "aria-label": title, oncancel: () => answer(null) });
    const cancel = () => void (mayCancel() && answer(null));
    // Removed at once: the close event comes late enough to swallow a quick typist's next key.
    function answer(value) {
      dialog.close();
      dialog.remove();
      resolve(value);
    }
    const onKey = (name, act) =>
      dialog.addEventListener(
        "key",
        (event) => event.detail === name && act() !== false && event.preventDefault(),
      );
    onKey("escape", cancel);
    const close = button("Close", { symbol: "reject", key: "Esc", quiet: true }, cancel);
    document.body.append(put(dialog, html("header", {}, html("h2", {}, title), close), build(answer, onKey)));
    dialog.showModal();
  });
}

/** Whatever is typed is text, digits too. Only Enter ends it, and the button says what that will give. */
export function askLabel(run) {
  const { labelName } = run;
  const labels = [...new Set([...run.labels, ...run.seenLabels])];
  const numbered = run.labels.slice(0, NUMBERED_LABELS);
  return ask("Choose a label", "narrow", (answer, onKey) => {
    function meant() {
      const typed = own.value.trim().replace(/\s+/g, " ");
      const same = (label) =>
        [label, labelName(label)].some((name) => name.toLowerCase() === typed.toLowerCase());
      return labels.find(same) ?? (/^[1-9]$/.test(typed) ? numbered[typed - 1] : null) ?? typed;
    }
    function showMeant() {
      choices.forEach((choice, index) => choice.classList.toggle("meant", labels[index] === meant()));
      put(use, html("span.name", {}, labels.includes(meant()) ? `Use ${labelName(meant())}` : "Use"));
      use.disabled = !meant();
    }
    function step(sign) {
      const at = labels.indexOf(meant());
      own.value = labelName(labels.at(at < 0 && sign < 0 ? -1 : (at + sign) % labels.length));
      own.select();
      showMeant();
    }
    const own = html("input", {
      id: "own-label",
      maxlength: LONGEST_LABEL,
      autocomplete: "off",
      autofocus: true,
      oninput: showMeant,
    });
    const use = html(
      "button.primary",
      { type: "button", disabled: true, onclick: () => answer(meant()) },
      "Use",
    );
    const choices = labels.map((label, index) =>
      html(
        "button.choice",
        { type: "button", title: run.meaningOf(label), onclick: () => answer(label) },
        swatch(run.colourOf(label)),
        html("span", {}, labelName(label)),
        index < numbered.length && html("kbd", {}, String(index + 1)),
      ),
    );
    onKey("enter", () => document.activeElement === own && void use.click());
    onKey("arrowdown", () => step(1));
    onKey("arrowup", () => step(-1));
    const { sought } = run.analysis;
    return [
      choices,
      html("label.field", { for: "own-label" }, "Type a number from the list, or a label of your own"),
      html("div.row", {}, own, use),
      sought && hint(`A label of your own is a kind of ${sought}. What is not ${sought}, reject.`),
    ];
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
  const listed = ([name, shortcuts]) =>
    section(name, html("dl", {}, shortcuts.filter((one) => one.does).map(row)));
  return ask("Keyboard", "keys", () => html("div.columns", {}, Object.entries(groups).map(listed)));
}
