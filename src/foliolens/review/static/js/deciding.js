// Sends decisions, one at a time and in order, and tells the views what came of them.

import { askLabel, askNote } from "./dialogs.js";
import { html } from "./dom.js";
import { showFailure, toast } from "./notices.js";
import { labelName, pageName } from "./words.js";

export const saveStatus = html("span.saved", { id: "saved", "data-status": "idle" });
const STATUS_WORDS = { saving: "Saving…", saved: "All saved", failed: "Not saved" };
let queue = Promise.resolve();
let waiting = 0;
let failed = false;

addEventListener("beforeunload", (event) => waiting && event.preventDefault());

function showStatus(status) {
  saveStatus.dataset.status = status;
  saveStatus.textContent = STATUS_WORDS[status];
}

/** Resolves to the server's answer, or to undefined if it was not saved. */
function inTurn(send) {
  if (waiting++ === 0) failed = false;
  showStatus("saving");
  queue = queue
    .then(send)
    .catch((error) => {
      failed = true;
      showFailure(error, "Not saved.");
    })
    .finally(() => --waiting || showStatus(failed ? "failed" : "saved"));
  return queue;
}

/** While decisions are being saved, a promise that they are done. */
export const saving = () => waiting > 0 && queue;

const announce = (run, kind, detail) => run.dispatchEvent(new CustomEvent(kind, { detail }));

export function decide(run, page, action) {
  return inTurn(async () => {
    const detail = await run.post(`/pages/${page.id}/decisions`, { version: page.version, ...action });
    announce(run, "decided", detail);
    return detail;
  });
}

export function turn(run, direction) {
  return inTurn(async () => {
    const step = await run.post(`/${direction}`);
    if (!step) return toast(`Nothing to ${direction}`);
    const where = step.detail && html("span.where", {}, pageName(step.detail.card.page));
    toast(`${direction === "undo" ? "Undid" : "Redid"}: ${step.summary}`, where);
    if (!step.detail) return;
    announce(run, "decided", step.detail);
    announce(run, "turned", step.detail);
  });
}

/** What can be said of a finding. `current()` gives its page and place, and `moveOn()` follows a verdict. */
export function verbsFor(run, current, moveOn) {
  const withPlace =
    (act) =>
    (...values) =>
      current()?.place && act(current(), ...values);
  function verdict({ page, place }, action) {
    decide(run, page, { key: place.key, ...action });
    moveOn();
  }
  function relabel(target, label) {
    if (!run.labels.includes(label)) run.labels.push(label);
    verdict(target, { verb: "relabel", label });
  }
  return {
    accept: withPlace((target) => verdict(target, { verb: "accept" })),
    reject: withPlace((target) => verdict(target, { verb: "reject" })),
    clear: withPlace(({ page, place }) => decide(run, page, { verb: "clear", key: place.key })),
    labelNumber: withPlace(
      (target, event) => run.labels[event.key - 1] && relabel(target, run.labels[event.key - 1]),
    ),
    relabel: withPlace(async (target) => {
      const label = await askLabel(run);
      if (label) relabel(target, label);
    }),
    note: withPlace(async ({ page, place }) => {
      const note = await askNote(place.note);
      if (note !== null && note !== place.note) decide(run, page, { verb: "note", key: place.key, note });
    }),
  };
}

/** A held key must not decide a whole gallery, so these act `once` for each press. */
export function decidingKeys(run, verbs) {
  const labels = run.labels.slice(0, 9);
  return [
    { keys: ["a"], does: "Accept", act: verbs.accept },
    { keys: ["r", "x"], does: "Reject", act: verbs.reject },
    { keys: ["l"], does: "Relabel", act: verbs.relabel },
    {
      keys: [..."123456789"],
      shown: labels.map((_, index) => String(index + 1)),
      does: labels.length > 1 && labels.map(labelName).join(", "),
      act: verbs.labelNumber,
    },
    { keys: ["n"], does: "Write a note", act: verbs.note },
    { keys: ["backspace", "delete"], shown: ["Backspace"], does: "Clear the decision", act: verbs.clear },
    { keys: ["u", "ctrl+z"], shown: ["U", "Ctrl+Z"], does: "Undo", act: () => turn(run, "undo") },
    {
      keys: ["shift+u", "ctrl+shift+z", "ctrl+y"],
      shown: ["Shift+U"],
      does: "Redo",
      act: () => turn(run, "redo"),
    },
  ].map((shortcut) => ({ ...shortcut, once: true }));
}
