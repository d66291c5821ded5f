// Dialogs in which the user writes. What is written is never lost: the dialog stays until it is saved or
// cancelled, and if its tab is closed first, the browser keeps a draft for the next tab.

import { ask } from "./dialogs.js";
import { button, html, put } from "./dom.js";
import { findingPicture } from "./pictures.js";
import { CONFLICT, decide, setEditing } from "./saving.js";
import { facts, hint, warning } from "./widgets.js";

const LONGEST_NOTE = 10000;

/**
 * `fields` are { name, caption, lines, maxlength }; one with no `lines` holds a single line.
 * `saved()` gives their values as they are stored now, and `send(changed, onFailure)` says if they were saved.
 * With `enterSaves`, a new line takes Shift+Enter.
 */
export async function writeIn({ title, kind = "narrow", beside, fields, draftKey, saved, send, enterSaves }) {
  let before = saved();
  const draft = JSON.parse(localStorage.getItem(draftKey)) ?? {};
  const problem = html("div", { role: "alert" });
  const changed = () =>
    Object.fromEntries(
      inputs.filter(({ name, value }) => value !== before[name]).map((one) => [one.name, one.value]),
    );

  const oninput = () => setEditing(Object.keys(changed()).length > 0);
  // Not before the tab closes, or another tab would take up what this one is still writing.
  const keepDraft = () => localStorage.setItem(draftKey, JSON.stringify(changed()));
  addEventListener("pagehide", keepDraft);
  localStorage.removeItem(draftKey);

  const inputs = fields.map(({ name, lines, maxlength }) => {
    const attributes = { name, maxlength, rows: lines, dir: "auto", autocomplete: "off", oninput };
    return Object.assign(html(lines ? "textarea" : "input", attributes), {
      value: draft[name] ?? before[name],
    });
  });
  inputs[0].autofocus = true;
  oninput();
  // The picture follows a long text, so that each line stays near its print.
  const room = ({ scrollHeight, clientHeight }) => scrollHeight - clientHeight;
  for (const input of beside ? inputs.filter((one) => one.matches("textarea")) : [])
    input.onscroll = () => (beside.scrollTop = (room(beside) * input.scrollTop) / room(input));

  const stored = (names) =>
    facts(fields.filter(({ name }) => names.includes(name)).map((f) => [f.caption, before[f.name]]));
  if (Object.keys(changed()).length)
    put(problem, warning("You typed this earlier, and it is not saved yet.", stored(Object.keys(changed()))));

  function onFailure(error) {
    if (error.status !== CONFLICT) return put(problem, warning(`Not saved. ${error.message}.`));
    const [mine, now] = [changed(), saved()];
    const theirs = Object.keys(now).filter((name) => now[name] !== before[name]);
    before = now;
    for (const input of inputs) input.value = mine[input.name] ?? now[input.name];
    const advice = theirs.length > 0 && [
      stored(theirs),
      html("p", {}, "Saving again keeps what stands below."),
    ];
    put(problem, warning(`Not saved. ${error.message}.`, advice));
  }

  // Esc is easily pressed, and a long correction is slow to type again.
  let warned = false;
  function mayCancel() {
    if (warned || enterSaves || !Object.keys(changed()).length) return true;
    put(problem, warning("Your changes are not saved. Close this once more to discard them."));
    warned = true;
    return false;
  }

  function build(answer, onKey) {
    let sending = false;
    async function submit() {
      if (sending) return;
      sending = true;
      if (!Object.keys(changed()).length || (await send(changed(), onFailure))) answer(null);
      sending = false;
    }
    const takesEnter = enterSaves ? "input, textarea" : "input";
    onKey("enter", () => document.activeElement.matches(takesEnter) && void submit());
    onKey("ctrl+enter", submit);
    const labelled = (input, index) =>
      html(
        `label.field${fields[index].lines ? ".long" : ""}`,
        {},
        html(fields.length > 1 ? "span" : "span.unseen", {}, fields[index].caption),
        input,
      );
    const newLines = enterSaves && fields.some(({ lines }) => lines) ? "Shift+Enter starts a new line" : "";
    const save = button("Save", { kind: "primary", key: enterSaves ? "Enter" : "Ctrl+Enter" }, submit);
    const form = html(
      "div.form",
      {},
      problem,
      inputs.map(labelled),
      html("div.row", {}, hint(newLines), save),
    );
    return beside ? html("div.beside", {}, beside, form) : form;
  }

  await ask(title, kind, build, mayCancel);
  removeEventListener("pagehide", keepDraft);
  setEditing(false);
}

/** Sends with the revision that the form last read, and not with one that has come since. */
function onFinding(run, target, verb, valuesOf, actionOf) {
  let seen;
  return {
    draftKey: ["draft", run.identity, target.page.version, target.place.key, verb].join(" "),
    saved: () => valuesOf((seen = target.place ?? seen)),
    send: (changed, onFailure) =>
      decide(
        run,
        target.page,
        { verb, key: seen.key, revision: seen.revision, ...actionOf(changed) },
        { onFailure },
      ),
  };
}

export function writeNote(run, target) {
  return writeIn({
    title: "Note",
    fields: [{ name: "note", caption: "Note", lines: 5, maxlength: LONGEST_NOTE }],
    enterSaves: true,
    ...onFinding(
      run,
      target,
      "note",
      ({ note }) => ({ note }),
      (changed) => changed,
    ),
  });
}

export function correct(run, target) {
  const { page, place } = target;
  const isLong = (name) => run.panel.longFields.includes(name) || place.evidence[name]?.includes("\n");
  const fields = run.analysis.correctable.map((field) => ({ ...field, lines: isLong(field.name) && 12 }));
  return writeIn({
    title: `Correct this ${run.analysis.words.finding}`,
    kind: "correction",
    beside: html(
      "div.original",
      { role: "img", tabindex: 0, "aria-label": "The scan" },
      findingPicture(run, page, place),
    ),
    fields,
    ...onFinding(
      run,
      target,
      "correct",
      ({ evidence }) => Object.fromEntries(fields.map(({ name }) => [name, evidence[name] ?? ""])),
      (corrections) => ({ corrections }),
    ),
  });
}
